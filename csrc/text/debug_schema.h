// The specialized metadata nodes of LLVM 14 to 22 and their fields. A class or a field that is not here is carried.
#pragma once

#include "text/keywords.h"

typedef enum FieldType {
  FIELD_ANY,
  FIELD_NODE,
  FIELD_LIST,
  FIELD_STRING,
  FIELD_BOOL,
  FIELD_U16,
  FIELD_U32,
  FIELD_TYPES
} FieldType;

// A bit for each field, by its index among the words.
typedef uint128 FieldSet;

typedef struct NodeClass {
  FieldSet required, never_null;
  bool is_always_distinct;
} NodeClass;

enum { MAX_NODE_CLASSES = 24 };

typedef struct DebugSchema {
  Keywords words; // A WORD_FIELD's value is its FieldType, and a WORD_NODE_CLASS's is its index below.
  NodeClass classes[MAX_NODE_CLASSES];
} DebugSchema;

// Fills a zeroed schema.
void debug_schema_build(DebugSchema *schema);

static inline FieldSet field_bit(const DebugSchema *schema, const Keyword *field) {
  return (FieldSet)1 << (field - schema->words.entries);
}
