// What a module keeps of its text: the input, which names and metadata borrow from, and the entities that only the
// reader and the writer know. It is complete before any worker runs, and they only read it.
#pragma once

#include "ir/module.h"
#include "text/debug_schema.h"
#include "text/source.h"

// The first releases that print these.
enum { FIRST_WITH_DEBUG_RECORDS = 19, FIRST_WITH_SPLAT = 20, FIRST_WITH_IMPLICIT_INTRINSICS = 21 };

typedef VECTOR(Text) TextVector;
typedef VECTOR(Attribute) Attributes;

// A named struct, or a name for another type.
typedef struct TypeName {
  Text spelling;
  const Type *type;
  const char *first_mention;
  bool is_defined;
} TypeName;

typedef struct AttributeGroup {
  Text spelling; // "#N"
  Attributes items;
  const AttributeSet *set;
} AttributeGroup;

typedef VECTOR(AttributeGroup *) AttributeGroups;

typedef struct ModuleText {
  Source source;
  Keywords keywords;
  DebugSchema schema;

  // Whole lines, without their ends.
  TextVector assembly, comdats, named_metadata, summaries;
  Text source_name;            // Quoted.
  const char *inferred_layout; // The bytes of a layout that only follows from the triple.
  VECTOR(TypeName *) types;    // In order of definition.
  uint32_t read_struct_count;  // The module's named types past these were made later.
  TextMap type_names;          // To TypeName.
  AttributeGroups groups;
  Map groups_by_number;
  AttributeGroups own_groups; // One for each unknown word, written only once a set that holds one has been edited.
  TextMap own_groups_by_word;
  bool has_block_addresses;
  struct Spool *spool;       // Of a stream.
  uint32_t debug_call_kinds; // Of the functions that are already printed: see Printer.
} ModuleText;

// Made on first need. Any thread may ask.
ModuleText *module_text(Module *module);

static inline bool has_written_layout(const Module *module, const ModuleText *text) {
  return module->layout.spelling.length && module->layout.spelling.bytes != text->inferred_layout;
}
