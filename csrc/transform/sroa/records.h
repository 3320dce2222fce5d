// What scripts are told about an alloca: by the hooks of the pass, and on request.
#pragma once

#include "transform/pass.h"
#include "transform/sroa/slices.h"
#include "transform/sroa/speculate.h"

// All that is costly is found only if a script reads it.
typedef struct AllocaRecord {
  Inst *alloca;
  int64_t size;
  double growth;
  FieldList slices, partitions;
  const char *reason, *message;
  Inst *cause;

  Survey *survey;
  bool is_surveyed, is_typed; // The survey is of this alloca, with partitions; and they have types.
  bool is_declined;
} AllocaRecord;

typedef struct SpeculationRecord {
  Inst *inst;
  FieldList loads, stores;
  int64_t branches;
} SpeculationRecord;

extern const RecordType alloca_record_type, speculation_record_type;

// Of any alloca, which it surveys.
AllocaRecord record_of_alloca(Inst *alloca, Survey *survey);
// Of one that is only accessed whole. It is surveyed only if a script asks for more than its size.
AllocaRecord record_of_scalar(Inst *alloca, Survey *survey);
// Of one that has been surveyed, and has its partitions if it can be split.
AllocaRecord record_of_survey(Survey *survey);
SpeculationRecord record_of_speculation(const Speculation *plan);
