// Calls are taken from a stack, last first, so that splitting a block at one moves little. The calls that an inlined
// body brings in come next, while their callee is marked as open: inlining an open function would never end.
#include "transform/inline/inline.h"

#include "analysis/call_graph.h"
#include "analysis/loops.h"
#include "ir/call.h"
#include "transform/cfg/edit.h"
#include "transform/inline/cost.h"
#include "transform/inline/inline_call.h"
#include "transform/module/references.h"
#include "transform/size_goal.h"

typedef struct InlineOptions {
  Hook *should_inline;
  int64_t cost_limit, max_growth, max_copied;
} InlineOptions;

// The last three count instructions: of callers, of the callees that the policy chose, and of alwaysinline ones.
enum { INLINED, DECLINED, EXAMINED, COPIED, FORCED };
enum { COPIES_PER_EXAMINED = 100 };

typedef struct Site {
  Inst *call;     // NULL where the calls of one inlined body end.
  Function *open; // That body's function.
  uint32_t loop_depth, depth;
  bool is_cold;
} Site;

typedef struct Inliner {
  const InlineOptions *options;
  uint64_t *counters;
  Arena *arena;
  uint32_t *references; // By global id, when only last calls are considered; else NULL.
  uint32_t reference_limit;

  Function *caller;
  VECTOR(Site) sites;
  Map open, obstructed, sizes; // By callee.
  int64_t caller_size, growth;
} Inliner;

typedef struct Candidate {
  Inliner *inliner;
  Inst *call;
  Function *caller, *callee;
  int64_t size, caller_size, arguments, loop_depth, depth;
  bool is_cold, is_last_call, has_hint, optimizes_size, has_cost;
  InlineCost cost;
} Candidate;

static int64_t size_of(Inliner *inliner, const Function *function) {
  void **slot = map_slot(inliner->arena, &inliner->sizes, function->id);
  if (!*slot) {
    int64_t *size = *slot = NEW(inliner->arena, int64_t);
    FOR_EACH_BLOCK(block, function)
      for (const Inst *inst = block->first; inst; inst = inst->next) ++*size;
  }
  return *(int64_t *)*slot;
}

static void prepare_size(void *record) {
  Candidate *candidate = record;
  candidate->size = size_of(candidate->inliner, candidate->callee);
}

static void prepare_cost(void *record) {
  Candidate *candidate = record;
  const Inliner *inliner = candidate->inliner;
  if (!candidate->has_cost)
    candidate->cost = inline_cost(candidate->call, inliner->options->cost_limit, inliner->arena);
  candidate->has_cost = true;
}

#define COST(field_name, member, field_kind) \
  { .name = field_name, .kind = field_kind, .offset = offsetof(Candidate, cost.member), .prepare = prepare_cost }

static const RecordType candidate_record = {
    "inline candidate",
    sizeof(Candidate),
    .fields =
        (const Field[]){
            RECORD_FIELD(Candidate, call, FIELD_VALUE),
            RECORD_FIELD(Candidate, caller, FIELD_VALUE),
            RECORD_FIELD(Candidate, callee, FIELD_VALUE),
            {.name = "size", .kind = FIELD_INT, .offset = offsetof(Candidate, size), .prepare = prepare_size},
            RECORD_FIELD(Candidate, caller_size, FIELD_INT),
            RECORD_FIELD(Candidate, arguments, FIELD_INT),
            RECORD_FIELD(Candidate, loop_depth, FIELD_INT),
            RECORD_FIELD(Candidate, depth, FIELD_INT),
            RECORD_FIELD(Candidate, is_cold, FIELD_BOOL),
            RECORD_FIELD(Candidate, is_last_call, FIELD_BOOL),
            RECORD_FIELD(Candidate, has_hint, FIELD_BOOL),
            RECORD_FIELD(Candidate, optimizes_size, FIELD_BOOL),
            COST("cost", instructions, FIELD_INT),
            COST("calls", calls, FIELD_INT),
            COST("stack_accesses", stack_accesses, FIELD_INT),
            COST("blocks", blocks, FIELD_INT),
            COST("stack_bytes", stack_bytes, FIELD_INT),
            COST("has_dynamic_allocas", has_dynamic_allocas, FIELD_BOOL),
            COST("is_recursive", is_recursive, FIELD_BOOL),
            {0},
        },
};

// On a way that ends the program or throws, or that only an exception takes.
static bool is_cold_call(const Inst *call) {
  const Block *block = call->block, *next = call->opcode == OP_INVOKE ? successor(block, 0) : block;
  return next->last->opcode == OP_UNREACHABLE || block->last->opcode == OP_RESUME || block_is_pad(block) ||
         call_has(call, ATTR_COLD);
}

static bool has_body_to_inline(const Inst *inst) {
  return inst_is(inst, IS_CALL) && call_target(inst) && function_is_defined(call_target(inst));
}

static void collect_sites(Inliner *inliner) {
  FOR_EACH_BLOCK(block, inliner->caller) {
    FOR_EACH_INST(inst, block) {
      inliner->caller_size++;
      if (has_body_to_inline(inst))
        PUSH(inliner->arena, &inliner->sites, (Site){.call = inst, .is_cold = is_cold_call(inst)});
    }
  }
  inliner->counters[EXAMINED] += (uint64_t)inliner->caller_size;
  if (!inliner->sites.count || inliner->caller->block_count == 1) return;
  Loops loops = loops_find(inliner->caller, inliner->arena);
  for (uint32_t at = 0; at < inliner->sites.count; at++)
    inliner->sites.items[at].loop_depth = loop_depth(&loops, inliner->sites.items[at].call->block);
}

static bool is_last_call(const Inliner *inliner, const Function *callee) {
  return inliner->references && callee->id < inliner->reference_limit && inliner->references[callee->id] == 1 &&
         global_is_discardable(as_global(&callee->value));
}

// An alwaysinline function is itself inlined everywhere, so a large body can wait for its callers instead of being
// copied at every link of a chain.
static bool can_wait(Inliner *inliner, const Function *callee) {
  const Function *caller = inliner->caller;
  return !inliner->references && function_has(caller, ATTR_ALWAYS_INLINE) &&
         global_is_discardable(as_global(&caller->value)) && size_of(inliner, callee) > inliner->options->cost_limit;
}

static bool is_wanted(Inliner *inliner, Site site, Function *callee) {
  Inst *call = site.call;
  const AttributeSet *own = call->call->attributes.function;
  if (attributes_have(own, ATTR_NO_INLINE) || function_has(callee, ATTR_OPT_NONE)) return false;
  bool is_forced = call_has(call, ATTR_ALWAYS_INLINE), is_last = is_last_call(inliner, callee);
  if (!is_forced && (function_has(callee, ATTR_NO_INLINE) || (inliner->references && !is_last))) return false;
  if (inline_quick_obstacle(call)) return false;
  if (is_forced) return !can_wait(inliner, callee);

  Function *caller = inliner->caller;
  Candidate candidate = {.inliner = inliner,
                         .call = call,
                         .caller = caller,
                         .callee = callee,
                         .caller_size = inliner->caller_size + inliner->growth,
                         .arguments = call_argument_count(call),
                         .loop_depth = site.loop_depth,
                         .depth = site.depth,
                         .is_cold = site.is_cold,
                         .is_last_call = is_last,
                         .has_hint = function_has(callee, ATTR_INLINE_HINT),
                         .optimizes_size = function_optimizes_size(caller)};
  Hook *hook = inliner->options->should_inline;
  bool is_accepted = hook && hook_ask(hook, caller, &candidate);
  inliner->counters[DECLINED] += !is_accepted;
  return is_accepted;
}

// Each link of a chain of calls can double the code, so the copies in all functions together have a limit too.
static bool take_room(Inliner *inliner, const Inst *call, const Function *callee) {
  bool is_forced = call_has(call, ATTR_ALWAYS_INLINE);
  uint64_t *used = &inliner->counters[is_forced ? FORCED : COPIED], size = (uint64_t)size_of(inliner, callee);
  uint64_t room = (uint64_t)inliner->options->max_copied + COPIES_PER_EXAMINED * inliner->counters[EXAMINED];
  if (*used + size <= room) {
    *used += size;
    inliner->growth += (int64_t)size;
    return true;
  }
  if (!is_forced) return false;
  fail(ERROR_INPUT, "in %.*s, alwaysinline calls would copy more instructions than the limit of %llu; see max_copied",
       TEXT_ARGS(inliner->caller->spelling), (unsigned long long)room);
}

static bool try_site(Inliner *inliner, Site site, InstVector *exposed) {
  Function *callee = call_target(site.call);
  uint64_t kind_of_call = pair_key(callee->id, site.call->opcode);
  if (map_get(&inliner->open, callee->id) || map_get(&inliner->obstructed, kind_of_call)) return false;
  if (inliner->growth >= inliner->options->max_growth || !is_wanted(inliner, site, callee)) return false;
  if (inline_obstacle(site.call)) {
    *map_slot(inliner->arena, &inliner->obstructed, kind_of_call) = callee;
    return false;
  }
  if (!take_room(inliner, site.call, callee)) return false;
  if (is_last_call(inliner, callee)) inliner->references[callee->id] = 0;
  exposed->count = 0;
  inline_call(site.call, exposed, inliner->arena);
  inliner->counters[INLINED]++;

  *map_slot(inliner->arena, &inliner->open, callee->id) = callee;
  PUSH(inliner->arena, &inliner->sites, (Site){.open = callee});
  for (uint32_t at = 0; at < exposed->count; at++) {
    Inst *call = exposed->items[at];
    if (has_body_to_inline(call))
      PUSH(inliner->arena, &inliner->sites,
           (Site){call, NULL, site.loop_depth, site.depth + 1, site.is_cold || is_cold_call(call)});
  }
  return true;
}

// `inliner` has the settings of the run, and nothing of any function.
static bool inline_into(Inliner inliner, Function *caller) {
  if (function_has(caller, ATTR_OPT_NONE)) return false;
  ArenaMark mark = arena_mark(inliner.arena);
  inliner.caller = caller;
  collect_sites(&inliner);
  bool changed = false;
  InstVector exposed = {0};
  while (inliner.sites.count) {
    Site site = POP(&inliner.sites);
    if (site.call)
      changed |= try_site(&inliner, site, &exposed);
    else
      *map_slot(inliner.arena, &inliner.open, site.open->id) = NULL;
  }
  arena_release(inliner.arena, mark);
  if (changed) remove_unreachable_blocks(caller);
  return changed;
}

static bool run_inline(PassRun *run) {
  Inliner inliner = {.options = run->options, .counters = run->counters, .arena = run->scratch};
  return run->function && inline_into(inliner, run->function);
}

static bool is_dead(const Inliner *inliner, const Function *function) {
  return !inliner->references[function->id] && global_is_discardable(as_global(&function->value));
}

static void uncount(void *references, Global *named) { ((uint32_t *)references)[named->id]--; }

static bool has_discardable_function(const Module *module) {
  FOR_EACH_FUNCTION(function, module)
    if (global_is_discardable(as_global(&function->value))) return true;
  return false;
}

static bool has_call_to_consider(const Inliner *inliner, Function *caller) {
  const ConstantUses *uses = constant_uses_ensure(caller);
  for (uint32_t at = 0; at < uses->list.count; at++) {
    const ConstantUse *use = &uses->list.items[at];
    const Function *callee = use->is_target ? as_function(use->value) : NULL;
    if (callee && function_is_defined(callee) &&
        (is_last_call(inliner, callee) || call_has(use->user, ATTR_ALWAYS_INLINE)))
      return true;
  }
  return false;
}

static bool run_inline_last_calls(PassRun *run) {
  if (!has_discardable_function(run->module)) return false;
  Inliner inliner = {.options = run->options,
                     .counters = run->counters,
                     .arena = run->scratch,
                     .references = count_references(run->module, run->scratch),
                     .reference_limit = run->module->global_id_limit};
  CallGraph graph = call_graph_build(run->module, run->scratch);
  for (uint32_t at = graph.count; at-- > 0;)
    if (is_dead(&inliner, graph.order[at]))
      visit_references(as_global(&graph.order[at]->value), uncount, inliner.references);
  bool changed = false;
  for (uint32_t at = graph.count; at-- > 0;)
    if (!is_dead(&inliner, graph.order[at]) && has_call_to_consider(&inliner, graph.order[at]))
      changed |= inline_into(inliner, graph.order[at]);
  return changed;
}

static const char *const counters[] = {"inlined", "declined", "examined", "copied", "forced", NULL};
static const Option options[] = {
    {"should_inline", OPTION_HOOK, offsetof(InlineOptions, should_inline), &candidate_record},
    {"cost_limit", OPTION_INT, offsetof(InlineOptions, cost_limit), NULL},
    {"max_growth", OPTION_INT, offsetof(InlineOptions, max_growth), NULL},
    {"max_copied", OPTION_INT, offsetof(InlineOptions, max_copied), NULL},
    {0},
};

const Pass inline_pass = {.name = "inline",
                          .is_module_pass = true,
                          .run = run_inline,
                          .counters = counters,
                          .options = options,
                          .options_size = sizeof(InlineOptions)};

const Pass inline_last_calls_pass = {.name = "inline_last_calls",
                                     .is_module_pass = true,
                                     .run = run_inline_last_calls,
                                     .counters = counters,
                                     .options = options,
                                     .options_size = sizeof(InlineOptions)};
