// Draws values from a seeded sequence.
#include "interp/sample.h"

#include <math.h>

#include "interp/invention.h"
#include "ir/constant.h"
#include "ir/eval.h"
#include "support/hash.h"

enum { MAX_HINTS = 64 };

static uint64_t sample_word(Sampler *sampler) {
  sampler->state++;
  return hash_mix(hash_mix(0, sampler->state), sampler->state);
}

uint64_t sample_below(Sampler *sampler, uint64_t limit) { return sample_word(sampler) % limit; }

void sampler_take_hints(Sampler *sampler, const Function *function) {
  FOR_EACH_BLOCK(block, function) {
    FOR_EACH_INST(inst, block) {
      if (inst->opcode == OP_GEP || inst->opcode == OP_ALLOCA) continue;
      for (uint32_t index = 0; index < inst->operand_count; index++) {
        const Value *value = strip_splat(operand(inst, index));
        if (sampler->hints.count == MAX_HINTS) return;
        if (value->kind == VALUE_INT || value->kind == VALUE_FLOAT)
          PUSH(&sampler->machine->lasting, &sampler->hints, const_bits(value));
      }
    }
  }
}

static uint128 sample_bits(Sampler *sampler, uint32_t width) {
  uint128 nudge = (uint128)sample_below(sampler, 3) - 1;
  switch (sample_below(sampler, 8)) {
  case 0: return nudge;
  case 1: return sign_bit(width) + nudge;
  case 2: return ((uint128)1 << sample_below(sampler, width)) + nudge;
  case 3: return sample_below(sampler, 17);
  case 4: return sample_below(sampler, 2) ? sampler->latest + nudge : 0 - (uint128)sample_below(sampler, 17);
  case 5:
  case 6:
    if (sampler->hints.count == 0) return sample_below(sampler, 5);
    uint128 hint = sampler->hints.items[sample_below(sampler, sampler->hints.count)];
    return (sample_below(sampler, 4) ? hint : 0 - hint) + nudge;
  default: {
    uint128 high = sample_word(sampler);
    return high << 64 | sample_word(sampler);
  }
  }
}

static uint128 sample_float(Sampler *sampler, const Type *type) {
  static const double edges[] = {0, 0, 1, 2, 0.5, 3, 0.125, 255, 0x1p24, 0x1p31, 0x1p63, 0x1p127, INFINITY, NAN};
  uint128 bits;
  double edge = edges[sample_below(sampler, COUNT_OF(edges))];
  if (sample_below(sampler, 3) && float_from_double(type, sample_below(sampler, 2) ? edge : -edge, &bits)) return bits;
  return sample_bits(sampler, type_width(type));
}

static uint128 sample_scalar(Sampler *sampler, const Type *type, const AttributeSet *promises) {
  uint128 mask = low_bits(type_width(type)), low, high;
  if (type_is_pointer(type)) {
    bool may_be_null = !attributes_have(promises, ATTR_NON_NULL) && !attributes_have(promises, ATTR_DEREFERENCEABLE);
    return may_be_null && !sample_below(sampler, 12) ? 0
                                                     : invented_pointer(sampler->machine, sample_word(sampler)) & mask;
  }
  uint128 bits = (type_is_float(type) ? sample_float(sampler, type) : sample_bits(sampler, type_width(type))) & mask;
  if (attributes_range(promises, &low, &high) && low != high) bits = (low + bits % ((high - low) & mask)) & mask;
  return sampler->latest = bits;
}

void sample_value(Sampler *sampler, const Type *type, const AttributeSet *promises, Cell *cells) {
  for (uint32_t at = 0, count = cell_count(type); at < count; at++)
    cells[at] = cell_of(sample_scalar(sampler, cell_type(type, at), promises));
}
