// Linking rules, and what a script may ask of them besides running them.
#pragma once

#include "support/threads.h"
#include "transform/combine/rules/index.h"
#include "transform/combine/rules/rules.h"

// Exactly one of the pointers is set, unless it is a truth.
typedef struct ScriptArgument {
  Value *value;
  const Value *number; // A scalar constant.
  const Type *type;
  const char *predicate;
  bool truth;
} ScriptArgument;

typedef struct ScriptCall {
  uint32_t rule, function, count;
  ScriptArgument arguments[MAX_SCRIPT_ARGUMENTS];
  Inst *root;
  const Type *type;       // Of the answer; NULL for a truth.
  const Builder *builder; // If the answer may be any value that is available there, and not only a constant.
} ScriptCall;

// The script's side of a program.
typedef struct RuleHost {
  // NULL if the script declines, says false or fails.
  Value *(*call)(struct RuleHost *host, const ScriptCall *call);
  // May be NULL.
  void (*trace)(struct RuleHost *host, uint32_t rule, Inst *inst, Value *replacement);
} RuleHost;

// A copy that differs in `host` shares everything else. It may be the first of several parts, each with its own index,
// so that a few rules can join many at no cost. Rules are then numbered across the parts.
struct RuleProgram {
  Text code;
  const RuleIndex *index;
  const Entry *cases;
  const uint32_t *names; // Where each rule starts in the bytecode, with the length of its name.
  uint32_t case_count, rule_count;
  uint32_t first_rule;
  RuleProgram *next_part;

  // Of all the parts, in the first.
  uint32_t rule_limit;
  uint64_t **firings; // For each job, its counts once it has any. They are on the heap.
  bool calls_script;
  RuleHost *host; // Without one, a script's every answer is no.
};

// The program borrows `code`. Fails with ERROR_INPUT if that is not valid.
void rule_program_link(RuleProgram *program, Arena *arena, Text code);
// Adds the rules of a program in one part, which it borrows, to one that has not run.
void rule_program_append(RuleProgram *program, Arena *arena, const RuleProgram *more);
// An image holds the first part, and spares the same build of the core the checking and indexing. `image` is empty.
void rule_program_save(const RuleProgram *program, Buffer *image);
// The program borrows the image, which is aligned for words. False if that is damaged.
bool rule_program_restore(RuleProgram *program, Arena *arena, Text image);
void rule_program_release(RuleProgram *program);
// How often a rule has fired since this was last asked. Not while a pass runs on other threads.
uint64_t rule_program_take_firings(RuleProgram *program, uint32_t rule);

// How far a match came, in rising order.
#define MATCH_STAGES(X) X(STRUCTURE) X(TYPES) X(FLOATS) X(GROWTH) X(GUARD) X(RESULT) X(UNCHANGED) X(MATCHED)

typedef enum MatchStage {
#define X(identifier) STAGE_##identifier,
  MATCH_STAGES(X)
#undef X
} MatchStage;

// The best attempt at one case, in any order of the operands.
typedef struct Attempt {
  MatchStage stage;
  uint32_t place;           // The step, condition or make at which it failed.
  Value *values[MAX_STEPS]; // What each step matched, up to that place.
  Predicate predicates[MAX_STEPS];
} Attempt;

// Tries a case without changing anything, and so without calling a script's builder.
Attempt rule_attempt(RuleProgram *program, const Entry *entry, Inst *inst);
