// A place qualifies if the loop touches it only by plain loads and stores of one type, and is sure to store to it: a
// store that the program might not have made could race with another thread, or hit read-only memory.
#include "transform/loop/promote.h"

#include "ir/builder.h"
#include "ir/effects.h"
#include "transform/cfg/edit.h"
#include "transform/dead_code.h"
#include "transform/loop/preheader.h"
#include "transform/ssa/updater.h"

enum { MAX_ACCESSES = 64, MAX_EXITS = 8 };

typedef struct Promotion {
  LoopEffects *effects;
  Loop *loop;
  Edge exits[MAX_EXITS];
  uint32_t exit_count;
  Inst *members[MAX_ACCESSES]; // The accesses of the place at hand, each after its dominators.
  uint32_t member_count;
} Promotion;

Block *ensure_preheader(LoopEffects *effects, Loop *loop) {
  Block *preheader = loop_make_preheader(&effects->loops, loop);
  if (preheader) loops_add_block(&effects->loops, preheader, loop->parent, effects->aliases.arena);
  return preheader;
}

static bool find_exits(Promotion *promotion) {
  const Loop *loop = promotion->loop;
  for (uint32_t at = 0; at < loop->block_count; at++) {
    Block *block = loop->blocks[at];
    for (uint32_t index = 0; index < block->succ_count; index++) {
      if (loop_contains(&promotion->effects->loops, loop, successor(block, index))) continue;
      if (promotion->exit_count == MAX_EXITS || !edge_can_split(block, index)) return false;
      promotion->exits[promotion->exit_count++] = (Edge){block, index};
    }
  }
  return promotion->exit_count;
}

// Every way out passes `store`, so only what it dominates can come after it.
static bool is_later_write(const Inst *inst, const Inst *store) {
  return inst_may_write(inst) &&
         (inst->block == store->block ? inst_comes_before(store, inst) : block_dominates(store->block, inst->block));
}

static bool find_members(Promotion *promotion, const Inst *store) {
  LoopEffects *effects = promotion->effects;
  const LoopSummary *summary = summary_of(effects, promotion->loop);
  Location place = location_across(effects, promotion->loop, location_of_access(store));
  // Type tags do not order two writes, since memory may be reused for another type.
  Location untyped = place;
  untyped.tags = attachments_keep(effects->aliases.arena, place.tags, MD_BIT(MD_ALIAS_SCOPE) | MD_BIT(MD_NO_ALIAS));
  promotion->member_count = 0;
  for (uint32_t at = summary->first_access; at < summary->access_end; at++) {
    Inst *inst = effects->accesses.items[at];
    if (inst_is_erased(inst) || !loop_contains(&effects->loops, promotion->loop, inst->block)) continue;
    const Location *guarded = is_later_write(inst, store) ? &untyped : &place;
    if ((inst->opcode != OP_LOAD && inst->opcode != OP_STORE) || !access_is_simple(inst)) {
      if (inst_may_read_location(&effects->aliases, inst, &place) ||
          inst_may_write_location(&effects->aliases, inst, guarded))
        return false;
      continue;
    }
    Location other = location_of_access(inst);
    if (other.base == place.base && other.offset == place.offset && access_type(inst) == access_type(store)) {
      // What the store's type says of other accesses must hold for this one too.
      if (inst_metadata(inst, MD_TBAA) != inst_metadata(store, MD_TBAA)) return false;
      promotion->members[promotion->member_count++] = inst;
    } else if (alias(&effects->aliases, guarded, &other) != ALIAS_NO) {
      return false;
    }
  }
  return true;
}

static Block *exit_block(Promotion *promotion, Edge exit) {
  Block *target = successor(exit.block, exit.index);
  if (target->pred_count == 1) return target;
  Loop *around = promotion->loop->parent;
  while (around && !loop_contains(&promotion->effects->loops, around, target)) around = around->parent;
  Block *added = edge_split(exit.block, exit.index);
  loops_add_block(&promotion->effects->loops, added, around, promotion->effects->aliases.arena);
  return added;
}

static void promote(Promotion *promotion, const Inst *model, Block *preheader) {
  Function *function = preheader->function;
  Value *pointer = access_pointer(model);
  const Attachments *tags = attachments_keep(function_arena(function), model->attachments, MD_BIT(MD_TBAA));
  Block *exits[MAX_EXITS];
  for (uint32_t at = 0; at < promotion->exit_count; at++) exits[at] = exit_block(promotion, promotion->exits[at]);

  Builder builder = builder_before(preheader->last);
  Inst *initial = build_load(&builder, access_type(model), pointer, model->align_log2);
  initial->attachments = tags;
  SsaUpdater updater = ssa_updater(function, promotion->effects->aliases.arena, initial->type, TEXT(""));
  ssa_define(&updater, preheader, &initial->value);
  for (uint32_t at = 0; at < promotion->member_count; at++)
    if (promotion->members[at]->opcode == OP_STORE)
      ssa_define(&updater, promotion->members[at]->block, operand(promotion->members[at], 0));

  for (uint32_t at = 0; at < promotion->exit_count; at++) {
    builder = builder_before(block_insertion_point(exits[at]));
    build_store(&builder, ssa_value_at_start(&updater, exits[at]), pointer, model->align_log2)->attachments = tags;
  }
  const Inst *latest = NULL;
  for (uint32_t at = 0; at < promotion->member_count; at++) {
    Inst *inst = promotion->members[at];
    if (inst->opcode == OP_STORE)
      latest = inst;
    else
      inst_replace(inst, latest && latest->block == inst->block ? operand(latest, 0)
                                                                : ssa_value_at_start(&updater, inst->block));
  }
  for (uint32_t at = 0; at < promotion->member_count; at++)
    if (promotion->members[at]->opcode == OP_STORE) inst_erase(promotion->members[at]);
  ssa_updater_release(&updater);
  // A loop that only stores may have no right to read the place.
  erase_if_dead(&initial->value);
}

uint32_t promote_in_loop(LoopEffects *effects, Loop *loop) {
  const LoopSummary *summary = summary_of(effects, loop);
  if (!loop_is_innermost(loop) || summary->may_stop || summary->access_end - summary->first_access > MAX_ACCESSES)
    return 0;
  Promotion promotion = {.effects = effects, .loop = loop};
  uint32_t promoted = 0;
  // Each store goes to the start of the exits, so this keeps their order, in case memory is reused for another type.
  for (uint32_t at = summary->writer_end; at-- > summary->first_writer;) {
    const Inst *store = effects->writers.items[at];
    if (store->opcode != OP_STORE || inst_is_erased(store) || !access_is_simple(store)) continue;
    if (!type_is_single_value(access_type(store)) || !loop_is_invariant(&effects->loops, loop, access_pointer(store)))
      continue;
    if (!is_sure_to_run(effects, loop, store) || !find_members(&promotion, store)) continue;
    Block *preheader = promotion.exit_count || find_exits(&promotion) ? ensure_preheader(effects, loop) : NULL;
    if (!preheader) break;
    promote(&promotion, store, preheader);
    promoted++;
  }
  return promoted;
}
