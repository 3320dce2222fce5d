// A target's sizes, alignments and byte order.
#pragma once

#include "support/vector.h"

typedef struct LayoutRule {
  char letter;  // As in the layout string: 'i', 'f', 'v', 'a' or 'p'.
  uint32_t key; // A width in bits, or a pointer's address space.
  uint32_t pointer_bits, index_bits;
  uint8_t align_log2, preferred_align_log2;
  bool is_non_integral;
  Text name; // Of an address space, as in "p1(global):32:32".
} LayoutRule;

typedef struct DataLayout {
  Text spelling;
  bool is_big_endian;
  bool has_stack_align;
  uint8_t stack_align_log2;
  uint32_t program_address_space, alloca_address_space, global_address_space;
  VECTOR(LayoutRule) rules;
  VECTOR(uint32_t) native_widths;
} DataLayout;

// The empty string gives LLVM's defaults. Returns NULL, or what is wrong. The layout borrows `spelling`.
const char *data_layout_parse(Arena *arena, Text spelling, DataLayout *layout);

// The rule that governs a type of that letter and key, defaults included.
LayoutRule data_layout_rule(const DataLayout *layout, char letter, uint32_t key);

// What `addrspace("name")` stands for: "A", "G", "P", or a name that the layout gives. False if it is none of them.
bool data_layout_address_space(const DataLayout *layout, Text name, uint32_t *space);

bool data_layout_is_native_width(const DataLayout *layout, uint32_t bits);
