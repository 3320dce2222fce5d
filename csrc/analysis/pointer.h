// What a pointer's own definition says about it. Every walk is bounded, so these are safe in unreachable code.
#pragma once

#include "ir/function.h"

typedef struct PointerOffset {
  Value *base;
  int64_t offset;   // In bytes, wrapped to the index width.
  bool is_inbounds; // Every step was, or there was none.
  bool turns_back;  // The steps went beyond `offset` on their way, perhaps out of bounds.
} PointerOffset;

// An offset as the pointer's index width holds it.
int64_t offset_wrapped(const Type *pointer, uint64_t offset);
// Looks through constant getelementptrs, as instructions or expressions. The base has the pointer's type.
PointerOffset pointer_strip_offset(const Value *pointer);
// What it is based on, through any getelementptr, cast, alias or call that returns its argument. The walk stops at a
// phi or a select, and may stop early.
Value *underlying_object(const Value *pointer);
// The operand that a pointer is directly based on, or NULL: one step of that walk.
Value *pointer_source(const Value *pointer);

// These take the result of `underlying_object`.
// An alloca, the noalias result of a call, or a noalias or byval argument: nothing else in the function points into it
// until it escapes.
bool object_is_local(const Value *object);
// A local object or a global. Two different ones do not overlap.
bool object_is_identified(const Value *object);
// A readonly noalias argument, whose memory nothing writes or frees while the function runs.
bool object_is_unchanging_argument(const Value *object);
// The exact size of an alloca, a global variable, a byval argument or an allocation with "allocsize".
bool object_size(const Value *object, uint64_t *size);

uint8_t pointer_known_align_log2(const Value *pointer);
// Whether it is poison or not null.
bool pointer_is_non_null(const Function *function, const Value *pointer);
// Whether `size` bytes can be read there wherever the pointer is defined. Says nothing of alignment.
bool pointer_is_dereferenceable(const Function *function, const Value *pointer, uint64_t size);
// Whether a new load directly before `place` cannot trap or upset a sanitizer: the memory is dereferenceable and
// aligned, or an access shortly before has shown as much.
bool load_is_safe_before(const Inst *place, const Value *pointer, const Type *type, uint8_t align_log2);
// Likewise wherever the pointer is defined.
bool load_is_safe_anywhere(const Function *function, const Value *pointer, const Type *type, uint8_t align_log2);
