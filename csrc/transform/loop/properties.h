// What a loop's metadata asks for or promises.
#pragma once

#include "ir/inst.h"
#include "text/metadata.h"

// Whether the !llvm.loop node of a latch's terminator lists a property, such as "llvm.loop.mustprogress".
static inline bool loop_has_property(const Inst *latch, Text name) {
  Metadata *node = inst_metadata(latch, MD_LOOP);
  for (uint32_t index = 1; node && index < metadata_operands(node)->count; index++) {
    Metadata *property = metadata_node_at(node, index);
    if (property && text_equal(metadata_string(metadata_node_at(property, 0)), name)) return true;
  }
  return false;
}
