// The IR is well formed between any two calls, and the control-flow graph stays as it is until `split_edges`.
#include "transform/gvn/place.h"

#include "ir/constant.h"
#include "ir/effects.h"
#include "transform/cfg/edit.h"
#include "transform/gvn/phis.h"
#include "transform/gvn/promises.h"
#include "transform/reinterpret.h"

enum { MAX_BUILT_DEPTH = 6 };

// Any other terminator may write memory, give a value or end a funclet, and code must come after that.
static bool only_branches(const Block *block) {
  return block->last->opcode == OP_BR || block->last->opcode == OP_SWITCH || block->last->opcode == OP_INDIRECTBR;
}

bool place_needs_split(Place place) {
  return place.target && (place.from->succ_count > 1 || !only_branches(place.from));
}

bool edge_takes_code(const Block *block, uint32_t pred) {
  Edge edge = block->preds[pred];
  return (edge.block->succ_count == 1 && only_branches(edge.block)) || edge_can_split(edge.block, edge.index);
}

static Value *remembered(const Gvn *gvn, const Map *map, const Number *number, Place place) {
  return map->count ? value_now(&gvn->numbers, map_get(map, pair_key(number->id, place.from->id))) : NULL;
}

static Value *value_at(const Gvn *gvn, Value *numbered, Place place) {
  Value *leader = leader_at_end(&gvn->numbers, numbered, place.from);
  if (leader || !place.target || place.target != gvn->edge_values_target) return leader;
  return remembered(gvn, &gvn->edge_values, as_number(numbered), place);
}

static bool can_follow_recipe(const Gvn *gvn, const Recipe *recipe, Place place) {
  if (!recipe || inst_is(place.from->last, IS_PAD)) return false;
  for (uint32_t at = 0; at < recipe->count; at++) {
    const Value *input = leader_at_end(&gvn->numbers, recipe->inputs[at], place.from);
    if (!input || input == &place.from->last->value) return false;
  }
  return true;
}

bool is_at_hand(const Gvn *gvn, Value *numbered, Place place) {
  return value_at(gvn, numbered, place) || can_follow_recipe(gvn, as_number(numbered)->recipe, place);
}

static uint32_t cost_at_depth(const Gvn *gvn, Value *numbered, Place place, bool may_trap, uint32_t depth) {
  // An invoke's result cannot be used before the edge is split.
  if (is_at_hand(gvn, numbered, place))
    return value_at(gvn, numbered, place) == &place.from->last->value ? UNBUILDABLE : 0;
  const Number *number = as_number(numbered);
  if (!number->may_be_copied || (number->may_trap && !may_trap) || depth == MAX_BUILT_DEPTH) return UNBUILDABLE;
  uint32_t cost = 1;
  for (uint32_t at = 0; at < number->count && cost < UNBUILDABLE; at++)
    cost += cost_at_depth(gvn, number->operands[at], place, may_trap, depth + 1);
  return MIN(cost, UNBUILDABLE);
}

uint32_t cost_to_provide(const Gvn *gvn, Value *numbered, Place place, bool may_trap) {
  return cost_at_depth(gvn, numbered, place, may_trap, 0);
}

// Makes `value` the number's leader wherever `block` dominates.
static void lead(Gvn *gvn, Number *number, Value *value, Block *block) {
  uint32_t first = occurrence_index(number, block->enter), end = occurrence_index(number, block->leave);
  share_number(gvn, number, NULL);
  for (uint32_t at = first; at < end; at++) {
    Occurrence occurrence = number->occurrences.items[at];
    Inst *inst = as_inst(occurrence.value);
    if (!inst || inst->block != occurrence.block) continue;
    share_number(gvn, number, inst);
    if (inst->id < gvn->first_inserted_id) {
      gvn_replace(gvn, inst, value, COUNT_ELIMINATED);
    } else {
      gvn_redirect(gvn, inst, value);
    }
  }
  uint32_t later = number->occurrences.count - end;
  if (first == end) PUSH(gvn->arena, &number->occurrences, (Occurrence){0});
  Occurrence *items = number->occurrences.items;
  memmove(items + first + 1, items + end, later * sizeof *items);
  items[first] = (Occurrence){value, block};
  number->occurrences.count = first + 1 + later;
}

static void note_insertion(Gvn *gvn, Inst *inst, Number *number) {
  numbers_extend(&gvn->numbers);
  gvn->numbers.slots[inst->id].number = &number->value;
  PUSH(gvn->arena, &gvn->inserted, inst);
}

static Value *follow_recipe(Gvn *gvn, Number *number, Place place) {
  Value *known = remembered(gvn, &gvn->recipe_values, number, place);
  if (known) return known;
  Builder builder = builder_before(place.from->last);
  builder.location = number->model->location;
  const Recipe *recipe = number->recipe;
  Value *inputs[3] = {0};
  for (uint32_t at = 0; at < recipe->count; at++)
    inputs[at] = leader_at_end(&gvn->numbers, recipe->inputs[at], place.from);
  Value *value = recipe->count == 1 ? build_read_part(&builder, inputs[0], recipe->offset, number->type)
                                    : build_select(&builder, inputs[0], inputs[1], inputs[2]);
  gvn->is_stale = true;
  numbers_extend(&gvn->numbers);
  gvn_suspect(gvn, value);
  *map_slot(gvn->arena, &gvn->recipe_values, pair_key(number->id, place.from->id)) = value;
  return value;
}

// A copy of the model, without the promises whose failure is undefined behaviour: another path may have made them.
static Inst *copy_model(Gvn *gvn, const Number *number) {
  const Inst *model = number->model;
  Inst *inst = inst_create(gvn->function, number->opcode, number->type, number->count + number->is_offset);
  inst->flags = model->flags;
  inst->predicate = number->predicate;
  inst->location = model->location;
  inst->attachments = model->attachments;
  if (number->opcode == OP_CALL) inst->call = model->call;
  if (number->opcode == OP_GEP)
    inst->source_type = number->is_offset ? type_int(number->type->module, 8) : number->source_type;
  if (number->is_offset) set_operand(inst, 1, const_signed(type_of_index(number->type), (int64_t)number->detail));
  if (number->opcode == OP_LOAD) {
    inst->align_log2 = model->align_log2;
    inst->ordering = model->ordering;
    inst->sync_scope = model->sync_scope;
    // It may now come before the marker of its alias scope, among the accesses of another iteration.
    uint32_t kept = MD_BIT(MD_TBAA) | MD_POISONING | MD_BIT(MD_INVARIANT_LOAD);
    inst->attachments = attachments_keep(function_arena(gvn->function), model->attachments, kept);
  }
  return inst;
}

Value *provide(Gvn *gvn, Value *numbered, Place place) {
  Value *known = value_at(gvn, numbered, place);
  if (known) return known;
  Number *number = as_number(numbered);
  if (can_follow_recipe(gvn, number->recipe, place)) return follow_recipe(gvn, number, place);

  Inst *inst = copy_model(gvn, number);
  for (uint32_t at = 0; at < number->count; at++) set_operand(inst, at, provide(gvn, number->operands[at], place));
  inst_insert(inst, place.from, place.from->last);
  if (inst->opcode != OP_LOAD) inst_drop_guarded_facts(gvn->function, inst);
  note_insertion(gvn, inst, number);
  if (place_needs_split(place)) {
    PUSH(gvn->arena, &gvn->edge_insts, (EdgeInst){inst, number, place.target});
    *map_slot(gvn->arena, &gvn->edge_values, pair_key(number->id, place.from->id)) = inst;
  } else {
    lead(gvn, number, &inst->value, place.from);
  }
  return &inst->value;
}

Inst *insert_phi(Gvn *gvn, Number *number, Block *block) {
  Inst *phi = phi_create(block, number->type);
  note_insertion(gvn, phi, number);
  return phi;
}

void lead_with_phi(Gvn *gvn, Number *number, Inst *phi) {
  lead(gvn, number, &phi->value, phi->block);
  // The branch may now be decided on some edges.
  gvn->is_stale |= has_one_use(&phi->value) && phi->uses->user == phi->block->last && phi->block->succ_count > 1;
}

static bool has_undefined_operand(const Inst *phi) {
  for (uint32_t pred = 0; pred < phi->operand_count; pred++)
    if (is_undef_or_poison(operand(phi, pred))) return true;
  return false;
}

bool drop_phi_if_needless(Gvn *gvn, Number *number, Inst *phi) {
  if (inst_is_erased(phi)) return false;
  Value *same = phi_only_value(gvn, phi);
  // An instruction that is waiting for its edge to be split seems to dominate more than it will.
  if (same && as_inst(same) && same->id >= gvn->first_inserted_id && has_undefined_operand(phi)) same = NULL;
  if (!same) same = (Value *)phi_twin(phi);
  if (!same) return false;
  gvn->is_stale |= phi->uses && number_of(&gvn->numbers, same) != &number->value;
  gvn_redirect(gvn, phi, same);
  return true;
}

// Insertions may use each other in a cycle, so this marks those that the rest of the function needs.
static void remove_unused(Gvn *gvn) {
  uint32_t first = gvn->first_inserted_id;
  enum { NOT_INSERTED, UNUSED, USED };
  uint8_t *status = NEW_ARRAY(gvn->arena, uint8_t, gvn->function->value_id_limit - first);
  InstVector used = {0};
  for (uint32_t at = 0; at < gvn->inserted.count; at++) status[gvn->inserted.items[at]->id - first] = UNUSED;
  for (uint32_t at = 0; at < gvn->inserted.count; at++) {
    Inst *inst = gvn->inserted.items[at];
    const Use *use = inst_is_erased(inst) ? NULL : inst->uses;
    while (use && use->user->id >= first && status[use->user->id - first] != NOT_INSERTED) use = use->next;
    if (use) PUSH(gvn->arena, &used, inst);
  }
  while (used.count) {
    const Inst *inst = POP(&used);
    if (inst->id < first || status[inst->id - first] != UNUSED) continue;
    status[inst->id - first] = USED;
    gvn->counters[inst->opcode == OP_PHI ? COUNT_PHIS_INSERTED : COUNT_INSERTED]++;
    for (uint32_t at = 0; at < inst->operand_count; at++)
      if (as_inst(operand(inst, at))) PUSH(gvn->arena, &used, as_inst(operand(inst, at)));
  }
  for (uint32_t at = gvn->inserted.count; at-- > 0;) {
    Inst *inst = gvn->inserted.items[at];
    if (inst_is_erased(inst) || status[inst->id - first] == USED) continue;
    gvn->counters[COUNT_UNUSED_INSERTIONS]++;
    gvn_redirect(gvn, inst, inst->type->poison);
    gvn->numbers.slots[inst->id].replacement = NULL;
  }
}

// In a cycle, an edge's source may be given a leader after the edge has been given its own copy.
static void drop_needless_edge_insts(Gvn *gvn) {
  for (uint32_t at = 0; at < gvn->edge_insts.count; at++) {
    EdgeInst waiting = gvn->edge_insts.items[at];
    Value *leader = leader_at_end(&gvn->numbers, &waiting.number->value, waiting.inst->block);
    if (!leader || leader == &waiting.inst->value) continue;
    share_number(gvn, waiting.number, waiting.inst);
    gvn_redirect(gvn, waiting.inst, leader);
    gvn->is_stale = true;
  }
}

void finish_insertions(Gvn *gvn) {
  if (!gvn->inserted.count) return;
  drop_needless_edge_insts(gvn);
  // If nothing has been replaced, every insertion is about to go again.
  if (gvn->changed) settle_promises(gvn);
  for (uint32_t at = 0; at < gvn->edge_insts.count; at++) {
    EdgeInst waiting = gvn->edge_insts.items[at];
    if (!inst_is_erased(waiting.inst)) keep_shared_promises(gvn->function, &waiting.inst->value, waiting.number->model);
  }
  gvn_sweep(gvn);
  remove_unused(gvn);
  gvn_sweep(gvn);
  gvn->inserted.count = 0;
}

// All edges from one block to another go through one new block.
static Block *split_all_edges(Block *from, Block *target) {
  Block *middle = NULL;
  for (uint32_t index = 0; index < from->succ_count; index++) {
    if (successor(from, index) != target) continue;
    if (middle) {
      edge_redirect(from, index, middle);
    } else {
      middle = edge_split(from, index);
    }
  }
  return middle;
}

void split_edges(Gvn *gvn) {
  Map middles = {0};
  for (uint32_t at = 0; at < gvn->edge_insts.count; at++) {
    EdgeInst waiting = gvn->edge_insts.items[at];
    if (inst_is_erased(waiting.inst)) continue;
    Block *from = waiting.inst->block;
    Block **middle = (Block **)map_slot(gvn->arena, &middles, pair_key(from->id, waiting.target->id));
    if (!*middle) {
      *middle = split_all_edges(from, waiting.target);
      gvn->counters[COUNT_EDGES_SPLIT]++;
    }
    inst_move(waiting.inst, *middle, (*middle)->last);
  }
}
