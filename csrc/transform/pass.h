// How a pass presents itself, so that one runner and one binding serve them all.
#pragma once

#include "ir/module.h"

// A record is a C structure that a script may read; a RecordType says how.
typedef enum FieldKind {
  FIELD_BOOL,    // bool
  FIELD_INT,     // int64_t
  FIELD_NUMBER,  // double
  FIELD_STRING,  // const char *, which outlives the run; may be NULL
  FIELD_VALUE,   // Value *, Inst *, Block * or Function *; may be NULL
  FIELD_TYPE,    // const Type *; may be NULL
  FIELD_VALUES,  // a FieldList of pointers to values
  FIELD_RECORDS, // a FieldList of `element` records
} FieldKind;

typedef struct FieldList {
  const void *items;
  uint32_t count;
} FieldList;

typedef struct Field {
  const char *name;
  FieldKind kind;
  size_t offset;
  const struct RecordType *element;
  void (*prepare)(void *record); // If set, fills the field in just before it is read, for one that is costly.
} Field;

// A field that has its member's name.
#define RECORD_FIELD(Record, member, field_kind) \
  { .name = #member, .kind = (field_kind), .offset = offsetof(Record, member) }

enum { PACKED_RECORD_LIMIT = 4096 };

typedef struct RecordType {
  const char *name;
  size_t size;
  const Field *fields; // Ends with a NULL name.

  // A record that a script may keep has all its fields prepared, unless these offer a cheaper way. `pack` writes the
  // fields without a `prepare` at their usual offsets, then whatever the others follow from, and returns the size, or 0
  // if it cannot. `unpack` makes a prepared record of that, however the IR has changed since.
  size_t (*pack)(const void *record, void *packed);
  void *(*unpack)(const void *packed, Arena *arena);
} RecordType;

// A script's function. While it runs, the IR is read-only, but it may print and analyse the function, so that must be
// well formed. If it raises, this and every later call answer false, the pass runs on to its end, and the runner
// raises the error again.
typedef struct Hook {
  bool (*ask)(struct Hook *hook, Function *function, void *record);
} Hook;

static inline bool hook_ask(Hook *hook, Function *function, void *record) { return hook->ask(hook, function, record); }

// A pass's options are a C structure that the binding fills from a table. lua/moonpass/passes/ has the defaults.
typedef enum OptionKind {
  OPTION_BOOL,  // bool
  OPTION_INT,   // int64_t, not negative
  OPTION_HOOK,  // Hook *, given `record`; NULL if the table has none
  OPTION_RULES, // struct RuleProgram *; NULL if the table has none
} OptionKind;

typedef struct Option {
  const char *name;
  OptionKind kind;
  size_t offset;
  const RecordType *record;
} Option;

typedef struct PassRun {
  Module *module;
  Function *function; // A verified definition. A module pass has none, unless it runs bottom-up.
  const void *options;
  uint64_t *counters; // This thread's, indexed as `Pass.counters`.
  Arena *scratch;     // Released after the run.
} PassRun;

// A function pass may run on any thread, so it reads no other function's body and changes nothing outside its own.
// It keeps no state outside the PassRun. It may fail with ERROR_INPUT where the IR is valid.
// A module pass calls `constant_uses_forget` before it edits a body.
typedef struct Pass {
  const char *name;
  bool is_module_pass;         // Runs on the calling thread, with every function on worker 0.
  bool (*run)(PassRun *run);   // Returns whether it changed anything.
  const char *const *counters; // Ends with NULL.
  const Option *options;       // Ends with a NULL name; may be NULL.
  size_t options_size;
} Pass;

// NULL if there is none.
const Pass *pass_named(Text name);
