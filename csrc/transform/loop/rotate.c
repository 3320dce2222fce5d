// Outer loops go first, so that no new block lies in a loop that is still to come, and the loops need no update.
#include "ir/effects.h"
#include "transform/cfg/clone.h"
#include "transform/cfg/edit.h"
#include "transform/cfg/redirect.h"
#include "transform/loop/preheader.h"
#include "transform/loop/properties.h"
#include "transform/loop/reshape.h"
#include "transform/size_goal.h"

enum { SEARCHES_PER_BLOCK = 64, MAX_LOOP_BLOCKS = 512 };

typedef struct RotateOptions {
  Hook *should_rotate;
} RotateOptions;

typedef struct Rotation {
  Block *header;
  int64_t instructions, loop_depth, blocks;
  bool optimizes_size;
} Rotation;

const RecordType rotation_record = {
    "rotation",
    sizeof(Rotation),
    .fields =
        (const Field[]){
            RECORD_FIELD(Rotation, header, FIELD_VALUE),
            RECORD_FIELD(Rotation, instructions, FIELD_INT),
            RECORD_FIELD(Rotation, loop_depth, FIELD_INT),
            RECORD_FIELD(Rotation, blocks, FIELD_INT),
            RECORD_FIELD(Rotation, optimizes_size, FIELD_BOOL),
            {0},
        },
};

static bool tests_at_top(const Loops *loops, const Loop *loop) {
  const Block *header = loop->header;
  if (header->last->opcode != OP_BR || header->succ_count != 2) return false;
  if (loop_contains(loops, loop, successor(header, 0)) == loop_contains(loops, loop, successor(header, 1)))
    return false;
  for (uint32_t index = 0; index < header->pred_count; index++) {
    const Block *latch = predecessor(header, index);
    for (uint32_t way = 0;
         way < latch->succ_count && latch->last->opcode != OP_INVOKE && loop_contains(loops, loop, latch); way++)
      if (!loop_contains(loops, loop, successor(latch, way))) return false;
  }
  return true;
}

static bool is_wanted(Hook *hook, const Loop *loop) {
  Function *function = loop->header->function;
  Rotation rotation = {loop->header, 0, loop->depth, loop->block_count, function_optimizes_size(function)};
  FOR_EACH_INST(inst, loop->header) rotation.instructions += inst->opcode != OP_PHI && !is_lifetime_marker(inst);
  return hook && hook_ask(hook, function, &rotation);
}

// Loops that share a header count as one, which may make only the promises that all of them made.
static bool latches_agree(const Loops *loops, const Loop *loop) {
  const Inst *first = NULL;
  for (uint32_t index = 0; index < loop->header->pred_count; index++) {
    const Block *latch = predecessor(loop->header, index);
    if (!loop_contains(loops, loop, latch)) continue;
    if (first && loop_properties(first) != loop_properties(latch->last)) return false;
    first = latch->last;
  }
  return true;
}

// The old header's branch is now the one that goes back.
static void move_loop_metadata(const Loops *loops, const Loop *loop) {
  Block *header = loop->header;
  Arena *arena = function_arena(header->function);
  bool is_passed_on = latches_agree(loops, loop);
  for (uint32_t index = 0; index < header->pred_count; index++) {
    Inst *latch = predecessor(header, index)->last;
    if (loop_of(loops, latch->block) != loop || latch->block->succ_count > 1) continue;
    if (is_passed_on) loop_metadata_pass_on(latch, header->last);
    latch->attachments = attachments_keep(arena, latch->attachments, ~MD_BIT(MD_LOOP));
  }
}

// Returns the work that it took to repair the uses.
static uint64_t rotate(const Loops *loops, const Loop *loop, Block *preheader, Arena *arena) {
  Block *header = loop->header;
  uint32_t stays = !loop_contains(loops, loop, successor(header, 0));
  if (successor(header, stays)->pred_count > 1) edge_split(header, stays);
  ValueMap map = {.arena = arena};
  FOR_EACH_PHI(phi, header) value_map_set(&map, &phi->value, phi_operand_along(phi, preheader, 0));
  clone_blocks(&header, 1, header->function, header, &map);
  edge_redirect(preheader, 0, as_block(value_map_find(&map, &header->value)));
  move_loop_metadata(loops, loop);
  return clone_repair_uses(&header, 1, &map);
}

uint64_t rotate_loops(Function *function, Arena *scratch, Hook *should_rotate) {
  Loops loops = loops_find(function, scratch);
  int64_t budget = (int64_t)SEARCHES_PER_BLOCK * loops.block_count;
  uint64_t rotated = 0;
  for (uint32_t index = 0; index < loops.count && budget > 0; index++) {
    const Loop *loop = loops.all[index];
    if (loop->block_count > MAX_LOOP_BLOCKS || !tests_at_top(&loops, loop)) continue;
    if (!block_can_be_copied(loop->header) || block_opens_scope(loop->header) || !is_wanted(should_rotate, loop))
      continue;
    Block *preheader = loop_make_preheader(&loops, loop);
    if (!preheader) continue;
    budget -= (int64_t)rotate(&loops, loop, preheader, scratch);
    rotated++;
  }
  return rotated;
}

static bool run_loop_rotate(PassRun *run) {
  uint64_t rotated = rotate_loops(run->function, run->scratch, ((const RotateOptions *)run->options)->should_rotate);
  run->counters[0] += rotated;
  return rotated;
}

const Pass loop_rotate_pass = {
    .name = "loop_rotate",
    .run = run_loop_rotate,
    .counters = (const char *const[]){"rotated", NULL},
    .options =
        (const Option[]){{"should_rotate", OPTION_HOOK, offsetof(RotateOptions, should_rotate), &rotation_record}, {0}},
    .options_size = sizeof(RotateOptions),
};
