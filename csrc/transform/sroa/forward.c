#include "transform/sroa/forward.h"

static bool is_plain_access(const Slice *slice, const Slice *model) {
  return slice_is_typed(slice) && !slice->is_clamped && slice->begin == model->begin && slice->type == model->type &&
         access_is_simple(slice_inst(slice));
}

// Lists the accesses in a run of overlapping slices that are like its first store, if all its writes are. Returns how
// many of them are loads.
static uint32_t list_alike(Arena *arena, const Slice *first, const Slice *end, InstVector *accesses) {
  const Slice *model = first;
  while (model + 1 < end && model->kind != SLICE_STORE) model++;
  uint32_t load_count = 0;
  accesses->count = 0;
  for (const Slice *slice = first; slice < end; slice++) {
    if (is_plain_access(slice, model)) {
      PUSH(arena, accesses, slice_inst(slice));
      load_count += slice->kind == SLICE_LOAD;
    } else if (!slice_reads(slice)) {
      return 0;
    }
  }
  return load_count;
}

uint32_t forward_in_read_alloca(const Survey *survey, Promoter *promoter) {
  InstVector accesses = {0};
  uint32_t total = 0;
  const Slice *end = survey->slices.items + survey->slices.count;
  for (const Slice *first = survey->slices.items, *next; first < end; first = next) {
    uint64_t reach = first->kind == SLICE_COPY_OUT ? 0 : first->end;
    for (next = first + 1; next < end && next->begin < reach; next++)
      if (next->kind != SLICE_COPY_OUT) reach = MAX(reach, next->end);
    uint32_t load_count = list_alike(survey->arena, first, next, &accesses);
    if (load_count && promoter) forward_stores(promoter, accesses.items, accesses.count);
    total += load_count;
  }
  return total;
}
