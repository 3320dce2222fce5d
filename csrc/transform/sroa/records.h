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

// `survey` is used if a script asks for more than the size.
AllocaRecord alloca_record(Inst *alloca, Survey *survey);
SpeculationRecord speculation_record(const Speculation *plan);
