// The reserved words that the reader looks up, as opposed to those that it expects in one place.
#pragma once

#include "ir/debug_record.h"
#include "text/scan.h"

typedef enum __attribute__((packed)) KeywordKind {
  WORD_NONE,
  WORD_OPCODE,     // `value` is the Opcode, and so on.
  WORD_FLAG,       // Flags.
  WORD_PREDICATE,  // The float predicate where an integer one has the same spelling.
  WORD_TYPE,       // TypeKind.
  WORD_LINKAGE,    // Linkage.
  WORD_CONVENTION, // LLVM's number.
  WORD_TAIL,       // TailKind.
  WORD_ATTRIBUTE,  // AttributeForm and AttributePlace.
  WORD_FIELD,
  WORD_NODE_CLASS,
} KeywordKind;

// What follows an attribute's name.
typedef enum AttributeForm {
  TAKES_NOTHING,
  TAKES_ALIGNMENT,
  TAKES_NUMBERS,
  TAKES_TYPE,
  TAKES_RANGE,
  TAKES_OFFSETS,
  TAKES_STRING,
  TAKES_WORDS,
  MAY_TAKE_WORDS,
  FORM_MASK = 15,
} AttributeForm;

typedef enum AttributePlace {
  ON_FUNCTION = 1 << 4,
  ON_PARAMETER = 1 << 5,
  ON_RESULT = 1 << 6,
  ON_VALUE = ON_PARAMETER | ON_RESULT,

} AttributePlace;

typedef struct Keyword {
  const char *spelling;
  uint8_t length;
  KeywordKind kind;
  uint16_t value;
} Keyword;

enum { KEYWORD_SLOT_BITS = 10, KEYWORD_SLOTS = 1 << KEYWORD_SLOT_BITS, MAX_KEYWORDS = 384 };

// Entry 0 is WORD_NONE, and so is what an empty slot leads to.
typedef struct Keywords {
  uint16_t slots[KEYWORD_SLOTS];
  uint64_t heads[MAX_KEYWORDS];
  Keyword entries[MAX_KEYWORDS];
  uint16_t count;
} Keywords;

// The next of the words that spaces separate; empty after the last.
Text take_word(const char **words);
// Gives each of the words a meaning, unless it has one.
void keywords_add(Keywords *keywords, const char *words, KeywordKind kind, unsigned value);
// Fills a zeroed table with the words of instructions and globals.
void keywords_build(Keywords *keywords);

// The first eight bytes of a word that has at least that many readable.
ALWAYS_INLINE uint64_t word_head(const char *word, size_t length) {
  static const uint8_t masks[16] = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
  uint64_t head, mask;
  memcpy(&head, word, sizeof head);
  memcpy(&mask, masks + 8 - MIN(length, sizeof head), sizeof mask);
  return head & mask;
}

static inline size_t keyword_slot(uint64_t head, size_t length) {
  return ((head + length) * 0x9e3779b97f4a7c15ULL) >> (64 - KEYWORD_SLOT_BITS);
}

ALWAYS_INLINE const Keyword *keywords_find(const Keywords *keywords, const char *word, size_t length) {
  uint64_t head = word_head(word, length);
  for (size_t slot = keyword_slot(head, length);; slot = (slot + 1) % KEYWORD_SLOTS) {
    uint16_t index = keywords->slots[slot];
    const Keyword *entry = &keywords->entries[index];
    if (keywords->heads[index] == head && entry->length == length &&
        (length <= 8 || memcmp(entry->spelling + 8, word + 8, length - 8) == 0))
      return entry;
    if (!index) return entry;
  }
}

// "riscv_vls_cc(32)" is the first of these, and each next one doubles the width.
enum { FIRST_VLS_CONVENTION = 112, VLS_CONVENTIONS = 12, FIRST_VLS_WIDTH_LOG2 = 5, MAX_CONVENTION = 1023 };

// NULL if it has only a number.
const char *convention_spelling(uint16_t convention);

extern const char *const tail_spellings[4];
// By DebugRecordKind: what follows "#dbg_" or "@llvm.dbg.".
extern const char *const debug_record_spellings[5];

static inline uint32_t debug_intrinsic_arity(DebugRecordKind kind) {
  return kind == DEBUG_LABEL ? 1 : kind == DEBUG_ASSIGN ? 6 : 3;
}
