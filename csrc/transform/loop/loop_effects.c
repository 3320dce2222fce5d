// A loop's blocks lie side by side, so its instructions are a slice of one list, and running totals answer the rest.
#include "transform/loop/loop_effects.h"

#include "ir/effects.h"

typedef struct Totals {
  uint32_t accesses, writers, stops, scopes;
} Totals;

static bool may_stop(const Inst *inst) {
  return inst->opcode != OP_BR && inst->opcode != OP_SWITCH && !inst_always_continues(inst);
}

static void add_block(LoopEffects *effects, Block *block, Totals *totals) {
  Arena *arena = effects->aliases.arena;
  const Loop *loop = loop_of(&effects->loops, block);
  LoopSummary *summary = &effects->summaries[loop->index];
  FOR_EACH_INST(inst, block) {
    if (inst_is(inst, IS_PURE) || inst->opcode == OP_PHI) continue;
    bool writes = inst_may_write(inst), stops = may_stop(inst);
    if (writes) PUSH(arena, &effects->writers, inst);
    if (writes || inst_may_read(inst)) PUSH(arena, &effects->accesses, inst);
    if (stops && block == loop->header && !summary->first_stop) summary->first_stop = inst;
    totals->stops += stops;
    totals->scopes += intrinsic_of(&inst->value) == INTRINSIC_SCOPE_DECLARATION;
  }
  totals->accesses = effects->accesses.count;
  totals->writers = effects->writers.count;
}

// The last block that every way out of the loop, or round it, passes. An inner cycle might never end.
static Block *last_sure_block(const Loops *loops, const Loop *loop) {
  if (!loop_is_innermost(loop) || loops->has_irreducible_cycles) return loop->header;
  Block *sure = NULL;
  for (uint32_t at = 0; at < loop->block_count; at++) {
    Block *block = loop->blocks[at];
    for (uint32_t index = 0; index < block->succ_count; index++) {
      const Block *to = successor(block, index);
      if (to != loop->header && loop_contains(loops, loop, to)) continue;
      if (!sure || !block_dominates(sure, block)) sure = sure ? common_dominator(sure, block) : block;
    }
  }
  return sure;
}

void loop_effects_summarize(LoopEffects *effects) {
  const Loops *loops = &effects->loops;
  effects->summaries = NEW_ARRAY(effects->aliases.arena, LoopSummary, loops->count);
  Totals *before = NEW_ARRAY(effects->aliases.arena, Totals, loops->block_count + 1);
  for (uint32_t at = 0; at < loops->block_count; at++) {
    before[at + 1] = before[at];
    if (loop_of(loops, loops->blocks[at])) add_block(effects, loops->blocks[at], &before[at + 1]);
  }
  for (uint32_t index = 0; index < loops->count; index++) {
    const Loop *loop = loops->all[index];
    const Totals *start = &before[loop->blocks - loops->blocks], *end = start + loop->block_count;
    effects->summaries[index] = (LoopSummary){.first_access = start->accesses,
                                              .access_end = end->accesses,
                                              .first_writer = start->writers,
                                              .writer_end = end->writers,
                                              .may_stop = end->stops > start->stops,
                                              .opens_scope = end->scopes > start->scopes,
                                              .first_stop = effects->summaries[index].first_stop,
                                              .last_sure = last_sure_block(loops, loop)};
  }
}

bool is_sure_to_run(const LoopEffects *effects, const Loop *loop, const Inst *inst) {
  const LoopSummary *summary = summary_of(effects, loop);
  if (inst->block == loop->header) return !summary->first_stop || inst_comes_before(inst, summary->first_stop);
  return !summary->may_stop && block_is_reachable(inst->block) && block_dominates(inst->block, summary->last_sure);
}

Location location_across(const LoopEffects *effects, const Loop *loop, Location location) {
  if (summary_of(effects, loop)->opens_scope)
    location.tags = attachments_keep(effects->aliases.arena, location.tags, MD_BIT(MD_TBAA));
  return location;
}
