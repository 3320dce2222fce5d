// Plays the rest of the program: passes arguments, answers calls and takes notes. An answer depends only on what an
// optimizer must preserve, so both versions of a function get the same ones.
#include "interp/record.h"

#include "analysis/library.h"
#include "interp/audit.h"
#include "interp/builtin.h"
#include "interp/invention.h"
#include "interp/sample.h"
#include "ir/effects.h"
#include "support/hash.h"

enum { MAX_EVENTS = 1000, MAX_POINTEE = 4096, MAX_VISITED = 64, MAX_MEMORY = 16 << 20 };

Place place_of(Machine *machine, uint64_t address) {
  const Object *object = address < machine->frames.end ? object_at(machine, address, NULL) : NULL;
  // A local object may be gone by now, and any two are told apart only by what they hold.
  if (address >= machine->heap.start && address < machine->frames.end)
    return (Place){.has_object = true, .kind = address < machine->frames.start ? OBJECT_HEAP : OBJECT_STACK};
  if (!object) return (Place){.offset = address};
  return (Place){true, OBJECT_GLOBAL, as_global(object->origin)->spelling, address - object->address};
}

static uint64_t hash_place(uint64_t hash, Place place) { return hash_mix(hash ^ hash_text(place.name), place.offset); }

static const Side *side_of(const Machine *machine) { return machine->host.state; }
static Record *record_of(const Machine *machine) { return side_of(machine)->record; }

static void take_output(Machine *machine, bool is_error_stream, Text text) {
  (void)is_error_stream;
  memory_reserve(machine, text.length);
  for (size_t at = 0; at < text.length; at++) PUSH(&machine->lasting, &record_of(machine)->output, text.bytes[at]);
}

static Object *local_pointee(Machine *machine, const ExternalCall *call, uint32_t index) {
  const Cell *pointer = call->arguments[index];
  if (!type_is_pointer(operand(call->inst, index)->type) || !cell_is_defined(pointer) ||
      call_argument_has(call->inst, index, ATTR_READ_NONE) || pointer->bits >= machine->frames.end)
    return NULL;
  Object *object = object_at(machine, (uint64_t)pointer->bits, NULL);
  return object && object->kind == OBJECT_STACK && !object->is_dead && object->size <= MAX_POINTEE ? object : NULL;
}

// Bytes that a callee can reach.
typedef struct Reach {
  Span span;
  uint64_t size;
} Reach;

static Reach rest_of(const Object *object, uint64_t address) {
  return (Reach){span_after(span_of(object), address - object->address), object->address + object->size - address};
}

// The first bytes at an address in a variable or a made-up object.
static Reach shared_bytes(Machine *machine, uint64_t address, bool is_write) {
  const uint64_t unwritten = ATTR_BIT(ATTR_READ_ONLY) | ATTR_BIT(ATTR_READ_NONE);
  const Side *side = side_of(machine);
  const Object *object = object_at(machine, address, NULL);
  if (!object || (object->kind != OBJECT_GLOBAL && object->kind != OBJECT_INVENTED) || object->is_read_only ||
      object->size == 0 ||
      (is_write && argument_with_reaches(side->sharing->model, side->record->arguments, unwritten, object)))
    return (Reach){0};
  uint64_t size = MIN(object->address + object->size - address, MAX_VISITED);
  return (Reach){memory_span(machine, address, size, is_write, NULL), size};
}

static Reach reach_through(Machine *machine, const ExternalCall *call, uint32_t index, bool is_write) {
  const Cell *pointer = call->arguments[index];
  const Object *local = local_pointee(machine, call, index);
  if (local && is_write && machine->audit) audit_write(machine, local);
  if (local) return rest_of(local, (uint64_t)pointer->bits);
  if (!record_of(machine)->has_visits || !type_is_pointer(operand(call->inst, index)->type) ||
      call_argument_has(call->inst, index, ATTR_READ_NONE))
    return (Reach){0};
  // A pass may put any pointer in place of this one.
  machine->made_choices |= !cell_is_defined(pointer);
  return shared_bytes(machine, (uint64_t)pointer->bits, is_write);
}

static Object copy_of(Machine *machine, Reach reach) {
  if (reach.size == 0) return (Object){0};
  memory_reserve(machine, reach.size);
  Object copy = {.size = reach.size, .storage = arena_alloc(&machine->lasting, reach.size * PLANE_COUNT)};
  span_copy(span_of(&copy), reach.span, reach.size);
  return copy;
}

static void overwrite(Machine *machine, Reach reach, uint64_t key) {
  if (reach.size) invent_contents(machine, reach.span, reach.size, key);
}

static bool may_read_through(const ExternalCall *call, uint32_t index) {
  const AttributeSet *declared = call->callee ? parameter_attributes(&call->callee->attributes, index) : NULL;
  return (call_effects(call->inst) & READS_ARGUMENTS) && !call_argument_has(call->inst, index, ATTR_WRITE_ONLY) &&
         !call_argument_has(call->inst, index, ATTR_STRUCT_RETURN) &&
         !attributes_find_named(declared, TEXT("initializes")) &&
         !attributes_find_named(parameter_attributes(&call->inst->call->attributes, index), TEXT("initializes"));
}

// The local or constant object behind an argument, if the callee cannot tell it from another with the same contents.
static const Object *interchangeable_pointee(Machine *machine, const ExternalCall *call, uint32_t index) {
  const Inst *inst = call->inst;
  const Cell *pointer = call->arguments[index];
  bool is_only_read = call_argument_has(inst, index, ATTR_READ_ONLY) || !(call_effects(inst) & WRITES_ARGUMENTS);
  if (!type_is_pointer(operand(inst, index)->type) || !cell_is_defined(pointer) ||
      pointer->bits >= machine->frames.end ||
      !(call_argument_has(inst, index, ATTR_BY_VALUE) ||
        (is_only_read && call_argument_has(inst, index, ATTR_NO_CAPTURE))))
    return NULL;
  const Object *object = object_at(machine, (uint64_t)pointer->bits, NULL);
  if (!object || !object->is_read_only) return object && object->kind == OBJECT_STACK ? object : NULL;
  memory_span(machine, object->address, 0, false, NULL);
  return object_at(machine, (uint64_t)pointer->bits, NULL);
}

static Observed observe(Machine *machine, const ExternalCall *call, uint32_t index) {
  Observed observed = {.type = operand(call->inst, index)->type};
  observed.cells = UNSET_ARRAY(&machine->lasting, Cell, cell_count(observed.type));
  copy_cells(observed.cells, call->arguments[index], cell_count(observed.type));
  const Object *object = interchangeable_pointee(machine, call, index);
  observed.hides_address = object;
  if (may_read_through(call, index) && (!object || object->size <= MAX_POINTEE))
    observed.pointee = copy_of(machine, object ? rest_of(object, (uint64_t)observed.cells->bits)
                                               : reach_through(machine, call, index, false));
  return observed;
}

static bool may_write_through(const ExternalCall *call, uint32_t index) {
  return (call_effects(call->inst) & WRITES_ARGUMENTS) && !call_argument_has(call->inst, index, ATTR_READ_ONLY) &&
         !call_argument_has(call->inst, index, ATTR_BY_VALUE);
}

static Reach shared_global(Machine *machine, uint32_t index, bool is_write) {
  return shared_bytes(machine, shared_global_address(machine, side_of(machine)->sharing, index), is_write);
}

static uint64_t note_event(Machine *machine, const ExternalCall *call, Place callee) {
  Record *record = record_of(machine);
  if (record->events.count == MAX_EVENTS) machine_stop(machine, STOP_LIMIT, "the function makes too many calls");
  MemoryEffects effects = call_effects(call->inst);
  uint32_t global_count = record->has_visits ? side_of(machine)->sharing->global_count : 0;
  Event event = {callee, UNSET_ARRAY(&machine->lasting, Observed, call->argument_count), call->argument_count, NULL};
  if (global_count && (effects & READS_OTHER)) event.globals = UNSET_ARRAY(&machine->lasting, Object, global_count);
  for (uint32_t index = 0; event.globals && index < global_count; index++)
    event.globals[index] = copy_of(machine, shared_global(machine, index, false));
  for (uint32_t index = 0; index < call->argument_count; index++)
    event.arguments[index] = observe(machine, call, index);
  PUSH(&machine->lasting, &record->events, event);
  if (call_has(call->inst, ATTR_NO_RETURN)) machine_stop(machine, STOP_ABORTED, "a call does not return");
  uint64_t key = hash_mix(record->seed, record->events.count);
  for (uint32_t index = 0; index < call->argument_count; index++)
    if (may_write_through(call, index))
      overwrite(machine, reach_through(machine, call, index, true), hash_mix(key, index));
  for (uint32_t index = 0; (effects & WRITES_OTHER) && index < global_count; index++)
    overwrite(machine, shared_global(machine, index, true), hash_mix(~key, index));
  return key;
}

// A call that writes nothing may be merged, moved or dropped, so its answer follows from its arguments.
static uint64_t hash_arguments(Machine *machine, const ExternalCall *call, Place callee) {
  uint64_t hash = hash_place(record_of(machine)->seed, callee);
  for (uint32_t index = 0; index < call->argument_count; index++) {
    const Type *type = operand(call->inst, index)->type;
    if (interchangeable_pointee(machine, call, index)) continue;
    for (uint32_t at = 0, count = cell_count(type); at < count; at++) {
      const Cell *cell = &call->arguments[index][at];
      machine->made_choices |= !cell_is_defined(cell);
      hash = hash_place(hash, place_of(machine, (uint64_t)cell->bits));
    }
  }
  return hash;
}

static bool answer_call(Machine *machine, const ExternalCall *call) {
  const Inst *inst = call->inst;
  if (call->callee && !function_is_defined(call->callee) && call_library(machine, call)) return true;
  if (call_has(inst, ATTR_ALLOC_KIND) || call_has(inst, ATTR_RETURNS_TWICE))
    machine_stop(machine, STOP_UNSUPPORTED, "setjmp and allocators other than C's and C++'s are not supported");
  // A pass may know what these compute, and so better than a made-up answer.
  if (library_call(&inst->value) || (call->callee && call->callee->is_intrinsic)) machine->made_choices = true;
  // Once a pass has made the call direct, the callee's attributes hold for it.
  if (call->callee && !call_target(inst)) machine->made_choices = true;
  Place callee = call->callee ? (Place){true, OBJECT_GLOBAL, call->callee->spelling, 0}
                              : place_of(machine, (uint64_t)call->arguments[inst->operand_count - 1]->bits);
  bool is_silent = !(call_effects(inst) & WRITES_ANY) && !call_has(inst, ATTR_NO_RETURN);
  // Each such call promises a new object, but a silent one gives the same answer again.
  if (is_silent && call_result_has(inst, ATTR_NO_ALIAS)) machine->made_choices = true;
  Sampler sampler = {
      machine, is_silent ? hash_arguments(machine, call, callee) : note_event(machine, call, callee), {0}, 0};
  sample_value(&sampler, inst->type, call->callee ? call->callee->attributes.result : NULL, call->result);
  for (uint32_t index = 0; index < call->argument_count; index++)
    if (call_argument_has(inst, index, ATTR_RETURNED) && operand(inst, index)->type == inst->type)
      copy_cells(call->result, call->arguments[index], cell_count(inst->type));
  return true;
}

void record_open(Side *side, const CompareOptions *options, uint64_t seed) {
  Machine *machine = &side->machine;
  machine_open(machine, module_of(&side->function->value));
  machine->host = (Host){.call = answer_call, .write = take_output, .state = side};
  machine->max_steps = options->max_steps;
  machine->max_memory = MAX_MEMORY;
  machine->undef_byte = (uint8_t)(seed % 2 ? hash_mix(seed, 0) : 0xff * (seed / 2 % 2));
  machine->hosts_every_call = !options->enters_callees;
  invention_start(machine, seed);
  side->record = NEW(&machine->lasting, Record);
  side->record->seed = seed;
  side->record->has_visits = side->sharing->allows_visits && hash_mix(seed, 2) % 2;
}

static void spoil_sometimes(Sampler *sampler, const Type *type, Cell *cells) {
  for (uint32_t at = 0, count = cell_count(type); at < count; at++) {
    uint64_t roll = sample_below(sampler, 16);
    if (roll == 0) cells[at] = POISON_CELL;
    if (roll == 1) cells[at] = undef_cell(sampler->machine, type_width(cell_type(type, at)));
  }
}

void record_run(Side *side) {
  const Function *model = side->sharing->model;
  Machine *machine = &side->machine;
  Record *record = side->record;
  const Type *signature = model->value_type;
  uint64_t total = 0;
  for (uint32_t index = 0; index < signature->count; index++) total += cell_count(signature->members[index]);
  record->result = NEW_ARRAY(&machine->lasting, Cell, cell_count(signature->element));
  record->arguments = NEW_ARRAY(&machine->lasting, Cell, total);
  Sampler sampler = {.machine = machine, .state = hash_mix(record->seed, 1)};
  sampler_take_hints(&sampler, model);
  Cell *cells = record->arguments;
  for (uint32_t index = 0; index < signature->count; cells += cell_count(signature->members[index++])) {
    const AttributeSet *promises = parameter_attributes(&model->attributes, index);
    sample_value(&sampler, signature->members[index], promises, cells);
    if (!attributes_have(promises, ATTR_NO_UNDEF)) spoil_sometimes(&sampler, signature->members[index], cells);
  }
  if (side->sharing->allows_aliases && !sample_below(&sampler, 3))
    alias_arguments(&sampler, side->sharing, record->arguments);
  machine_run(machine, side->function, record->arguments, record->result);
  if (machine->stop == STOP_HOST) fail_again(&machine->error);
}
