// Weights are written as inline nodes, which need no number and so no lock.
#include "analysis/branch_weights.h"

#include <inttypes.h>
#include <stdio.h>

#include "ir/module.h"
#include "text/metadata.h"

bool branch_weights_read(const Inst *inst, uint64_t *weights, uint32_t count) {
  Metadata *node = inst_metadata(inst, MD_PROF);
  if (!node || !text_equal(metadata_string(metadata_node_at(node, 0)), TEXT("branch_weights"))) return false;
  uint32_t first = metadata_node_at(node, 1) ? 2 : 1; // A second string says where the weights came from.
  if (metadata_operands(node)->count != first + count) return false;
  for (uint32_t index = 0; index < count; index++) {
    uint128 bits;
    if (!metadata_int_at(node, first + index, &bits)) return false;
    weights[index] = (uint32_t)bits;
  }
  return true;
}

void branch_weights_write(Function *function, Inst *inst, const uint64_t *weights, uint32_t count) {
  uint64_t largest = 0;
  for (uint32_t index = 0; index < count; index++) largest = MAX(largest, weights[index]);
  uint64_t divisor = largest <= UINT32_MAX ? 1 : largest / UINT32_MAX + 1;

  Arena *scratch = function_scratch(function);
  ArenaMark mark = arena_mark(scratch);
  size_t room = sizeof "!{!\"branch_weights\"}" + count * sizeof ", i32 -2147483648";
  char *text = arena_alloc(scratch, room);
  size_t length = (size_t)snprintf(text, room, "!{!\"branch_weights\"");
  for (uint32_t index = 0; index < count; index++)
    length += (size_t)snprintf(text + length, room - length, ", i32 %" PRId32, (int32_t)(weights[index] / divisor));
  text[length++] = '}';

  Module *module = module_of(&function->value);
  inst->attachments = attachments_with(function_arena(function), inst->attachments, attachment_name_of(module, MD_PROF),
                                       metadata_inline(module, (Text){text, length}));
  arena_release(scratch, mark);
}

void branch_weights_swap(Function *function, Inst *inst) {
  uint64_t weights[2];
  if (branch_weights_read(inst, weights, 2))
    branch_weights_write(function, inst, (uint64_t[]){weights[1], weights[0]}, 2);
}
