// Only an exact definition says anything: another copy of an inline function may have been optimized less, and so do
// more. Functions that call each other are taken as one group, and a call within it is assumed to do what the rest of
// the group does. Any other call is known by its attributes.
#include "transform/module/infer_attributes.h"

#include "analysis/alias.h"
#include "analysis/call_graph.h"
#include "analysis/loops.h"
#include "ir/effects.h"

enum { FUNCTION_ATTRIBUTES, PARAMETER_ATTRIBUTES };
enum { MEMORY_ATTRIBUTE_SINCE = 16, CAPTURES_SINCE = 21, MAX_DERIVED_POINTERS = 256 };

typedef struct Behaviour {
  Map group; // By global id.
  MemoryEffects effects;
  MemoryEffects passed_to_itself; // The classes of memory that its recursive calls are given.
  bool unwinds, frees, stalls;
} Behaviour;

// The classes of memory, of those that a caller can see, in which a pointer may lie.
static MemoryEffects classes_of(const Value *pointer) {
  if (!type_is_pointer(pointer->type)) return type_is_pointer(pointer->type->scalar) ? ON_ARGUMENTS | ON_OTHER : 0;
  const Value *object = underlying_object(pointer);
  if (object->opcode == OP_ALLOCA || (is_global(object) && global_constant_contents(as_global(object)))) return 0;
  if (object->kind == VALUE_ARGUMENT) return ON_ARGUMENTS;
  return is_global(object) ? ON_OTHER : ON_ARGUMENTS | ON_OTHER;
}

// Reading or writing arguments, as reading or writing anything.
static MemoryEffects on_any_class(MemoryEffects effects) {
  return (effects & READS_ARGUMENTS ? READS_ANY : 0) | (effects & WRITES_ARGUMENTS ? WRITES_ANY : 0);
}

static void add_call(Behaviour *behaviour, const Inst *call) {
  bool is_recursive =
      call_target(call) && map_get(&behaviour->group, call_target(call)->id) && !call->call->bundle_count;
  MemoryEffects effects = is_recursive ? 0 : call_effects(call);
  // A callee may reach this function's arguments through any pointer to them that has escaped.
  behaviour->effects |= (effects & ~ON_ARGUMENTS) | (effects & READS_OTHER ? READS_ARGUMENTS : 0) |
                        (effects & WRITES_OTHER ? WRITES_ARGUMENTS : 0);
  for (uint32_t index = 0; index < call_argument_count(call) && (is_recursive || effects & ON_ARGUMENTS); index++) {
    MemoryEffects classes = classes_of(operand(call, index));
    if (is_recursive) behaviour->passed_to_itself |= classes;
    if (classes && call_argument_has(call, index, ATTR_BY_VALUE)) behaviour->effects |= classes & READS_ANY;
    if (classes && call_argument_has(call, index, ATTR_READ_ONLY)) classes &= READS_ANY;
    behaviour->effects |= classes & on_any_class(effects);
  }
  // Such a call also passes on the function's variable arguments, which are not among its operands.
  if (call->call->tail == TAIL_MUST && call->call->signature->is_vararg) behaviour->effects |= effects & ON_ARGUMENTS;
  behaviour->stalls |= !call_has(call, ATTR_WILL_RETURN);
  if (is_recursive) return;
  behaviour->frees |= (effects & WRITES_ANY) && !call_has(call, ATTR_NO_FREE);
  behaviour->unwinds |= call->opcode != OP_INVOKE && inst_may_unwind(call);
}

// The unwinder's search passes through a pad that does not catch everything, and a caller must be ready for that.
static bool lets_search_pass(const Inst *pad) {
  for (uint32_t index = 0; index < pad->operand_count && pad->opcode == OP_LANDINGPAD; index++) {
    const Value *clause = operand(pad, index);
    if (clause->kind == VALUE_NULL || (clause->type->kind == TYPE_ARRAY && !clause->type->count)) return false;
  }
  return true;
}

static bool is_worst(const Behaviour *behaviour) {
  return behaviour->effects == ANY_EFFECT && behaviour->unwinds && behaviour->frees && behaviour->stalls;
}

static void add_function(Behaviour *behaviour, const Function *function) {
  FOR_EACH_BLOCK(block, function) {
    if (is_worst(behaviour)) return;
    FOR_EACH_INST(inst, block) {
      if (inst_is(inst, IS_PURE)) continue;
      if (inst_is(inst, IS_CALL)) {
        add_call(behaviour, inst);
      } else if ((inst->opcode == OP_LOAD || inst->opcode == OP_STORE) && access_is_simple(inst)) {
        behaviour->effects |= classes_of(access_pointer(inst)) & (inst->opcode == OP_LOAD ? READS_ANY : WRITES_ANY);
      } else {
        if (inst_may_read(inst) || inst_may_write(inst)) behaviour->effects = ANY_EFFECT;
        behaviour->frees |= inst_may_write(inst); // It may let another thread do so.
        behaviour->stalls |= inst_is_volatile(inst);
        behaviour->unwinds |= inst_may_unwind(inst) || (inst_is(inst, IS_PAD) && lets_search_pass(inst));
      }
    }
  }
}

static bool can_return(const Function *function) {
  FOR_EACH_BLOCK(block, function)
    if (block->last->opcode == OP_RET) return true;
  return false;
}

static bool has_cycles(Function *function, Arena *arena) {
  Loops loops = loops_find(function, arena);
  return loops.count || loops.has_irreducible_cycles;
}

static void state(Function *function, Text spelling) {
  function->attributes.function =
      attributes_with(module_of(&function->value), function->attributes.function, attribute_from(spelling, NULL));
}

static const char *access_word(MemoryEffects effects) {
  if (effects & READS_ANY) return effects & WRITES_ANY ? "readwrite" : "read";
  return effects ? "write" : "none";
}

// As LLVM prints it: the access to other memory, and then the classes that differ from that.
static Text memory_spelling(MemoryEffects effects, Arena *arena) {
  const char *other = access_word(effects & ON_OTHER), *arguments = access_word(effects & ON_ARGUMENTS);
  const char *inaccessible = access_word(effects & ON_INACCESSIBLE);
  Text list = effects && !(effects & ON_OTHER) ? TEXT("") : arena_format(arena, ", %s", other);
  if (strcmp(arguments, other) != 0) list = arena_format(arena, "%s, argmem: %s", list.bytes, arguments);
  if (strcmp(inaccessible, other) != 0) list = arena_format(arena, "%s, inaccessiblemem: %s", list.bytes, inaccessible);
  return arena_format(arena, "memory(%s)", list.bytes + strlen(", "));
}

static void state_effects(Function *function, MemoryEffects effects, Arena *arena) {
  const AttributeSet *set = function->attributes.function;
  // LLVM refuses "writable" on a function that does not write its arguments.
  for (uint32_t index = 0; index < function->attributes.parameter_count; index++)
    if (attributes_have(function->attributes.parameters[index], ATTR_WRITABLE)) effects |= WRITES_ARGUMENTS;
  MemoryEffects stated = set ? set->memory : ANY_EFFECT;
  if ((effects &= stated) == stated) return;
  if (module_of(&function->value)->llvm_version >= MEMORY_ATTRIBUTE_SINCE) {
    if (stated == ANY_EFFECT || attributes_have(set, ATTR_MEMORY)) state(function, memory_spelling(effects, arena));
  } else if (stated == ANY_EFFECT) {
    if (!(effects & WRITES_ANY)) state(function, effects ? TEXT("readonly") : TEXT("readnone"));
    if (effects && !(effects & ~ON_ARGUMENTS)) state(function, TEXT("argmemonly"));
  }
}

static bool infer_for_function(Function *function, const Behaviour *behaviour, Arena *arena) {
  const AttributeSet *before = function->attributes.function;
  bool returns = can_return(function);
  state_effects(function, behaviour->effects, arena);
  if (!behaviour->unwinds) state(function, TEXT("nounwind"));
  if (!behaviour->frees) state(function, TEXT("nofree"));
  if (!returns) state(function, TEXT("noreturn"));
  bool must_end = function_has(function, ATTR_MUST_PROGRESS) && !(behaviour->effects & WRITES_ANY);
  if (returns && (must_end || (!behaviour->stalls && !has_cycles(function, arena))))
    state(function, TEXT("willreturn"));
  return function->attributes.function != before;
}

typedef enum Handling { IS_READ, IS_WRITTEN, IS_DERIVED, IS_CAPTURED } Handling;

static Handling handling_by_call(const Inst *call, uint32_t index, const Argument *parameter) {
  if (index >= call_argument_count(call)) return IS_CAPTURED;
  if (call_argument_has(call, index, ATTR_BY_VALUE) ||
      (call_target(call) == parameter->function && index == parameter->index))
    return IS_READ;
  if (!call_argument_has(call, index, ATTR_NO_CAPTURE) || call_argument_has(call, index, ATTR_RETURNED))
    return IS_CAPTURED;
  if (intrinsic_of(&call->value) && call_effects(call) == ANY_EFFECT) return IS_CAPTURED; // Volatile.
  bool only_reads = !(call_effects(call) & WRITES_ARGUMENTS) || call_argument_has(call, index, ATTR_READ_ONLY) ||
                    call_argument_has(call, index, ATTR_READ_NONE);
  return only_reads ? IS_READ : IS_WRITTEN;
}

static Handling handling_by(const Use *use, const Argument *parameter) {
  const Inst *user = use->user;
  if (inst_is_volatile(user)) return IS_CAPTURED;
  switch (user->opcode) {
  case OP_LOAD: return IS_READ;
  case OP_STORE: return use_index(use) == access_pointer_index(user) ? IS_WRITTEN : IS_CAPTURED;
  case OP_GEP:
  case OP_PHI:
  case OP_SELECT: return type_is_pointer(user->type) ? IS_DERIVED : IS_CAPTURED;
  case OP_CALL:
  case OP_INVOKE: return handling_by_call(user, use_index(use), parameter);
  default: return IS_CAPTURED;
  }
}

// The worst that happens to a parameter and to the pointers derived from it.
static Handling handling_of(const Argument *parameter, Arena *arena) {
  Handling worst = IS_READ;
  Map seen = {0};
  VECTOR(const Local *) pending = {0};
  PUSH(arena, &pending, as_local(&parameter->value));
  while (pending.count) {
    const Local *pointer = POP(&pending);
    FOR_EACH_USE(use, pointer) {
      Handling handling = handling_by(use, parameter);
      if (handling == IS_CAPTURED || seen.count > MAX_DERIVED_POINTERS) return IS_CAPTURED;
      if (handling == IS_WRITTEN) worst = handling;
      void **slot = handling == IS_DERIVED ? map_slot(arena, &seen, use->user->id) : NULL;
      if (!slot || *slot) continue;
      *slot = use->user;
      PUSH(arena, &pending, as_local(&use->user->value));
    }
  }
  return worst;
}

static bool infer_for_parameter(Function *function, uint32_t index, Arena *arena) {
  const uint64_t special = ATTR_BIT(ATTR_IN_ALLOCA) | ATTR_BIT(ATTR_PREALLOCATED) | ATTR_BIT(ATTR_SWIFT_ERROR);
  const uint64_t accesses = ATTR_BIT(ATTR_READ_NONE) | ATTR_BIT(ATTR_WRITE_ONLY) | ATTR_BIT(ATTR_WRITABLE);
  const AttributeSet *before = parameter_attributes(&function->attributes, index), *set = before;
  uint64_t present = set ? set->present : 0;
  if (!type_is_pointer(function->arguments[index].type) || (present & special)) return false;
  Handling handling = handling_of(&function->arguments[index], arena);
  if (handling == IS_CAPTURED) return false;

  Module *module = module_of(&function->value);
  Text uncaptured = module->llvm_version >= CAPTURES_SINCE ? TEXT("captures(none)") : TEXT("nocapture");
  if (!attributes_have(set, ATTR_NO_CAPTURE)) set = attributes_with(module, set, attribute_from(uncaptured, NULL));
  if (handling == IS_READ && !(present & accesses))
    set = attributes_with(module, set, attribute_from(TEXT("readonly"), NULL));
  if (set != before)
    function->attributes = attribute_list_with(function_arena(function), function->attributes, index, set);
  return set != before;
}

static bool shows_behaviour(const Function *function) {
  return global_is_exact(as_global(&function->value)) && !function_has(function, ATTR_NAKED) &&
         !function_has(function, ATTR_PRESPLIT_COROUTINE) && !function_has(function, ATTR_OPT_NONE) &&
         !function_awaits_hooks(function);
}

static bool infer_for_group(PassRun *run, Function *const *functions, uint32_t count) {
  ArenaMark mark = arena_mark(run->scratch);
  Behaviour behaviour = {0};
  FunctionVector group = {0};
  for (uint32_t at = 0; at < count; at++) {
    if (!shows_behaviour(functions[at])) continue;
    PUSH(run->scratch, &group, functions[at]);
    *map_slot(run->scratch, &behaviour.group, functions[at]->id) = functions[at];
  }
  // If it is nounwind already, assuming the worst loses nothing, and lets the walk end early.
  if (group.count == 1) behaviour.unwinds = function_has(group.items[0], ATTR_NO_UNWIND);
  for (uint32_t at = 0; at < group.count; at++) add_function(&behaviour, group.items[at]);
  behaviour.effects |= behaviour.passed_to_itself & on_any_class(behaviour.effects);

  uint64_t *counters = run->counters, before = counters[FUNCTION_ATTRIBUTES] + counters[PARAMETER_ATTRIBUTES];
  for (uint32_t at = 0; at < group.count; at++) {
    counters[FUNCTION_ATTRIBUTES] += infer_for_function(group.items[at], &behaviour, run->scratch);
    if (function_argument_count(group.items[at]) > MAX_REFINED_PARAMETERS) continue;
    for (uint32_t index = 0; index < function_argument_count(group.items[at]); index++)
      counters[PARAMETER_ATTRIBUTES] += infer_for_parameter(group.items[at], index, run->scratch);
  }
  arena_release(run->scratch, mark);
  return counters[FUNCTION_ATTRIBUTES] + counters[PARAMETER_ATTRIBUTES] != before;
}

static bool run_infer_attributes(PassRun *run) {
  if (run->function) return infer_for_group(run, &run->function, 1);
  CallGraph graph = call_graph_build(run->module, run->scratch);
  bool changed = false;
  for (uint32_t at = 0; at < graph.component_count; at++)
    changed |= infer_for_group(run, graph.components[at].functions, graph.components[at].count);
  return changed;
}

const Pass infer_attributes_pass = {.name = "infer_attributes",
                                    .is_module_pass = true,
                                    .run = run_infer_attributes,
                                    .counters = (const char *const[]){"functions", "parameters", NULL}};
