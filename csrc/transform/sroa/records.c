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
static const RecordType slice_record_type = {"slice", sizeof(SliceRecord), slice_fields};

static const Field partition_fields[] = {
    {"offset", FIELD_INT, .offset = offsetof(PartitionRecord, offset)},
    {"size", FIELD_INT, .offset = offsetof(PartitionRecord, size)},
    {"type", FIELD_TYPE, .offset = offsetof(PartitionRecord, type)},
    {"promotable", FIELD_BOOL, .offset = offsetof(PartitionRecord, is_promotable)},
    {"reason", FIELD_STRING, .offset = offsetof(PartitionRecord, reason)},
    {"cause", FIELD_VALUE, .offset = offsetof(PartitionRecord, cause)},
    {0},
};
static const RecordType partition_record_type = {"partition", sizeof(PartitionRecord), partition_fields};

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
const RecordType alloca_record_type = {"alloca", sizeof(AllocaRecord), alloca_fields};

static const Field speculation_fields[] = {
    {"inst", FIELD_VALUE, .offset = offsetof(SpeculationRecord, inst)},
    {"loads", FIELD_VALUES, .offset = offsetof(SpeculationRecord, loads)},
    {"stores", FIELD_VALUES, .offset = offsetof(SpeculationRecord, stores)},
    {"branches", FIELD_INT, .offset = offsetof(SpeculationRecord, branches)},
    {0},
};
const RecordType speculation_record_type = {"speculation", sizeof(SpeculationRecord), speculation_fields};
