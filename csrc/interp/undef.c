// Follows undef bit by bit, so that code which fills a bit-field or masks off padding ends with a defined value.
#include "interp/operate.h"

uint128 undef_of_anything(Machine *machine, const Type *result) {
  machine->made_choices = true;
  return low_bits(type_width(result));
}

static bool comparison_is_open(Predicate predicate, uint32_t width, const Cell *a, const Cell *b) {
  if (predicate_is_equality(predicate)) return !((a->bits ^ b->bits) & ~a->undef & ~b->undef);
  // Flipping the sign bit turns the signed order into the unsigned one, so the extremes are easy to name.
  uint128 flip = predicate_is_signed(predicate) ? sign_bit(width) : 0;
  uint128 least_a = ((a->bits ^ flip) & ~a->undef) ^ flip, least_b = ((b->bits ^ flip) & ~b->undef) ^ flip;
  return eval_icmp(predicate, width, least_a, least_b ^ b->undef) !=
         eval_icmp(predicate, width, least_a ^ a->undef, least_b);
}

// A carry spoils every bit above the lowest undef one.
static uint128 from_lowest(uint128 undef, uint32_t width) { return (undef | (0 - undef)) & low_bits(width); }

uint128 undef_of_arithmetic(Machine *machine, const Operation *operation, const Type *type, const Cell *a,
                            const Cell *b) {
  uint32_t width = type_width(type);
  uint128 either = a->undef | b->undef;
  if (operation->flags & FLAGS_POISON) machine->made_choices = true;
  switch (operation->opcode) {
  case OP_AND: return either & (a->bits | a->undef) & (b->bits | b->undef);
  case OP_OR: return either & (~a->bits | a->undef) & (~b->bits | b->undef);
  case OP_XOR:
  case OP_FNEG: return either;
  case OP_ADD:
  case OP_SUB: return from_lowest(either, width);
  case OP_MUL: {
    uint32_t zeros = trailing_zeros(a->bits | a->undef, width) + trailing_zeros(b->bits | b->undef, width);
    return from_lowest(either, width) & ~low_bits(zeros);
  }
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR:
    if (b->undef) break;
    return eval_int_binary(operation->opcode, 0, width, a->undef, b->bits).bits;
  case OP_ICMP: return comparison_is_open(operation->predicate, width, a, b);
  default: break;
  }
  return undef_of_anything(machine, operation->type);
}

uint128 undef_of_cast(Machine *machine, const Operation *operation, const Type *from, const Cell *source) {
  const Type *to = operation->type->scalar;
  if (type_is_float(from) || type_is_float(to)) return undef_of_anything(machine, to);
  if (operation->flags) machine->made_choices = true;
  uint128 undef = operation->opcode == OP_SEXT ? (uint128)sign_extend(source->undef, type_width(from)) : source->undef;
  return undef & low_bits(type_width(to));
}
