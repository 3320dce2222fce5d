// Half of the first pass over a module goes into finding where bodies end. A second thread does that ahead of it.
#pragma once

#include <stdatomic.h>

#include "text/lexer.h"

typedef struct Sighting {
  const char *start, *end; // With the braces.
  bool has_block_address;
} Sighting;

// A zeroed scout has seen nothing.
typedef struct Scout {
  Sighting *sightings; // In the order of the text.
  uint32_t capacity;
  _Alignas(64) atomic_uint_least32_t count;
  _Alignas(64) atomic_size_t reached; // By the first pass, in bytes.
  uint32_t passed;                    // The sightings before that.
} Scout;

// Runs on a parser of its own, until `scout_recall`. It leaves whatever is amiss for the first pass to report.
void scout_ahead(Scout *scout, Parser *parser);
void scout_recall(Scout *scout);
// Skips the body at the current token, whether or not the scout has seen it.
Sighting skip_body(Parser *parser, Scout *scout);
