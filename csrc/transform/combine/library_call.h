// Private to instcombine: what the transforms of library calls share.
#pragma once

#include "analysis/library.h"
#include "transform/combine/combiner.h"

// NULL if the function may not be called here.
Value *build_library_call(Combiner *combiner, LibraryFunction function, const Type *result, Value *const *arguments,
                          uint32_t count);
// A memcpy, memmove or memset that is not volatile. False if the intrinsic cannot be declared.
bool build_memory_call(Combiner *combiner, Intrinsic intrinsic, Value *destination, Value *source, Value *length);
// An address further into the same object.
Value *build_advanced(Combiner *combiner, Value *pointer, Value *bytes);

Value *combine_string_call(Combiner *combiner, Inst *call, LibraryFunction function);
