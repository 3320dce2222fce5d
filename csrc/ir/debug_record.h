// Debug records say where a source variable is. They are not instructions and their operands are watchers, so no pass
// sees them unless it asks. Calls to llvm.dbg.* are read as records, and written back as calls.
#pragma once

#include "ir/metadata.h"

typedef enum __attribute__((packed)) DebugRecordKind {
  DEBUG_VALUE,
  DEBUG_DECLARE,
  DEBUG_DECLARE_VALUE,
  DEBUG_ASSIGN,
  DEBUG_LABEL,
} DebugRecordKind;

// Records stand before an instruction, in a ring whose owner points to the last, so that two rings join in one step.
struct DebugRecord {
  DebugRecord *next;
  DebugRecordKind kind;
  bool is_erased;        // Skipped by `FOR_EACH_RECORD`.
  bool is_argument_list; // The values are written as !DIArgList(...).
  uint32_t value_count;  // With none and no argument list, `placeholder` is written instead.
  Metadata *placeholder;
  Metadata *variable; // Or the label.
  Metadata *expression, *location;
  Metadata *assign_id, *address_expression; // Of DEBUG_ASSIGN.
  Use address;                              // Likewise; its value may be a Metadata.
  const struct CallSite *call;              // Of one that was read as a call, for its attributes.
  Use values[];
};

// Its values start empty; fill them with `watcher_set`.
DebugRecord *debug_record_create(Function *function, DebugRecordKind kind, uint32_t value_count);
// Places a record directly before `inst`, after any that are already there.
void debug_record_insert(DebugRecord *record, Inst *inst);
void debug_record_erase(DebugRecord *record);
// A detached copy for `function`, which watches the same values.
DebugRecord *debug_record_clone(Function *function, const DebugRecord *record);
// The ring of `first` followed by `second`. Either may be NULL.
DebugRecord *debug_records_join(DebugRecord *first, DebugRecord *second);

// The live record after `record` in the ring that ends at `last`, or the first if `record` is NULL.
DebugRecord *debug_record_after(const DebugRecord *last, const DebugRecord *record);

#define FOR_EACH_RECORD(record, inst) \
  for (DebugRecord *record = (inst)->records ? debug_record_after((inst)->records, NULL) : NULL; record; \
       record = debug_record_after((inst)->records, record))
