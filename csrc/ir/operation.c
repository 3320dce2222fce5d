#include "ir/operation.h"

#include "ir/call.h"
#include "ir/constant.h"

Operation operation_of(const Inst *inst, Value **storage) {
  bool is_call = inst->opcode == OP_CALL;
  uint32_t count = is_call ? call_argument_count(inst) : inst->operand_count;
  for (uint32_t i = 0; i < count; i++) storage[i] = operand(inst, i);
  return (Operation){.opcode = inst->opcode,
                     .predicate = inst->predicate,
                     .intrinsic = intrinsic_of(&inst->value),
                     .flags = inst->flags,
                     .count = count,
                     .type = inst->type,
                     .source_type = inst->opcode == OP_GEP ? inst->source_type : NULL,
                     .operands = storage};
}

static bool bitcast_is_valid(const Type *from, const Type *to) {
  if (from->kind == TYPE_TOKEN || from->scalar->kind == TYPE_TARGET) return from == to;
  if (type_is_pointer(from->scalar) != type_is_pointer(to->scalar) || from->is_scalable != to->is_scalable)
    return false;
  if (type_is_pointer(from->scalar)) return from->scalar == to->scalar && from->bits == to->bits;
  return from->bits == to->bits && from->bits != 0;
}

bool cast_is_valid(Opcode opcode, const Type *from, const Type *to) {
  if (opcode == OP_BITCAST) return bitcast_is_valid(from, to);
  if (!types_have_same_lanes(from, to)) return false;
  from = from->scalar;
  to = to->scalar;
  switch (opcode) {
  case OP_TRUNC: return type_is_int(from) && type_is_int(to) && from->bits > to->bits;
  case OP_ZEXT:
  case OP_SEXT: return type_is_int(from) && type_is_int(to) && from->bits < to->bits;
  case OP_FPTRUNC: return type_is_float(from) && type_is_float(to) && from->bits > to->bits;
  case OP_FPEXT: return type_is_float(from) && type_is_float(to) && from->bits < to->bits;
  case OP_FPTOUI:
  case OP_FPTOSI: return type_is_float(from) && type_is_int(to);
  case OP_UITOFP:
  case OP_SITOFP: return type_is_int(from) && type_is_float(to);
  case OP_PTRTOINT: return type_is_pointer(from) && type_is_int(to);
  case OP_PTRTOADDR: return type_is_pointer(from) && type_is_int(to) && to->bits == from->index_bits;
  case OP_INTTOPTR: return type_is_int(from) && type_is_pointer(to);
  case OP_ADDRSPACECAST: return type_is_pointer(from) && type_is_pointer(to) && from != to;
  default: return false;
  }
}

const Type *gep_step(const Type *type, const Value *index) {
  if (type->kind == TYPE_ARRAY || type_is_vector(type)) return type->element;
  uint128 member;
  bool is_member = type->kind == TYPE_STRUCT && !index->type->is_scalable && match_int(index, &member) &&
                   type_width(index->type) == 32 && member < type->count;
  return is_member ? type->members[member] : NULL;
}

bool gep_constant_offset(const Value *gep, int64_t *offset) {
  const Inst *inst = as_op(gep, OP_GEP);
  const CompoundConstant *expression = as_compound(gep, VALUE_EXPRESSION);
  if (!inst && !(expression && expression->operation == OP_GEP)) return false;
  uint32_t index_bits = gep->type->index_bits;
  if (!type_is_pointer(gep->type) || index_bits > 64) return false;

  const Type *type = inst ? inst->source_type : expression->source_type;
  uint32_t count = inst ? inst->operand_count : expression->count;
  uint64_t sum = 0;
  for (uint32_t i = 1; i < count; i++) {
    const Value *index = inst ? operand(inst, i) : expression->parts[i];
    if (index->kind != VALUE_INT) return false;
    uint64_t number = (uint64_t)const_signed_value(index);
    const Type *outer = type;
    if (i > 1) type = type_part(outer, number);
    if (number == 0) continue;
    // The lanes of a vector such as <8 x i1> have no addresses.
    if (!outer->has_fixed_size || (i > 1 && type_is_vector(outer) && type->bits != 8 * type->alloc_size)) return false;
    sum += i > 1 ? type_part_offset(outer, number) : number * type->alloc_size;
  }
  *offset = (int64_t)sign_extend(sum, index_bits);
  return true;
}

static const Type *refuse(const char **problem, const char *message) {
  *problem = message;
  return NULL;
}

static const Type *gep_type(const Operation *gep, const char **problem) {
  const Type *result = gep->operands[0]->type, *type = gep->source_type;
  if (!type_is_pointer(result->scalar)) return refuse(problem, "the base of a getelementptr must be a pointer");
  if (!type || (!type->is_sized && gep->count > 1)) return refuse(problem, "a getelementptr needs a sized type");
  if (type->kind == TYPE_STRUCT && type->is_scalable)
    return refuse(problem, "a getelementptr cannot index a struct that holds a scalable vector");
  for (uint32_t i = 1; i < gep->count; i++) {
    const Type *index = gep->operands[i]->type;
    if (!type_is_int(index->scalar)) return refuse(problem, "an index must be an integer");
    if (type_is_vector(index) && !type_is_vector(result)) result = type_with_scalar(index, result);
    if (type_is_vector(index) && !types_have_same_lanes(index, result))
      return refuse(problem, "the vectors of a getelementptr must have one length");
    if (i > 1) type = gep_step(type, gep->operands[i]);
    if (!type) return refuse(problem, "the indices do not fit the type");
  }
  return result;
}

static bool is_lane_of(const Value *entry, uint64_t lanes) {
  return is_undef_or_poison(entry) || (entry->kind == VALUE_INT && const_bits(entry) < lanes);
}

static const Type *shuffle_type(Value *const *operands, const char **problem) {
  const Type *source = operands[0]->type;
  const Value *mask = operands[2];
  if (!type_is_vector(source) || operands[1]->type != source)
    return refuse(problem, "a shufflevector takes two vectors of one type");
  const CompoundConstant *entries = as_compound(mask, VALUE_AGGREGATE);
  bool is_valid = type_is_vector(mask->type) && type_is_int(mask->type->scalar) && type_width(mask->type) == 32 &&
                  mask->type->is_scalable == source->is_scalable;
  for (uint32_t i = 0; is_valid && i < (entries ? entries->count : 1); i++)
    is_valid = is_lane_of(entries ? entries->parts[i] : strip_splat(mask), source->is_scalable ? 1 : 2 * source->count);
  if (!is_valid) return refuse(problem, "a shufflevector's mask must be a constant vector of i32 lanes in range");
  return type_with_scalar(mask->type, source->element);
}

static const Type *member_type(const Type *type, Value *const *path, uint32_t depth) {
  for (uint32_t i = 0; i < depth; i++) {
    if (!type_is_aggregate(type) || path[i]->kind != VALUE_INT || const_bits(path[i]) >= type->count ||
        path[i]->type->bits != 32)
      return NULL;
    type = type_part(type, (uint64_t)const_bits(path[i]));
  }
  return type;
}

static const Type *aggregate_operation_type(const Operation *operation, const char **problem) {
  Value *const *operands = operation->operands;
  uint32_t first = operation->opcode == OP_EXTRACTVALUE ? 1 : 2;
  const Type *member = member_type(operands[0]->type, operands + first, operation->count - first);
  if (!member) return refuse(problem, "the indices do not fit the aggregate");
  if (operation->opcode == OP_EXTRACTVALUE) return member;
  return member == operands[1]->type ? operands[0]->type : refuse(problem, "the inserted value has the wrong type");
}

static const Type *lane_operation_type(const Operation *operation, const char **problem) {
  const Type *vector = operation->operands[0]->type;
  if (!type_is_vector(vector) || !type_is_int(operation->operands[operation->count - 1]->type))
    return refuse(problem, "expected a vector and an integer index");
  if (operation->opcode == OP_EXTRACTELEMENT) return vector->element;
  return operation->operands[1]->type == vector->element ? vector
                                                         : refuse(problem, "the inserted value has the wrong type");
}

static const Type *select_type(Value *const *operands, const char **problem) {
  const Type *condition = operands[0]->type, *type = operands[1]->type;
  if (operands[2]->type != type) return refuse(problem, "the arms of a select must have one type");
  if (type->kind <= TYPE_TOKEN) return refuse(problem, "a select cannot choose this type");
  if (!type_is_bool(condition->scalar) || (type_is_vector(condition) && !types_have_same_lanes(condition, type)))
    return refuse(problem, "the condition of a select must be i1, or a vector of i1 as long as the arms");
  return type;
}

static const Type *arithmetic_type(const Operation *operation, const char **problem) {
  Opcode opcode = operation->opcode;
  const Type *type = operation->operands[0]->type;
  if (operation->operands[operation->count - 1]->type != type)
    return refuse(problem, "the operands must have one type");
  if (opcode_is(opcode, ON_FLOATS)) {
    if (!type_is_float(type->scalar)) return refuse(problem, "the operands must be floating-point");
  } else if (!type_is_int(type->scalar) && !(opcode == OP_ICMP && type_is_pointer(type->scalar))) {
    return refuse(problem,
                  opcode == OP_ICMP ? "the operands must be integers or pointers" : "the operands must be integers");
  }
  if (!opcode_is(opcode, IS_COMPARE)) return type;
  if (predicate_is_int(operation->predicate) != (opcode == OP_ICMP))
    return refuse(problem, "the predicate does not suit it");
  return type_of_comparison(type);
}

static bool has_right_count(Opcode opcode, uint32_t count) {
  switch (opcode) {
  case OP_GEP: return count >= 1;
  case OP_EXTRACTVALUE: return count >= 2;
  case OP_INSERTVALUE: return count >= 3;
  case OP_EXTRACTELEMENT: return count == 2;
  case OP_SELECT:
  case OP_INSERTELEMENT:
  case OP_SHUFFLEVECTOR: return count == 3;
  default: return count == (opcode_is(opcode, IS_BINARY | IS_COMPARE) ? 2U : 1U);
  }
}

const Type *operation_type(const Operation *operation, const char **problem) {
  if (!opcode_is(operation->opcode, IS_PURE) || !has_right_count(operation->opcode, operation->count))
    return refuse(problem, "wrong number of operands");
  const Type *first = operation->operands[0]->type;
  if (opcode_is(operation->opcode, IS_CAST)) {
    bool is_valid = operation->type && cast_is_valid(operation->opcode, first, operation->type);
    return is_valid ? operation->type : refuse(problem, "this cast cannot convert between these types");
  }
  switch (operation->opcode) {
  case OP_GEP: return gep_type(operation, problem);
  case OP_SELECT: return select_type(operation->operands, problem);
  case OP_FREEZE: return first->kind > TYPE_METADATA ? first : refuse(problem, "this type cannot be frozen");
  case OP_SHUFFLEVECTOR: return shuffle_type(operation->operands, problem);
  case OP_EXTRACTELEMENT:
  case OP_INSERTELEMENT: return lane_operation_type(operation, problem);
  case OP_EXTRACTVALUE:
  case OP_INSERTVALUE: return aggregate_operation_type(operation, problem);
  default: return arithmetic_type(operation, problem);
  }
}
