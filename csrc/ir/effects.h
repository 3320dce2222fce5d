// What an instruction may do besides giving a result, and what it promises about that result.
#pragma once

#include "ir/call.h"

// Volatile and ordered accesses count as both reading and writing.
bool inst_may_read(const Inst *inst);
bool inst_may_write(const Inst *inst);
bool inst_may_unwind(const Inst *inst);
// Whether control is sure to pass on to what follows: it does not unwind, exit or run forever.
bool inst_always_continues(const Inst *inst);
// Whether it could go if nothing used its result.
bool inst_is_removable(const Inst *inst);
static inline bool inst_is_dead(const Inst *inst) { return !inst->uses && inst_is_removable(inst); }

// Whether it may run where it did not before, after `inst_drop_guarded_facts`. False for anything that touches
// memory; see analysis/pointer.h for loads.
bool inst_is_speculatable(const Inst *inst);

// Whether the operand must stay the very value it is, so that no phi or select may stand in for it: struct indices,
// masks, case values, immediate arguments, an intrinsic or asm callee, a lifetime marker's alloca, tokens and the like.
bool operand_is_fixed(const Inst *inst, uint32_t index);

// The flags that this instruction may be given, by its opcode, its type and the module's LLVM.
Flags inst_allowed_flags(const Inst *inst);

// Removes the flags, metadata and result attributes that can make its result poison.
void inst_drop_poison_facts(Function *function, Inst *inst);
// Removes the metadata and attributes whose failure is undefined behaviour, before it moves out of its guard.
void inst_drop_guarded_facts(Function *function, Inst *inst);

// Whether two instructions differ in nothing but their operands and promises.
bool insts_are_alike(const Inst *a, const Inst *b);
bool call_sites_are_alike(const CallSite *a, const CallSite *b);
// `survivor` is about to stand in for the alike `other`, and keeps only the promises that both made.
void inst_merge_promises(Function *function, Inst *survivor, const Inst *other);
