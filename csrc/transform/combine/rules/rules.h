// Runs compiled peephole rules. A program never changes once it is linked, so all threads share one.
#pragma once

#include "ir/builder.h"

typedef struct RuleProgram RuleProgram;

// The use of one program on one function. It owns nothing, and costs almost nothing to begin.
typedef struct RuleRun {
  RuleProgram *program;
  Function *function;
  uint64_t *firings;  // This thread's count for each rule.
  uint32_t last_rule; // The rule that gave the latest replacement.
} RuleRun;

// `function->worker` must be set.
RuleRun rules_begin(RuleProgram *program, Function *function);

// What the first rule that matches puts in place of a reachable instruction, or NULL. New instructions go through
// `builder`, which stands before `inst`, and none is made unless a rule fires. The caller replaces and erases `inst`.
// Counts and traces the firing.
Value *rules_apply(RuleRun *run, Inst *inst, Builder *builder);

// Tries only the rules that give a constant or a value that the operands are made from. Makes no IR, calls no script
// and counts nothing. Like `rules_apply`, it leaves operations on constants alone to the folder.
Value *rules_simplify(RuleRun *run, Inst *inst);
// Likewise for an operation, with its type set, as if it stood before `place`. With a NULL place, only facts that hold
// everywhere are used.
Value *rules_simplify_operation(RuleRun *run, const Operation *operation, Inst *place);

Text rule_name(const RuleProgram *program, uint32_t rule);
// Whether it calls a script, so that a pass that applies it must run on the calling thread.
bool rule_program_calls_script(const RuleProgram *program);
