#include "transform/sroa/partitions.h"

#include "ir/call.h"
#include "ir/constant.h"
#include "ir/module.h"
#include "transform/reinterpret.h"

enum { MAX_VECTOR_CANDIDATES = 8, MAX_REGISTER_BYTES = 1 << 16 };

typedef VECTOR(Piece) PieceVector;

// Slices are sorted, so an offset is inside one exactly if those that begin before it reach past it.
static void settle_integer_slices(Survey *survey) {
  Slice *slices = survey->slices.items;
  uint32_t count = survey->slices.count;
  uint64_t *reach = UNSET_ARRAY(survey->arena, uint64_t, count + 1U);
  reach[0] = 0;
  for (uint32_t index = 0; index < count; index++) reach[index + 1] = MAX(reach[index], slices[index].end);
  for (uint32_t index = 0, earlier = 0; index < count; index++) {
    Slice *slice = &slices[index];
    if (slices[earlier].begin < slice->begin) earlier = index;
    if (!slice->is_splittable || !slice_is_typed(slice)) continue;
    uint32_t before_end = index + 1;
    for (uint32_t limit = count; before_end < limit;) {
      uint32_t middle = before_end + (limit - before_end) / 2;
      if (slices[middle].begin < slice->end)
        before_end = middle + 1;
      else
        limit = middle;
    }
    slice->is_splittable = reach[earlier] <= slice->begin && reach[before_end] <= slice->end;
  }
}

// The next run of overlapping slices of one kind from `*next` on. It is empty if there is none.
static Partition next_run(const Survey *survey, uint32_t *next, bool is_splittable) {
  Partition run = {UINT64_MAX, 0, .type = NULL};
  for (; *next < survey->slices.count; ++*next) {
    const Slice *slice = &survey->slices.items[*next];
    if (slice->is_splittable != is_splittable) continue;
    if (run.end && slice->begin >= run.end) break;
    run.begin = MIN(run.begin, slice->begin);
    run.end = MAX(run.end, slice->end);
  }
  return run;
}

// Each run of unsplittable slices is a partition, and so is what they leave of each run of splittable ones.
void find_partitions(Survey *survey, bool splits_all) {
  for (uint32_t index = 0; index < survey->slices.count; index++)
    survey->slices.items[index].is_splittable = survey->slices.items[index].is_divisible;
  if (!splits_all) settle_integer_slices(survey);
  survey->partitions.count = 0;
  uint32_t next_rigid = 0, next_loose = 0;
  Partition rigid = next_run(survey, &next_rigid, false), loose = next_run(survey, &next_loose, true);
  while (rigid.end || loose.end) {
    Partition found = loose.begin < rigid.begin ? loose : rigid;
    if (loose.begin < rigid.begin)
      found.end = MIN(loose.end, rigid.begin);
    else
      rigid = next_run(survey, &next_rigid, false);
    PUSH(survey->arena, &survey->partitions, found);
    while (loose.end && loose.end <= found.end) loose = next_run(survey, &next_loose, true);
    loose.begin = MAX(loose.begin, found.end);
  }
}

uint32_t partition_at(const Survey *survey, uint64_t offset) {
  uint32_t low = 0;
  for (uint32_t high = survey->partitions.count; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (survey->partitions.items[middle].end <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

uint64_t count_pieces(const Survey *survey) {
  uint64_t count = 0;
  for (const Slice *slice = survey->slices.items; slice < survey->slices.items + survey->slices.count; slice++)
    count += slice->is_splittable ? partition_at(survey, slice->end - 1) - partition_at(survey, slice->begin) + 1 : 1;
  return count;
}

Piece piece_of(const Slice *slice, const Partition *partition) {
  uint64_t begin = MAX(slice->begin, partition->begin), end = MIN(slice->end, partition->end);
  return (Piece){slice, begin - partition->begin, end - begin, begin - slice->begin};
}

bool piece_is_intact(Piece piece) { return slice_is_typed(piece.slice) && piece.size == piece.slice->type->store_size; }

static const Type *int_of_bytes(Module *module, uint64_t size) { return type_int(module, 8 * size); }

// An integer that is not whole bytes is extended to them, unless the register has its very width.
const Type *piece_type(Piece piece, const Type *whole) {
  if (piece_is_intact(piece)) {
    const Type *own = piece.slice->type;
    if (!type_is_int(own) || can_reinterpret(own, whole)) return own;
  } else if (!slice_is_typed(piece.slice) && piece.size == whole->store_size) {
    return whole;
  } else if (!slice_is_typed(piece.slice) && type_is_vector(whole) && piece.size % whole->element->store_size == 0) {
    uint64_t lanes = piece.size / whole->element->store_size;
    return lanes == 1 ? whole->element : type_vector(whole->element, lanes, false);
  }
  return int_of_bytes(whole->module, piece.size);
}

static bool serves_piece(const Type *whole, Piece piece) {
  if (piece_is_intact(piece) && piece.slice->type == whole) return true;
  if (whole->store_size > MAX_REGISTER_BYTES) return false;
  const Type *type = piece_type(piece, whole);
  if (!can_write_part(whole, piece.offset, type) || !can_read_part(whole, piece.offset, type)) return false;
  if (piece.slice->kind == SLICE_FILL) return can_repeat_byte(operand(slice_inst(piece.slice), MEM_BYTE), type);
  return slice_is_typed(piece.slice) || (type_is_single_value(type) && type->bits == 8 * piece.size);
}

// What the pieces of one partition suggest.
typedef struct Evidence {
  const PieceVector *pieces;
  uint64_t size;
  const Type *common;  // Of the loads and stores that cover it exactly.
  bool is_disputed;    // They differ.
  const Type *pointer; // One of their types that is a pointer.
  bool has_scalar;     // A load or store that is no vector covers it.
  const Type *vectors[MAX_VECTOR_CANDIDATES];
  uint32_t vector_count;
  bool is_typed;          // Some piece is of a load or store.
  bool has_partial;       // Some piece does not cover it.
  const Piece *odd_store; // Of an integer that is not whole bytes.
  Inst *refusal;          // An access that the first type to be tried did not serve.
} Evidence;

static bool is_odd_store(Piece piece) { return piece.slice->kind == SLICE_STORE && piece.slice->type->bits % 8 != 0; }

// The bits that such a store leaves over are unspecified, so only a load like it may find its bytes.
static bool respects_odd_store(const Piece *store, const Type *whole, Piece piece) {
  if (!store || can_reinterpret(store->slice->type, whole)) return true;
  if (piece.offset == store->offset && piece.slice->type == store->slice->type) return true;
  if (is_odd_store(piece)) return false;
  bool overlaps = piece.offset < store->offset + store->size && store->offset < piece.offset + piece.size;
  return !overlaps || !slice_reads(piece.slice);
}

static bool serves(Evidence *evidence, const Type *type) {
  if (!type || type->store_size != evidence->size) return false;
  for (uint32_t index = 0; index < evidence->pieces->count; index++) {
    Piece piece = evidence->pieces->items[index];
    if (serves_piece(type, piece) && respects_odd_store(evidence->odd_store, type, piece)) continue;
    if (!evidence->refusal) evidence->refusal = slice_inst(piece.slice);
    return false;
  }
  return true;
}

static void suggest_vector(Evidence *evidence, const Type *type) {
  for (uint32_t index = 0; index < evidence->vector_count; index++)
    if (evidence->vectors[index] == type) return;
  if (evidence->vector_count < MAX_VECTOR_CANDIDATES) evidence->vectors[evidence->vector_count++] = type;
}

static Evidence gather_evidence(const PieceVector *pieces, uint64_t size) {
  Evidence evidence = {pieces, size, .common = NULL};
  for (uint32_t index = 0; index < pieces->count; index++) {
    Piece piece = pieces->items[index];
    evidence.is_typed |= slice_is_typed(piece.slice);
    evidence.has_partial |= piece.size != size;
    if (is_odd_store(piece)) evidence.odd_store = &pieces->items[index];
    if (!slice_is_typed(piece.slice) || piece.size != size) continue;
    const Type *type = piece.slice->type;
    evidence.has_scalar |= !piece_is_intact(piece) || (type_is_single_value(type) && !type_is_vector(type));
    if (!piece_is_intact(piece)) continue;
    evidence.is_disputed |= evidence.common && evidence.common != type;
    evidence.common = type;
    if (type_is_pointer(type)) evidence.pointer = type;
    if (type_is_vector(type)) suggest_vector(&evidence, type);
  }
  return evidence;
}

// Pointers keep their provenance in lanes of pointers, and narrow lanes keep poison from spreading.
static bool is_better_vector(const Type *vector, const Type *best) {
  if (!best) return true;
  if (type_is_pointer(vector->element) != type_is_pointer(best->element)) return type_is_pointer(vector->element);
  return vector->count > best->count;
}

static const Type *best_vector(Evidence *evidence) {
  const Type *best = NULL;
  for (uint32_t index = 0; index < evidence->vector_count; index++)
    if (is_better_vector(evidence->vectors[index], best) && serves(evidence, evidence->vectors[index]))
      best = evidence->vectors[index];
  return best;
}

// If no vector that is used serves, one may whose lanes are as narrow as some load or store.
static const Type *choose_vector(Evidence *evidence) {
  const Type *best = best_vector(evidence);
  if (best || !evidence->vector_count || evidence->size > MAX_REGISTER_BYTES) return best;
  Module *module = evidence->vectors[0]->module;
  uint64_t bounds = evidence->size | sizeof(uint64_t);
  for (uint32_t index = 0; index < evidence->pieces->count; index++) {
    Piece piece = evidence->pieces->items[index];
    if (slice_is_typed(piece.slice)) bounds |= piece.offset | piece.size;
  }
  uint64_t lane_size = bounds & -bounds;
  const Type *narrow = type_vector(int_of_bytes(module, lane_size), evidence->size / lane_size, false);
  return serves(evidence, narrow) ? narrow : NULL;
}

static const Type *members_between(const Type *type, uint32_t first, uint64_t size) {
  uint32_t count = 1;
  while (first + count < type->count && type->offsets[first + count] - type->offsets[first] < size) count++;
  const Type *part = type_struct(type->module, type->members + first, count, type->is_packed);
  return part->alloc_size == size ? part : NULL;
}

// The innermost part of a type that is exactly those bytes, or a run of its elements or members. NULL if there is none.
static const Type *type_of_bytes(const Type *type, uint64_t offset, uint64_t size) {
  while (offset < type->alloc_size && size <= type->alloc_size - offset) {
    if (!type_is_aggregate(type) && offset == 0 && size == type->store_size) return type;
    if (!type_is_aggregate(type) && !type_is_vector(type)) return NULL;
    if (type_is_vector(type) && type->element->bits != 8 * type->element->alloc_size) return NULL;
    uint64_t index = type_part_at(type, offset);
    const Type *part = type_part(type, index);
    uint64_t inner = offset - type_part_offset(type, index);
    if (inner + size > part->alloc_size) {
      if (offset == 0 && size == type->alloc_size) return type;
      if (inner) return NULL;
      if (type->kind == TYPE_STRUCT) return members_between(type, (uint32_t)index, size);
      return size % part->alloc_size == 0 ? type_array(part, size / part->alloc_size) : NULL;
    }
    type = part;
    offset = inner;
  }
  return NULL;
}

// Joining bytes into one scalar lets poison spread among them, and loses pointers. So it is done only where the program
// itself moves them as one, or where they fit a native integer and their declared type does not say otherwise.
static const Type *choose_scalar(Evidence *evidence, const Type *declared, Module *module) {
  bool can_widen = evidence->size <= MAX_REGISTER_BYTES;
  bool is_native = can_widen && data_layout_is_native_width(&module->layout, (uint32_t)(8 * evidence->size));
  if (evidence->has_partial && !evidence->has_scalar && !is_native) return NULL;
  if (declared && type_is_single_value(declared) && serves(evidence, declared)) return declared;
  if (serves(evidence, evidence->pointer)) return evidence->pointer;
  bool is_plain =
      !declared || !type_is_aggregate(declared) || (declared->kind == TYPE_ARRAY && type_is_int(declared->element));
  if (!can_widen || !(evidence->has_scalar || (is_native && is_plain))) return NULL;
  const Type *integer = int_of_bytes(module, evidence->size);
  return serves(evidence, integer) ? integer : NULL;
}

static const Type *choose_register(Evidence *evidence, const Type *declared, Module *module) {
  if (!evidence->is_disputed && serves(evidence, evidence->common)) return evidence->common;
  if (declared && type_is_vector(declared) && evidence->is_typed && !evidence->common && !evidence->has_scalar)
    suggest_vector(evidence, declared);
  const Type *vector = choose_vector(evidence);
  return vector ? vector : choose_scalar(evidence, declared, module);
}

// Where a program accesses one integer both whole and in parts, it is widened as it is. Any other bytes that share a
// scalar are frozen as they are written, so that one part's poison cannot spoil the others.
static bool must_freeze_writes(const Evidence *evidence, const Type *type) {
  bool is_written_in_part = false, is_one_integer = evidence->has_scalar;
  for (uint32_t index = 0; index < evidence->pieces->count; index++) {
    Piece piece = evidence->pieces->items[index];
    if (piece.size == evidence->size) continue;
    is_written_in_part |= !slice_reads(piece.slice);
    is_one_integer &= !slice_is_typed(piece.slice) || type_is_int(piece.slice->type);
  }
  return is_written_in_part && !is_one_integer && !type_is_vector(type);
}

static Obstacle obstacle_in(const Slice *slice) {
  Inst *inst = slice_inst(slice);
  if (slice->is_volatile) return (Obstacle){REASON_VOLATILE, inst};
  if (slice->kind == SLICE_MERGE) return (Obstacle){REASON_MERGED, inst};
  if (slice_is_typed(slice) || slice->is_splittable) return (Obstacle){0};
  return (Obstacle){operand(inst, MEM_LENGTH)->kind == VALUE_INT ? REASON_OVERLAPPING_COPY : REASON_VARIABLE_LENGTH,
                    inst};
}

// REASON_MERGED is given only if it is the one obstacle, since speculation can remove it.
static void choose_type(const Survey *survey, Partition *partition, const PieceVector *pieces) {
  *partition = (Partition){partition->begin, partition->end, .type = NULL};
  bool is_read = false;
  for (uint32_t index = 0; index < pieces->count; index++) {
    const Slice *slice = pieces->items[index].slice;
    Obstacle obstacle = obstacle_in(slice);
    if (obstacle.reason && (!partition->obstacle.reason || partition->obstacle.reason == REASON_MERGED))
      partition->obstacle = obstacle;
    is_read |= obstacle.reason || slice_reads(slice);
  }
  Module *module = module_of(&survey->alloca->value);
  uint64_t size = partition->end - partition->begin;
  const Type *declared = type_of_bytes(survey->alloca->source_type, partition->begin, size);
  Evidence evidence = gather_evidence(pieces, size);
  if (!partition->obstacle.reason) partition->type = choose_register(&evidence, declared, module);
  if (partition->type) {
    partition->freezes_writes = is_read && evidence.has_partial && must_freeze_writes(&evidence, partition->type);
    return;
  }

  partition->is_dead = !is_read;
  if (!partition->obstacle.reason && is_read)
    partition->obstacle = (Obstacle){evidence.is_typed ? REASON_MIXED_TYPES : REASON_ONLY_COPIED,
                                     evidence.refusal ? evidence.refusal : slice_inst(pieces->items[0].slice)};
  if (evidence.common)
    partition->type = evidence.common;
  else
    partition->type = declared ? declared : type_array(type_int(module, 8), size);
}

void choose_partition_types(Survey *survey) {
  PieceVector pieces = {0};
  const Slice *next = survey->slices.items, *end = next + survey->slices.count;
  for (uint32_t index = 0; index < survey->partitions.count; index++) {
    Partition *partition = &survey->partitions.items[index];
    uint32_t kept = 0;
    for (uint32_t old = 0; old < pieces.count; old++)
      if (pieces.items[old].slice->end > partition->begin)
        pieces.items[kept++] = piece_of(pieces.items[old].slice, partition);
    pieces.count = kept;
    for (; next < end && next->begin < partition->end; next++) PUSH(survey->arena, &pieces, piece_of(next, partition));
    choose_type(survey, partition, &pieces);
  }
}
