// Makes up objects on first touch. Nothing says which words the program takes for pointers, so each run guesses anew.
#include "interp/invention.h"

#include "support/hash.h"

// An object fills the lowest quarter of its slot.
enum { SLOT_SIZE = 4096, OBJECT_SIZE = SLOT_SIZE / 4 };

void invention_start(Machine *machine, uint64_t seed) {
  machine->invention = NEW(&machine->lasting, Invention);
  machine->invention->seed = seed;
}

static uint64_t random_for(const Machine *machine, uint64_t key) {
  return hash_mix(hash_mix(machine->invention->seed, key), key);
}

uint64_t invented_pointer(const Machine *machine, uint64_t key) {
  uint64_t half = machine->frames.end;
  return half + (random_for(machine, ~key) % half & ~(uint64_t)(SLOT_SIZE - 1)) + INVENTED_ROOM_BEFORE;
}

static uint64_t invented_word(const Machine *machine, uint64_t address) {
  uint64_t random = random_for(machine, address), pointer_share = 4 + machine->invention->seed % 4 * 3;
  if (random % 16 < pointer_share) return invented_pointer(machine, address);
  switch (random >> 4 & 3) {
  case 0: return 0;
  case 1: return random >> 8 & 7;
  case 2: return random >> 8 & 0x0000000f0000000f;
  default: return random_for(machine, random);
  }
}

void invent_contents(Machine *machine, Span span, uint64_t size, uint64_t key) {
  uint64_t word = machine->module->pointer_type->store_size == 4 ? 4 : 8;
  uint64_t flip = machine->module->layout.is_big_endian ? word - 1 : 0;
  span_fill(span, size, cell_of(0));
  for (uint64_t start = 0; start < size; start += word) {
    uint64_t bits = invented_word(machine, key + start);
    for (uint64_t at = 0; at < MIN(word, size - start); at++)
      span.bytes[start + at] = (uint8_t)(bits >> 8 * (at ^ flip));
  }
}

Object *invented_object_at(Machine *machine, uint64_t address) {
  Invention *invention = machine->invention;
  uint64_t start = address & ~(uint64_t)(SLOT_SIZE - 1);
  if (address >= 2 * machine->frames.end || address - start > OBJECT_SIZE) return NULL;
  Object *object = map_get(&invention->by_address, start);
  if (object) return object;
  memory_reserve(machine, OBJECT_SIZE);
  object = NEW(&machine->lasting, Object);
  *object = (Object){.address = start, .size = OBJECT_SIZE, .kind = OBJECT_INVENTED};
  object->storage = arena_alloc(&machine->lasting, (size_t)OBJECT_SIZE * PLANE_COUNT);
  invent_contents(machine, span_of(object), OBJECT_SIZE, start);
  *map_slot(&machine->lasting, &invention->by_address, start) = object;
  PUSH(&machine->lasting, &invention->objects, object);
  return object;
}
