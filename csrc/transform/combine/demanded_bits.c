// Simplifies a tree of integer operations by which of its bits are known and which its user reads. A value that has
// other users is never edited, though this user may bypass it.
#include "analysis/bit_transfer.h"
#include "analysis/poison.h"
#include "ir/effects.h"
#include "transform/combine/transforms.h"

enum { MAX_DEMAND_DEPTH = 5 };

typedef struct Demand {
  Combiner *combiner;
  Inst *root;
  uint32_t depth;
} Demand;

// One instruction under a demand. `a` and `b` are what is known of its operands, once they have been walked.
typedef struct Node {
  Inst *inst;
  uint128 demanded;
  bool is_editable;
  KnownBits a, b, known;
} Node;

static Value *simplify_node(Demand demand, Node *node);

static bool is_walkable(const Inst *inst) {
  if (inst_is(inst, IS_BINARY)) return !inst_is(inst, IS_DIVISION);
  if (inst->opcode == OP_SELECT) return true;
  return inst->opcode >= OP_TRUNC && inst->opcode <= OP_SEXT && is_tracked_int(operand(inst, 0)->type);
}

// An unsigned maximum with a small constant, or minimum with a large one, changes only low bits.
static Value *bypass_clamp(const Value *value, uint128 demanded) {
  Intrinsic intrinsic = intrinsic_of(value);
  uint128 bound;
  if ((intrinsic != INTRINSIC_UMAX && intrinsic != INTRINSIC_UMIN) || !match_int(operand(as_inst(value), 1), &bound))
    return NULL;
  uint128 changed =
      low_bits(bit_length(intrinsic == INTRINSIC_UMAX ? bound : ~bound & low_bits(type_width(value->type))));
  return demanded & changed ? NULL : operand(as_inst(value), 0);
}

// Returns whether it changed anything, and otherwise sets `known`.
static bool demand_operand(Demand demand, Inst *user, uint32_t index, uint128 demanded, KnownBits *known) {
  Value *value = operand(user, index), *result = NULL;
  Inst *inst = as_inst(value);
  if (inst && demand.depth < MAX_DEMAND_DEPTH && is_walkable(inst)) {
    Node node = {.inst = inst, .demanded = demanded, .is_editable = has_one_use(value)};
    result = simplify_node((Demand){demand.combiner, demand.root, demand.depth + 1}, &node);
    *known = node.known;
  } else if (!(result = bypass_clamp(value, demanded))) {
    *known = known_bits_nearby(value, demand.root, demand.depth);
  }
  if (!result && !is_constant(value) && !(demanded & ~(known->zero | known->one)))
    result = const_int(value->type, known->one);
  return combine_adopt(demand.combiner, user, index, result);
}

static bool walk_operand(Demand demand, Node *node, uint32_t index, uint128 demanded, KnownBits *known) {
  if (!node->is_editable) {
    *known = known_bits_nearby(operand(node->inst, index), demand.root, demand.depth + 1);
    return false;
  }
  if (!demand_operand(demand, node->inst, index, demanded, known)) return false;
  // The flags were promises about bits that may just have changed.
  if (demanded != low_bits(type_width(operand(node->inst, index)->type))) node->inst->flags = 0;
  return true;
}

static bool shrink_constant(Node *node, uint32_t index, uint128 demanded) {
  uint128 bits;
  if (!node->is_editable || !match_int(operand(node->inst, index), &bits) || !(bits & ~demanded)) return false;
  set_operand(node->inst, index, const_int(node->inst->type, bits & demanded));
  node->inst->flags &= FLAG_DISJOINT;
  return true;
}

static bool is_settled(const Node *node) { return !(node->demanded & ~(node->known.zero | node->known.one)); }

// Puts another binary operation on the same operands in its place.
static Value *rebuild_as(Demand demand, const Node *node, Opcode opcode, Flags flags) {
  Builder builder = combine_builder(demand.combiner, node->inst);
  return build_binary(&builder, opcode, operand(node->inst, 0), operand(node->inst, 1), flags);
}

static Value *simplify_xor(Demand demand, Node *node) {
  Inst *inst = node->inst;
  uint128 all = low_bits(node->a.width), shared = known_possible(node->a) & known_possible(node->b), constant;
  if (!(shared & node->demanded)) return rebuild_as(demand, node, OP_OR, shared ? 0 : FLAG_DISJOINT);
  if (!match_int(operand(inst, 1), &constant) || constant == all) return NULL;
  if (!(node->demanded & ~constant)) return combine_set_operand(demand.combiner, inst, 1, const_int(inst->type, all));
  return shrink_constant(node, 1, node->demanded) ? &inst->value : NULL;
}

static Value *simplify_bitwise(Demand demand, Node *node) {
  Inst *inst = node->inst;
  Opcode opcode = inst->opcode;
  uint128 demanded = node->demanded;
  if (walk_operand(demand, node, 1, demanded, &node->b)) return &inst->value;
  uint128 overridden = opcode == OP_AND ? node->b.zero : opcode == OP_OR ? node->b.one : 0;
  if (walk_operand(demand, node, 0, demanded & ~overridden, &node->a)) return &inst->value;
  KnownBits a = node->a, b = node->b;
  node->known = known_binary(opcode, 0, a, b);
  if (is_settled(node)) return NULL;
  uint128 keeps_a = opcode == OP_AND ? a.zero | b.one : opcode == OP_OR ? a.one | b.zero : b.zero;
  uint128 keeps_b = opcode == OP_AND ? b.zero | a.one : opcode == OP_OR ? b.one | a.zero : a.zero;
  if (!(demanded & ~keeps_a)) return operand(inst, 0);
  if (!(demanded & ~keeps_b)) return operand(inst, 1);
  if (!node->is_editable) return NULL;
  if (opcode == OP_XOR) return simplify_xor(demand, node);
  if (shrink_constant(node, 1, opcode == OP_AND ? demanded & ~a.zero : demanded)) return &inst->value;
  bool is_disjoint = opcode == OP_OR && demand.depth == 0 && !(known_possible(a) & known_possible(b));
  return is_disjoint ? combine_add_flags(inst, FLAG_DISJOINT) : NULL;
}

// A carry only travels upwards, so the bits above the highest demanded one do not matter.
static Value *simplify_carrying(Demand demand, Node *node) {
  Inst *inst = node->inst;
  uint128 reaching = low_bits(bit_length(node->demanded));
  if (walk_operand(demand, node, 1, reaching, &node->b) || walk_operand(demand, node, 0, reaching, &node->a))
    return &inst->value;
  node->known = known_binary(inst->opcode, inst->flags, node->a, node->b);
  if (is_settled(node)) return NULL;
  if (inst->opcode != OP_MUL && !(reaching & ~node->b.zero)) return operand(inst, 0);
  if (inst->opcode == OP_ADD && !(reaching & ~node->a.zero)) return operand(inst, 1);
  if (shrink_constant(node, 1, reaching) || shrink_constant(node, 0, reaching)) return &inst->value;
  bool cannot_carry = inst->opcode == OP_ADD && !(known_possible(node->a) & known_possible(node->b));
  return cannot_carry && demand.depth == 0 ? rebuild_as(demand, node, OP_OR, FLAG_DISJOINT) : NULL;
}

// The bits of the shifted value that reach a demanded place, or that a flag is about.
static uint128 demanded_of_shifted(const Node *node, uint32_t least, uint32_t most) {
  const Inst *inst = node->inst;
  uint32_t width = type_width(inst->type);
  uint128 all = low_bits(width), demanded = node->demanded;
  if (inst->opcode == OP_SHL) {
    uint128 reaching = least == most ? demanded >> least : low_bits(bit_length(demanded >> least));
    return reaching | (inst->flags ? high_bits(most + ((inst->flags & FLAG_NSW) != 0), width) : 0);
  }
  uint128 reaching = (least == most ? demanded << least : ~low_bits(trailing_zeros(demanded << least, 128))) & all;
  if (inst->opcode == OP_ASHR && (demanded & high_bits(most, width))) reaching |= sign_bit(width);
  return reaching | (inst->flags ? low_bits(most) : 0);
}

// Shifting back and forth only clears or fills bits, which does not matter where none of those is demanded.
static Value *bypass_shift_pair(Demand demand, const Node *node, uint32_t amount) {
  const Inst *inst = node->inst, *inner = as_inst(operand(inst, 0));
  uint32_t width = type_width(inst->type);
  uint128 back;
  bool is_left = inst->opcode == OP_SHL;
  if (!inner || !inst_is(inner, IS_SHIFT) || is_left == (inner->opcode == OP_SHL) ||
      !match_int(operand(inner, 1), &back) || back >= width ||
      (node->demanded & (is_left ? low_bits(amount) : high_bits(amount, width))))
    return NULL;
  if (back == amount) return operand(inner, 0);
  if (!node->is_editable || !has_one_use(&inner->value)) return NULL;
  Builder builder = combine_builder(demand.combiner, node->inst);
  return build_binary(&builder, back > amount ? inner->opcode : inst->opcode, operand(inner, 0),
                      const_int(inst->type, back > amount ? back - amount : amount - back), 0);
}

static Value *infer_shift_flags(Demand demand, const Node *node, uint32_t most) {
  Inst *inst = node->inst;
  if (inst->opcode != OP_SHL) return known_trailing_zeros(node->a) >= most ? combine_add_flags(inst, FLAG_EXACT) : NULL;
  Flags flags = known_leading_zeros(node->a) >= most ? FLAG_NUW : 0;
  Opcode source = operand(inst, 0)->opcode;
  bool may_repeat_sign = !(inst->flags & FLAG_NSW) && (source == OP_SEXT || source == OP_ASHR);
  if (known_equal_top_bits(node->a) > most ||
      (may_repeat_sign && known_sign_bits(operand(inst, 0), demand.root) > most))
    flags |= FLAG_NSW;
  return combine_add_flags(inst, flags);
}

static Value *simplify_shift(Demand demand, Node *node) {
  Inst *inst = node->inst;
  uint32_t width = type_width(inst->type);
  node->b = known_bits(operand(inst, 1), demand.root);
  if (node->b.one >= width) return inst->type->poison;
  // Any other amount is too large.
  if (!(known_possible(node->b) & low_bits(bit_length(width - 1)))) return operand(inst, 0);
  uint32_t least = (uint32_t)node->b.one, most = (uint32_t)MIN(known_possible(node->b), width - 1);
  Value *bypass = least == most ? bypass_shift_pair(demand, node, least) : NULL;
  if (bypass) return bypass;
  Flags flags = inst->flags;
  if (walk_operand(demand, node, 0, demanded_of_shifted(node, least, most), &node->a)) {
    inst->flags = flags;
    return &inst->value;
  }
  node->known = known_binary(inst->opcode, inst->flags, node->a, node->b);
  if (is_settled(node)) return NULL;
  bool reads_only_sign = inst->opcode == OP_ASHR && (demand.depth == 0 || node->demanded != low_bits(width));
  if (reads_only_sign &&
      known_sign_bits(operand(inst, 0), demand.root) >= width - trailing_zeros(node->demanded, width))
    return operand(inst, 0);
  if (!node->is_editable) return NULL;
  if (inst->opcode == OP_ASHR && (known_non_negative(node->a) || !(node->demanded & high_bits(most, width))))
    return rebuild_as(demand, node, OP_LSHR, inst->flags);
  return demand.depth == 0 ? infer_shift_flags(demand, node, most) : NULL;
}

static Value *infer_cast_flags(Demand demand, const Node *node) {
  Inst *cast = node->inst;
  if (cast->opcode == OP_ZEXT) return known_non_negative(node->a) ? combine_add_flags(cast, FLAG_NNEG) : NULL;
  if (cast->opcode != OP_TRUNC) return NULL;
  uint32_t lost = node->a.width - type_width(cast->type);
  Flags flags = known_leading_zeros(node->a) >= lost ? FLAG_NUW : 0;
  Opcode source = operand(cast, 0)->opcode;
  bool may_repeat_sign = !(cast->flags & FLAG_NSW) && (source == OP_SEXT || source == OP_ASHR || source == OP_CALL);
  if (known_equal_top_bits(node->a) > lost ||
      (may_repeat_sign && known_sign_bits(operand(cast, 0), demand.root) > lost))
    flags |= FLAG_NSW;
  return combine_add_flags(cast, flags);
}

static Value *simplify_cast(Demand demand, Node *node) {
  Inst *cast = node->inst;
  uint32_t source_width = type_width(operand(cast, 0)->type);
  uint128 source_bits = low_bits(source_width), demanded = node->demanded & source_bits;
  bool reads_extension = node->demanded & ~source_bits;
  if (cast->opcode == OP_SEXT && reads_extension) demanded |= sign_bit(source_width);
  if (walk_operand(demand, node, 0, demanded, &node->a)) return &cast->value;
  KnownBits source =
      cast->flags & FLAG_NNEG ? known_both(node->a, (KnownBits){sign_bit(source_width), 0, source_width}) : node->a;
  node->known = known_resized(source, type_width(cast->type), cast->opcode == OP_SEXT);
  if (is_settled(node) || !node->is_editable) return NULL;
  if (cast->opcode == OP_SEXT && (known_non_negative(node->a) || !reads_extension)) {
    Builder builder = combine_builder(demand.combiner, cast);
    return build_cast(&builder, OP_ZEXT, operand(cast, 0), cast->type);
  }
  return demand.depth == 0 ? infer_cast_flags(demand, node) : NULL;
}

static Value *simplify_select(Demand demand, Node *node) {
  Inst *select = node->inst;
  // A constant that is also compared is part of a pattern that other transforms look for.
  const Inst *compare = as_op(operand(select, 0), OP_ICMP);
  for (uint32_t arm = 1; arm <= 2 && node->is_editable; arm++) {
    bool is_compared = compare && operand(compare, 1) == operand(select, arm);
    if (walk_operand(demand, node, arm, node->demanded, arm == 1 ? &node->a : &node->b)) return &select->value;
    if (!is_compared && !is_int(operand(select, arm), -1) && shrink_constant(node, arm, node->demanded))
      return &select->value;
  }
  node->known = known_bits_nearby(&select->value, demand.root, demand.depth);
  return NULL;
}

// NULL, with `node->known` set, if nothing changed.
static Value *simplify_node(Demand demand, Node *node) {
  Inst *inst = node->inst;
  node->known = known_nothing(type_width(inst->type));
  if (!node->demanded) return NULL;
  if (inst->opcode == OP_SELECT) return simplify_select(demand, node);
  if (inst_is(inst, IS_CAST)) return simplify_cast(demand, node);
  if (inst_is(inst, IS_SHIFT)) return simplify_shift(demand, node);
  return inst->opcode >= OP_AND ? simplify_bitwise(demand, node) : simplify_carrying(demand, node);
}

static bool may_lack_bits(const Value *value) {
  Opcode opcode = value->opcode;
  return is_constant(value) || (opcode >= OP_MUL && opcode <= OP_ZEXT) || opcode == OP_SELECT;
}

Value *combine_demanded_bits(Combiner *combiner, Inst *inst) {
  if (!is_tracked_int(inst->type) || !is_walkable(inst)) return NULL;
  // Arithmetic demands all bits, so it only remains to find a sum that cannot carry.
  bool is_arithmetic = inst->opcode >= OP_ADD && inst->opcode <= OP_MUL;
  if (is_arithmetic && (inst->opcode != OP_ADD || !may_lack_bits(operand(inst, 0)) || !may_lack_bits(operand(inst, 1))))
    return NULL;
  Node node = {.inst = inst, .demanded = low_bits(type_width(inst->type)), .is_editable = true};

  Value *result = simplify_node((Demand){combiner, inst, 0}, &node);
  return !result && is_settled(&node) ? const_int(inst->type, node.known.one) : result;
}

bool combine_demanded_operand(Combiner *combiner, Inst *user, uint32_t index, uint128 demanded) {
  KnownBits known;
  return is_tracked_int(operand(user, index)->type) &&
         demand_operand((Demand){combiner, user, 0}, user, index, demanded, &known);
}
