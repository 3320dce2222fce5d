// Memory that a function shares with its made-up surroundings: arguments that alias, and what callees see and change.
// The interpreter cannot check promises such as scoped noalias, so a function that makes them shares less.
#pragma once

#include "interp/memory.h"
#include "interp/sample.h"

enum { MAX_SHARED_GLOBALS = 8 };

typedef struct Sharing {
  const Function *model;
  bool allows_aliases, allows_visits; // A visit is a callee's access to memory that is not the function's own.
  uint32_t global_count;
  Text globals[MAX_SHARED_GLOBALS]; // Variables that the model names, and that other modules can write.
} Sharing;

Sharing sharing_of(const Function *model, bool enters_callees);

// 0 if the machine's module lacks that global.
uint64_t shared_global_address(Machine *machine, const Sharing *sharing, uint32_t index);
// Points some of the model's arguments at each other's objects, or at globals.
void alias_arguments(Sampler *sampler, const Sharing *sharing, Cell *arguments);
// Whether an argument with one of these attributes, a union of ATTR_BIT, points into the object.
bool argument_with_reaches(const Function *function, const Cell *arguments, uint64_t kinds, const Object *object);
