// Compilers repeat a few runs of attributes and attachments over and over. A parser remembers what such a phrase stood
// for, by its bytes up to the next "%", "@" or line end, so that it need not look at the words again.
#pragma once

#include "support/hash.h"
#include "text/lexer.h"

enum { PHRASE_COUNT = 1024, MAX_PHRASE_LENGTH = 128 };

typedef struct Phrase {
  const char *text;
  const void *meaning;
  uint16_t length;      // With the byte that ends it.
  uint16_t used_length; // To the end of the last token that belongs to it.
  uint16_t role;        // Where in the grammar it was read.
} Phrase;

// The phrase that starts at the current token, and the one place where it may be remembered.
typedef struct PhraseKey {
  Phrase *slot; // NULL if it is too long, or the parser remembers none.
  const char *text;
  uint16_t length, role;
} PhraseKey;

ALWAYS_INLINE PhraseKey phrase_here(const Parser *parser, uint16_t role) {
  const char *start = parser->at;
  uint64_t hash = role;
  for (const char *at = start; parser->phrases && at < start + MAX_PHRASE_LENGTH; at += LANE_COUNT) {
    Lanes bytes = load_lanes(at);
    uint32_t ends = lane_mask((bytes == '%') | (bytes == '@') | (bytes < ' '));
    size_t count = ends ? (size_t)__builtin_ctz(ends) + 1 : LANE_COUNT;
    hash = hash_mix(hash + word_head(at, count), word_head(at + 8, count > 8 ? count - 8 : 0) * 3);
    if (ends) return (PhraseKey){&parser->phrases[hash % PHRASE_COUNT], start, (uint16_t)(at + count - start), role};
  }
  return (PhraseKey){0};
}

// Moves past the phrase, if it is remembered.
ALWAYS_INLINE bool recall_phrase(Parser *parser, PhraseKey key) {
  const Phrase *phrase = key.slot;
  if (!phrase || phrase->length != key.length || phrase->role != key.role) return false;
  for (size_t at = 0; at < key.length; at += LANE_COUNT) {
    uint32_t differences = lane_mask(load_lanes(phrase->text + at) != load_lanes(key.text + at));
    if (differences && at + (size_t)__builtin_ctz(differences) < key.length) return false;
  }
  if (phrase->used_length) advance(parser, key.text + phrase->used_length);
  return true;
}

// For what has just been read, if no token of it lies past the phrase.
static inline void remember_phrase(const Parser *parser, PhraseKey key, const void *meaning) {
  if (!key.slot || parser->token_end >= key.text + key.length) return;
  size_t used_length = parser->token_end > key.text ? (size_t)(parser->token_end - key.text) : 0;
  *key.slot = (Phrase){key.text, meaning, key.length, (uint16_t)used_length, key.role};
}
