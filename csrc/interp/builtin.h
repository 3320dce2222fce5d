// The functions without a body that the interpreter knows.
#pragma once

#include "interp/machine.h"

// These return false for a function that they do not know.
bool call_intrinsic(Machine *machine, const ExternalCall *call);
bool call_library(Machine *machine, const ExternalCall *call);

// Formats into `machine->text` as printf does. The format is argument `first`; the values, or a va_list, follow.
void format_printf(Machine *machine, const ExternalCall *call, uint32_t first, bool has_list);

// variadic.c
// Copies the arguments of a call from `first` on to the stack, and returns their address.
uint64_t spill_variadic(Machine *machine, const Inst *call, const Cell *const *arguments, uint32_t first);
void variadic_start(Machine *machine, uint64_t list, uint64_t arguments);
void variadic_copy(Machine *machine, uint64_t to, uint64_t from);
void variadic_next(Machine *machine, uint64_t list, const Type *type, Cell *result);
