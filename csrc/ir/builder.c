#include "ir/builder.h"

#include "ir/call.h"
#include "ir/constant.h"
#include "ir/effects.h"
#include "ir/fold.h"
#include "ir/module.h"

static Module *builder_module(const Builder *builder) { return module_of(&builder->function->value); }

Builder builder_before(Inst *inst) {
  return (Builder){.function = function_of(inst), .block = inst->block, .before = inst, .location = inst->location};
}

Builder builder_at_end(Block *block) { return (Builder){.function = block->function, .block = block}; }

Inst *builder_insert(Builder *builder, Inst *inst) {
  if (!inst->location) inst->location = builder->location;
  inst_insert(inst, builder->block, builder->before);
  if (builder->on_insert) builder->on_insert(builder->state, inst);
  return inst;
}

static Inst *with_operands(Builder *builder, Opcode opcode, const Type *type, Value *const *operands, uint32_t count) {
  Inst *inst = inst_create(builder->function, opcode, type, count);
  for (uint32_t i = 0; i < count; i++) set_operand(inst, i, operands[i]);
  return inst;
}

static Inst *create_call(Builder *builder, const Type *signature, Value *callee, Value *const *arguments,
                         uint32_t count) {
  CallSite *site = NEW(function_arena(builder->function), CallSite);
  site->signature = signature;
  site->argument_count = count;
  site->convention = as_function(callee) ? as_function(callee)->convention : 0;
  Inst *call = inst_create(builder->function, OP_CALL, signature->element, count + 1);
  call->call = site;
  for (uint32_t i = 0; i < count; i++) set_operand(call, i, arguments[i]);
  set_operand(call, count, callee);
  return call;
}

static Inst *insert_with_flags(Builder *builder, Inst *inst, Flags flags) {
  if (flags) inst->flags = flags & inst_allowed_flags(inst);
  // Before nusw had a spelling, it could only come with inbounds.
  if (inst->flags == FLAG_NUSW && !(inst_allowed_flags(inst) & FLAG_NUW)) inst->flags = 0;
  return builder_insert(builder, inst);
}

static Value *try_fold(const Operation *operation) {
  return operation->count && !is_constant(operation->operands[0]) ? NULL : fold_operation(operation);
}

static Value *build_intrinsic_operation(Builder *builder, const Operation *operation) {
  enum { MOST_ARGUMENTS = 4 };
  const Type *types[MOST_ARGUMENTS];
  if (operation->count > MOST_ARGUMENTS) return NULL;
  for (uint32_t i = 0; i < operation->count; i++) types[i] = operation->operands[i]->type;
  Function *callee = intrinsic_declaration_for(builder_module(builder), operation->intrinsic, operation->type, types,
                                               operation->count);
  if (!callee) return NULL;
  Operation typed = *operation;
  typed.type = callee->value_type->element;
  Value *folded = try_fold(&typed);
  if (folded) return folded;
  Inst *call = create_call(builder, callee->value_type, &callee->value, typed.operands, typed.count);
  return &insert_with_flags(builder, call, typed.flags)->value;
}

Value *build_operation(Builder *builder, const Operation *operation) {
  if (operation->opcode == OP_CALL) return build_intrinsic_operation(builder, operation);
  const char *problem = NULL;
  Operation typed = *operation;
  typed.type = operation_type(operation, &problem);
  if (!typed.type)
    fail(ERROR_INTERNAL, "internal error in moonpass: a pass built an invalid %s in %.*s: %s",
         opcode_table[typed.opcode].spelling, TEXT_ARGS(builder->function->spelling), problem);
  Value *folded = try_fold(&typed);
  if (folded) return folded;
  Inst *inst = with_operands(builder, typed.opcode, typed.type, typed.operands, typed.count);
  if (inst_is(inst, IS_COMPARE)) inst->predicate = typed.predicate;
  if (typed.opcode == OP_GEP) inst->source_type = typed.source_type;
  return &insert_with_flags(builder, inst, typed.flags)->value;
}

static Value *build_plain(Builder *builder, Opcode opcode, Value *const *operands, uint32_t count, Flags flags) {
  return build_operation(builder, &(Operation){.opcode = opcode, .flags = flags, .count = count, .operands = operands});
}

Value *build_unary(Builder *builder, Opcode opcode, Value *value, Flags flags) {
  return build_plain(builder, opcode, &value, 1, flags);
}

Value *build_binary(Builder *builder, Opcode opcode, Value *left, Value *right, Flags flags) {
  return build_plain(builder, opcode, (Value *[]){left, right}, 2, flags);
}

Value *build_compare(Builder *builder, Predicate predicate, Value *left, Value *right) {
  Opcode opcode = predicate_is_int(predicate) ? OP_ICMP : OP_FCMP;
  return build_operation(
      builder,
      &(Operation){.opcode = opcode, .predicate = predicate, .count = 2, .operands = (Value *[]){left, right}});
}

Value *build_cast(Builder *builder, Opcode opcode, Value *value, const Type *type) {
  if (value->type == type) return value;
  return build_operation(builder, &(Operation){.opcode = opcode, .type = type, .count = 1, .operands = &value});
}

Value *build_resize(Builder *builder, Value *value, const Type *type, bool is_signed) {
  Opcode extension = is_signed ? OP_SEXT : OP_ZEXT;
  return build_cast(builder, type_width(type) < type_width(value->type) ? OP_TRUNC : extension, value, type);
}

Value *build_select(Builder *builder, Value *condition, Value *if_true, Value *if_false) {
  return build_plain(builder, OP_SELECT, (Value *[]){condition, if_true, if_false}, 3, 0);
}

Value *build_gep(Builder *builder, const Type *source_type, Value *const *operands, uint32_t count, Flags flags) {
  if (flags & FLAG_INBOUNDS) flags |= FLAG_NUSW;
  return build_operation(
      builder,
      &(Operation){.opcode = OP_GEP, .flags = flags, .source_type = source_type, .count = count, .operands = operands});
}

Value *build_byte_offset(Builder *builder, Value *pointer, int64_t offset, Flags flags) {
  if (offset == 0) return pointer;
  Value *operands[] = {pointer, const_signed(type_of_index(pointer->type->scalar), offset)};
  return build_gep(builder, builder_module(builder)->int_types[8], operands, 2, flags);
}

static Value *lane_index(const Builder *builder, uint32_t lane) {
  return const_int(builder_module(builder)->int_types[64], lane);
}

Value *build_extract_element(Builder *builder, Value *vector, uint32_t lane) {
  return build_plain(builder, OP_EXTRACTELEMENT, (Value *[]){vector, lane_index(builder, lane)}, 2, 0);
}

Value *build_insert_element(Builder *builder, Value *vector, Value *element, uint32_t lane) {
  return build_plain(builder, OP_INSERTELEMENT, (Value *[]){vector, element, lane_index(builder, lane)}, 3, 0);
}

Value *build_shuffle(Builder *builder, Value *first, Value *second, const int32_t *mask, uint32_t count) {
  Arena *scratch = function_scratch(builder->function);
  ArenaMark mark = arena_mark(scratch);
  const Type *i32 = builder_module(builder)->int_types[32];
  Value **entries = UNSET_ARRAY(scratch, Value *, count);
  for (uint32_t i = 0; i < count; i++) entries[i] = mask[i] < 0 ? i32->poison : const_int(i32, (uint32_t)mask[i]);
  Value *constant = const_aggregate(type_vector(i32, count, first->type->is_scalable), entries);
  arena_release(scratch, mark);
  return build_plain(builder, OP_SHUFFLEVECTOR, (Value *[]){first, second, constant}, 3, 0);
}

// `element` is NULL to extract.
static Value *build_on_member(Builder *builder, Value *aggregate, Value *element, const uint32_t *path,
                              uint32_t depth) {
  Value *operands[MAX_TYPE_DEPTH + 2];
  INVARIANT(depth <= MAX_TYPE_DEPTH);
  uint32_t count = 0;
  operands[count++] = aggregate;
  if (element) operands[count++] = element;
  for (uint32_t i = 0; i < depth; i++) operands[count++] = const_i32(builder_module(builder), path[i]);
  return build_plain(builder, element ? OP_INSERTVALUE : OP_EXTRACTVALUE, operands, count, 0);
}

Value *build_extract_value(Builder *builder, Value *aggregate, const uint32_t *path, uint32_t depth) {
  return build_on_member(builder, aggregate, NULL, path, depth);
}

Value *build_insert_value(Builder *builder, Value *aggregate, Value *element, const uint32_t *path, uint32_t depth) {
  return build_on_member(builder, aggregate, element, path, depth);
}

Value *build_intrinsic(Builder *builder, Intrinsic intrinsic, const Type *result, Value *const *arguments,
                       uint32_t count) {
  return build_operation(
      builder,
      &(Operation){.opcode = OP_CALL, .intrinsic = intrinsic, .type = result, .count = count, .operands = arguments});
}

static Inst *insert_aligned(Builder *builder, Inst *inst, uint8_t align_log2) {
  inst->align_log2 = align_log2;
  return builder_insert(builder, inst);
}

Inst *build_alloca(Builder *builder, const Type *type, uint32_t address_space, uint8_t align_log2) {
  Value *one = const_i32(type->module, 1);
  Inst *alloca = with_operands(builder, OP_ALLOCA, type_pointer(type->module, address_space), &one, 1);
  alloca->source_type = type;
  return insert_aligned(builder, alloca, align_log2);
}

Inst *build_load(Builder *builder, const Type *type, Value *pointer, uint8_t align_log2) {
  return insert_aligned(builder, with_operands(builder, OP_LOAD, type, &pointer, 1), align_log2);
}

static Inst *without_result(Builder *builder, Opcode opcode, Value *const *operands, uint32_t count) {
  return with_operands(builder, opcode, builder_module(builder)->void_type, operands, count);
}

Inst *build_store(Builder *builder, Value *value, Value *pointer, uint8_t align_log2) {
  return insert_aligned(builder, without_result(builder, OP_STORE, (Value *[]){value, pointer}, 2), align_log2);
}

Inst *build_call(Builder *builder, const Type *signature, Value *callee, Value *const *arguments, uint32_t count) {
  return builder_insert(builder, create_call(builder, signature, callee, arguments, count));
}

// The edges belong to the block, so an old terminator must be gone before a new one is built.
static Inst *build_terminator(Builder *builder, Opcode opcode, Value *value, Block *first, Block *second) {
  INVARIANT(builder->block->succ_count == 0);
  if (first) edge_add(builder->block, first);
  if (second) edge_add(builder->block, second);
  return builder_insert(builder, without_result(builder, opcode, &value, value != NULL));
}

Inst *build_br(Builder *builder, Block *target) { return build_terminator(builder, OP_BR, NULL, target, NULL); }

Inst *build_cond_br(Builder *builder, Value *condition, Block *if_true, Block *if_false) {
  return build_terminator(builder, OP_BR, condition, if_true, if_false);
}

Inst *build_switch(Builder *builder, Value *value, Block *otherwise) {
  return build_terminator(builder, OP_SWITCH, value, otherwise, NULL);
}

Inst *build_unreachable(Builder *builder) { return build_terminator(builder, OP_UNREACHABLE, NULL, NULL, NULL); }

static void drop_branch_weights(Inst *inst) {
  inst->attachments = attachments_keep(function_arena(function_of(inst)), inst->attachments, ~MD_BIT(MD_PROF));
}

uint32_t switch_add_case(Inst *inst, Value *constant, Block *target) {
  drop_branch_weights(inst);
  inst_append_operand(function_of(inst), inst, constant);
  return edge_add(inst->block, target);
}

void switch_remove_case(Inst *inst, uint32_t index) {
  drop_branch_weights(inst);
  inst_remove_operand(inst, index);
  edge_remove(inst->block, index);
}

Inst *phi_create(Block *block, const Type *type) {
  Inst *phi = inst_create(block->function, OP_PHI, type, block->pred_count);
  for (uint32_t i = 0; i < block->pred_count; i++) set_operand(phi, i, type->poison);
  inst_insert(phi, block, block->first);
  return phi;
}
