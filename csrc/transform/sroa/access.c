#include "transform/sroa/access.h"

#include <inttypes.h>

#include "ir/call.h"
#include "ir/constant.h"
#include "ir/module.h"
#include "text/metadata.h"

enum { MAX_FIELDS_SEARCHED = 256 };

// A !tbaa.struct lists an offset, a size and a tag for each field.
static Metadata *field_tag(Metadata *fields, uint64_t offset, uint64_t size) {
  uint128 start, length;
  for (uint32_t at = 0; at < 3 * MAX_FIELDS_SEARCHED && metadata_int_at(fields, at, &start) && start <= offset; at += 3)
    if (start == offset && metadata_int_at(fields, at + 1, &length) && length == size)
      return metadata_node_at(fields, at + 2);
  return NULL;
}

void inherit_part_metadata(Inst *part, const Inst *model, uint64_t offset, uint64_t size) {
  part->attachments = NULL;
  if (!model->attachments) return;
  Arena *arena = function_arena(function_of(part));
  uint32_t kinds = MD_BIT(MD_ALIAS_SCOPE) | MD_BIT(MD_NO_ALIAS) | MD_BIT(MD_ACCESS_GROUP) | MD_BIT(MD_NONTEMPORAL);
  if (model->opcode == OP_CALL) kinds |= MD_BIT(MD_TBAA);
  if (part->opcode != OP_LOAD)
    kinds |= MD_BIT(MD_ASSIGN_ID);
  else
    kinds |= MD_BIT(MD_INVARIANT_LOAD);
  part->attachments = attachments_keep(arena, model->attachments, kinds);

  Metadata *fields = inst_metadata(model, MD_TBAA_STRUCT);
  Metadata *tag = fields && part->opcode != OP_CALL ? field_tag(fields, offset, size) : NULL;
  if (tag)
    part->attachments =
        attachments_with(arena, part->attachments, attachment_name_of(module_of(&part->value), MD_TBAA), tag);
}

uint8_t bulk_align_log2(const Inst *call, uint32_t index) {
  uint64_t stated = call_argument_number(call, index, ATTR_ALIGN);
  return stated ? align_log2_at_offset(MAX_ALIGN_LOG2, stated) : 0;
}

void set_bulk_pointer(Inst *call, uint32_t index, Value *pointer, uint8_t align_log2) {
  Function *function = function_of(call);
  set_operand(call, index, pointer);
  Attribute align =
      attribute_from(arena_format(function_scratch(function), "align %" PRIu64, (uint64_t)1 << align_log2), NULL);
  call_set_argument_attributes(function, call, index, attribute_set(module_of(pointer), &align, 1, TEXT("")));
}
