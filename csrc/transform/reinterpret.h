// What memory would do to a value, done in registers: reading stored bytes as another type, and writing over some of
// them. Offsets are in bytes from the value's address, so byte order is this file's concern alone. Non-integral
// pointers are never converted, and part of a vector is taken by lanes, so that poison in the other lanes stays out.
#pragma once

#include "ir/builder.h"

// Whether a value of one type can be turned into the other with the same bits.
bool can_reinterpret(const Type *from, const Type *to);

// What a load of `type` finds `offset` bytes into a stored value, which may be an aggregate. False if the load reaches
// outside the value or into padding, or if either is not whole bytes and they differ in size.
bool can_read_part(const Type *stored, uint64_t offset, const Type *type);
Value *build_read_part(Builder *builder, Value *stored, uint64_t offset, const Type *type);
// For a part that can be read: whether each of its scalars is made of whole scalars of the stored value.
bool reads_whole_scalars(const Type *stored, uint64_t offset, const Type *type);

// What a load of the type of `whole` finds after `part` is stored `offset` bytes into it. In a vector the part must
// cover whole lanes. Where bytes are joined into one integer, a part known to be poison is joined as undef, and a
// vector that may hold poison is frozen.
bool can_write_part(const Type *whole, uint64_t offset, const Type *part);
Value *build_write_part(Builder *builder, Value *whole, uint64_t offset, Value *part);

// What a load of `type` finds in memory that is filled with an i8.
bool can_repeat_byte(const Value *byte, const Type *type);
Value *build_repeated_byte(Builder *builder, Value *byte, const Type *type);
