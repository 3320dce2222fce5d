// Half of the first pass over a module goes into finding where bodies and metadata nodes end. A second thread does that
// ahead of it.
#pragma once

#include <stdatomic.h>

#include "text/lexer.h"

typedef struct Sighting {
  uint32_t start, end; // In the source, with the brackets.
  bool has_block_address;
} Sighting;

// A zeroed scout has seen nothing.
typedef struct Scout {
  Sighting *sightings; // In the order of the text.
  uint32_t capacity;
  _Alignas(64) atomic_uint_least32_t count;
  _Alignas(64) atomic_size_t reached; // By the first pass, in bytes.
  // The first pass's own: its copies of `reached` and `count`, and its place in the sightings.
  _Alignas(64) uint32_t reported;
  uint32_t known_count, passed;
} Scout;

// Runs on a parser of its own, until `scout_recall`. It leaves whatever is amiss for the first pass to report.
void scout_ahead(Scout *scout, Parser *parser);
void scout_recall(Scout *scout);
// Skips the brackets at the current token, whether or not the scout has seen them. True if they may hold a
// blockaddress.
bool skip_scouted(Parser *parser, Scout *scout);
