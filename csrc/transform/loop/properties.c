// A node's first operand is itself. A property is a tuple that starts with its name.
#include "transform/loop/properties.h"

#include "text/metadata.h"

// An empty `name` matches any property.
static Metadata *node_with(const Inst *latch, Text name) {
  Metadata *node = inst_metadata(latch, MD_LOOP);
  for (uint32_t index = 1; node && index < metadata_operands(node)->count; index++) {
    Metadata *property = metadata_node_at(node, index);
    Text found = property ? metadata_string(metadata_node_at(property, 0)) : TEXT("");
    if (found.length && (!name.length || text_equal(found, name))) return node;
  }
  return NULL;
}

Metadata *loop_properties(const Inst *latch) { return node_with(latch, TEXT("")); }

bool loop_has_property(const Inst *latch, Text name) { return node_with(latch, name); }

void loop_metadata_pass_on(const Inst *latch, Inst *heir) {
  Metadata *node = inst_metadata(latch, MD_LOOP);
  if (!node || (loop_properties(heir) && !loop_properties(latch))) return;
  heir->attachments = attachments_with(function_arena(function_of(heir)), heir->attachments,
                                       attachment_name_of(module_of(&heir->value), MD_LOOP), node);
}
