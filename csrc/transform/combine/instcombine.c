// The pass: which transforms see each instruction, in what order, and the fuel that ends a loop among them.
#include "transform/combine/instcombine.h"

#include "analysis/library.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "ir/fold.h"
#include "transform/cfg/edit.h"
#include "transform/combine/transforms.h"

enum { BASE_FUEL = 1000, MAX_ROUNDS = 4, RECORDED_REWRITES = 64 };
enum { COUNT_FOLDED, COUNT_RULES, COUNT_BUILT_IN, COUNT_SUNK, COUNT_ERASED };

typedef struct Options {
  RuleProgram *rules;
  int64_t fuel; // Rewrites allowed for each instruction.
  int64_t max_rewrites;
  bool sink;
} Options;

typedef struct Run {
  Combiner combiner;
  const Options *options;
  uint64_t *counters;
  int64_t fuel, rewrites_left;
  bool has_changed;
  InstVector scope_declarations;
  VECTOR(uint32_t) last_rules; // Those that fired after the fuel ran out.
} Run;

static Value *move_constant_right(Inst *inst) {
  if (!is_constant(operand(inst, 0)) || is_constant(operand(inst, 1))) return NULL;
  swap_operands(inst, 0);
  if (inst_is(inst, IS_COMPARE)) inst->predicate = predicate_swapped(inst->predicate);
  return &inst->value;
}

// What gives an instruction the form that the rules expect.
static Value *canonicalize(Combiner *combiner, Inst *inst) {
  if (inst->opcode == OP_GEP) return combine_constant_offset(combiner, inst);
  if (inst_is(inst, IS_COMMUTATIVE)) return move_constant_right(inst);
  if (inst_is(inst, IS_COMPARE)) {
    Value *moved = move_constant_right(inst);
    return combine_compare_form(combiner, inst) ? &inst->value : moved;
  }
  if (!intrinsic_is(intrinsic_of(&inst->value), INTRINSIC_COMMUTATIVE) || !move_constant_right(inst)) return NULL;
  AttributeList old = inst->call->attributes;
  if (old.parameter_count) {
    call_set_argument_attributes(combiner->function, inst, 0, parameter_attributes(&old, 1));
    call_set_argument_attributes(combiner->function, inst, 1, parameter_attributes(&old, 0));
  }
  return &inst->value;
}

enum { MAX_TRANSFORMS = 12 };

#define ON_INTEGERS \
  combine_reassociated, combine_linear, combine_demanded_bits, combine_into_choices, combine_boolean_cases, \
      combine_integer_facts
#define ON_BITS \
  combine_conditions, combine_truth_table, combine_order_cases, combine_inversion, combine_reassociated, \
      combine_demanded_bits, combine_into_choices, combine_boolean_cases
#define ON_RESIZES combine_integer_cast, combine_demanded_bits, combine_into_choices

// What is tried after the rules, in order: the cheap and the simplifying first.
static Transform *const transforms[OPCODE_COUNT][MAX_TRANSFORMS] = {
    [OP_RET] = {combine_return},
    [OP_BR] = {combine_branch},
    [OP_SWITCH] = {combine_switch},
    [OP_INVOKE] = {combine_call},
    [OP_UNREACHABLE] = {combine_unreachable},
    [OP_SUB] = {combine_address_difference, combine_inversion, combine_negation, ON_INTEGERS},
    [OP_ADD] = {ON_INTEGERS},
    [OP_MUL] = {ON_INTEGERS},
    [OP_UDIV] = {ON_INTEGERS},
    [OP_SDIV] = {ON_INTEGERS},
    [OP_UREM] = {ON_INTEGERS},
    [OP_SREM] = {ON_INTEGERS},
    [OP_SHL] = {ON_INTEGERS},
    [OP_LSHR] = {ON_INTEGERS},
    [OP_ASHR] = {ON_INTEGERS},
    [OP_AND] = {ON_BITS},
    [OP_OR] = {ON_BITS, combine_permutation},
    [OP_XOR] = {ON_BITS, combine_linear},
    [OP_TRUNC] = {ON_RESIZES},
    [OP_ZEXT] = {ON_RESIZES},
    [OP_SEXT] = {ON_RESIZES},
    [OP_FNEG] = {combine_into_choices},
    [OP_FADD] = {combine_float_constants, combine_into_choices},
    [OP_FSUB] = {combine_float_constants, combine_into_choices},
    [OP_FMUL] = {combine_float_constants, combine_into_choices},
    [OP_FDIV] = {combine_float_constants, combine_into_choices},
    [OP_FREM] = {combine_float_constants, combine_into_choices},
    [OP_FPTRUNC] = {combine_narrowed_arithmetic, combine_into_choices},
    [OP_FPEXT] = {combine_into_choices},
    [OP_FPTOUI] = {combine_into_choices},
    [OP_FPTOSI] = {combine_into_choices},
    [OP_UITOFP] = {combine_into_choices},
    [OP_SITOFP] = {combine_into_choices},
    [OP_BITCAST] = {combine_bitcast, combine_into_choices},
    [OP_PTRTOINT] = {combine_pointer_cast, combine_into_choices},
    [OP_INTTOPTR] = {combine_pointer_cast, combine_into_choices},
    [OP_ICMP] = {combine_decided_compare, combine_preimage, combine_compare_facts, combine_float_bits_test,
                 combine_address_compare, combine_order_cases, combine_boolean_cases, combine_inversion,
                 combine_into_choices},
    [OP_FCMP] = {combine_float_constants, combine_decided_compare, combine_into_choices},
    [OP_SELECT] = {combine_conditions, combine_truth_table, combine_order_cases, combine_select_equality,
                   combine_select, combine_alike_choices, combine_inverted_condition, combine_select_on_phi},
    [OP_FREEZE] = {combine_freeze},
    [OP_GEP] = {combine_address},
    [OP_EXTRACTELEMENT] = {combine_extract_element, combine_into_choices},
    [OP_INSERTELEMENT] = {combine_insert_element},
    [OP_SHUFFLEVECTOR] = {combine_shuffle},
    [OP_EXTRACTVALUE] = {combine_extract_value, combine_into_choices},
    [OP_INSERTVALUE] = {combine_insert_value},
    [OP_ALLOCA] = {combine_alloca},
    [OP_LOAD] = {combine_load},
    [OP_STORE] = {combine_store},
    [OP_FENCE] = {combine_fence},
    [OP_PHI] = {combine_phi_node, combine_alike_choices},
    [OP_CALL] = {combine_call},
};

static Value *transform(Combiner *combiner, Inst *inst) {
  Value *result = NULL;
  for (Transform *const *next = transforms[inst->opcode]; *next && !result; next++) result = (*next)(combiner, inst);
  return !result && type_is_vector(inst->type) ? combine_shuffled_operands(combiner, inst) : result;
}

static _Noreturn void fail_looping(const Run *run, const Inst *inst) {
  Arena *scratch = run->combiner.scratch;
  Text names = TEXT("");
  for (uint32_t index = 0; index < run->last_rules.count; index++)
    names = arena_format(scratch, "%.*s%s%.*s", (int)names.length, names.bytes, index ? ", " : "",
                         TEXT_ARGS(rule_name(run->options->rules, run->last_rules.items[index])));
  fail(ERROR_INPUT, "instcombine ran out of fuel in %.*s, at '%s': %s%.*s", TEXT_ARGS(run->combiner.function->spelling),
       opcode_table[inst->opcode].spelling,
       names.length ? "these rules keep firing: " : "its built-in transforms keep firing", (int)names.length,
       names.bytes);
}

// Once the fuel is gone, a few more rewrites show which rules take part.
static void spend_fuel(Run *run, const Inst *inst, unsigned counter) {
  run->has_changed = true;
  run->counters[counter]++;
  run->rewrites_left--;
  if (LIKELY(--run->fuel >= 0)) return;
  bool is_new = counter == COUNT_RULES;
  for (uint32_t index = 0; index < run->last_rules.count; index++)
    is_new &= run->last_rules.items[index] != run->combiner.rules.last_rule;
  if (is_new) PUSH(run->combiner.scratch, &run->last_rules, run->combiner.rules.last_rule);
  if (run->fuel < -RECORDED_REWRITES) fail_looping(run, inst);
}

static void commit(Run *run, Inst *inst, Value *result, unsigned counter) {
  Combiner *combiner = &run->combiner;
  if (result != &inst->value) {
    combine_replace(combiner, inst, result);
  } else if (!inst_is_erased(inst)) {
    combine_queue_users(combiner, result);
    combine_queue(combiner, result);
  }
  spend_fuel(run, inst, counter);
}

// Constant folding, the canonical form and the rules. Returns whether the visit is over.
static bool visit_computation(Run *run, Inst *inst) {
  Combiner *combiner = &run->combiner;
  Value *result = inst->operand_count && is_constant(operand(inst, 0)) ? fold_inst(inst) : NULL;
  unsigned counter = COUNT_FOLDED;
  if (!result && (result = canonicalize(combiner, inst)) == &inst->value) {
    run->has_changed = true;
    combine_queue_users(combiner, result);
    result = NULL;
  }
  if (!result && combiner->rules.program) {
    result = rules_apply(&combiner->rules, inst, &combiner->builder);
    counter = COUNT_RULES;
  }
  if (result) commit(run, inst, result, counter);
  return result;
}

static bool is_computation(const Inst *inst) {
  if (inst->opcode != OP_CALL) return inst_is(inst, IS_PURE);
  return !type_is_void(inst->type) && intrinsic_of(&inst->value) && inst->call->tail != TAIL_MUST;
}

static bool is_unused_and_removable(const Inst *inst) {
  return !inst->uses && inst->opcode != OP_STORE && !inst_is(inst, IS_TERMINATOR) && inst_is_removable(inst);
}

static void visit(Run *run, Inst *inst) {
  Combiner *combiner = &run->combiner;
  if (is_unused_and_removable(inst)) {
    combine_erase(combiner, inst);
    return;
  }
  if (UNLIKELY(!run->rewrites_left)) return;

  combiner->builder.block = inst->block;
  combiner->builder.before = inst;
  combiner->builder.location = inst->location;
  if (is_computation(inst) && visit_computation(run, inst)) return;
  Value *result = transform(combiner, inst);
  if (result) commit(run, inst, result, COUNT_BUILT_IN);
}

// Backwards, so that chains of dead code go in one sweep, and the stack yields reverse postorder.
static void queue_function(Run *run) {
  Combiner *combiner = &run->combiner;
  for (uint32_t index = combiner->function->order_count; index--;) {
    for (Inst *inst = combiner->function->order[index]->last, *previous; inst; inst = previous) {
      previous = inst->previous;
      sweep_ahead(inst, -1);
      if (!inst->uses && !type_is_void(inst->type) && inst_is_removable(inst)) {
        inst_erase(inst);
        combiner->erased++;
        continue;
      }
      if (inst->opcode == OP_BR && !inst->operand_count) continue;
      if (inst->opcode == OP_ALLOCA || (inst_is(inst, IS_CALL) && is_removable_allocation(&inst->value)))
        PUSH(combiner->scratch, &combiner->objects, inst);
      if (as_intrinsic(&inst->value, INTRINSIC_SCOPE_DECLARATION))
        PUSH(combiner->scratch, &run->scope_declarations, inst);
      combine_queue(combiner, &inst->value);
    }
  }
}

static void drain(Run *run) {
  for (;;) {
    for (Inst *inst; (inst = combine_next(&run->combiner));) visit(run, inst);
    if (!run->combiner.dead_edges) return;
    combine_remove_dead_edges(&run->combiner);
  }
}

static bool visit_objects(Run *run) {
  Combiner *combiner = &run->combiner;
  bool has_changed = false;
  for (uint32_t index = 0; index < combiner->objects.count && run->rewrites_left; index++) {
    Inst *object = combiner->objects.items[index];
    Value *result = inst_is_erased(object) ? NULL : combine_object(combiner, object);
    if (result) commit(run, object, result, COUNT_BUILT_IN);
    has_changed |= result != NULL;
  }
  return has_changed;
}

// What needs a look at the whole function waits until the worklist is empty. Returns whether to look again.
static bool visit_function(Run *run) {
  Combiner *combiner = &run->combiner;
  bool has_lost_objects = visit_objects(run);
  drain(run);
  combine_scope_declarations(combiner, &run->scope_declarations);
  uint32_t sunk = run->options->sink && run->rewrites_left ? combine_sink(combiner) : 0;
  run->counters[COUNT_SUNK] += sunk;
  run->has_changed |= sunk > 0;
  int64_t fuel = run->fuel;
  drain(run);
  return has_lost_objects || run->fuel != fuel;
}

static bool run_instcombine(PassRun *pass) {
  Function *function = pass->function;
  const Options *options = pass->options;
  Run run = {.combiner = {.function = function,
                          .module = pass->module,
                          .scratch = pass->scratch,
                          .aliases = {.function = function, .arena = pass->scratch}},
             .options = options,
             .counters = pass->counters,
             .rewrites_left = options->max_rewrites};
  if (options->rules) run.combiner.rules = rules_begin(options->rules, function);
  dominators_ensure(function);
  if (function->order_count != function->block_count) run.has_changed = remove_unreachable_blocks(function);
  run.combiner.builder = combine_builder(&run.combiner, function->entry->first);

  queue_function(&run);
  run.fuel = BASE_FUEL + MIN(options->fuel, INT32_MAX) * run.combiner.pending_count;
  drain(&run);
  for (uint32_t round = 0; round < MAX_ROUNDS && visit_function(&run); round++) continue;
  pass->counters[COUNT_ERASED] += run.combiner.erased;
  return run.has_changed || run.combiner.erased;
}

static const char *const counters[] = {"folded", "rules_fired", "transformed", "sunk", "erased", NULL};

static const Option option_fields[] = {
    {"rules", OPTION_RULES, offsetof(Options, rules), NULL},
    {"fuel", OPTION_INT, offsetof(Options, fuel), NULL},
    {"max_rewrites", OPTION_INT, offsetof(Options, max_rewrites), NULL},
    {"sink", OPTION_BOOL, offsetof(Options, sink), NULL},
    {NULL, OPTION_BOOL, 0, NULL},
};

const Pass instcombine_pass = {"instcombine", false, run_instcombine, counters, option_fields, sizeof(Options)};
