// Full redundancies that no single instruction dominates: a search back from an instruction finds its value on every
// path, and phis bring those together. Nothing runs that did not before, so the value need not be anticipated.
#include "transform/gvn/merge.h"

#include "transform/gvn/candidate.h"
#include "transform/gvn/outlook.h"
#include "transform/gvn/translate.h"

enum { OWN_SEARCH_STEPS = 48, SPARE_STEPS = 20000, SPARE_STEPS_PER_INST = 4 };

// The highest merge, from `merge` upwards, that comes after that place in the preorder.
static Block *first_merge_after(const Gvn *gvn, Block *merge, uint32_t enter) {
  for (Block *above; (above = merge_above(gvn, merge)) && above->enter > enter;) {
    Block *far = facts_of(gvn, merge)->far_merge;
    merge = far->enter > enter ? far : above;
  }
  return merge;
}

// The nearest dominator of `block`, itself included, whose predecessors may each have the number in some form.
static Block *meeting_place(Gvn *gvn, Number *number, const Block *block, uint32_t *steps) {
  Block *merge = number->occurrences.count ? facts_of(gvn, block)->merge : NULL;
  for (; merge && merge->depth > number->home->depth; merge = merge_above(gvn, merge)) {
    uint32_t earlier = occurrence_index(number, merge->enter);
    if (!earlier) break;
    uint32_t latest = number->occurrences.items[earlier - 1].block->enter;
    merge = first_merge_after(gvn, merge, latest);
    if (merge->depth <= number->home->depth) break;
    if (latest >= merge->dominator->enter) return merge;
    if (!*steps) return NULL;
    --*steps;
  }
  return may_gain_from_translation(gvn, number) ? number->home : NULL;
}

static bool add_need(Search *search, Number *number, const Block *block) {
  Gvn *gvn = search->gvn;
  Block *merge = number_is_expression(number) ? meeting_place(gvn, number, block, &search->steps) : NULL;
  if (!merge) return false;
  BlockFacts *facts = facts_of(gvn, merge);
  // A second form at one block means that the value changes round a loop.
  if (facts->mark == gvn->mark) return search->needs.items[facts->slot].number == number;
  facts->mark = gvn->mark;
  facts->slot = search->needs.count;
  PUSH(gvn->arena, &search->needs, (Need){number, merge, NULL});
  return true;
}

static void note_source(Search *search, Value *numbered, Place place, const Inst *root) {
  Value *leader = leader_at_end(&search->gvn->numbers, numbered, place.from);
  if (root && leader == &root->value && numbered == &search->needs.items[0].number->value) return;
  search->has_several_sources |= !leader || (search->source && search->source != leader);
  search->source = leader;
  search->constants += !as_number(numbered);
}

// Needs are met in the order that they arise, so that a failure close by ends the search early.
static bool meet_needs(Search *search, const Inst *root) {
  for (uint32_t at = 0; at < search->needs.count; at++) {
    Need need = search->needs.items[at];
    for (uint32_t pred = 0; pred < need.block->pred_count; pred++) {
      if (!search->steps) return false;
      Place place = place_on_edge(need.block, pred);
      uint32_t known = search->gvn->numbers.count;
      Value *translated = translate(search->gvn, &need.number->value, need.block, pred);
      search->steps -= MIN(search->steps, 1 + NEW_NUMBER_STEPS * (search->gvn->numbers.count - known));
      if (!translated) return false;
      if (is_at_hand(search->gvn, translated, place)) {
        note_source(search, translated, place, root);
      } else if (!add_need(search, as_number(translated), place.from)) {
        return false;
      }
    }
  }
  return true;
}

static void fill_phi(const Search *search, Need need) {
  Gvn *gvn = search->gvn;
  for (uint32_t pred = 0; pred < need.block->pred_count; pred++) {
    Place place = place_on_edge(need.block, pred);
    Value *translated = translate(gvn, &need.number->value, need.block, pred), *value;
    if (is_at_hand(gvn, translated, place)) {
      value = provide(gvn, translated, place);
    } else {
      const Block *merge = meeting_place(gvn, as_number(translated), place.from, &(uint32_t){UINT32_MAX});
      value = &search->needs.items[facts_of(gvn, merge)->slot].phi->value;
    }
    set_operand(need.phi, pred, value);
  }
}

void build_phis(Search *search) {
  Gvn *gvn = search->gvn;
  gvn->spare_search_steps += search->borrowed; // The phis have paid for them.
  Need *first = search->needs.items, *end = first + search->needs.count;
  for (Need *need = first; need < end; need++) need->phi = insert_phi(gvn, need->number, need->block);
  for (Need *need = first; need < end; need++) fill_phi(search, *need);
  for (Need *need = first; need < end; need++)
    if (!leader_at_start(&gvn->numbers, &need->number->value, need->block)) lead_with_phi(gvn, need->number, need->phi);
  enum { MAX_PASSES = 4 };
  bool has_dropped = true;
  for (uint32_t pass = 0; pass < MAX_PASSES && has_dropped; pass++) {
    has_dropped = false;
    for (Need *need = end; need-- > first;) has_dropped |= drop_phi_if_needless(gvn, need->number, need->phi);
  }
}

static bool pays(Search *search) {
  Gvn *gvn = search->gvn;
  if (!search->has_several_sources) return true;
  Need root = search->needs.items[0];
  Block **preds = UNSET_ARRAY(gvn->arena, Block *, root.block->pred_count);
  for (uint32_t pred = 0; pred < root.block->pred_count; pred++) preds[pred] = predecessor(root.block, pred);
  Candidate candidate = new_candidate(gvn, "full", root.number, root.block);
  candidate.available = (FieldList){preds, root.block->pred_count};
  candidate.phis = search->needs.count;
  candidate.constants = search->needs.count == 1 ? search->constants : 0;
  return policy_accepts(gvn->options->should_merge, &candidate);
}

// If an operand has just failed to come through the phis of the same block, so will this, unless memory supplies it.
static bool has_unmerged_operand(const Gvn *gvn, const Number *number) {
  if (number->opcode == OP_LOAD || number->occurrences.count > 1) return false;
  for (uint32_t at = 0; at < number->count; at++) {
    Number *input = as_number(number->operands[at]);
    if (input && number_is_expression(input) && number_changes_at(input, number->home) && !input->was_declined &&
        !leader_at_start(&gvn->numbers, &input->value, number->home))
      return true;
  }
  return false;
}

// `root`, if not NULL, is the instruction in `block` that is to be replaced.
static bool search_from(Search *search, Number *number, const Block *block, const Inst *root) {
  Gvn *gvn = search->gvn;
  gvn->mark++;
  search->needs.count = search->constants = 0;
  search->source = NULL;
  search->has_several_sources = false;
  search->steps = OWN_SEARCH_STEPS + gvn->spare_search_steps;
  bool is_found = add_need(search, number, block) && meet_needs(search, root);
  search->borrowed = gvn->spare_search_steps - MIN(gvn->spare_search_steps, search->steps);
  gvn->spare_search_steps -= search->borrowed;
  return is_found;
}

void grant_search_steps(Gvn *gvn) {
  gvn->spare_search_steps = SPARE_STEPS + SPARE_STEPS_PER_INST * MIN(gvn->inst_count, 1U << 28);
}

bool can_merge(Search *search, Number *number, const Block *block) { return search_from(search, number, block, NULL); }

void merge_full_redundancies(Gvn *gvn) {
  Search search = {.gvn = gvn};
  grant_search_steps(gvn);
  gvn->first_inserted_id = gvn->function->value_id_limit;
  for (uint32_t at = 0; at < gvn->expressions.count; at++) {
    Number *number = gvn->expressions.items[at].number;
    if (number->occurrences.count < 2 && !may_gain_from_translation(gvn, number)) continue;
    const Inst *inst = gvn->expressions.items[at].inst;
    if (inst_is_erased(inst) || !inst->uses || has_unmerged_operand(gvn, number)) continue;
    if (search_from(&search, number, inst->block, inst) && pays(&search)) build_phis(&search);
  }
  finish_insertions(gvn);
}
