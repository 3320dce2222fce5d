// Finds the cases that could match an instruction, from its operation and a glance at its operands.
// Each operation has a list of entries in the rules' order, and rows of bits over that list, one row for each value of
// each feature. The candidates are the bits that all of an instruction's rows share.
// Each must then find what it needs one level further down, which is a set of bits too.
// Where many entries differ only in a literal, rows by its hash keep them apart as well.
#pragma once

#include "ir/inst.h"
#include "transform/combine/rules/bytecode.h"
#include "transform/combine/rules/image.h"

// What a value is, at a glance: its opcode, or one of these.
enum {
  KEY_FIRST_INTRINSIC = OPCODE_COUNT,
  OPERATION_KEY_COUNT = KEY_FIRST_INTRINSIC + INTRINSIC_COUNT,
  KEY_ZERO = OPERATION_KEY_COUNT,
  KEY_ONE,
  KEY_ALL_ONES,
  KEY_NUMBER,
  KEY_ANY_NUMBER, // What may match any number: true, an integer over 128 bits, a vector that is not a splat.
  KEY_UNDEF,
  KEY_POISON,
  KEY_NULL,
  // An icmp, by what its predicate keeps when the operands change places.
  KEY_EQUAL,
  KEY_UNEQUAL,
  KEY_UNSIGNED,
  KEY_SIGNED,
  KEY_COUNT
};

enum { FEATURE_PREDICATE = MAX_RULE_OPERANDS, FEATURE_TRAITS, FEATURE_COUNT };
// These rows are by hash, and after those comes a row of all that they hold. There are none if they would hold few.
enum { BY_LITERAL = FEATURE_COUNT, ROW_SET_COUNT };
enum { LITERAL_ROWS = 256 };

// A case, with the root's operands in one order.
typedef struct Entry {
  uint32_t offset; // In the bytecode.
  uint32_t rule : 31, is_swapped : 1;
} Entry;

typedef struct BucketSizes {
  uint32_t entries, words;
  uint32_t rows[ROW_SET_COUNT];
  uint32_t literal_depth; // How far below the root the literals lie.
} BucketSizes;

typedef struct Bucket {
  BucketSizes sizes;
  Entry *entries;
  uint64_t *needs;                  // For each entry, what it needs of `surroundings_of`.
  uint8_t (*row_of_key)[KEY_COUNT]; // For each operand. Row 0 is for keys that no pattern names.
  uint64_t *rows[ROW_SET_COUNT];
} Bucket;

// The cases that make no IR are asked for alone as often as all are, so they are in a bucket of their own too.
enum { FIRST_SIMPLE_BUCKET = OPERATION_KEY_COUNT, BUCKET_COUNT = 2 * OPERATION_KEY_COUNT };

typedef struct RuleIndex {
  const char *code;
  Bucket *buckets[BUCKET_COUNT];
} RuleIndex;

static inline const CaseHeader *entry_case(const char *code, const Entry *entry) {
  return (const CaseHeader *)(code + entry->offset);
}

typedef struct Candidates {
  const Bucket *bucket;
  const uint64_t *rows[FEATURE_COUNT];
  const Inst *inst;
  uint64_t surroundings; // 0 until they are needed.
  bool has_hashes;
  uint64_t hashes[LITERAL_ROWS / 64]; // Of the integers near the instruction, once they are needed.
} Candidates;

// `cases` have no swapped entries, and are valid.
RuleIndex *index_create(Arena *arena, const char *code, const Entry *cases, uint32_t count);
void index_save(const RuleIndex *index, Buffer *image);
// The index borrows the parts of the image, which start at `part`.
RuleIndex *index_restore(Arena *arena, const char *code, const char *part);

// False if there are none. With `only_simple`, just those whose result is a constant or a matched value.
bool index_find(const RuleIndex *index, const Inst *inst, Intrinsic intrinsic, bool only_simple, Candidates *found);

// Never 0.
uint64_t surroundings_of(const Inst *inst);
uint64_t keep_by_literal(Candidates *found, uint32_t word, uint64_t bits);

static inline uint64_t candidates_word(Candidates *found, uint32_t word) {
  uint64_t bits = found->rows[0][word];
  for (int feature = 1; feature < FEATURE_COUNT; feature++) bits &= found->rows[feature][word];
  return bits && UNLIKELY(found->bucket->rows[BY_LITERAL]) ? keep_by_literal(found, word, bits) : bits;
}

// NULL if the candidate at that place in the bucket cannot match after all.
static inline const Entry *candidate_entry(Candidates *found, uint32_t place) {
  uint64_t needs = found->bucket->needs[place];
  if (needs && !found->surroundings) found->surroundings = surroundings_of(found->inst);
  return needs & ~found->surroundings ? NULL : &found->bucket->entries[place];
}

bool case_calls_script(const CaseHeader *header);
