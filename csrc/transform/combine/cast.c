// Removes an integer cast by computing its whole operand tree in the other type, and puts pointer casts in one form.
#include "analysis/bit_transfer.h"
#include "transform/combine/transforms.h"

enum { MAX_RETYPED_DEPTH = 6, MAX_RETYPED_PHI_OPERANDS = 8 };

static bool is_common_width(uint32_t bits) { return bits == 8 || bits == 16 || bits == 32; }

bool is_good_type_change(const Type *from, const Type *to) {
  if (type_is_vector(from)) return true;
  const DataLayout *layout = &from->module->layout;
  uint32_t before = type_width(from), after = type_width(to);
  if (after == 1 || data_layout_is_native_width(layout, after)) return true;
  bool was_awkward = !data_layout_is_native_width(layout, before) && !is_common_width(before);
  return after < before && (is_common_width(after) || was_awkward);
}

typedef struct Retyping {
  Combiner *combiner;
  Inst *cast;
  uint32_t kept; // The low bits that must come out right: the narrower of the two widths.
  bool narrows;
} Retyping;

static bool is_integer_cast(const Value *value) { return value->opcode >= OP_TRUNC && value->opcode <= OP_SEXT; }

static bool fits(const Retyping *retyping, const Value *value, const Inst *at) {
  return known_possible(known_bits(value, at)) <= low_bits(retyping->kept);
}

static bool shifts_within(const Retyping *retyping, const Inst *shift) {
  return known_possible(known_bits(operand(shift, 1), shift)) < retyping->kept;
}

// Whether the bits that a right shift brings down into the kept ones are those that the narrow shift would supply.
static bool right_shift_narrows(const Retyping *retyping, const Inst *shift) {
  const Value *source = operand(shift, 0);
  if (!retyping->narrows || !shifts_within(retyping, shift)) return false;
  if (shift->opcode == OP_ASHR) return known_sign_bits(source, shift) > type_width(shift->type) - retyping->kept;
  uint32_t most = (uint32_t)known_possible(known_bits(operand(shift, 1), shift));
  return !(known_possible(known_bits(source, shift)) >> retyping->kept & low_bits(most));
}

static bool can_retype(const Retyping *retyping, const Value *value, uint32_t depth) {
  if (is_plain_constant(value)) return true;
  const Inst *inst = as_inst(value);
  if (is_integer_cast(value) && operand(inst, 0)->type == retyping->cast->type) return true;
  if (!inst || !has_one_use(value) || depth == MAX_RETYPED_DEPTH) return false;
  uint32_t first = 0, count = inst->operand_count;
  switch (inst->opcode) {
  case OP_TRUNC:
  case OP_ZEXT:
  case OP_SEXT: return true;
  case OP_ADD:
  case OP_SUB:
  case OP_MUL:
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_UDIV:
  case OP_UREM:
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR: break;
  case OP_SELECT: first = 1; break;
  case OP_PHI:
    if (count > MAX_RETYPED_PHI_OPERANDS) return false;
    break;
  default: return false;
  }
  for (uint32_t index = first; index < count; index++)
    if (!can_retype(retyping, operand(inst, index), depth + 1)) return false;
  if (inst_is(inst, IS_DIVISION))
    return retyping->narrows && fits(retyping, operand(inst, 0), inst) && fits(retyping, operand(inst, 1), inst);
  if (inst->opcode == OP_SHL) return retyping->narrows ? shifts_within(retyping, inst) : is_constant(operand(inst, 1));
  return !inst_is(inst, IS_SHIFT) || right_shift_narrows(retyping, inst);
}

static Value *retype(const Retyping *retyping, Value *value) {
  Combiner *combiner = retyping->combiner;
  const Type *type = retyping->cast->type;
  Inst *inst = as_inst(value);
  if (!inst) return build_resize(&combiner->builder, value, type, retyping->cast->opcode == OP_SEXT);
  if (inst->opcode == OP_PHI) {
    Inst *phi = combine_phi(combiner, inst->block, type);
    for (uint32_t index = 0; index < inst->operand_count; index++)
      set_operand(phi, index, retype(retyping, operand(inst, index)));
    return &phi->value;
  }
  Builder builder = combine_builder(combiner, inst);
  if (is_integer_cast(value)) return build_resize(&builder, operand(inst, 0), type, inst->opcode == OP_SEXT);
  uint32_t first = inst->opcode == OP_SELECT;
  Value *left = retype(retyping, operand(inst, first)), *right = retype(retyping, operand(inst, first + 1));
  return first ? build_select(&builder, operand(inst, 0), left, right)
               : build_binary(&builder, inst->opcode, left, right, inst->flags & FLAG_EXACT);
}

Value *combine_integer_cast(Combiner *combiner, Inst *cast) {
  Value *source = operand(cast, 0);
  if (!is_tracked_int(source->type) || !is_tracked_int(cast->type) || !source->opcode || is_integer_cast(source))
    return NULL;
  // The truncation will remove this cast instead.
  if (cast->opcode != OP_TRUNC && only_user(cast) && only_user(cast)->opcode == OP_TRUNC) return NULL;
  uint32_t width = type_width(cast->type);
  Retyping retyping = {combiner, cast, MIN(width, type_width(source->type)), cast->opcode == OP_TRUNC};
  if (!can_retype(&retyping, source, 0) || !is_good_type_change(source->type, cast->type)) return NULL;
  Value *result = retype(&retyping, source);
  Builder *builder = &combiner->builder;
  if (retyping.narrows) return result;
  if (cast->opcode == OP_ZEXT)
    return build_binary(builder, OP_AND, result, const_int(cast->type, low_bits(retyping.kept)), 0);
  if (known_sign_bits(result, cast) > width - retyping.kept) return result;
  Value *distance = const_int(cast->type, width - retyping.kept);
  return build_binary(builder, OP_ASHR, build_binary(builder, OP_SHL, result, distance, 0), distance, 0);
}

// Casts between pointers and integers are made at the pointer's width, so that the resizing can combine with others.
Value *combine_pointer_cast(Combiner *combiner, Inst *cast) {
  Value *source = operand(cast, 0);
  Builder *builder = &combiner->builder;
  if (cast->opcode != OP_PTRTOINT && cast->opcode != OP_INTTOPTR) return NULL;
  const Type *pointer = cast->opcode == OP_PTRTOINT ? source->type : cast->type;
  const Inst *inner = as_inst(source);
  if (pointer->scalar->is_non_integral) return NULL;
  if (type_width(source->type) != type_width(cast->type)) {
    const Type *address = type_with_scalar(pointer, type_int(combiner->module, type_width(pointer)));
    if (cast->opcode == OP_INTTOPTR)
      return build_cast(builder, OP_INTTOPTR, build_resize(builder, source, address, false), pointer);
    return build_resize(builder, build_cast(builder, OP_PTRTOINT, source, address), cast->type, false);
  }
  if (source->opcode == OP_INTTOPTR && operand(inner, 0)->type == cast->type) return operand(inner, 0);
  return source->opcode == OP_GEP ? combine_address_as_integer(combiner, cast) : NULL;
}
