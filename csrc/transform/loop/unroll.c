// The trip count is found by running the loop's test on constants. Each trip but the last is then peeled off in front
// of the loop, with that test decided, and the loop itself becomes the last.
#include "analysis/scope_uses.h"
#include "ir/constant.h"
#include "ir/effects.h"
#include "text/metadata.h"
#include "transform/cfg/edit.h"
#include "transform/cfg/foresee.h"
#include "transform/cfg/redirect.h"
#include "transform/loop/preheader.h"
#include "transform/loop/properties.h"
#include "transform/loop/reshape.h"
#include "transform/size_goal.h"

enum { MAX_BODY = 512, SEARCHES_PER_BLOCK = 256 };

typedef struct UnrollOptions {
  Hook *should_unroll;
  int64_t max_trips;
} UnrollOptions;

typedef struct Unrolling {
  Block *header;
  int64_t trips, size, unrolled_size, calls;
  bool is_requested, optimizes_size;
} Unrolling;

static const RecordType unrolling_record = {
    "unrolling",
    sizeof(Unrolling),
    .fields =
        (const Field[]){
            RECORD_FIELD(Unrolling, header, FIELD_VALUE),
            RECORD_FIELD(Unrolling, trips, FIELD_INT),
            RECORD_FIELD(Unrolling, size, FIELD_INT),
            RECORD_FIELD(Unrolling, unrolled_size, FIELD_INT),
            RECORD_FIELD(Unrolling, calls, FIELD_INT),
            RECORD_FIELD(Unrolling, is_requested, FIELD_BOOL),
            RECORD_FIELD(Unrolling, optimizes_size, FIELD_BOOL),
            {0},
        },
};

static bool is_free(const ValueMap *trip, const Inst *inst) {
  if (inst->opcode == OP_PHI || is_lifetime_marker(inst)) return true;
  if (inst->opcode != OP_GEP && inst->opcode != OP_BR) return false;
  for (uint32_t index = inst->opcode == OP_GEP; index < inst->operand_count; index++)
    if (!foreseen_constant(trip, operand(inst, index))) return false;
  return true;
}

// Folds what it can of one trip, whose header's phis are in the map, and returns how many instructions are left.
static int64_t run_trip(const Loop *loop, ValueMap *trip) {
  int64_t left = 0;
  for (uint32_t at = 0; at < loop->block_count; at++) {
    FOR_EACH_INST(inst, loop->blocks[at]) {
      Value *constant = foreseen_result(trip, inst);
      if (constant) value_map_set(trip, &inst->value, constant);
      left += !constant && !is_free(trip, inst);
    }
  }
  return left;
}

// `back` is the latch's edge to the header, which has one other predecessor.
static bool count_trips(const Loop *loop, Edge back, int64_t max_trips, Unrolling *unrolling, Arena *arena) {
  uint32_t returning = back.block->succs[back.index].index;
  ValueMap previous = {.arena = arena};
  while (unrolling->trips < max_trips) {
    ValueMap trip = {.arena = arena};
    FOR_EACH_PHI(phi, loop->header) {
      Value *constant = foreseen_constant(&previous, operand(phi, unrolling->trips ? returning : !returning));
      if (constant) value_map_set(&trip, &phi->value, constant);
    }
    unrolling->unrolled_size += run_trip(loop, &trip);
    unrolling->trips++;
    const Value *condition = foreseen_constant(&trip, operand(back.block->last, 0));
    if (!condition || condition->kind != VALUE_INT) return false;
    if (successor_for_constant(back.block->last, condition) != back.index) return true;
    previous = trip;
  }
  return false;
}

static bool measure_body(const Loop *loop, Unrolling *unrolling) {
  for (uint32_t at = 0; at < loop->block_count; at++) {
    FOR_EACH_INST(inst, loop->blocks[at]) {
      if (++unrolling->size > MAX_BODY) return false;
      unrolling->calls += inst_is(inst, IS_CALL) && !intrinsic_of(&inst->value);
    }
    if (!block_can_be_copied(loop->blocks[at])) return false;
  }
  return true;
}

static bool is_wanted(const PassRun *run, const Loop *loop, Edge back, Unrolling *unrolling) {
  const UnrollOptions *options = run->options;
  const Inst *latch = back.block->last;
  if (!options->should_unroll || loop_has_property(latch, TEXT("llvm.loop.unroll.disable"))) return false;
  ArenaMark mark = arena_mark(run->scratch);
  bool is_counted =
      measure_body(loop, unrolling) && count_trips(loop, back, options->max_trips, unrolling, run->scratch);
  arena_release(run->scratch, mark);
  if (!is_counted) return false;
  unrolling->is_requested = loop_has_property(latch, TEXT("llvm.loop.unroll.full")) ||
                            loop_has_property(latch, TEXT("llvm.loop.unroll.enable"));
  unrolling->optimizes_size = function_optimizes_size(run->function);
  return hook_ask(options->should_unroll, run->function, unrolling);
}

// Returns the peeled trip's latch, which is the loop's preheader now.
static Block *peel(const Loop *loop, Block *preheader, Edge back, int64_t *budget, Arena *arena) {
  Block *header = loop->header;
  ValueMap map = {.arena = arena};
  FOR_EACH_PHI(phi, header) value_map_set(&map, &phi->value, phi_operand_along(phi, preheader, 0));
  clone_blocks(loop->blocks, loop->block_count, header->function, header, &map);
  Block *latch = as_block(value_map_find(&map, &back.block->value));
  terminator_keep_edge(latch, back.index);
  uint32_t added = edge_redirect(latch, 0, header);
  FOR_EACH_PHI(phi, header)
    set_operand(phi, added, value_map_get(&map, phi_operand_along(phi, back.block, back.index)));
  edge_redirect(preheader, 0, as_block(value_map_find(&map, &header->value)));
  *budget -= (int64_t)clone_repair_uses(loop->blocks, loop->block_count, &map);
  return latch;
}

// Maps each noalias scope that the loop opens to the loop.
static void note_scopes(Map *homes, const Loop *loop, Arena *arena) {
  for (uint32_t at = 0; at < loop->block_count; at++) {
    FOR_EACH_INST(inst, loop->blocks[at]) {
      const Metadata *scope = intrinsic_of(&inst->value) == INTRINSIC_SCOPE_DECLARATION ? marked_scope(inst) : NULL;
      if (scope) *map_slot(arena, homes, (uintptr_t)scope) = (Loop *)loop;
    }
  }
}

// Peeled trips have no markers, so what follows an early exit may now run with none before it. In an outer loop its
// scopes would then seem to hold from one iteration to another.
static void forget_scopes_after_exits(Function *function, const Loops *loops, const Map *homes) {
  FOR_EACH_BLOCK(block, function) {
    FOR_EACH_INST(inst, block) {
      Metadata *list = inst_metadata(inst, MD_NO_ALIAS);
      for (uint32_t index = 0; list && index < metadata_operands(list)->count; index++) {
        const Metadata *scope = metadata_node_at(list, index);
        const Loop *home = scope ? map_get(homes, (uintptr_t)scope) : NULL;
        if (home && !loop_contains(loops, home, block))
          inst->attachments = attachments_keep(function_arena(function), inst->attachments, ~MD_BIT(MD_NO_ALIAS));
      }
    }
  }
}

static bool run_loop_unroll(PassRun *run) {
  Loops loops = loops_find(run->function, run->scratch);
  int64_t budget = (int64_t)SEARCHES_PER_BLOCK * loops.block_count;
  Map scope_homes = {0};
  bool changed = false;
  for (uint32_t index = 0; index < loops.count && budget > 0; index++) {
    const Loop *loop = loops.all[index];
    Block *latch = loop_is_innermost(loop) && loop->header->pred_count == 2 ? loop_latch(&loops, loop) : NULL;
    if (!latch || latch->last->opcode != OP_BR || latch->succ_count != 2) continue;
    Edge back = {latch, successor(latch, 0) != loop->header};
    Unrolling unrolling = {.header = loop->header};
    if (loop_contains(&loops, loop, successor(latch, !back.index)) || !is_wanted(run, loop, back, &unrolling)) continue;
    Block *preheader = loop_make_preheader(&loops, loop);
    if (!preheader) continue;
    note_scopes(&scope_homes, loop, run->scratch);
    for (int64_t trip = 1; trip < unrolling.trips; trip++)
      preheader = peel(loop, preheader, back, &budget, run->scratch);
    terminator_keep_edge(latch, !back.index);
    run->counters[0]++;
    changed = true;
  }
  if (scope_homes.count) forget_scopes_after_exits(run->function, &loops, &scope_homes);
  return changed;
}

const Pass loop_unroll_pass = {
    .name = "loop_unroll",
    .run = run_loop_unroll,
    .counters = (const char *const[]){"unrolled", NULL},
    .options =
        (const Option[]){
            {"should_unroll", OPTION_HOOK, offsetof(UnrollOptions, should_unroll), &unrolling_record},
            {"max_trips", OPTION_INT, offsetof(UnrollOptions, max_trips), NULL},
            {0},
        },
    .options_size = sizeof(UnrollOptions),
};
