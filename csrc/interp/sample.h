// Made-up values, most of them at the edges where optimizations go wrong.
#pragma once

#include "interp/machine.h"

typedef struct Sampler {
  Machine *machine;
  uint64_t state;
  VECTOR(uint128) hints; // Constants that the code mentions.
  uint128 latest;        // Equal arguments are an edge too.
} Sampler;

uint64_t sample_below(Sampler *sampler, uint64_t limit);
void sampler_take_hints(Sampler *sampler, const Function *function);
// A defined value, which keeps the range and nonnull among `promises`.
void sample_value(Sampler *sampler, const Type *type, const AttributeSet *promises, Cell *cells);
