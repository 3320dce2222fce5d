// Places objects in the address space and finds them again. Its lower half holds the globals, the heap and the stack;
// the upper half is left for invented objects.
#include <inttypes.h>

#include "interp/audit.h"
#include "interp/constant.h"
#include "interp/invention.h"
#include "interp/memory.h"
#include "support/hash.h"
#include "support/memory.h"

enum { MAX_ADDRESS_BITS = 47, OBJECT_OVERHEAD = 32, MIN_STATIC_ALIGN_LOG2 = 6 };

void objects_open(Machine *machine) {
  uint64_t size = (uint64_t)1 << MIN(machine->module->pointer_type->bits, MAX_ADDRESS_BITS), eighth = size / 8;
  machine->statics = (Region){.start = eighth / 8, .next = eighth / 8, .end = eighth};
  machine->heap = (Region){.start = eighth, .next = eighth, .end = 3 * eighth};
  machine->frames = (Region){.start = 3 * eighth, .next = 3 * eighth, .end = 4 * eighth};
}

static size_t storage_size(uint64_t size) { return size * PLANE_COUNT + 1; }

static void free_storage(Object *object) {
  memory_give_back(object->storage, storage_size(object->size));
  object->storage = NULL;
}

void objects_close(Machine *machine) {
  for (uint32_t at = 0; at < machine->statics.objects.count; at++) free_storage(&machine->statics.objects.items[at]);
  for (uint32_t at = 0; at < machine->heap.objects.count; at++) free_storage(&machine->heap.objects.items[at]);
}

void memory_reserve(Machine *machine, uint64_t size) {
  if (size > machine->max_memory - MIN(machine->memory_used, machine->max_memory))
    machine_stop(machine, STOP_LIMIT, "the program needs more than %" PRIu64 " bytes of memory", machine->max_memory);
  machine->memory_used += size;
}

static void reserve_object(Machine *machine, uint64_t size) {
  memory_reserve(machine, MIN(size, UINT64_MAX - OBJECT_OVERHEAD) + OBJECT_OVERHEAD);
  machine_charge(machine, size);
}

static Object *place(Machine *machine, Region *region, Object object, uint8_t align_log2) {
  // The gap keeps a stray pointer from landing in the next object.
  uint64_t gap = machine->module->pointer_type->bits > 32 ? 1024 : 8;
  object.address = align_up(region->next + gap, (uint64_t)1 << align_log2);
  if (object.address >= region->end || object.size >= region->end - object.address)
    machine_stop(machine, STOP_LIMIT, "the address space is exhausted");
  region->next = object.address + object.size;
  PUSH(&machine->lasting, &region->objects, object);
  return &LAST(&region->objects);
}

// All are placed at once, so that an address does not depend on the order in which the program asks.
static void place_globals(Machine *machine, GlobalList list) {
  FOR_EACH_GLOBAL(global, list) {
    if (machine->addresses[global->id] || (global->kind != VALUE_VARIABLE && global->kind != VALUE_FUNCTION)) continue;
    bool has_size = global->kind == VALUE_VARIABLE && global->value_type->has_fixed_size;
    Object object = {.size = has_size ? global->value_type->alloc_size : 0,
                     .origin = &global->value,
                     .kind = OBJECT_GLOBAL,
                     .is_read_only = global->is_constant};
    uint8_t align_log2 = MAX(global_known_align_log2(global), MIN_STATIC_ALIGN_LOG2);
    machine->addresses[global->id] = place(machine, &machine->statics, object, align_log2)->address;
  }
}

uint64_t global_address(Machine *machine, const Global *global) {
  Module *module = machine->module;
  if (machine->address_count < module->global_id_limit) {
    uint64_t *addresses = NEW_ARRAY(&machine->lasting, uint64_t, module->global_id_limit);
    for (uint32_t id = 0; id < machine->address_count; id++) addresses[id] = machine->addresses[id];
    machine->addresses = addresses;
    machine->address_count = module->global_id_limit;
  }
  if (global->id >= machine->address_count || !machine->addresses[global->id]) {
    place_globals(machine, module->variables);
    if (global->kind == VALUE_FUNCTION) place_globals(machine, module->functions);
  }
  if (global->id >= machine->address_count || !machine->addresses[global->id])
    machine_stop(machine, STOP_UNSUPPORTED, "%.*s has no address", TEXT_ARGS(global->spelling));
  return machine->addresses[global->id];
}

Function *function_at(Machine *machine, uint64_t address) {
  const Object *object = object_at(machine, address, NULL);
  Function *function = object && object->kind == OBJECT_GLOBAL ? as_function(object->origin) : NULL;
  return function && !function->is_erased ? function : NULL;
}

static Object *unwritten(Machine *machine, Object *object, uint8_t *storage) {
  object->storage = storage;
  span_fill(span_of(object), object->size, undef_cell(machine, 8));
  return object;
}

Object *stack_allocate(Machine *machine, uint64_t size, uint8_t align_log2, const Value *origin) {
  Region *region = &machine->frames;
  reserve_object(machine, size);
  // A long run in a small address space has to reuse addresses after all.
  if (region->end - region->next < (region->end - region->start) / 2)
    region->next = region->objects.count ? LAST(&region->objects).address + LAST(&region->objects).size : region->start;
  Object object = {.size = size, .origin = origin, .mark = arena_mark(&machine->stack), .kind = OBJECT_STACK};
  uint8_t *storage = arena_alloc(&machine->stack, storage_size(size));
  return unwritten(machine, place(machine, region, object, align_log2), storage);
}

void stack_truncate(Machine *machine, uint32_t count) {
  Region *region = &machine->frames;
  if (count >= region->objects.count) return;
  arena_release(&machine->stack, region->objects.items[count].mark);
  while (region->objects.count > count) machine->memory_used -= POP(&region->objects).size + OBJECT_OVERHEAD;
}

static void forget_freed(Region *heap) {
  uint32_t kept = 0;
  for (uint32_t at = 0; at < heap->objects.count; at++)
    if (!heap->objects.items[at].is_dead) heap->objects.items[kept++] = heap->objects.items[at];
  heap->objects.count = kept;
  heap->dead_count = 0;
}

Object *heap_allocate(Machine *machine, uint64_t size, uint8_t align_log2) {
  Region *heap = &machine->heap;
  if (heap->dead_count > 1024 && heap->dead_count > heap->objects.count / 2) forget_freed(heap);
  reserve_object(machine, size);
  // It counts as freed until it has its storage.
  Object *object = place(machine, heap, (Object){.size = size, .kind = OBJECT_HEAP, .is_dead = true}, align_log2);
  unwritten(machine, object, memory_take(storage_size(size)))->is_dead = false;
  return object;
}

Object *heap_object(Machine *machine, uint64_t address) {
  Object *object = object_at(machine, address, NULL);
  if (!object || object->kind != OBJECT_HEAP || object->address != address)
    machine_stop(machine, STOP_UNDEFINED, "freeing 0x%" PRIx64 ", which is not the start of a heap block", address);
  if (object->is_dead) machine_stop(machine, STOP_UNDEFINED, "freeing a block twice");
  return object;
}

void heap_free(Machine *machine, Object *object) {
  free_storage(object);
  object->is_dead = true;
  machine->heap.dead_count++;
  machine->memory_used -= object->size + OBJECT_OVERHEAD;
}

static bool reaches(const Object *object, uint64_t address) { return address - object->address <= object->size; }

Object *object_at(Machine *machine, uint64_t address, uint32_t *hint) {
  if (address >= machine->frames.end) return machine->invention ? invented_object_at(machine, address) : NULL;
  Region *region = region_at(machine, address);
  Object *objects = region->objects.items;
  if (hint && *hint < region->objects.count && reaches(&objects[*hint], address)) return &objects[*hint];
  if (region->objects.count == 0) return NULL;
  uint32_t low = 0;
  for (uint32_t count = region->objects.count; count > 1; count -= count / 2)
    if (objects[low + count / 2].address <= address) low += count / 2;
  if (hint) *hint = low;
  return reaches(&objects[low], address) ? &objects[low] : NULL;
}

static void initialize_global(Machine *machine, Object *object) {
  const Global *global = as_global(object->origin);
  bool is_stream = text_equal(global->name, TEXT("stdout")) || text_equal(global->name, TEXT("stderr"));
  is_stream = is_stream && type_is_pointer(global->value_type);
  if (!global->initializer && !is_stream && !machine->invention)
    machine_stop(machine, STOP_UNSUPPORTED, "%.*s is defined in another module", TEXT_ARGS(global->spelling));
  reserve_object(machine, object->size);
  // Evaluating the initializer may fail or move the object, so it is built aside.
  Object built = *object;
  ArenaMark mark = arena_mark(&machine->stack);
  built.storage = arena_zeroed(&machine->stack, storage_size(built.size));
  if (global->initializer) {
    store_constant(machine, span_of(&built), global->initializer);
  } else if (is_stream) {
    // A stream is known by the address of its variable.
    span_store(machine, span_of(&built), global->value_type, &(Cell){.bits = built.address});
  } else {
    invent_contents(machine, span_of(&built), built.size, hash_text(global->spelling));
  }
  object = object_at(machine, built.address, NULL);
  object->storage = memcpy(memory_take(storage_size(built.size)), built.storage, storage_size(built.size));
  arena_release(&machine->stack, mark);
}

static _Noreturn void stop_at_bad_access(Machine *machine, const Object *object, uint64_t address, uint64_t size,
                                         bool is_write) {
  const char *access = is_write ? "write" : "read";
  if (address == 0) machine_stop(machine, STOP_UNDEFINED, "a %s through a null pointer", access);
  if (!object) machine_stop(machine, STOP_UNDEFINED, "a %s at 0x%" PRIx64 ", where no object lives", access, address);
  if (object->is_dead)
    machine_stop(machine, STOP_UNDEFINED, "a %s of %s", access,
                 object->kind == OBJECT_HEAP ? "freed memory" : "a variable outside its lifetime");
  if (is_write && object->is_read_only) machine_stop(machine, STOP_UNDEFINED, "a write to a constant");
  machine_stop(machine, object_has_known_size(object) ? STOP_UNDEFINED : STOP_UNSUPPORTED,
               "a %s of %" PRIu64 " bytes at offset %" PRIu64 " of an object of %" PRIu64 " bytes", access, size,
               address - object->address, object->size);
}

Span memory_span(Machine *machine, uint64_t address, uint64_t size, bool is_write, uint32_t *hint) {
  Object *object = object_at(machine, address, hint);
  if (UNLIKELY(!object || object->is_dead || size > object->size - (address - object->address) ||
               (is_write && object->is_read_only)))
    stop_at_bad_access(machine, object, address, size, is_write);
  if (UNLIKELY(!object->storage)) {
    initialize_global(machine, object);
    object = object_at(machine, address, hint);
  }
  object->is_written |= is_write;
  if (UNLIKELY(machine->audit) && is_write) audit_write(machine, object);
  return span_after(span_of(object), address - object->address);
}
