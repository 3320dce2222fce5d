#include "transform/sroa/slices.h"

#include <stdlib.h>

#include "analysis/pointer.h"
#include "ir/call.h"
#include "ir/constant.h"
#include "ir/operation.h"
#include "transform/sroa/normalize.h"
#include "transform/sroa/promote.h"

enum { MAX_MERGED_USES = 4096 };

// What is known of a phi or select, whichever operand leads there.
typedef struct Merge {
  const Use *choice; // The operand that it always gives, if there is one.
  uint64_t extent;   // The most bytes that are accessed through it.
  bool is_measured;
  bool is_offset;     // Getelementptrs lie between it and some access.
  const Inst *search; // The last merge whose users were searched through this one.
} Merge;

static void block_by(Survey *survey, Reason reason, Inst *cause) {
  survey->obstacle = (Obstacle){reason, cause};
  survey->is_only_read = false;
}

static void note_reader(Survey *survey, Reason reason, Inst *cause) {
  if (survey->obstacle.reason) return;
  survey->obstacle = (Obstacle){reason, cause};
  survey->is_only_read = true;
}

static bool is_blocked(const Survey *survey) { return survey->obstacle.reason && !survey->is_only_read; }

static void stop_at_access(Survey *survey, bool only_reads, Reason reason, Inst *cause) {
  if (only_reads)
    note_reader(survey, reason, cause);
  else
    block_by(survey, reason, cause);
}

static void follow(Survey *survey, Inst *inst, uint64_t offset, Inst *variable_step) {
  PUSH(survey->arena, &survey->pointers, (DerivedPointer){inst, offset, variable_step});
}

static Slice *add_slice(Survey *survey, Use *use, SliceKind kind, uint64_t offset, uint64_t size) {
  uint64_t end = offset + MIN(size, survey->size - offset);
  PUSH(survey->arena, &survey->slices, (Slice){offset, end, use, .serial = survey->slices.count, .kind = kind});
  return &LAST(&survey->slices);
}

typedef struct AccessSite {
  Survey *survey;
  Use *use;
  uint64_t offset;
} AccessSite;

static void add_typed_slice(void *state, const Leaf *leaf) {
  const AccessSite *site = state;
  const Inst *access = site->use->user;
  const Type *type = leaf->type;
  uint64_t offset = site->offset + leaf->offset;
  if (offset >= site->survey->size) return;
  Slice *slice = add_slice(site->survey, site->use, access->opcode == OP_LOAD ? SLICE_LOAD : SLICE_STORE, offset,
                           type->store_size);
  slice->type = type;
  slice->is_volatile = inst_is_volatile(access);
  slice->is_clamped = slice->end - offset < type->store_size;
  slice->is_divisible = type_is_int(type) && type->bits % 8 == 0 && access_is_simple(access);
}

static void visit_access(Survey *survey, Use *use, DerivedPointer pointer) {
  Inst *access = use->user;
  bool is_load = access->opcode == OP_LOAD;
  const Type *type = normal_access_type(access);
  if (!is_load && use_index(use) == 0) {
    block_by(survey, REASON_ESCAPES, access);
  } else if (pointer.variable_step) {
    stop_at_access(survey, is_load, REASON_VARIABLE_OFFSET, pointer.variable_step);
  } else if (!type->has_fixed_size) {
    stop_at_access(survey, is_load, REASON_VARIABLE_LENGTH, access);
  } else if (pointer.offset >= survey->size || type->store_size == 0) {
    PUSH(survey->arena, &survey->dead, access);
  } else {
    AccessSite site = {survey, use, pointer.offset};
    bool has_leaves = access_has_leaves(access);
    if (has_leaves || type != access_type(access)) PUSH(survey->arena, &survey->irregular, access);
    if (has_leaves)
      for_each_leaf(survey->arena, type, add_typed_slice, &site);
    else
      add_typed_slice(&site, &(Leaf){.type = type});
  }
}

// A copy is met twice if both its ends are in this alloca. `copies` has the slice of the first, plus one, or 0 for one
// that is out of bounds. Returns whether the second needs a slice.
static bool pair_copy(Survey *survey, Inst *copy, uint64_t offset, bool is_volatile, bool *is_divisible) {
  bool is_outside = offset >= survey->size;
  uint32_t **slot = (uint32_t **)map_slot(survey->arena, &survey->copies, copy->id);
  if (!*slot) {
    *slot = NEW(survey->arena, uint32_t);
    **slot = is_outside ? 0 : survey->slices.count + 1;
    return !is_outside;
  }
  if (**slot == 0) return false;
  Slice *first = &survey->slices.items[**slot - 1];
  first->is_divisible = *is_divisible = false;
  if (!is_outside && (first->begin != offset || is_volatile)) return true;
  first->use = NULL;
  return false;
}

static void visit_bulk_access(Survey *survey, Use *use, DerivedPointer pointer, SliceKind kind) {
  Inst *call = use->user;
  uint128 length = survey->size;
  bool has_length = match_int(operand(call, MEM_LENGTH), &length), is_volatile = !is_zero(operand(call, MEM_VOLATILE));
  if (length == 0) {
    PUSH(survey->arena, &survey->dead, call);
    return;
  }
  if (pointer.variable_step) {
    stop_at_access(survey, kind == SLICE_COPY_OUT, REASON_VARIABLE_OFFSET, pointer.variable_step);
    return;
  }
  bool is_divisible = has_length && !is_volatile;
  if (kind == SLICE_FILL ? pointer.offset >= survey->size
                         : !pair_copy(survey, call, pointer.offset, is_volatile, &is_divisible)) {
    PUSH(survey->arena, &survey->dead, call);
    return;
  }
  Slice *slice = add_slice(survey, use, kind, pointer.offset, (uint64_t)MIN(length, survey->size));
  slice->is_divisible = is_divisible;
  slice->is_volatile = is_volatile;
}

// Whether a set of attributes keeps a callee from saving the pointer in order to write through it later.
static bool forbids_later_writes(const AttributeSet *set) {
  const Attribute *captures = attributes_find_named(set, TEXT("captures"));
  if (!captures) return false;
  Text kinds = attribute_argument(captures), word = TEXT("provenance");
  for (size_t at = 0; at < kinds.length; at++)
    if (text_starts_with(text_after(kinds, at), word) && (at == 0 || kinds.bytes[at - 1] != '_')) return false;
  return true;
}

static bool call_only_reads(const Inst *call, uint32_t index) {
  if (index >= call_argument_count(call)) return false;
  if (call_argument_has(call, index, ATTR_BY_VALUE)) return true;
  if (!call_argument_has(call, index, ATTR_READ_ONLY) && !call_argument_has(call, index, ATTR_READ_NONE) &&
      (call_effects(call) & WRITES_ARGUMENTS))
    return false;
  const Function *target = call_target(call);
  return call_argument_has(call, index, ATTR_NO_CAPTURE) ||
         forbids_later_writes(parameter_attributes(&call->call->attributes, index)) ||
         (target && forbids_later_writes(parameter_attributes(&target->attributes, index)));
}

static void visit_call(Survey *survey, Use *use, DerivedPointer pointer) {
  Inst *call = use->user;
  Intrinsic intrinsic = intrinsic_of(&call->value);
  uint32_t index = use_index(use);
  if (is_lifetime_marker(call))
    PUSH(survey->arena, &survey->markers, call);
  else if (use_is_assumption(use))
    PUSH(survey->arena, &survey->idle, use);
  else if (intrinsic_sets_memory(intrinsic) && index == MEM_DESTINATION)
    visit_bulk_access(survey, use, pointer, SLICE_FILL);
  else if (intrinsic_copies_memory(intrinsic) && index <= MEM_SOURCE)
    visit_bulk_access(survey, use, pointer, index == MEM_SOURCE ? SLICE_COPY_OUT : SLICE_COPY_IN);
  else
    stop_at_access(survey, call_only_reads(call, index), REASON_ESCAPES, call);
}

static const Use *fixed_choice(const Inst *merge) {
  uint32_t first = first_choice(merge);
  if (first && operand(merge, 0)->kind == VALUE_INT) return &merge->operands[is_zero(operand(merge, 0)) ? 2 : 1];
  for (uint32_t index = first + 1; index < merge->operand_count; index++)
    if (operand(merge, index) != operand(merge, first)) return NULL;
  return &merge->operands[first];
}

static Merge *merge_of(Survey *survey, const Inst *inst) {
  Merge **slot = (Merge **)map_slot(survey->arena, &survey->merges, inst->id);
  if (!*slot) *slot = NEW(survey->arena, Merge);
  return *slot;
}

// Returns why this use of a merged pointer prevents splitting, if it does.
static Reason visit_merged_use(Survey *survey, const Inst *root, Merge *merge, const Use *use) {
  Inst *user = use->user;
  int64_t offset;
  if (user->opcode == OP_LOAD || (user->opcode == OP_STORE && use_index(use) == 1)) {
    if (!access_type(user)->has_fixed_size) return REASON_VARIABLE_LENGTH;
    merge->extent = MAX(merge->extent, access_type(user)->store_size);
    return REASON_NONE;
  }
  if (user->opcode == OP_GEP && !gep_constant_offset(&user->value, &offset)) return REASON_VARIABLE_OFFSET;
  bool is_step = user->opcode == OP_GEP || user->opcode == OP_BITCAST;
  if (!is_step && !is_merge(&user->value) && user->opcode != OP_ADDRSPACECAST) return REASON_ESCAPES;
  if (!type_is_pointer(user->type)) return REASON_ESCAPES;

  Merge *next = merge_of(survey, user);
  if (next->search == root) return REASON_NONE;
  next->search = root;
  PUSH(survey->arena, &survey->pending, user);
  if (!is_step) return REASON_NONE;
  if (can_unfold_step(user))
    PUSH(survey->arena, &survey->irregular, user);
  else if (user->opcode == OP_BITCAST || offset == 0)
    return REASON_NONE;
  else if (!merge->is_offset || use->value->opcode != OP_GEP)
    return REASON_MERGED;
  merge->is_offset = true;
  return REASON_NONE;
}

static void measure_merge(Survey *survey, Inst *root, Merge *merge) {
  uint32_t budget = MAX_MERGED_USES;
  merge->search = root;
  survey->pending.count = 0;
  PUSH(survey->arena, &survey->pending, root);
  while (survey->pending.count) {
    const Inst *pointer = POP(&survey->pending);
    FOR_EACH_USE(use, pointer) {
      Reason reason = budget-- ? visit_merged_use(survey, root, merge, use) : REASON_MERGED;
      if (!reason) continue;
      block_by(survey, reason, use->user);
      return;
    }
  }
}

static void visit_merge(Survey *survey, Use *use, DerivedPointer pointer) {
  Inst *inst = use->user;
  Merge *merge = merge_of(survey, inst);
  if (!merge->is_measured) {
    merge->is_measured = true;
    merge->choice = fixed_choice(inst);
    if (!merge->choice) measure_merge(survey, inst, merge);
  }
  if (use == merge->choice) {
    follow(survey, inst, pointer.offset, pointer.variable_step);
  } else if (merge->choice) {
    if (use->value != merge->choice->value) PUSH(survey->arena, &survey->idle, use);
  } else if (pointer.variable_step) {
    block_by(survey, REASON_VARIABLE_OFFSET, pointer.variable_step);
  } else if (merge->is_offset) {
    add_slice(survey, use, SLICE_MERGE, 0, survey->size);
  } else if (merge->extent == 0 || pointer.offset >= survey->size) {
    PUSH(survey->arena, &survey->idle, use);
  } else {
    add_slice(survey, use, SLICE_MERGE, pointer.offset, merge->extent);
  }
}

// Until it is unfolded, a step by a choice of constants is taken to reach any byte.
static void visit_step(Survey *survey, Use *use, DerivedPointer pointer) {
  Inst *step = use->user;
  int64_t offset = 0;
  if (!type_is_pointer(step->type)) {
    block_by(survey, REASON_ESCAPES, step);
  } else if (step->opcode != OP_GEP || gep_constant_offset(&step->value, &offset)) {
    follow(survey, step, (uint64_t)offset_wrapped(step->type, pointer.offset + (uint64_t)offset),
           pointer.variable_step);
  } else if (!pointer.variable_step && can_unfold_step(step)) {
    Merge *merge = merge_of(survey, step);
    merge->is_offset = true;
    PUSH(survey->arena, &survey->irregular, step);
    measure_merge(survey, step, merge);
    add_slice(survey, use, SLICE_MERGE, 0, survey->size);
  } else {
    follow(survey, step, 0, pointer.variable_step ? pointer.variable_step : step);
  }
}

static void visit_use(Survey *survey, Use *use, DerivedPointer pointer) {
  switch (use->user->opcode) {
  case OP_LOAD:
  case OP_STORE: visit_access(survey, use, pointer); break;
  case OP_GEP:
  case OP_BITCAST:
  case OP_ADDRSPACECAST: visit_step(survey, use, pointer); break;
  case OP_PHI:
  case OP_SELECT: visit_merge(survey, use, pointer); break;
  case OP_CALL:
  case OP_INVOKE: visit_call(survey, use, pointer); break;
  default: block_by(survey, REASON_ESCAPES, use->user);
  }
}

static int compare_slices(const void *first, const void *second) {
  const Slice *a = first, *b = second;
  if (a->begin != b->begin) return a->begin < b->begin ? -1 : 1;
  return (a->serial < b->serial) - (a->serial > b->serial);
}

static void sort_slices(Survey *survey) {
  uint32_t kept = 0;
  for (uint32_t index = 0; index < survey->slices.count; index++) {
    const Slice *slice = &survey->slices.items[index];
    if (slice->use && slice->begin < slice->end) survey->slices.items[kept++] = *slice;
  }
  survey->slices.count = kept;
  if (kept > 1) qsort(survey->slices.items, kept, sizeof(Slice), compare_slices);
}

bool survey_alloca(Survey *survey, Inst *alloca) {
  survey->alloca = alloca;
  survey->obstacle = (Obstacle){0};
  survey->is_only_read = false;
  survey->slices.count = survey->partitions.count = survey->pointers.count = 0;
  survey->markers.count = survey->dead.count = survey->idle.count = survey->irregular.count = 0;
  survey->merges = survey->copies = (Map){0};
  if (!alloca_is_static(alloca) || !alloca_size(alloca, &survey->size)) {
    survey->size = 0;
    block_by(survey, REASON_DYNAMIC, alloca);
    return false;
  }
  follow(survey, alloca, 0, NULL);
  for (uint32_t index = 0; index < survey->pointers.count; index++) {
    DerivedPointer pointer = survey->pointers.items[index];
    FOR_EACH_USE(use, pointer.inst) {
      visit_use(survey, use, pointer);
      if (is_blocked(survey)) return false;
    }
  }
  sort_slices(survey);
  return !survey->obstacle.reason;
}
