// Makes instructions at one place. It trusts its caller: the operands must suit the opcode.
#pragma once

#include "ir/function.h"
#include "ir/operation.h"

typedef struct Builder {
  Function *function;
  Block *block;
  Inst *before;       // NULL is the block's end.
  Metadata *location; // Given to each new instruction.
  void (*on_insert)(void *state, Inst *inst);
  void *state;
} Builder;

// Takes the instruction's debug location too.
Builder builder_before(Inst *inst);
Builder builder_at_end(Block *block);

// Places an instruction that has its operands.
Inst *builder_insert(Builder *builder, Inst *inst);

// Those that return a Value fold constant operands. Flags that the module's LLVM lacks are left off.
// `operation->type` may be NULL unless it is a cast. An intrinsic gives NULL where `intrinsic_declaration` does.
Value *build_operation(Builder *builder, const Operation *operation);
Value *build_unary(Builder *builder, Opcode opcode, Value *value, Flags flags);
Value *build_binary(Builder *builder, Opcode opcode, Value *left, Value *right, Flags flags);
Value *build_compare(Builder *builder, Predicate predicate, Value *left, Value *right);
// Gives `value` itself if it already has the type.
Value *build_cast(Builder *builder, Opcode opcode, Value *value, const Type *type);
// A trunc, an extension or nothing, as the widths need.
Value *build_resize(Builder *builder, Value *value, const Type *type, bool is_signed);
Value *build_select(Builder *builder, Value *condition, Value *if_true, Value *if_false);
// `operands` are the base and the indices.
Value *build_gep(Builder *builder, const Type *source_type, Value *const *operands, uint32_t count, Flags flags);
// `pointer` moved by some bytes; itself for none.
Value *build_byte_offset(Builder *builder, Value *pointer, int64_t offset, Flags flags);
Value *build_extract_element(Builder *builder, Value *vector, uint32_t lane);
Value *build_insert_element(Builder *builder, Value *vector, Value *element, uint32_t lane);
// A negative entry of the mask gives poison.
Value *build_shuffle(Builder *builder, Value *first, Value *second, const int32_t *mask, uint32_t count);
Value *build_extract_value(Builder *builder, Value *aggregate, const uint32_t *path, uint32_t depth);
Value *build_insert_value(Builder *builder, Value *aggregate, Value *element, const uint32_t *path, uint32_t depth);
// `result` may be NULL if the arguments determine it.
Value *build_intrinsic(Builder *builder, Intrinsic intrinsic, const Type *result, Value *const *arguments,
                       uint32_t count);

Inst *build_alloca(Builder *builder, const Type *type, uint32_t address_space, uint8_t align_log2);
Inst *build_load(Builder *builder, const Type *type, Value *pointer, uint8_t align_log2);
Inst *build_store(Builder *builder, Value *value, Value *pointer, uint8_t align_log2);
// Takes a direct callee's calling convention.
Inst *build_call(Builder *builder, const Type *signature, Value *callee, Value *const *arguments, uint32_t count);

// Erase the old terminator first. New edges give the phis of their targets poison.
Inst *build_br(Builder *builder, Block *target);
Inst *build_cond_br(Builder *builder, Value *condition, Block *if_true, Block *if_false);
Inst *build_switch(Builder *builder, Value *value, Block *otherwise);
// Returns the new edge's index in `target->preds`.
uint32_t switch_add_case(Inst *inst, Value *constant, Block *target);
// `index` counts successors, so it is at least 1. The last case moves into the gap, and branch weights are dropped.
void switch_remove_case(Inst *inst, uint32_t index);
Inst *build_unreachable(Builder *builder);

// A phi at the block's start, with poison for each predecessor.
Inst *phi_create(Block *block, const Type *type);
