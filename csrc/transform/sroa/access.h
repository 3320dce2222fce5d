// The promises that a new access may make when it stands in for part of an old one.
#pragma once

#include "ir/function.h"

// Gives `part` the metadata of `model` that is still true of `size` bytes at `offset` in its range.
void inherit_part_metadata(Inst *part, const Inst *model, uint64_t offset, uint64_t size);

// Points a memset's or memcpy's argument elsewhere, and states nothing of it but an alignment.
void set_bulk_pointer(Inst *call, uint32_t index, Value *pointer, uint8_t align_log2);
uint8_t bulk_align_log2(const Inst *call, uint32_t index);
