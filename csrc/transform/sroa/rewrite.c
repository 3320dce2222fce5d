// A load, store, fill or copy is cut into pieces, and each piece goes through `read_piece` or `write_piece`, which
// make new instructions. The old ones are erased together at the end.
#include "transform/sroa/rewrite.h"

#include <inttypes.h>

#include "analysis/pointer.h"
#include "analysis/poison.h"
#include "ir/builder.h"
#include "ir/call.h"
#include "ir/constant.h"
#include "ir/module.h"
#include "ir/name.h"
#include "transform/dead_code.h"
#include "transform/reinterpret.h"
#include "transform/sroa/access.h"
#include "transform/sroa/partitions.h"
#include "transform/sroa/promote.h"

typedef struct Rewriter {
  Survey *survey;
  Function *function;
  Builder builder;     // Before the access in hand.
  Map merged_pointers; // By the old pointer, since a phi's entries for one block must be the same value.
} Rewriter;

static bool is_register(const Partition *partition) { return !partition->obstacle.reason; }

bool split_makes_progress(const Survey *survey) {
  if (survey->partitions.count != 1) return true;
  const Partition *only = survey->partitions.items;
  return is_register(only) || only->begin || only->type->alloc_size < survey->size;
}

static void create_storage(Rewriter *rewriter, Partition *partition, bool names_all) {
  Inst *old = rewriter->survey->alloca;
  Builder builder = builder_before(old);
  uint8_t align_log2 = align_log2_at_offset(old->align_log2, partition->begin);
  partition->storage =
      build_alloca(&builder, partition->type, old->type->address_space, MAX(align_log2, partition->type->align_log2));
  if (!old->name || (is_register(partition) && !names_all)) return;
  Text name = name_text(old->name);
  if (rewriter->survey->partitions.count == 1)
    local_take_name(rewriter->function, &partition->storage->value, &old->value);
  else
    local_rename(rewriter->function, &partition->storage->value,
                 arena_format(rewriter->survey->arena, "%.*s.%" PRIu64, TEXT_ARGS(name), partition->begin));
}

static uint8_t align_of(const Partition *partition, Piece piece) {
  return align_log2_at_offset(partition->storage->align_log2, piece.offset);
}

// In the address space that the old access used.
static Value *address_of(Builder *builder, const Partition *partition, Piece piece) {
  Value *pointer = build_byte_offset(builder, &partition->storage->value, (int64_t)piece.offset, FLAGS_INBOUNDS);
  return build_cast(builder, OP_ADDRSPACECAST, pointer, piece.slice->use->value->type);
}

// A whole access that stays in memory keeps all its promises but those that were about the old pointer.
static void inherit_from(Rewriter *rewriter, Inst *access, Piece piece) {
  const Inst *old = slice_inst(piece.slice);
  if (access_type(access) != piece.slice->type) {
    inherit_part_metadata(access, old, piece.skipped, piece.size);
    return;
  }
  access->traits = old->traits;
  access->ordering = old->ordering;
  access->sync_scope = old->sync_scope;
  access->attachments = attachments_keep(function_arena(rewriter->function), old->attachments,
                                         ~(MD_BIT(MD_INVARIANT_GROUP) | MD_BIT(MD_ASSIGN_ID)));
}

static Value *load_register(Rewriter *rewriter, const Partition *partition) {
  Inst *storage = partition->storage;
  return &build_load(&rewriter->builder, partition->type, &storage->value, storage->align_log2)->value;
}

static Value *read_piece(Rewriter *rewriter, const Partition *partition, Piece piece, const Type *type) {
  Builder *builder = &rewriter->builder;
  if (is_register(partition)) return build_read_part(builder, load_register(rewriter, partition), piece.offset, type);
  Inst *load = build_load(builder, type, address_of(builder, partition, piece), align_of(partition, piece));
  inherit_from(rewriter, load, piece);
  return &load->value;
}

static void write_piece(Rewriter *rewriter, const Partition *partition, Piece piece, Value *value) {
  Builder *builder = &rewriter->builder;
  if (!is_register(partition)) {
    inherit_from(rewriter,
                 build_store(builder, value, address_of(builder, partition, piece), align_of(partition, piece)), piece);
    return;
  }
  // Poison would spoil a later store to part of it.
  if (is_poison(value) && !type_is_vector(partition->type)) value = value->type->undef;
  if (partition->freezes_writes && !is_never_poison(value, NULL)) value = build_unary(builder, OP_FREEZE, value, 0);
  bool covers = piece.size == partition->type->store_size;
  Value *before = covers ? partition->type->undef : load_register(rewriter, partition);
  build_store(builder, build_write_part(builder, before, piece.offset, value), &partition->storage->value,
              partition->storage->align_log2);
}

// The type in which a piece of a load or store reaches its partition.
static const Type *moved_type(const Partition *partition, Piece piece) {
  if (is_register(partition)) return piece_type(piece, partition->type);
  if (piece_is_intact(piece) || piece.slice->is_volatile || piece.size > MAX_INT_WIDTH / 8) return piece.slice->type;
  return type_int(partition->type->module, 8 * piece.size);
}

// The pieces of a load or store are parts of its value, once an integer is extended to whole bytes.
static const Type *padded(const Type *type) {
  return type_is_int(type) ? type_int(type->module, 8 * type->store_size) : type;
}

// Returns the load's value so far. Bytes past the alloca are undef, as is a value that cannot be put together.
static Value *load_piece(Rewriter *rewriter, const Partition *partition, Piece piece, Value *so_far) {
  const Type *type = moved_type(partition, piece), *loaded = piece.slice->type;
  if (type == loaded) return read_piece(rewriter, partition, piece, type);
  if (!so_far) so_far = padded(loaded)->undef;
  if (!can_write_part(so_far->type, piece.skipped, type)) return so_far;
  return build_write_part(&rewriter->builder, so_far, piece.skipped, read_piece(rewriter, partition, piece, type));
}

static void store_piece(Rewriter *rewriter, const Partition *partition, Piece piece) {
  Builder *builder = &rewriter->builder;
  const Type *type = moved_type(partition, piece);
  Value *value = operand(slice_inst(piece.slice), 0);
  if (type != value->type) {
    value = build_cast(builder, OP_ZEXT, value, padded(value->type));
    if (!can_read_part(value->type, piece.skipped, type)) return; // It runs out of bounds, so it cannot happen.
    value = build_read_part(builder, value, piece.skipped, type);
  }
  write_piece(rewriter, partition, piece, value);
}

// The end of a copy that is not in this alloca.
typedef struct FarEnd {
  uint32_t index;
  Value *pointer;
  uint8_t align_log2;
} FarEnd;

static FarEnd far_end(Rewriter *rewriter, Piece piece) {
  const Inst *copy = slice_inst(piece.slice);
  uint32_t index = piece.slice->kind == SLICE_COPY_IN ? MEM_SOURCE : MEM_DESTINATION;
  return (FarEnd){index,
                  build_byte_offset(&rewriter->builder, operand(copy, index), (int64_t)piece.skipped, FLAGS_INBOUNDS),
                  align_log2_at_offset(bulk_align_log2(copy, index), piece.skipped)};
}

static void copy_register(Rewriter *rewriter, const Partition *partition, Piece piece) {
  Builder *builder = &rewriter->builder;
  const Type *type = piece_type(piece, partition->type);
  FarEnd far = far_end(rewriter, piece);
  Inst *access;
  if (piece.slice->kind == SLICE_COPY_IN) {
    // Frozen as one scalar, the good bytes beside a poison one would be lost.
    if (partition->freezes_writes && piece.size > 1 && !type_is_pointer(type))
      type = type_vector(type_int(type->module, 8), piece.size, false);
    access = build_load(builder, type, far.pointer, far.align_log2);
    write_piece(rewriter, partition, piece, &access->value);
  } else {
    access = build_store(builder, read_piece(rewriter, partition, piece, type), far.pointer, far.align_log2);
  }
  inherit_part_metadata(access, slice_inst(piece.slice), piece.skipped, piece.size);
}

static void narrow_bulk_access(Rewriter *rewriter, const Partition *partition, Piece piece) {
  const Inst *old = slice_inst(piece.slice);
  Value *pointer = address_of(&rewriter->builder, partition, piece);
  FarEnd far = piece.slice->kind == SLICE_FILL ? (FarEnd){0} : far_end(rewriter, piece);
  Inst *call = builder_insert(&rewriter->builder, inst_clone(rewriter->function, old));
  set_bulk_pointer(call, use_index(piece.slice->use), pointer, align_of(partition, piece));
  if (far.pointer) set_bulk_pointer(call, far.index, far.pointer, far.align_log2);
  set_operand(call, MEM_LENGTH, const_int(operand(old, MEM_LENGTH)->type, piece.size));
  if (operand(call, MEM_LENGTH) != operand(old, MEM_LENGTH))
    inherit_part_metadata(call, old, piece.skipped, piece.size);
}

static void rewrite_bulk_piece(Rewriter *rewriter, const Partition *partition, Piece piece) {
  if (!is_register(partition)) {
    narrow_bulk_access(rewriter, partition, piece);
  } else if (piece.slice->kind == SLICE_FILL) {
    Value *byte = operand(slice_inst(piece.slice), MEM_BYTE);
    write_piece(rewriter, partition, piece,
                build_repeated_byte(&rewriter->builder, byte, piece_type(piece, partition->type)));
  } else {
    copy_register(rewriter, partition, piece);
  }
}

// Accesses through a merge may have relied on the old alloca's alignment.
static void limit_merged_alignment(Rewriter *rewriter, Inst *merge, uint8_t align_log2) {
  Arena *arena = rewriter->survey->arena;
  InstVector pending = {0};
  Map seen = {0};
  PUSH(arena, &pending, merge);
  while (pending.count) {
    const Inst *pointer = POP(&pending);
    FOR_EACH_USE(use, pointer) {
      Inst *user = use->user;
      if (user->opcode == OP_LOAD || user->opcode == OP_STORE) {
        user->align_log2 = MIN(user->align_log2, align_log2);
      } else if (!map_get(&seen, user->id)) {
        *map_slot(arena, &seen, user->id) = user;
        PUSH(arena, &pending, user);
      }
    }
  }
}

static void redirect_merge(Rewriter *rewriter, const Partition *partition, Piece piece) {
  const Slice *slice = piece.slice;
  void **slot = map_slot(rewriter->survey->arena, &rewriter->merged_pointers, (uintptr_t)slice->use->value);
  if (!*slot) {
    Builder builder = builder_before(rewriter->survey->alloca);
    *slot = address_of(&builder, partition, piece);
  }
  use_set(slice->use, *slot);
  limit_merged_alignment(rewriter, slice_inst(slice), align_of(partition, piece));
}

// Most accesses are of a whole register, and need only its address.
static bool redirect_access(const Slice *slice, const Partition *partition) {
  Inst *access = slice_inst(slice);
  if (!slice_is_typed(slice) || !partition->storage || !is_register(partition) || slice->begin != partition->begin ||
      slice->end != partition->end || access_type(access) != partition->type || !access_is_simple(access))
    return false;
  if (slice->kind == SLICE_STORE && (partition->freezes_writes || is_poison(operand(access, 0)))) return false;
  use_set(slice->use, &partition->storage->value);
  access->align_log2 = partition->storage->align_log2;
  access->attachments = NULL;
  return true;
}

static void rewrite_slice(Rewriter *rewriter, const Slice *slice) {
  Survey *survey = rewriter->survey;
  Inst *inst = slice_inst(slice);
  rewriter->builder = builder_before(inst);
  const Partition *partition = &survey->partitions.items[partition_at(survey, slice->begin)];
  if (redirect_access(slice, partition)) return;
  if (slice->kind == SLICE_MERGE) {
    redirect_merge(rewriter, partition, piece_of(slice, partition));
    return;
  }
  if (!slice_is_typed(slice) && !slice->is_splittable) {
    Piece piece = piece_of(slice, partition);
    set_bulk_pointer(inst, use_index(slice->use), address_of(&rewriter->builder, partition, piece),
                     align_of(partition, piece));
    return;
  }
  Value *loaded = NULL;
  for (const Partition *end = survey->partitions.items + survey->partitions.count;
       partition < end && partition->begin < slice->end; partition++) {
    if (!partition->storage) continue;
    Piece piece = piece_of(slice, partition);
    if (slice->kind == SLICE_LOAD)
      loaded = load_piece(rewriter, partition, piece, loaded);
    else if (slice->kind == SLICE_STORE)
      store_piece(rewriter, partition, piece);
    else
      rewrite_bulk_piece(rewriter, partition, piece);
  }
  if (loaded) {
    loaded = build_cast(&rewriter->builder, OP_TRUNC, loaded, inst->type);
    replace_uses(&inst->value, loaded);
    local_take_name(rewriter->function, loaded, &inst->value);
  }
  PUSH(survey->arena, &survey->dead, inst);
}

static bool marks_whole_alloca(const Survey *survey, const Inst *marker) {
  uint128 size = survey->size;
  if (call_argument_count(marker) > 1 && !match_int(operand(marker, 0), &size)) return false;
  return size >= survey->size && pointer_strip_offset(lifetime_pointer(marker)).base == &survey->alloca->value &&
         pointer_strip_offset(lifetime_pointer(marker)).offset == 0;
}

// In a register only the start matters, where it cuts off the value from the last time round a loop.
static void mark_lifetime(Rewriter *rewriter, const Partition *partition, Inst *marker) {
  Builder builder = builder_before(marker);
  Inst *storage = partition->storage;
  if (is_register(partition)) {
    if (intrinsic_of(&marker->value) == INTRINSIC_LIFETIME_START && marker->block != storage->block)
      build_store(&builder, partition->type->undef, &storage->value, storage->align_log2);
    return;
  }
  Inst *copy = builder_insert(&builder, inst_clone(rewriter->function, marker));
  uint32_t last = call_argument_count(copy) - 1;
  set_operand(copy, last, &storage->value);
  call_set_argument_attributes(rewriter->function, copy, last, NULL);
  if (last) set_operand(copy, 0, const_int(operand(copy, 0)->type, partition->type->alloc_size));
}

// An alloca without markers is always alive, so if any marker is unusual they can all go.
static void rewrite_markers(Rewriter *rewriter) {
  Survey *survey = rewriter->survey;
  bool are_plain = true;
  for (uint32_t index = 0; index < survey->markers.count; index++) {
    are_plain &= marks_whole_alloca(survey, survey->markers.items[index]);
    PUSH(survey->arena, &survey->dead, survey->markers.items[index]);
  }
  for (uint32_t index = 0; are_plain && index < survey->markers.count; index++)
    for (uint32_t at = 0; at < survey->partitions.count; at++)
      if (survey->partitions.items[at].storage)
        mark_lifetime(rewriter, &survey->partitions.items[at], survey->markers.items[index]);
}

static void move_variables(const Survey *survey) {
  ResidenceVector residences = {0};
  for (uint32_t index = 0; index < survey->pointers.count; index++) {
    DerivedPointer pointer = survey->pointers.items[index];
    if (pointer.inst->watchers && !pointer.variable_step && pointer.offset < survey->size)
      take_residences(survey->arena, survey->alloca, pointer.inst, pointer.offset, false, &residences);
  }
  for (uint32_t index = 0; index < residences.count; index++)
    for (const Partition *part = survey->partitions.items; part < survey->partitions.items + survey->partitions.count;
         part++)
      if (part->storage)
        declare_fragment(survey->arena, &residences.items[index], survey->size, part->storage, part->begin, part->end);
}

static void erase_batch(Survey *survey) {
  ValueVector orphans = {0};
  for (uint32_t index = 0; index < survey->dead.count; index++) {
    Inst *inst = survey->dead.items[index];
    if (inst_is_erased(inst)) continue;
    if (inst->uses) replace_uses(&inst->value, inst->type->store_size ? inst->type->poison : inst->type->undef);
    for (uint32_t at = 0; at < inst->operand_count; at++)
      if (as_inst(operand(inst, at))) PUSH(survey->arena, &orphans, operand(inst, at));
    inst_erase(inst);
  }
  for (uint32_t index = 0; index < orphans.count; index++)
    if (!inst_is_erased(as_inst(orphans.items[index]))) erase_if_dead(orphans.items[index]);
}

// Erasing an access may free another alloca from a copy, or from having its address stored.
static void touch_operands(const Survey *survey, AllocaQueue *queue) {
  for (uint32_t index = 0; index < survey->dead.count; index++) {
    const Inst *inst = survey->dead.items[index];
    for (uint32_t at = 0; at < inst->operand_count; at++) revisit_allocas_under(queue, operand(inst, at));
  }
}

bool erase_dead_accesses(Survey *survey, AllocaQueue *queue) {
  touch_operands(survey, queue);
  erase_batch(survey);
  return survey->dead.count;
}

void split_alloca(Survey *survey, AllocaQueue *queue, bool names_all) {
  Rewriter rewriter = {survey, function_of(survey->alloca), .merged_pointers = {0}};
  for (uint32_t index = 0; index < survey->partitions.count; index++)
    if (!survey->partitions.items[index].is_dead)
      create_storage(&rewriter, &survey->partitions.items[index], names_all);
  move_variables(survey);
  for (uint32_t index = 0; index < survey->idle.count; index++) {
    Use *use = survey->idle.items[index];
    if (use_is_assumption(use))
      drop_assumption(use);
    else
      use_set(use, use->value->type->poison);
  }
  for (uint32_t index = 0; index < survey->slices.count; index++)
    rewrite_slice(&rewriter, &survey->slices.items[index]);
  rewrite_markers(&rewriter);
  touch_operands(survey, queue);
  for (uint32_t index = survey->pointers.count; index-- > 0;)
    PUSH(survey->arena, &survey->dead, survey->pointers.items[index].inst);
  erase_batch(survey);
}
