// Folding constants that hold addresses. It makes only the kinds of expression that every supported LLVM reads.
#include "ir/eval.h"
#include "ir/fold_private.h"
#include "ir/module.h"

static CompoundConstant *as_expression(const Value *value, Opcode operation) {
  CompoundConstant *expression = as_compound(value, VALUE_EXPRESSION);
  return expression && expression->operation == operation ? expression : NULL;
}

// NULL rather than a deep or large one, since a chain of instructions would become one constant.
static Value *make_expression(const Operation *operation) {
  enum { MAX_FOLDED_DEPTH = 16 };
  if (const_depth(operation->operands[0]) >= MAX_FOLDED_DEPTH) return NULL;
  uint64_t size = 0;
  for (uint32_t i = 0; i < operation->count; i++) size += const_size(operation->operands[i]);
  if (size > MAX_FOLDED_SIZE) return NULL;
  return const_compound(
      &(CompoundConstant){.value = {.kind = VALUE_EXPRESSION, .flags = operation->flags, .type = operation->type},
                          .operation = operation->opcode,
                          .count = operation->count,
                          .source_type = operation->source_type,
                          .parts = operation->operands});
}

Value *strip_constant_offsets(Value *pointer, int64_t *offset) {
  uint64_t sum = 0;
  for (int64_t step; pointer->kind == VALUE_EXPRESSION && gep_constant_offset(pointer, &step); sum += (uint64_t)step)
    pointer = as_expression(pointer, OP_GEP)->parts[0];
  *offset = sum ? (int64_t)sign_extend(sum, pointer->type->index_bits) : 0;
  return pointer;
}

// The size of a variable that cannot be swapped for another, or 0.
static uint64_t sure_size(const Value *value) {
  const Global *global = as_global(value);
  bool is_sure = value->kind == VALUE_VARIABLE && global_is_placed(global) && !global_is_interposable(global) &&
                 global->value_type->has_fixed_size;
  return is_sure ? global->value_type->alloc_size : 0;
}

// The canonical form is one offset in bytes from the base.
Value *fold_gep(const Operation *operation) {
  Value *base = operation->operands[0];
  for (uint32_t i = 0; i < operation->count; i++)
    if (is_poison(operation->operands[i])) return operation->type->poison;
  if (base->kind == VALUE_UNDEF && base->type == operation->type) return base;
  CompoundConstant model = {.value = {.kind = VALUE_EXPRESSION, .type = operation->type},
                            .operation = OP_GEP,
                            .count = operation->count,
                            .source_type = operation->source_type,
                            .parts = operation->operands};
  int64_t offset, inner_offset;
  if (!gep_constant_offset(&model.value, &offset)) return NULL;
  Flags flags = operation->flags;
  const CompoundConstant *inner = as_expression(base, OP_GEP);
  if (inner && !inner->spelling.length && gep_constant_offset(base, &inner_offset)) {
    flags &= inner->flags;
    if (!(flags & FLAG_INBOUNDS)) flags &= FLAG_NUW;
    offset = (int64_t)((uint64_t)offset + (uint64_t)inner_offset);
    base = inner->parts[0];
  }
  Module *module = module_of(base);
  Value *operands[] = {base, const_signed(type_of_index(base->type), offset)};
  if (is_zero(operands[1])) return base;
  if (offset > 0 && (uint64_t)offset <= sure_size(base)) flags |= FLAGS_GEP;
  flags &= opcode_flags_in(OP_GEP, module->llvm_version);
  return make_expression(&(Operation){.opcode = OP_GEP,
                                      .flags = flags,
                                      .count = 2,
                                      .type = base->type,
                                      .source_type = module->int_types[8],
                                      .operands = operands});
}

static bool is_surely_placed(const Value *value) { return is_global(value) && global_is_placed(as_global(value)); }

typedef struct Address {
  Value *base;
  int64_t offset;
} Address;

static Address address_of(Value *pointer) {
  Address address;
  address.base = strip_constant_offsets(pointer, &address.offset);
  return address;
}

// Strictly inside, since the end of one object may be the start of the next.
static bool is_inside_object(Address address) {
  if (address.base->kind == VALUE_FUNCTION) return address.offset == 0 && is_surely_placed(address.base);
  return address.offset >= 0 && (uint64_t)address.offset < sure_size(address.base);
}

static bool is_never_null(Address address) {
  if (address.base->type->address_space != 0) return false;
  if (address.base->kind == VALUE_BLOCK_ADDRESS) return address.offset == 0;
  return is_surely_placed(address.base) && address.offset >= 0 && (uint64_t)address.offset <= sure_size(address.base);
}

// The linker may give two constants one address where that does not matter to either.
static bool has_own_address(Address address) {
  const Global *global = as_global(address.base);
  return is_inside_object(address) && global->unnamed_address == ADDRESS_MATTERS && !global_is_interposable(global);
}

static Value *compare_addresses(Predicate predicate, Value *left, Value *right) {
  Module *module = module_of(left);
  if (left->kind == VALUE_UNDEF || right->kind == VALUE_UNDEF || left == right)
    return const_bool(module, eval_icmp(predicate, 1, 0, 0));
  if (predicate_is_signed(predicate)) return NULL;
  Address a = address_of(left), b = address_of(right);
  if (a.base == b.base && (predicate_is_equality(predicate) || (is_inside_object(a) && is_inside_object(b))))
    return const_bool(module, eval_icmp(predicate, 64, (uint64_t)a.offset, (uint64_t)b.offset));
  if (is_zero(right) && is_never_null(a)) return const_bool(module, eval_icmp(predicate, 1, 1, 0));
  if (is_zero(left) && is_never_null(b)) return const_bool(module, eval_icmp(predicate, 1, 0, 1));
  bool are_apart = predicate_is_equality(predicate) && a.base != b.base && has_own_address(a) && has_own_address(b);
  return are_apart ? const_bool(module, predicate == ICMP_NE) : NULL;
}

// The number that an address is, if it was made from one.
static Value *numeric_address(Value *pointer) {
  const Type *type = pointer->type;
  if (type->is_non_integral || type->bits != type->index_bits || type->bits > MAX_FOLDED_WIDTH) return NULL;
  Address address = address_of(pointer);
  const CompoundConstant *cast = as_expression(address.base, OP_INTTOPTR);
  uint128 start = 0;
  if (!is_zero(address.base) && !(cast && match_int(cast->parts[0], &start))) return NULL;
  return const_int(type_of_index(type), start + (uint128)(int128)address.offset);
}

static Value *compare_pointers(Predicate predicate, Value *left, Value *right) {
  const Value *a = numeric_address(left), *b = numeric_address(right);
  if (!a || !b) return compare_addresses(predicate, left, right);
  return const_bool(module_of(left), eval_icmp(predicate, type_width(a->type), const_bits(a), const_bits(b)));
}

// The pointer inside a ptrtoint that keeps all its bits.
static Value *pointer_inside(const Value *integer) {
  const CompoundConstant *cast = as_expression(integer, OP_PTRTOINT);
  const Type *type = cast ? cast->parts[0]->type : NULL;
  return type && !type->is_non_integral && type->bits == integer->type->bits && type->bits == type->index_bits
             ? cast->parts[0]
             : NULL;
}

static Value *fold_on_integers(const Operation *operation) {
  if (operation->count != 2 || (operation->opcode != OP_SUB && operation->opcode != OP_ICMP)) return NULL;
  Value *left = pointer_inside(operation->operands[0]), *right = pointer_inside(operation->operands[1]);
  if (left && is_zero(operation->operands[1])) right = const_zero(left->type);
  if (!left || !right || left->type != right->type) return NULL;
  if (operation->opcode == OP_ICMP) return compare_pointers(operation->predicate, left, right);
  Address a = address_of(left), b = address_of(right);
  return a.base == b.base ? const_signed(operation->type, (int128)a.offset - b.offset) : NULL;
}

Value *fold_address_operation(const Operation *operation) {
  Value *first = operation->operands[0];
  switch (operation->opcode) {
  case OP_PTRTOINT:
  case OP_PTRTOADDR:
    if (first->kind == VALUE_UNDEF) return const_zero(operation->type);
    if (numeric_address(first)) return const_int(operation->type, const_bits(numeric_address(first)));
    return operation->opcode == OP_PTRTOINT && !first->type->is_non_integral ? make_expression(operation) : NULL;
  case OP_INTTOPTR:
    if (operation->type->is_non_integral) return NULL;
    return is_zero(first) || first->kind == VALUE_UNDEF ? const_zero(operation->type) : make_expression(operation);
  case OP_ADDRSPACECAST: return first->kind == VALUE_UNDEF ? operation->type->undef : make_expression(operation);
  case OP_ICMP:
    if (type_is_pointer(first->type)) return compare_pointers(operation->predicate, first, operation->operands[1]);
    return fold_on_integers(operation);
  default: return fold_on_integers(operation);
  }
}
