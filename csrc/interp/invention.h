// Made-up memory, so that a function can run without its callers. Its contents depend on a seed and the address alone,
// so two versions of a function find the same whatever they read first. Each made-up pointer has its own object.
#pragma once

#include "interp/memory.h"

enum { INVENTED_ROOM_BEFORE = 128 }; // Between the start of an object and the pointer to it, for a header.

typedef struct Invention {
  uint64_t seed;
  Map by_address;
  VECTOR(Object *) objects;
} Invention;

// From now on the upper half of the address space, and the variables of other modules, hold made-up bytes.
void invention_start(Machine *machine, uint64_t seed);
uint64_t invented_pointer(const Machine *machine, uint64_t key);
Object *invented_object_at(Machine *machine, uint64_t address);
// Fills `size` bytes with what `key` leads to.
void invent_contents(Machine *machine, Span span, uint64_t size, uint64_t key);
