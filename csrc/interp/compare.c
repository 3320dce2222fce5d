// Decides whether the record of one run refines that of another, and explains it if not.
#include "interp/compare.h"

#include <inttypes.h>

#include "interp/audit.h"
#include "interp/describe.h"
#include "interp/invention.h"
#include "interp/record.h"
#include "ir/eval.h"

enum { EXTRA_STEPS_FACTOR = 20, CONTROL_SHIFT = 0x3450 };

// The run that sets the expectation, and the run that is held to it.
typedef struct Pair {
  Comparison *comparison;
  Side *old, *new;
} Pair;

static bool same_place(Place a, Place b) {
  return a.has_object == b.has_object && a.kind == b.kind && a.offset == b.offset && text_equal(a.name, b.name);
}

static bool may_be_address(Side *side, const Cell *cell) {
  const Region *region = region_at(&side->machine, (uint64_t)cell->bits);
  return cell->bits > region->start && cell->bits <= region->next;
}

// Any word may be an address, and the two runs need not place their objects alike.
static bool cell_refines(const Pair *pair, const Type *type, const Cell *old, const Cell *new) {
  if (old->is_poison || new->is_poison) return old->is_poison;
  if (!((old->bits ^ new->bits) & ~old->undef)) return true;
  if (type_is_float(type))
    return (float_class(type, old->bits) & CLASS_NAN) && (float_class(type, new->bits) & CLASS_NAN);
  return type->bits == type->module->pointer_type->bits && may_be_address(pair->old, old) &&
         same_place(place_of(&pair->old->machine, (uint64_t)old->bits),
                    place_of(&pair->new->machine, (uint64_t) new->bits));
}

static bool value_refines(const Pair *pair, const Type *type, const Cell *old, const Cell *new) {
  for (uint32_t at = 0, count = cell_count(type); at < count; at++)
    if (!cell_refines(pair, cell_type(type, at), &old[at], &new[at])) return false;
  return true;
}

static bool byte_refines(Span old, Span new) {
  if (*span_plane(old, PLANE_POISON) || *span_plane(new, PLANE_POISON)) return *span_plane(old, PLANE_POISON);
  return !((*old.bytes ^ *new.bytes) & ~*span_plane(old, PLANE_UNDEF));
}

static Cell load(Side *side, const Object *object, uint64_t offset, uint64_t size) {
  Cell cell;
  span_load(&side->machine, span_after(span_of(object), offset), type_int(side->machine.module, size * 8), &cell);
  return cell;
}

// Both explanations already name the object. Offsets in them count from `origin`.
static bool contents_refine(const Pair *pair, const Object *old, const Object *new, int64_t origin) {
  Module *module = pair->old->machine.module;
  uint64_t size = MIN(old->size, new->size), word = module->pointer_type->store_size;
  for (uint64_t at = 0; at < size; at++) {
    if (byte_refines(span_after(span_of(old), at), span_after(span_of(new), at))) continue;
    uint64_t start = at - at % word, length = MIN(word, size - start);
    const Type *type = type_int(module, length * 8);
    Cell expected = load(pair->old, old, start, length), found = load(pair->new, new, start, length);
    if (!expected.is_poison && cell_refines(pair, type, &expected, &found)) continue;
    buffer_format(&pair->comparison->expected, " holds at offset %" PRId64 " ", (int64_t)start - origin);
    buffer_format(&pair->comparison->found, " holds at offset %" PRId64 " ", (int64_t)start - origin);
    describe_value(&pair->comparison->expected, type, &expected);
    describe_value(&pair->comparison->found, type, &found);
    return false;
  }
  return true;
}

static void start_explanations(const Pair *pair) {
  pair->comparison->expected.length = pair->comparison->found.length = 0;
}

static void describe_event(Buffer *out, const Record *record, uint32_t index) {
  if (index >= record->events.count) {
    buffer_format(out, "makes no call number %u", index + 1);
    return;
  }
  const Event *event = &record->events.items[index];
  if (event->callee.name.length)
    buffer_format(out, "call number %u is %.*s(", index + 1, TEXT_ARGS(event->callee.name));
  else
    buffer_format(out, "call number %u is 0x%" PRIx64 "(", index + 1, event->callee.offset);
  for (uint32_t at = 0; at < event->argument_count; at++) {
    if (at) buffer_add(out, TEXT(", "));
    describe_value(out, event->arguments[at].type, event->arguments[at].cells);
  }
  buffer_add_char(out, ')');
}

static bool event_refines(const Pair *pair, uint32_t index) {
  const Record *old_record = pair->old->record, *new_record = pair->new->record;
  start_explanations(pair);
  describe_event(&pair->comparison->expected, old_record, index);
  describe_event(&pair->comparison->found, new_record, index);
  if (index >= old_record->events.count || index >= new_record->events.count) return false;
  const Event *old = &old_record->events.items[index], *new = &new_record->events.items[index];
  if (!same_place(old->callee, new->callee) || old->argument_count != new->argument_count) return false;
  for (uint32_t at = 0; at < old->argument_count; at++) {
    const Observed *expected = &old->arguments[at], *found = &new->arguments[at];
    if (expected->hides_address && found->hides_address) continue;
    if (!text_equal(expected->type->spelling, found->type->spelling) ||
        !value_refines(pair, expected->type, expected->cells, found->cells))
      return false;
  }
  for (uint32_t at = 0; at < old->argument_count; at++) {
    start_explanations(pair);
    buffer_format(&pair->comparison->expected, "in call number %u, what argument %u points to", index + 1, at + 1);
    buffer_add(&pair->comparison->found, buffer_text(&pair->comparison->expected));
    if (!contents_refine(pair, &old->arguments[at].pointee, &new->arguments[at].pointee, 0)) return false;
  }
  const Sharing *sharing = pair->old->sharing;
  for (uint32_t at = 0; old->globals && new->globals &&at < sharing->global_count; at++) {
    start_explanations(pair);
    buffer_format(&pair->comparison->expected, "in call number %u, %.*s", index + 1, TEXT_ARGS(sharing->globals[at]));
    buffer_add(&pair->comparison->found, buffer_text(&pair->comparison->expected));
    if (!contents_refine(pair, &old->globals[at], &new->globals[at], 0)) return false;
  }
  return true;
}

// The side's version of an object of either side, with its contents; NULL if it has none.
static const Object *counterpart(Side *side, const Object *object) {
  Machine *machine = &side->machine;
  uint64_t address = object->address;
  if (object->kind == OBJECT_GLOBAL) {
    const Global *global = module_find(machine->module, as_global(object->origin)->spelling);
    if (!global || global->kind != VALUE_VARIABLE) return NULL;
    address = global_address(machine, global);
  }
  machine->max_memory = UINT64_MAX;
  memory_span(machine, address, 0, false, NULL);
  return object_at(machine, address, NULL);
}

static bool object_refines(const Pair *pair, Object object) {
  if (!object.is_written) return true;
  const Object *old = counterpart(pair->old, &object), *new = counterpart(pair->new, &object);
  if (!old || !new) return true;
  Buffer *expected = &pair->comparison->expected;
  int64_t origin = object.kind == OBJECT_GLOBAL ? 0 : INVENTED_ROOM_BEFORE;
  start_explanations(pair);
  if (origin)
    buffer_format(expected, "memory at 0x%" PRIx64, object.address + (uint64_t)origin);
  else
    buffer_add(expected, as_global(object.origin)->spelling);
  buffer_add(&pair->comparison->found, buffer_text(expected));
  return contents_refine(pair, old, new, origin);
}

static bool stores_refine(const Pair *pair, const Side *writer) {
  const Machine *machine = &writer->machine;
  for (uint32_t at = 0; at < machine->statics.objects.count; at++)
    if (!object_refines(pair, machine->statics.objects.items[at])) return false;
  for (uint32_t at = 0; at < machine->invention->objects.count; at++) {
    const Object *object = machine->invention->objects.items[at];
    bool is_dead =
        argument_with_reaches(writer->function, writer->record->arguments, ATTR_BIT(ATTR_DEAD_ON_RETURN), object);
    if (!is_dead && !object_refines(pair, *object)) return false;
  }
  return true;
}

static Text output_of(const Side *side) { return (Text){side->record->output.items, side->record->output.count}; }

static void describe_ending(Buffer *out, Side *side) {
  if (side->machine.stop == STOP_RETURNED) {
    buffer_add(out, TEXT("returns "));
    describe_value(out, side->function->value_type->element, side->record->result);
  } else {
    describe_stop(out, &side->machine);
  }
}

static bool ending_refines(const Pair *pair) {
  const Machine *old = &pair->old->machine, *new = &pair->new->machine;
  if (old->stop == new->stop && old->exit_status == new->exit_status &&
      (old->stop != STOP_RETURNED || value_refines(pair, pair->old->function->value_type->element,
                                                   pair->old->record->result, pair->new->record->result)))
    return true;
  start_explanations(pair);
  describe_ending(&pair->comparison->expected, pair->old);
  describe_ending(&pair->comparison->found, pair->new);
  return false;
}

static bool run_refines(const Pair *pair) {
  Stop stop = pair->new->machine.stop;
  if (stop == STOP_UNDEFINED || stop == STOP_LIMIT) return ending_refines(pair);
  for (uint32_t index = 0; index < MAX(pair->old->record->events.count, pair->new->record->events.count); index++)
    if (!event_refines(pair, index)) return false;
  if (!text_equal(output_of(pair->old), output_of(pair->new))) {
    start_explanations(pair);
    buffer_format(&pair->comparison->expected, "prints \"%.*s\"", TEXT_ARGS(output_of(pair->old)));
    buffer_format(&pair->comparison->found, "prints \"%.*s\"", TEXT_ARGS(output_of(pair->new)));
    return false;
  }
  return ending_refines(pair) &&
         (stop != STOP_RETURNED || (stores_refine(pair, pair->old) && stores_refine(pair, pair->new)));
}

static void note_obstacle(Comparison *comparison, const char *obstacle) {
  comparison->obstacle.length = 0;
  buffer_add(&comparison->obstacle, text_of(obstacle));
}

// Whether the original, with its objects elsewhere, still does what it did, and passes an audit.
static bool is_repeatable(Comparison *comparison, uint64_t seed) {
  Side *control = &comparison->control;
  record_open(control, &comparison->options, seed);
  control->machine.frames.next += CONTROL_SHIFT;
  control->machine.heap.next += CONTROL_SHIFT;
  control->machine.statics.next += CONTROL_SHIFT;
  audit_start(&control->machine);
  record_run(control);
  return !control->machine.made_choices && run_refines(&(Pair){comparison, &comparison->before, control});
}

static void describe_arguments(Buffer *out, const Side *side) {
  const Type *signature = side->function->value_type;
  const Cell *cells = side->record->arguments;
  for (uint32_t index = 0; index < signature->count; index++) {
    if (index) buffer_add(out, TEXT(", "));
    cells = describe_value(out, signature->members[index], cells);
  }
}

static void compare_once(Comparison *comparison, uint64_t seed) {
  Side *before = &comparison->before, *after = &comparison->after;
  Pair pair = {comparison, before, after};
  record_open(before, &comparison->options, seed);
  record_run(before);
  if (before->machine.stop >= STOP_UNDEFINED) {
    note_obstacle(comparison, before->machine.stop == STOP_UNDEFINED ? "undefined behaviour on the made-up inputs"
                                                                     : before->machine.error.message);
    return;
  }
  record_open(after, &comparison->options, seed);
  after->machine.max_steps *= EXTRA_STEPS_FACTOR;
  after->machine.tolerates_undef = true;
  record_run(after);
  bool made_choices = before->machine.made_choices;
  if (after->machine.stop == STOP_UNSUPPORTED || (after->machine.stop == STOP_LIMIT && after->machine.steps_left)) {
    note_obstacle(comparison, after->machine.error.message);
  } else if (run_refines(&pair)) {
    comparison->compared++;
  } else if (made_choices || !is_repeatable(comparison, seed)) {
    note_obstacle(comparison, "its result depends on choices that the IR leaves open");
  } else {
    comparison->differs = !run_refines(&pair);
    describe_arguments(&comparison->arguments, before);
  }
}

static bool signature_is_supported(const Type *signature) {
  for (uint32_t index = 0; index < signature->count; index++)
    if (cell_count(signature->members[index]) > MAX_CELLS) return false;
  return cell_count(signature->element) <= MAX_CELLS;
}

void compare_functions(Comparison *comparison, Function *before, Function *after) {
  comparison->before.function = comparison->control.function = before;
  comparison->after.function = after;
  comparison->sharing = sharing_of(before, comparison->options.enters_callees);
  comparison->before.sharing = comparison->after.sharing = comparison->control.sharing = &comparison->sharing;
  if (!signature_is_supported(before->value_type)) {
    note_obstacle(comparison, "the types of its arguments or its result are not supported");
    return;
  }
  for (uint64_t run = 0; run < comparison->options.runs && !comparison->differs; run++)
    compare_once(comparison, comparison->options.seed * comparison->options.runs + run);
}

void comparison_close(Comparison *comparison) {
  machine_close(&comparison->before.machine);
  machine_close(&comparison->after.machine);
  machine_close(&comparison->control.machine);
  buffer_free(&comparison->obstacle);
  buffer_free(&comparison->arguments);
  buffer_free(&comparison->expected);
  buffer_free(&comparison->found);
}
