#include "transform/sroa/records.h"

#include "transform/sroa/partitions.h"
#include "transform/sroa/promote.h"

typedef struct SliceRecord {
  int64_t offset, size;
  const char *kind;
  Inst *inst;
  const Type *type;
  bool is_splittable;
} SliceRecord;

typedef struct PartitionRecord {
  int64_t offset, size;
  const Type *type;
  bool is_promotable;
  const char *reason;
  Inst *cause;
} PartitionRecord;

static const struct {
  const char *name, *message;
} reasons[] = {{NULL, NULL},
#define X(identifier, name, explanation) {name, explanation},
               REASONS(X)
#undef X
};

static const char *const slice_kinds[] = {
    [SLICE_LOAD] = "load",       [SLICE_STORE] = "store",       [SLICE_FILL] = "fill",
    [SLICE_COPY_IN] = "copy_in", [SLICE_COPY_OUT] = "copy_out", [SLICE_MERGE] = "merge",
};

AllocaRecord record_of_scalar(Inst *alloca, Survey *survey) {
  uint64_t size;
  return (AllocaRecord){alloca, alloca_size(alloca, &size) ? (int64_t)size : 0, .growth = 1, .survey = survey};
}

// An alloca that cannot be split has no partitions, and no slices unless they are complete.
static Survey *surveyed(AllocaRecord *record) {
  Survey *survey = record->survey;
  if (record->is_surveyed) return survey;
  record->is_surveyed = true;
  if (survey_alloca(survey, record->alloca))
    find_partitions(survey, false);
  else if (!survey->is_only_read)
    survey->slices.count = 0;
  return survey;
}

AllocaRecord record_of_survey(Survey *survey) {
  AllocaRecord record = record_of_scalar(survey->alloca, survey);
  record.is_surveyed = true;
  if (survey->partitions.count > 1) record.growth = (double)count_pieces(survey) / survey->slices.count;
  return record;
}

AllocaRecord record_of_alloca(Inst *alloca, Survey *survey) {
  return record_of_survey(surveyed(&(AllocaRecord){alloca, .survey = survey}));
}

static const Survey *typed(AllocaRecord *record) {
  Survey *survey = surveyed(record);
  if (!record->is_typed && survey->partitions.count) choose_partition_types(survey);
  record->is_typed = true;
  return survey;
}

static void prepare_slices(void *state) {
  AllocaRecord *record = state;
  const Survey *survey = surveyed(record);
  if (record->slices.items) return;
  SliceRecord *items = UNSET_ARRAY(survey->arena, SliceRecord, survey->slices.count);
  for (uint32_t index = 0; index < survey->slices.count; index++) {
    const Slice *slice = &survey->slices.items[index];
    items[index] = (SliceRecord){(int64_t)slice->begin,
                                 (int64_t)(slice->end - slice->begin),
                                 slice_kinds[slice->kind],
                                 slice_inst(slice),
                                 slice->type,
                                 slice->is_splittable};
  }
  record->slices = (FieldList){items, survey->slices.count};
}

static void prepare_partitions(void *state) {
  AllocaRecord *record = state;
  const Survey *survey = typed(record);
  if (record->partitions.items) return;
  PartitionRecord *items = UNSET_ARRAY(survey->arena, PartitionRecord, survey->partitions.count);
  for (uint32_t index = 0; index < survey->partitions.count; index++) {
    const Partition *part = &survey->partitions.items[index];
    items[index] = (PartitionRecord){(int64_t)part->begin,   (int64_t)(part->end - part->begin),  part->type,
                                     !part->obstacle.reason, reasons[part->obstacle.reason].name, part->obstacle.cause};
  }
  record->partitions = (FieldList){items, survey->partitions.count};
}

static Obstacle first_obstacle(AllocaRecord *record) {
  Inst *use;
  if (record->is_declined) return (Obstacle){REASON_DECLINED, record->alloca};
  if (promotable_type(record->alloca, &use)) return (Obstacle){0};
  const Survey *survey = typed(record);
  Obstacle obstacle = survey->obstacle;
  for (uint32_t index = 0; !obstacle.reason && index < survey->partitions.count; index++)
    obstacle = survey->partitions.items[index].obstacle;
  return obstacle;
}

static void prepare_reason(void *state) {
  AllocaRecord *record = state;
  Obstacle obstacle = first_obstacle(record);
  record->reason = reasons[obstacle.reason].name;
  record->message = reasons[obstacle.reason].message;
  record->cause = obstacle.cause;
}

// Most allocas are only loaded and stored as the type that they have, and their accesses then tell all.
typedef struct PackedScalar {
  Inst *alloca;
  int64_t size;
  double growth;
  const Type *type;
  uint32_t count;
  Inst *accesses[]; // Last first.
} PackedScalar;

_Static_assert(offsetof(PackedScalar, growth) == offsetof(AllocaRecord, growth), "they start alike");

static size_t pack_scalar(const void *state, void *bytes) {
  const AllocaRecord *record = state;
  const Type *type = record->alloca->source_type;
  if (record->is_surveyed || !type_is_single_value(type) || !record->size || !alloca_is_static(record->alloca))
    return 0;
  PackedScalar *packed = bytes;
  uint32_t count = 0;
  FOR_EACH_USE(use, record->alloca) {
    Inst *user = use->user;
    if (user->opcode == OP_CALL) continue; // A marker or an assumption, since the alloca is promotable.
    bool is_access = user->opcode == OP_LOAD || user->opcode == OP_STORE;
    if (!is_access || access_type(user) != type || !access_is_simple(user)) return 0;
    if (count == (PACKED_RECORD_LIMIT - sizeof *packed) / sizeof(Inst *)) return 0;
    packed->accesses[count++] = user;
  }
  *packed = (PackedScalar){record->alloca, record->size, record->growth, type, count};
  return sizeof *packed + count * sizeof(Inst *);
}

static void *unpack_scalar(const void *bytes, Arena *arena) {
  const PackedScalar *packed = bytes;
  const Type *type = packed->type;
  int64_t size = (int64_t)type->store_size;
  SliceRecord *slices = UNSET_ARRAY(arena, SliceRecord, packed->count);
  for (uint32_t index = 0; index < packed->count; index++) {
    Inst *access = packed->accesses[packed->count - 1 - index];
    const char *kind = slice_kinds[access->opcode == OP_LOAD ? SLICE_LOAD : SLICE_STORE];
    slices[index] = (SliceRecord){0, size, kind, access, type, type_is_int(type) && type->bits % 8 == 0};
  }
  PartitionRecord *partition = NEW(arena, PartitionRecord);
  *partition = (PartitionRecord){0, size, type, .is_promotable = true};
  AllocaRecord *record = NEW(arena, AllocaRecord);
  *record = (AllocaRecord){packed->alloca, packed->size, packed->growth, .slices = {slices, packed->count},
                           .partitions = {partition, packed->count > 0}};
  return record;
}

SpeculationRecord record_of_speculation(const Speculation *plan) {
  return (SpeculationRecord){
      plan->merge, {plan->loads.items, plan->loads.count}, {plan->stores.items, plan->stores.count}, plan->branches};
}

static const Field slice_fields[] = {
    {"offset", FIELD_INT, .offset = offsetof(SliceRecord, offset)},
    {"size", FIELD_INT, .offset = offsetof(SliceRecord, size)},
    {"kind", FIELD_STRING, .offset = offsetof(SliceRecord, kind)},
    {"inst", FIELD_VALUE, .offset = offsetof(SliceRecord, inst)},
    {"type", FIELD_TYPE, .offset = offsetof(SliceRecord, type)},
    {"splittable", FIELD_BOOL, .offset = offsetof(SliceRecord, is_splittable)},
    {0},
};
static const RecordType slice_record_type = {"slice", sizeof(SliceRecord), .fields = slice_fields};

static const Field partition_fields[] = {
    {"offset", FIELD_INT, .offset = offsetof(PartitionRecord, offset)},
    {"size", FIELD_INT, .offset = offsetof(PartitionRecord, size)},
    {"type", FIELD_TYPE, .offset = offsetof(PartitionRecord, type)},
    {"promotable", FIELD_BOOL, .offset = offsetof(PartitionRecord, is_promotable)},
    {"reason", FIELD_STRING, .offset = offsetof(PartitionRecord, reason)},
    {"cause", FIELD_VALUE, .offset = offsetof(PartitionRecord, cause)},
    {0},
};
static const RecordType partition_record_type = {"partition", sizeof(PartitionRecord), .fields = partition_fields};

static const Field alloca_fields[] = {
    {"alloca", FIELD_VALUE, .offset = offsetof(AllocaRecord, alloca)},
    {"size", FIELD_INT, .offset = offsetof(AllocaRecord, size)},
    {"growth", FIELD_NUMBER, .offset = offsetof(AllocaRecord, growth)},
    {"slices", FIELD_RECORDS, offsetof(AllocaRecord, slices), &slice_record_type, prepare_slices},
    {"partitions", FIELD_RECORDS, offsetof(AllocaRecord, partitions), &partition_record_type, prepare_partitions},
    {"reason", FIELD_STRING, offsetof(AllocaRecord, reason), .prepare = prepare_reason},
    {"message", FIELD_STRING, offsetof(AllocaRecord, message), .prepare = prepare_reason},
    {"cause", FIELD_VALUE, offsetof(AllocaRecord, cause), .prepare = prepare_reason},
    {0},
};
const RecordType alloca_record_type = {"alloca", sizeof(AllocaRecord), alloca_fields, pack_scalar, unpack_scalar};

static const Field speculation_fields[] = {
    {"inst", FIELD_VALUE, .offset = offsetof(SpeculationRecord, inst)},
    {"loads", FIELD_VALUES, .offset = offsetof(SpeculationRecord, loads)},
    {"stores", FIELD_VALUES, .offset = offsetof(SpeculationRecord, stores)},
    {"branches", FIELD_INT, .offset = offsetof(SpeculationRecord, branches)},
    {0},
};
const RecordType speculation_record_type = {"speculation", sizeof(SpeculationRecord), .fields = speculation_fields};
