// Each instruction is looked at once, after its operands, and climbs out of as many loops as it can. Promotion comes
// after all hoisting, since it adds accesses that the summaries of outer loops do not list.
#include "transform/loop/licm.h"

#include "analysis/frequency.h"
#include "ir/effects.h"
#include "transform/loop/promote.h"

enum { HOISTED, LOADS_HOISTED, PROMOTED };
enum { MAX_CLIMB = 8 };

typedef struct LicmOptions {
  Hook *should_hoist;
  int64_t max_writers;
  bool promote;
} LicmOptions;

typedef struct Hoisting {
  Inst *inst;
  const char *opcode;
  Block *header;
  int64_t loop_depth;
  double frequency;
  bool is_speculative;
} Hoisting;

static const RecordType hoisting_record = {
    "hoisting",
    sizeof(Hoisting),
    .fields =
        (const Field[]){
            RECORD_FIELD(Hoisting, inst, FIELD_VALUE),
            RECORD_FIELD(Hoisting, opcode, FIELD_STRING),
            RECORD_FIELD(Hoisting, header, FIELD_VALUE),
            RECORD_FIELD(Hoisting, loop_depth, FIELD_INT),
            RECORD_FIELD(Hoisting, frequency, FIELD_NUMBER),
            RECORD_FIELD(Hoisting, is_speculative, FIELD_BOOL),
            {0},
        },
};

typedef struct Entrance {
  Block *preheader; // NULL until it is needed.
  Block *source;    // Of the only edge into the loop, or NULL.
  double frequency;
  bool is_closed; // No preheader can be made.
} Entrance;

typedef struct Licm {
  const LicmOptions *options;
  uint64_t *counters;
  LoopEffects effects;
  Frequencies frequencies;
  Entrance *entrances; // By loop index.
} Licm;

static Entrance entrance_of(const Licm *licm, const Loop *loop) {
  Entrance entrance = {0};
  uint32_t count = 0;
  for (uint32_t index = 0; index < loop->header->pred_count; index++) {
    Edge edge = loop->header->preds[index];
    if (loop_contains(&licm->effects.loops, loop, edge.block)) continue;
    entrance.frequency += edge_frequency(&licm->frequencies, edge.block, edge.index);
    entrance.source = count++ || edge.block->last->opcode != OP_BR ? NULL : edge.block;
  }
  return entrance;
}

static bool is_movable(const Inst *inst) {
  if (inst->opcode == OP_LOAD) return access_is_simple(inst);
  if (inst->opcode != OP_CALL) return inst_is(inst, IS_PURE);
  return inst->uses && inst->type->kind != TYPE_TOKEN && !inst_may_write(inst) && inst_always_continues(inst) &&
         !inst->call->bundle_count && !call_has(inst, ATTR_CONVERGENT) && !call_has(inst, ATTR_STRICT_FP) &&
         !call_result_has(inst, ATTR_NO_ALIAS);
}

static bool has_invariant_operands(const Loops *loops, const Loop *loop, const Inst *inst) {
  for (uint32_t index = 0; index < inst->operand_count; index++)
    if (!loop_is_invariant(loops, loop, operand(inst, index))) return false;
  return true;
}

static bool may_be_written(Licm *licm, const Loop *loop, Location location) {
  LoopEffects *effects = &licm->effects;
  const LoopSummary *summary = summary_of(effects, loop);
  if (location_is_constant(&location)) return false;
  if (summary->writer_end - summary->first_writer > licm->options->max_writers) return true;
  location = location_across(effects, loop, location);
  for (uint32_t at = summary->first_writer; at < summary->writer_end; at++)
    if (inst_may_write_location(&effects->aliases, effects->writers.items[at], &location)) return true;
  return false;
}

static bool reads_changing_memory(Licm *licm, const Loop *loop, const Inst *inst) {
  if (inst->opcode == OP_LOAD) return may_be_written(licm, loop, location_of_access(inst));
  const LoopSummary *summary = summary_of(&licm->effects, loop);
  if (!inst_may_read(inst) || summary->first_writer == summary->writer_end) return false;
  if (call_effects(inst) != READS_ARGUMENTS) return true;
  for (uint32_t index = 0; index < call_argument_count(inst); index++) {
    const Type *type = operand(inst, index)->type;
    if (!type_is_pointer(type->scalar)) continue;
    if (type_is_vector(type) || may_be_written(licm, loop, location_of_argument(inst, index))) return true;
  }
  return false;
}

static bool can_speculate(const Entrance *entrance, const Loop *loop, const Inst *inst) {
  if (inst->opcode != OP_LOAD) return inst_is_speculatable(inst);
  const Block *before = entrance->preheader ? entrance->preheader : entrance->source;
  return load_is_safe_before(before ? before->last : loop->header->first, access_pointer(inst), inst->type,
                             inst->align_log2);
}

// `frequency` is that of the instruction's place, and follows it.
static bool hoist(Licm *licm, Loop *loop, Inst *inst, double *frequency) {
  LoopEffects *effects = &licm->effects;
  Entrance *entrance = &licm->entrances[loop->index];
  if (entrance->is_closed || !has_invariant_operands(&effects->loops, loop, inst)) return false;
  bool is_speculative = !is_sure_to_run(effects, loop, inst);
  if ((is_speculative && !can_speculate(entrance, loop, inst)) || reads_changing_memory(licm, loop, inst)) return false;

  Function *function = function_of(inst);
  Hoisting hoisting = {inst,
                       opcode_table[inst->opcode].spelling,
                       loop->header,
                       loop->depth,
                       entrance->frequency > 0 ? *frequency / entrance->frequency : 1,
                       is_speculative};
  if (!licm->options->should_hoist || !hook_ask(licm->options->should_hoist, function, &hoisting)) return false;
  if (!entrance->preheader) entrance->preheader = ensure_preheader(effects, loop);
  entrance->is_closed = !entrance->preheader;
  if (entrance->is_closed) return false;

  if (is_speculative) inst_drop_guarded_facts(function, inst);
  if (summary_of(effects, loop)->opens_scope)
    inst->attachments =
        attachments_keep(function_arena(function), inst->attachments, ~(MD_BIT(MD_ALIAS_SCOPE) | MD_BIT(MD_NO_ALIAS)));
  if (inst->opcode != OP_CALL) inst->location = NULL;
  inst_move(inst, entrance->preheader, entrance->preheader->last);
  *frequency = entrance->frequency;
  return true;
}

static bool hoist_from(Licm *licm, Block *block) {
  Loop *innermost = loop_of(&licm->effects.loops, block);
  bool changed = false;
  for (Inst *inst = innermost ? block->first : NULL, *next; inst; inst = next) {
    next = inst->next;
    if (!is_movable(inst)) continue;
    double frequency = block_frequency(&licm->frequencies, block);
    uint32_t climbed = 0;
    for (Loop *loop = innermost; loop && climbed < MAX_CLIMB && hoist(licm, loop, inst, &frequency);
         loop = loop->parent)
      climbed++;
    if (climbed) licm->counters[inst->opcode == OP_LOAD ? LOADS_HOISTED : HOISTED]++;
    changed |= climbed;
  }
  return changed;
}

static bool run_licm(PassRun *run) {
  Function *function = run->function;
  Licm licm = {.options = run->options,
               .counters = run->counters,
               .effects = {.loops = loops_find(function, run->scratch),
                           .aliases = {.function = function, .arena = run->scratch}}};
  const Loops *loops = &licm.effects.loops;
  // A coroutine may resume on another thread, and anything hoisted across a suspension goes into its frame.
  if (!loops->count || function_has(function, ATTR_PRESPLIT_COROUTINE)) return false;
  loop_effects_summarize(&licm.effects);
  licm.frequencies = frequencies_estimate(function, loops, run->scratch);
  licm.entrances = UNSET_ARRAY(run->scratch, Entrance, loops->count);
  for (uint32_t index = 0; index < loops->count; index++) licm.entrances[index] = entrance_of(&licm, loops->all[index]);

  bool changed = false;
  for (uint32_t at = 0; at < loops->block_count; at++) changed |= hoist_from(&licm, loops->blocks[at]);
  for (uint32_t index = 0; index < loops->count && licm.options->promote; index++) {
    uint32_t promoted = promote_in_loop(&licm.effects, loops->all[index]);
    run->counters[PROMOTED] += promoted;
    changed |= promoted;
  }
  return changed;
}

const Pass licm_pass = {
    .name = "licm",
    .run = run_licm,
    .counters = (const char *const[]){"hoisted", "loads_hoisted", "promoted", NULL},
    .options =
        (const Option[]){
            {"should_hoist", OPTION_HOOK, offsetof(LicmOptions, should_hoist), &hoisting_record},
            {"max_writers", OPTION_INT, offsetof(LicmOptions, max_writers), NULL},
            {"promote", OPTION_BOOL, offsetof(LicmOptions, promote), NULL},
            {0},
        },
    .options_size = sizeof(LicmOptions),
};
