// What every operand has in common, and the use lists of the values that belong to one function.
// Constants and globals have no use lists, so that functions share nothing that changes.
#pragma once

#include "ir/opcode.h"
#include "ir/type.h"
#include "support/vector.h"

typedef enum __attribute__((packed)) ValueKind {
  // Locals.
  VALUE_INST,
  VALUE_ARGUMENT,
  VALUE_BLOCK,
  // Operands that are neither locals nor constants.
  VALUE_METADATA,
  VALUE_INLINE_ASM,
  // Globals, which are constants.
  VALUE_FUNCTION,
  VALUE_VARIABLE,
  VALUE_ALIAS,
  VALUE_IFUNC,
  // See constant.h.
  VALUE_INT,
  VALUE_FLOAT,
  VALUE_NULL,
  VALUE_UNDEF,
  VALUE_POISON,
  VALUE_ZERO,
  VALUE_SPLAT,
  VALUE_AGGREGATE,
  VALUE_DATA,
  VALUE_EXPRESSION,
  VALUE_BLOCK_ADDRESS,
  VALUE_SPELLED,
} ValueKind;

// `id` is dense and never reused: instructions and arguments share one range in their function, blocks have another,
// and globals one in their module. It is 0 for the rest.
#define VALUE_FIELDS \
  ValueKind kind; \
  Opcode opcode; \
  Flags flags; \
  uint32_t id; \
  const Type *type;

struct Value {
  VALUE_FIELDS
};

// Opens a structure that is a value: `x->type` reads a field and `&x->value` is the Value.
#define IS_A_VALUE \
  union { \
    Value value; \
    struct { \
      VALUE_FIELDS \
    }; \
  }

// A local's name, unquoted and never empty.
typedef struct Name {
  uint32_t length;
  char bytes[];
} Name;

// One operand. It is on its value's list if that is a local. The newest use comes first.
struct Use {
  Value *value;
  Use *next;
  Use **link; // The pointer that points here.
  union {
    Inst *user;
    DebugRecord *record; // Of a watcher; NULL if it is not a debug record's.
  };
};

// A watcher follows its value through `replace_uses`, and becomes poison when the value is erased, but does not count
// as a use. Debug records watch, so that they never change the code. A block has neither uses nor watchers: its edges
// are in its `preds`.
#define LOCAL_FIELDS \
  IS_A_VALUE; \
  Use *uses; \
  Use *watchers; \
  const Name *name;

typedef struct Local {
  LOCAL_FIELDS
} Local;

typedef struct Argument {
  LOCAL_FIELDS
  Function *function;
  uint32_t index;
} Argument;

typedef VECTOR(Value *) ValueVector;
typedef VECTOR(Inst *) InstVector;
typedef VECTOR(Block *) BlockVector;

static inline bool is_local(const Value *value) { return value->kind <= VALUE_BLOCK; }
static inline bool is_constant(const Value *value) { return value->kind >= VALUE_FUNCTION; }
static inline bool is_global(const Value *value) { return value->kind >= VALUE_FUNCTION && value->kind <= VALUE_IFUNC; }
static inline bool is_poison(const Value *value) { return value->kind == VALUE_POISON; }
static inline bool is_undef_or_poison(const Value *value) { return value->kind == VALUE_UNDEF || is_poison(value); }

// Each gives NULL for a value of another kind.
static inline Local *as_local(const Value *value) { return is_local(value) ? (Local *)value : NULL; }
static inline Inst *as_inst(const Value *value) { return value->kind == VALUE_INST ? (Inst *)value : NULL; }
static inline Inst *as_op(const Value *value, Opcode opcode) { return value->opcode == opcode ? (Inst *)value : NULL; }
static inline Block *as_block(const Value *value) { return value->kind == VALUE_BLOCK ? (Block *)value : NULL; }
static inline Global *as_global(const Value *value) { return is_global(value) ? (Global *)value : NULL; }
static inline Function *as_function(const Value *value) {
  return value->kind == VALUE_FUNCTION ? (Function *)value : NULL;
}
static inline Argument *as_argument(const Value *value) {
  return value->kind == VALUE_ARGUMENT ? (Argument *)value : NULL;
}

static inline Module *module_of(const Value *value) { return value->type->module; }

// False for a constant.
static inline bool has_one_use(const Value *value) {
  const Use *first = is_local(value) ? ((const Local *)value)->uses : NULL;
  return first && !first->next;
}

// The loop's body must not change the list.
#define FOR_EACH_USE(use, local) for (Use *use = (local)->uses; use; use = use->next)

static inline void use_link(Use *use, Use **list) {
  use->next = *list;
  use->link = list;
  if (*list) (*list)->link = &use->next;
  *list = use;
}

// Takes a use or a watcher off its value, and leaves it empty.
static inline void use_clear(Use *use) {
  if (use->value && is_local(use->value)) {
    *use->link = use->next;
    if (use->next) use->next->link = use->link;
  }
  use->value = NULL;
}

static inline void use_set(Use *use, Value *value) {
  use_clear(use);
  use->value = value;
  if (is_local(value)) use_link(use, &((Local *)value)->uses);
}

// A watcher in scratch memory must be cleared before that memory is released.
static inline void watcher_set(Use *watcher, Value *value) {
  use_clear(watcher);
  watcher->value = value;
  if (is_local(value)) use_link(watcher, &((Local *)value)->watchers);
}

// Moves every use and watcher of an instruction or argument to a different value of the same type.
void replace_uses(Value *old, Value *replacement);
// Turns the watchers of a local into poison, as when its bits change in a way that its users cannot see.
void drop_watchers(Value *local);
