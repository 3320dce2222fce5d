#include "ir/debug_record.h"

#include "ir/function.h"

DebugRecord *debug_record_create(Function *function, DebugRecordKind kind, uint32_t value_count) {
  DebugRecord *record = arena_zeroed(function_arena(function), sizeof *record + array_bytes(value_count, sizeof(Use)));
  record->next = record;
  record->kind = kind;
  record->value_count = value_count;
  record->address.record = record;
  for (uint32_t i = 0; i < value_count; i++) record->values[i].record = record;
  function->has_debug_records = true;
  return record;
}

DebugRecord *debug_records_join(DebugRecord *first, DebugRecord *second) {
  if (!first || !second) return first ? first : second;
  DebugRecord *head = first->next;
  first->next = second->next;
  second->next = head;
  return second;
}

void debug_record_insert(DebugRecord *record, Inst *inst) { inst->records = debug_records_join(inst->records, record); }

void debug_record_erase(DebugRecord *record) {
  record->is_erased = true;
  use_clear(&record->address);
  for (uint32_t i = 0; i < record->value_count; i++) use_clear(&record->values[i]);
}

DebugRecord *debug_record_clone(Function *function, const DebugRecord *record) {
  DebugRecord *copy = debug_record_create(function, record->kind, record->value_count);
  *copy = *record;
  copy->next = copy;
  copy->address = (Use){.record = copy};
  if (record->address.value) watcher_set(&copy->address, record->address.value);
  for (uint32_t i = 0; i < record->value_count; i++) watcher_set(&copy->values[i], record->values[i].value);
  return copy;
}

DebugRecord *debug_record_after(const DebugRecord *last, const DebugRecord *record) {
  while (record != last) {
    DebugRecord *next = record ? record->next : last->next;
    if (!next->is_erased) return next;
    record = next;
  }
  return NULL;
}
