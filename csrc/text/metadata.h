// Decodes a metadata node's text on first need. Any thread may ask. Nodes come from the input and may have any shape,
// so check each operand before use.
#pragma once

#include "ir/metadata.h"

typedef struct MetadataOperands {
  uint32_t count;
  Value *items[]; // A Metadata (strings too), a constant, or NULL for "null".
} MetadataOperands;

// The operands of a tuple `!{...}`. Any other node has none.
const MetadataOperands *metadata_operands(Metadata *node);
// Operand `index` if it is a node or a string, else NULL.
Metadata *metadata_node_at(Metadata *node, uint32_t index);
// Operand `index` if it is an integer constant.
bool metadata_int_at(Metadata *node, uint32_t index, uint128 *bits);
// The inside of a string node, still escaped; empty for any other node and for NULL.
Text metadata_string(const Metadata *node);

// "DILocation" for `distinct !DILocation(...)`; empty for a tuple or a string.
Text metadata_class(const Metadata *node);
// The text of a specialized node's field, such as "12" for "line"; empty if absent.
Text metadata_field(const Metadata *node, Text name);
// The node that a field holds, or NULL.
Metadata *metadata_field_node(const Metadata *node, Text name);
// "!N", or the inline text: how another node refers to this one.
Text metadata_reference(Arena *arena, const Metadata *node);
