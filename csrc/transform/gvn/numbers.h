// Value numbers, and the instructions that have them.
//
// A numbered value is a `Value *` that is either a Number or, standing for itself, a constant or any other operand that
// is not local. A number ignores promises such as "nsw"; promises.h restores the truth when instructions are shared.
#pragma once

#include "analysis/memory_ssa.h"
#include "ir/dominators.h"

// From some point in `block` on, `value` holds the number.
typedef struct Occurrence {
  Value *value;
  Block *block;
} Occurrence;

// What its translations may come to; see outlook.h.
typedef enum __attribute__((packed)) Outlook { OUTLOOK_UNKNOWN, OUTLOOK_NONE, OUTLOOK_RECURS, OUTLOOK_FOLDS } Outlook;

// Its `opcode` is OP_NONE if it is only known to be itself, as an argument is. Its `id` is above its operands'.
typedef struct Number {
  IS_A_VALUE;

  // The rest of its key.
  Predicate predicate;
  bool is_offset; // A getelementptr that adds `detail` bytes to its one operand.
  bool may_trap, may_be_copied;
  uint32_t count;          // Of operands.
  uint64_t detail;         // Tells apart operations that the other fields do not.
  const Type *source_type; // Of any other getelementptr. With one index, only its size counts, which is `detail`.
  MemoryState *state;      // The memory that it reads, or NULL.
  Inst *model;             // An instruction, perhaps erased, that does the same to other operands.
  Value **operands;        // Numbered values.

  // The block in which the last of its inputs appears. It means the same wherever that block dominates, and only there.
  Block *home;
  bool is_pinned;             // That input is not a phi, so it has no meaning before the block.
  bool is_computed;           // The numbering has met it.
  bool is_shared, owns_model; // For promises.c.
  bool was_declined;          // The policy has left it in place.
  uint8_t generation;         // How many translations it is from an instruction, at most 255.
  Outlook outlook;
  uint8_t user_count;
  uint32_t mark; // For whoever is building a set.
  uint32_t hash;
  struct Number *users;             // The first few numbers whose youngest operand it is. The rest are in the table.
  struct Number *next;              // In such a list, or in its bucket.
  struct Translation *translations; // To predecessors of `home`, as far as they have been asked for.
  const struct Fact *fact;          // The latest that holds where the numbering is.
  struct Recipe *recipe;            // Of a load; may be NULL.

  // In the preorder of the dominator tree, and none dominates another.
  VECTOR(Occurrence) occurrences;
  Occurrence first_occurrence;
} Number;

typedef struct Translation {
  Value *numbered;
  uint32_t pred;
  struct Translation *next;
} Translation;

// How to get what a load reads without touching memory, from numbered values: `offset` bytes into the first, or, with
// three, as a select.
typedef struct Recipe {
  Value *inputs[3];
  uint32_t count;
  uint64_t offset;
} Recipe;

typedef struct ValueSlot {
  Value *number;
  Value *replacement; // Of an instruction that has been replaced.
} ValueSlot;

typedef struct Numbers {
  Function *function;
  Arena *arena;
  ValueSlot *slots; // By value id.
  Number **buckets;
  uint32_t slot_count, bucket_mask, keyed_count;
  uint32_t count;
} Numbers;

typedef VECTOR(Number *) NumberVector;

static inline Number *as_number(const Value *numbered) {
  return numbered->kind == VALUE_INST ? (Number *)numbered : NULL;
}

// Whether it is known as a function of its operands.
static inline bool number_is_expression(const Number *number) {
  return number->opcode != OP_NONE && number->opcode != OP_PHI;
}

static inline bool number_changes_at(const Number *number, const Block *block) { return number->home == block; }

Numbers numbers_create(Function *function, Arena *arena);
// Makes room for the instructions that have been created since.
void numbers_extend(Numbers *numbers);

// A new number that only this argument or instruction has.
Number *number_unique(Numbers *numbers, Value *local);

// The numbered value of an operand.
static inline Value *number_of(Numbers *numbers, Value *value) {
  if (!is_local(value)) return value;
  Value *known = numbers->slots[value->id].number;
  return known ? known : &number_unique(numbers, value)->value;
}

// The number with the key of `key`, whose other fields are not read. This puts the key's operands in canonical order.
Number *number_for_key(Numbers *numbers, Number *key);
// Rewrites the key of a getelementptr as an offset or a single scaled index if it can, so that spelling does not count.
void key_normalize_gep(Number *key);

// What stands for `value` after the replacements so far; NULL if that has been erased.
Value *value_now(const Numbers *numbers, Value *value);

// The index of the first occurrence that is not in a block before that place in the preorder.
uint32_t occurrence_index(const Number *number, uint32_t enter);
// The value that holds a numbered value at the end of a reachable block, or NULL.
Value *leader_at_end(const Numbers *numbers, Value *numbered, const Block *block);
// Likewise, after the block's phis.
Value *leader_at_start(const Numbers *numbers, Value *numbered, const Block *block);
