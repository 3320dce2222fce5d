#include "transform/sroa/presplit.h"

#include "ir/builder.h"
#include "ir/module.h"
#include "support/bits.h"
#include "transform/sroa/access.h"
#include "transform/sroa/partitions.h"

// The load that a slice is or stores, if nothing is done with its value but to store it.
static Inst *copying_load(const Slice *slice) {
  if (!slice_is_typed(slice) || !slice->is_divisible || slice->is_clamped) return NULL;
  Inst *load = slice->kind == SLICE_LOAD ? slice_inst(slice) : as_op(operand(slice_inst(slice), 0), OP_LOAD);
  if (!load || !access_is_simple(load) || (slice->kind == SLICE_STORE && load->uses->next)) return NULL;
  FOR_EACH_USE(use, load) {
    if (use->user->opcode != OP_STORE || !access_is_simple(use->user)) return NULL;
  }
  return load;
}

static Inst *access_part(Inst *whole, Value *stored, uint64_t offset, uint64_t size) {
  Builder builder = builder_before(whole);
  Value *pointer = build_byte_offset(&builder, access_pointer(whole), (int64_t)offset, FLAGS_INBOUNDS);
  uint8_t align_log2 = align_log2_at_offset(whole->align_log2, offset);
  Inst *part = stored ? build_store(&builder, stored, pointer, align_log2)
                      : build_load(&builder, type_int(module_of(pointer), 8 * size), pointer, align_log2);
  inherit_part_metadata(part, whole, offset, size);
  return part;
}

// All the loads stay before all the stores, so the two ends may overlap.
static void split_copy(const Survey *survey, const Slice *slice, Inst *load, AllocaQueue *queue) {
  for (uint32_t index = partition_at(survey, slice->begin); index < survey->partitions.count; index++) {
    if (survey->partitions.items[index].begin >= slice->end) break;
    Piece piece = piece_of(slice, &survey->partitions.items[index]);
    Inst *part = access_part(load, NULL, piece.skipped, piece.size);
    FOR_EACH_USE(use, load) access_part(use->user, &part->value, piece.skipped, piece.size);
  }
  while (load->uses) {
    revisit_allocas_under(queue, access_pointer(load->uses->user));
    inst_erase(load->uses->user);
  }
  revisit_allocas_under(queue, access_pointer(load));
  inst_erase(load);
}

static bool may_need_presplit(const Survey *survey) {
  bool has_copy = false, has_rigid = false;
  for (const Slice *slice = survey->slices.items; slice < survey->slices.items + survey->slices.count; slice++) {
    has_rigid |= !slice->is_divisible;
    has_copy = has_copy || copying_load(slice);
  }
  return has_copy && has_rigid;
}

bool presplit_copies(Survey *survey, AllocaQueue *queue) {
  if (!may_need_presplit(survey)) return false;
  find_partitions(survey, true);
  bool has_changed = false;
  for (const Slice *slice = survey->slices.items; slice < survey->slices.items + survey->slices.count; slice++) {
    if (inst_is_erased(slice_inst(slice))) continue;
    Inst *load = copying_load(slice);
    if (!load || survey->partitions.items[partition_at(survey, slice->begin)].end >= slice->end) continue;
    split_copy(survey, slice, load, queue);
    has_changed = true;
  }
  if (!has_changed) find_partitions(survey, false);
  return has_changed;
}
