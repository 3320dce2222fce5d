// Questions about a call, invoke or callbr. A fact counts if the call or its callee states it.
#pragma once

#include "ir/function.h"

static inline Inst *as_call(const Value *value) { return opcode_is(value->opcode, IS_CALL) ? (Inst *)value : NULL; }

static inline Use *call_callee_use(const Inst *call) { return &call->operands[call->operand_count - 1]; }
static inline Value *call_callee(const Inst *call) { return call_callee_use(call)->value; }
static inline uint32_t call_argument_count(const Inst *call) { return call->call->argument_count; }

// The function that it calls directly and with that function's own type, or NULL.
static inline Function *call_target(const Inst *call) {
  Function *callee = as_function(call_callee(call));
  return callee && callee->value_type == call->call->signature ? callee : NULL;
}

// Takes any value. INTRINSIC_NONE unless it is a plain call of an intrinsic in the table, with that one's signature.
static inline Intrinsic intrinsic_of(const Value *value) {
  const Function *target = value->opcode == OP_CALL ? call_target((const Inst *)value) : NULL;
  return target ? target->intrinsic : INTRINSIC_NONE;
}

static inline bool is_lifetime_marker(const Inst *inst) {
  Intrinsic intrinsic = intrinsic_of(&inst->value);
  return intrinsic == INTRINSIC_LIFETIME_START || intrinsic == INTRINSIC_LIFETIME_END;
}

// Before LLVM 22 a size comes first.
static inline Value *lifetime_pointer(const Inst *marker) { return operand(marker, call_argument_count(marker) - 1); }

// The arguments of memcpy, memmove and memset.
enum { MEM_DESTINATION, MEM_SOURCE, MEM_BYTE = MEM_SOURCE, MEM_LENGTH, MEM_VOLATILE };

// Whether it is undefined for its calling convention. A declaration may be implemented in assembly with any, so only a
// definition's counts.
bool call_breaks_convention(const Inst *call, const Function *callee);

bool call_has(const Inst *call, AttributeKind kind);
bool call_result_has(const Inst *call, AttributeKind kind);
bool call_argument_has(const Inst *call, uint32_t index, AttributeKind kind);
// The larger of the call's and the callee's number, or 0.
uint64_t call_result_number(const Inst *call, AttributeKind kind);
uint64_t call_argument_number(const Inst *call, uint32_t index, AttributeKind kind);
// Includes what its bundles, its byval arguments and a volatile memory intrinsic add.
MemoryEffects call_effects(const Inst *call);
// Whether it may not become one with another call: it is "nomerge", or its meaning may lie in unknown metadata.
bool call_resists_merging(const Inst *call);

// Gives the call a copy of its site that the caller may change at once.
CallSite *call_edit_site(Function *function, Inst *call);
void call_set_argument_attributes(Function *function, Inst *call, uint32_t index, const AttributeSet *set);
// Each change of one parameter's attributes copies them all, so passes leave a longer list alone.
enum { MAX_REFINED_PARAMETERS = 256 };
// `list`, with the attributes of one parameter replaced.
AttributeList attribute_list_with(Arena *arena, AttributeList list, uint32_t index, const AttributeSet *set);
