// The interpreted program's memory. Every access is checked against one live object, and a bad one stops the machine.
// An Object pointer holds until the next allocation.
#pragma once

#include "interp/machine.h"

enum { PLANE_VALUE, PLANE_UNDEF, PLANE_POISON, PLANE_COUNT };

// Bytes inside one object.
typedef struct Span {
  uint8_t *bytes;
  uint64_t plane_size;
} Span;

static inline uint8_t *span_plane(Span span, unsigned plane) { return span.bytes + plane * span.plane_size; }
static inline Span span_after(Span span, uint64_t offset) { return (Span){span.bytes + offset, span.plane_size}; }
static inline Span span_of(const Object *object) { return (Span){object->storage, object->size}; }

// A declaration may understate the size of what it names.
static inline bool object_has_known_size(const Object *object) {
  return object->kind != OBJECT_GLOBAL || global_is_defined(as_global(object->origin));
}

static inline Region *region_at(Machine *machine, uint64_t address) {
  if (address >= machine->frames.start) return &machine->frames;
  return address >= machine->heap.start ? &machine->heap : &machine->statics;
}

// object.c: allocation and lookup.

void objects_open(Machine *machine);
void objects_close(Machine *machine);
// Counts bytes against the memory limit.
void memory_reserve(Machine *machine, uint64_t size);

// The address of a function or a variable.
uint64_t global_address(Machine *machine, const Global *global);
// The function at that address, or NULL.
Function *function_at(Machine *machine, uint64_t address);

// New objects are undef. `origin` may be NULL.
Object *stack_allocate(Machine *machine, uint64_t size, uint8_t align_log2, const Value *origin);
// Frees all but the first `count` stack objects.
void stack_truncate(Machine *machine, uint32_t count);
Object *heap_allocate(Machine *machine, uint64_t size, uint8_t align_log2);
// The live heap object that starts at this address, or a stop.
Object *heap_object(Machine *machine, uint64_t address);
void heap_free(Machine *machine, Object *object);

// The object that holds the address or ends just before it, or NULL. `hint` remembers where the last search ended.
Object *object_at(Machine *machine, uint64_t address, uint32_t *hint);
// The bytes of an access. `hint` may be NULL.
Span memory_span(Machine *machine, uint64_t address, uint64_t size, bool is_write, uint32_t *hint);

// access.c: between bytes and values.

void span_fill(Span span, uint64_t size, Cell byte);
void span_copy(Span to, Span from, uint64_t size);
// These return the end of the value's cells.
Cell *span_load(Machine *machine, Span span, const Type *type, Cell *cells);
const Cell *span_store(Machine *machine, Span span, const Type *type, const Cell *cells);

void memory_copy(Machine *machine, uint64_t to, uint64_t from, uint64_t size, bool may_overlap);
void memory_fill(Machine *machine, uint64_t address, uint64_t size, Cell byte);
void memory_write(Machine *machine, uint64_t address, Text bytes);
// These borrow the object's storage, and the bytes must be defined. A string ends before a NUL or after `limit` bytes.
Text memory_read(Machine *machine, uint64_t address, uint64_t size);
Text memory_string(Machine *machine, uint64_t address, uint64_t limit);
// A copy on the heap, with a NUL after it.
uint64_t memory_new_string(Machine *machine, Text text);
