// Finds a byte swap or a bit reversal in a tree of shifts, masks and ors, by tracing where each bit comes from.

#include "transform/combine/transforms.h"

enum { MAX_TRACED = 64, MAX_TRACE_DEPTH = 12, ZERO_BIT = UINT8_MAX };

typedef struct Trace {
  Value *source; // The one value that all bits come from, once it is met.
  uint32_t budget;
} Trace;

// For each bit of a value, its place in the source.
typedef struct Origins {
  uint8_t of[MAX_FOLDED_WIDTH];
} Origins;

static bool trace_bits(Trace *trace, Value *value, uint32_t depth, Origins *origins);

// The bits of `low` shifted right by `down` and those of `high` shifted left by `up`, which must not collide.
static bool trace_join(Trace *trace, const Inst *inst, uint32_t up, uint32_t down, uint32_t depth, Origins *origins) {
  Origins high, low;
  uint32_t width = type_width(inst->type);
  if (!trace_bits(trace, operand(inst, 0), depth, &high) || !trace_bits(trace, operand(inst, 1), depth, &low))
    return false;
  for (uint32_t bit = 0; bit < width; bit++) {
    uint8_t a = bit >= up ? high.of[bit - up] : ZERO_BIT, b = bit + down < width ? low.of[bit + down] : ZERO_BIT;
    if (a != ZERO_BIT && b != ZERO_BIT && a != b) return false;
    origins->of[bit] = MIN(a, b);
  }
  return true;
}

static uint32_t mirrored(uint32_t bit, uint32_t width, uint32_t group) {
  return width - group - bit / group * group + bit % group;
}

// The bit of the first operand that lands in `bit`; past its width for a zero.
static uint32_t moved_from(const Inst *inst, uint32_t bit, uint128 constant) {
  switch (inst->opcode) {
  case OP_SHL: return bit - (uint32_t)constant;
  case OP_LSHR: return bit + (uint32_t)constant;
  case OP_AND: return constant >> bit & 1 ? bit : UINT32_MAX;
  case OP_CALL: return mirrored(bit, type_width(inst->type), intrinsic_of(&inst->value) == INTRINSIC_BSWAP ? 8 : 1);
  default: return bit;
  }
}

static bool moves_bits(const Inst *inst, uint128 *constant) {
  Intrinsic intrinsic = intrinsic_of(&inst->value);
  if (inst->opcode == OP_AND) return match_int(operand(inst, 1), constant);
  if (inst->opcode == OP_SHL || inst->opcode == OP_LSHR)
    return match_int(operand(inst, 1), constant) && *constant < type_width(inst->type);
  if (inst->opcode == OP_ZEXT || inst->opcode == OP_TRUNC) return is_tracked_int(operand(inst, 0)->type);
  return intrinsic == INTRINSIC_BSWAP || intrinsic == INTRINSIC_BITREVERSE;
}

static bool trace_bits(Trace *trace, Value *value, uint32_t depth, Origins *origins) {
  const Inst *inst = depth < MAX_TRACE_DEPTH ? as_inst(value) : NULL;
  Intrinsic intrinsic = intrinsic_of(value);
  uint32_t width = type_width(value->type);
  uint128 constant = 0;
  if (!trace->budget--) return false;
  if (inst && value != trace->source) {
    if (inst->opcode == OP_OR) return trace_join(trace, inst, 0, 0, depth + 1, origins);
    if ((intrinsic == INTRINSIC_FSHL || intrinsic == INTRINSIC_FSHR) && match_int(operand(inst, 2), &constant)) {
      uint32_t up = intrinsic == INTRINSIC_FSHL ? (uint32_t)(constant % width) : width - (uint32_t)(constant % width);
      return trace_join(trace, inst, up, width - up, depth + 1, origins);
    }
    if (moves_bits(inst, &constant)) {
      Origins inner;
      if (!trace_bits(trace, operand(inst, 0), depth + 1, &inner)) return false;
      for (uint32_t bit = 0; bit < width; bit++) {
        uint32_t from = moved_from(inst, bit, constant);
        origins->of[bit] = from < type_width(operand(inst, 0)->type) ? inner.of[from] : ZERO_BIT;
      }
      return true;
    }
  }
  if (trace->source && trace->source != value) return false;
  trace->source = value;
  for (uint32_t bit = 0; bit < width; bit++) origins->of[bit] = (uint8_t)bit;
  return true;
}

// The bits that are taken from their mirror image, or 0 if any comes from elsewhere.
static uint128 mirrored_bits(const Origins *origins, uint32_t width, uint32_t group) {
  uint128 kept = 0;
  for (uint32_t bit = 0; bit < width; bit++) {
    if (origins->of[bit] == ZERO_BIT) continue;
    if (origins->of[bit] != mirrored(bit, width, group)) return 0;
    kept |= (uint128)1 << bit;
  }
  return kept;
}

Value *combine_permutation(Combiner *combiner, Inst *root) {
  if (!is_tracked_int(root->type) || type_width(root->type) < 8 || is_constant(operand(root, 1))) return NULL;
  Trace trace = {NULL, MAX_TRACED};
  Origins origins;
  if (!trace_bits(&trace, &root->value, 0, &origins)) return NULL;
  uint32_t width = type_width(root->type);
  while (width && origins.of[width - 1] == ZERO_BIT) width--;
  uint128 swapped = width % 16 == 0 ? mirrored_bits(&origins, width, 8) : 0,
          kept = swapped ? swapped : mirrored_bits(&origins, width, 1);
  if (!kept || width < 4) return NULL;
  Builder *builder = &combiner->builder;
  Value *source =
      build_resize(builder, trace.source, type_with_scalar(root->type, type_int(combiner->module, width)), false);
  Value *result = build_intrinsic(builder, swapped ? INTRINSIC_BSWAP : INTRINSIC_BITREVERSE, NULL, &source, 1);
  return result ? build_resize(builder, build_binary(builder, OP_AND, result, const_int(source->type, kept), 0),
                               root->type, false)
                : NULL;
}
