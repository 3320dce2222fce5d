#include "transform/sroa/normalize.h"

#include <stdlib.h>

#include "analysis/pointer.h"
#include "ir/builder.h"
#include "ir/constant.h"
#include "ir/module.h"
#include "transform/dead_code.h"
#include "transform/sroa/access.h"
#include "transform/sroa/slices.h"

enum { MAX_LEAVES = 4096, MAX_INSERTS_SEARCHED = 32, MAX_UNFOLDED_OPERANDS = 16 };

typedef struct LeafWalk {
  uint32_t *path;
  void (*visit)(void *state, const Leaf *leaf);
  void *state;
} LeafWalk;

static void walk_leaves(const LeafWalk *walk, const Type *type, uint64_t offset, uint32_t depth) {
  if (type->store_size == 0) return;
  if (!type_is_aggregate(type)) {
    walk->visit(walk->state, &(Leaf){type, offset, walk->path, depth});
    return;
  }
  for (uint32_t index = 0; index < type->count; index++) {
    walk->path[depth] = index;
    walk_leaves(walk, type_part(type, index), offset + type_part_offset(type, index), depth + 1);
  }
}

void for_each_leaf(Arena *arena, const Type *type, void (*visit)(void *state, const Leaf *leaf), void *state) {
  walk_leaves(&(LeafWalk){UNSET_ARRAY(arena, uint32_t, type->depth + 1U), visit, state}, type, 0, 0);
}

// Takes the type's leaves from a budget, and returns whether that sufficed.
static bool spend_on_leaves(const Type *type, uint32_t *budget) {
  if (!type_is_aggregate(type) || type->store_size == 0) return (*budget)-- > 0;
  for (uint64_t index = 0; index < type->count; index++)
    if (!spend_on_leaves(type_part(type, index), budget)) return false;
  return true;
}

bool access_has_leaves(const Inst *access) {
  const Type *type = access_type(access);
  uint32_t budget = MAX_LEAVES;
  return type_is_aggregate(type) && type->has_fixed_size && access_is_simple(access) && spend_on_leaves(type, &budget);
}

typedef struct LeafAccess {
  Builder builder;
  const Inst *model;
  Value *aggregate;
} LeafAccess;

static Value *leaf_pointer(LeafAccess *split, const Leaf *leaf) {
  return build_byte_offset(&split->builder, access_pointer(split->model), (int64_t)leaf->offset, FLAGS_INBOUNDS);
}

static void load_leaf(void *state, const Leaf *leaf) {
  LeafAccess *split = state;
  Inst *load = build_load(&split->builder, leaf->type, leaf_pointer(split, leaf),
                          align_log2_at_offset(split->model->align_log2, leaf->offset));
  inherit_part_metadata(load, split->model, leaf->offset, leaf->type->store_size);
  split->aggregate = build_insert_value(&split->builder, split->aggregate, &load->value, leaf->path, leaf->depth);
}

// Looks through the insertions that made the aggregate, so that a member that is poison is seen to be.
static Value *extract_leaf(Builder *builder, Value *aggregate, const uint32_t *path, uint32_t depth) {
  for (uint32_t searched = 0; depth && aggregate->opcode == OP_INSERTVALUE && searched < MAX_INSERTS_SEARCHED;
       searched++) {
    const Inst *insert = as_inst(aggregate);
    uint32_t length = insert->operand_count - 2, shared = 0;
    while (shared < MIN(length, depth) && const_bits(operand(insert, 2 + shared)) == path[shared]) shared++;
    aggregate = operand(insert, shared == length);
    if (shared < length) continue;
    path += length;
    depth -= length;
  }
  return depth ? build_extract_value(builder, aggregate, path, depth) : aggregate;
}

static void store_leaf(void *state, const Leaf *leaf) {
  LeafAccess *split = state;
  Value *value = extract_leaf(&split->builder, split->aggregate, leaf->path, leaf->depth);
  Inst *store = build_store(&split->builder, value, leaf_pointer(split, leaf),
                            align_log2_at_offset(split->model->align_log2, leaf->offset));
  inherit_part_metadata(store, split->model, leaf->offset, leaf->type->store_size);
}

static void split_into_leaves(Arena *arena, Inst *access) {
  bool is_load = access->opcode == OP_LOAD;
  LeafAccess split = {builder_before(access), access, is_load ? access->type->poison : operand(access, 0)};
  for_each_leaf(arena, access_type(access), is_load ? load_leaf : store_leaf, &split);
  if (is_load) {
    inst_replace(access, split.aggregate);
  } else {
    inst_erase(access);
    if (split.aggregate->opcode == OP_INSERTVALUE) erase_if_dead(split.aggregate);
  }
}

// 0 unless the function's vscale_range allows just one.
static uint64_t known_vscale(const Function *function) {
  const Attribute *range = attributes_find_named(function->attributes.function, TEXT("vscale_range"));
  if (!range) return 0;
  char *end;
  uint64_t least = strtoull(attribute_argument(range).bytes, &end, 10);
  return *end != ',' || strtoull(end + 1, NULL, 10) == least ? least : 0;
}

const Type *normal_access_type(const Inst *access) {
  const Type *type = access_type(access);
  if (LIKELY(!type->is_scalable) || !type_is_vector(type) || !access_is_simple(access)) return type;
  uint64_t vscale = known_vscale(function_of(access));
  if (!vscale || vscale > MAX_LEAVES / type->count || !type_is_single_value(type->element)) return type;
  return type_vector(type->element, vscale * type->count, false);
}

static bool fix_vector_length(Inst *access) {
  const Type *scalable = access_type(access), *fixed = normal_access_type(access);
  Builder builder = builder_before(access);
  Value *start = const_int(type_int(fixed->module, 64), 0), *pointer = access_pointer(access);
  if (access->opcode == OP_LOAD) {
    Inst *load = build_load(&builder, fixed, pointer, access->align_log2);
    Value *arguments[] = {scalable->poison, &load->value, start};
    Value *whole = build_intrinsic(&builder, INTRINSIC_VECTOR_INSERT, scalable, arguments, 3);
    if (whole)
      inst_replace(access, whole);
    else
      inst_erase(load);
    return whole;
  }
  Value *whole = build_intrinsic(&builder, INTRINSIC_VECTOR_EXTRACT, fixed, (Value *[]){operand(access, 0), start}, 2);
  if (!whole) return false;
  build_store(&builder, whole, pointer, access->align_log2);
  inst_erase(access);
  return true;
}

// A phi's operand must not depend on the phi, or a loop would be unfolded without end.
static bool is_settled(const Value *choice) {
  const Inst *base = as_inst(type_is_pointer(choice->type) ? pointer_strip_offset(choice).base : choice);
  return !base || base->opcode == OP_ALLOCA;
}

// What an operand chooses between: through a phi or select, which may be extended, or as an extended i1.
static Inst *chooser_of(const Value *value) {
  bool is_extension = value->opcode == OP_ZEXT || value->opcode == OP_SEXT;
  const Value *source = is_extension ? operand(as_inst(value), 0) : value;
  if (is_extension && type_is_bool(source->type)) return as_inst(value);
  return is_merge(source) ? as_inst(source) : NULL;
}

static bool offers_choices(const Inst *merge, bool is_index) {
  for (uint32_t index = first_choice(merge); index < merge->operand_count; index++) {
    const Value *choice = operand(merge, index);
    if (is_index && choice->kind != VALUE_INT) return false;
    if (merge->opcode == OP_PHI && (!is_settled(choice) || inst_is(predecessor(merge->block, index)->last, IS_PAD)))
      return false;
  }
  return true;
}

// The position of the one operand that is not a constant index, or else 0 for the base.
static bool find_chosen_operand(const Inst *step, uint32_t *chosen) {
  if (step->operand_count > MAX_UNFOLDED_OPERANDS || !type_is_pointer(step->type)) return false;
  if (step->opcode == OP_GEP && !step->source_type->has_fixed_size) return false;
  *chosen = 0;
  for (uint32_t index = 1; index < step->operand_count; index++) {
    if (operand(step, index)->kind == VALUE_INT) continue;
    if (*chosen) return false;
    *chosen = index;
  }
  const Inst *chooser = chooser_of(operand(step, *chosen));
  if (!chooser || (is_merge(&chooser->value) && !offers_choices(chooser, *chosen))) return false;
  if (!*chosen || chooser->opcode != OP_PHI) return true;
  // The base must be there in the phi's predecessors.
  const Inst *base = as_op(pointer_strip_offset(operand(step, 0)).base, OP_ALLOCA);
  return base && alloca_is_static(base) && base->block != chooser->block;
}

bool can_unfold_step(const Inst *step) {
  uint32_t chosen;
  return find_chosen_operand(step, &chosen);
}

static Value *step_for_choice(Builder *builder, const Inst *step, uint32_t chosen, Value *choice) {
  if (step->opcode == OP_BITCAST) return choice;
  Value *operands[MAX_UNFOLDED_OPERANDS] = {operand(step, 0)};
  for (uint32_t index = 1; index < step->operand_count; index++) operands[index] = operand(step, index);
  const Value *replaced = operand(step, chosen);
  if (chosen && builder->before != step) {
    PointerOffset base = pointer_strip_offset(operands[0]);
    operands[0] = build_byte_offset(builder, base.base, base.offset, 0);
  }
  operands[chosen] = is_merge(replaced) ? choice : build_cast(builder, replaced->opcode, choice, replaced->type);
  return build_gep(builder, step->source_type, operands, step->operand_count, step->flags);
}

static Value *unfold_phi(Arena *arena, const Inst *step, uint32_t chosen, const Inst *phi) {
  Inst *unfolded = phi_create(phi->block, step->type);
  Map by_block = {0};
  for (uint32_t index = 0; index < phi->operand_count; index++) {
    Block *from = predecessor(phi->block, index);
    Builder builder = builder_before(from->last);
    void **slot = map_slot(arena, &by_block, from->id);
    if (!*slot) *slot = step_for_choice(&builder, step, chosen, operand(phi, index));
    set_operand(unfolded, index, *slot);
  }
  return &unfolded->value;
}

static Value *unfold_condition(Inst *step, uint32_t chosen, const Inst *chooser) {
  Builder builder = builder_before(step);
  Value *sides[2];
  for (uint32_t side = 0; side < 2; side++) {
    Value *choice =
        chooser->opcode == OP_SELECT ? operand(chooser, 1 + side) : const_bool(module_of(&step->value), !side);
    sides[side] = step_for_choice(&builder, step, chosen, choice);
  }
  return build_select(&builder, operand(chooser, 0), sides[0], sides[1]);
}

static bool unfold_step(Arena *arena, Inst *step, AllocaQueue *queue) {
  uint32_t chosen;
  if (!find_chosen_operand(step, &chosen)) return false;
  Value *replaced = operand(step, chosen);
  const Inst *chooser = chooser_of(replaced);
  revisit_allocas_merged_by(queue, chooser);
  Value *unfolded =
      chooser->opcode == OP_PHI ? unfold_phi(arena, step, chosen, chooser) : unfold_condition(step, chosen, chooser);
  // Only unreachable code can be its own result.
  inst_replace(step, unfolded == &step->value ? step->type->poison : unfolded);
  erase_if_dead(replaced);
  return true;
}

bool normalize(Arena *arena, Inst *inst, AllocaQueue *queue) {
  if (inst_is_erased(inst)) return false;
  if (inst->opcode != OP_LOAD && inst->opcode != OP_STORE) return unfold_step(arena, inst, queue);
  if (!access_has_leaves(inst)) return fix_vector_length(inst);
  split_into_leaves(arena, inst);
  return true;
}
