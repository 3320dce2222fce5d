// The tables behind debug_schema.h. A field has one type in all classes, or else FIELD_ANY.
#include "text/debug_schema.h"

static const char *const fields[FIELD_TYPES] = {
    [FIELD_ANY] = "tag type value size offset flags spFlags encoding count lowerBound upperBound stride language "
                  "emissionKind discriminator rank cc virtuality virtualIndex checksumkind",
    [FIELD_NODE] = "scope file baseType types inlinedAt elements unit templateParams declaration retainedNodes "
                   "containingType extraData vtableHolder entity var expr enums retainedTypes globals imports macros "
                   "nodes annotations thrownTypes",
    [FIELD_LIST] = "operands",
    [FIELD_STRING] = "name linkageName filename directory identifier checksum source producer header",
    [FIELD_BOOL] = "isLocal isDefinition isOptimized isUnsigned isImplicitCode exportSymbols defaulted",
    [FIELD_U16] = "column arg",
    [FIELD_U32] = "line scopeLine align runtimeVersion dwarfAddressSpace",
};

static const struct {
  const char *name, *required, *never_null;
  bool is_always_distinct;
} classes[] = {
    {"DILocation", "scope", "scope", false},
    {"DILocalVariable", "scope", "scope", false},
    {"DILexicalBlock", "scope", "scope", false},
    {"DILexicalBlockFile", "scope discriminator", "scope", false},
    {"DILabel", "scope name file line", "scope", false},
    {"DIDerivedType", "tag baseType", "", false},
    {"DICompositeType", "tag", "", false},
    {"DISubroutineType", "types", "", false},
    {"DISubrange", "", "count", false},
    {"DIEnumerator", "name value", "", false},
    {"DITemplateTypeParameter", "type", "", false},
    {"DITemplateValueParameter", "value", "", false},
    {"DIFile", "filename directory", "", false},
    {"DICompileUnit", "file", "file", true},
    {"DIAssignID", "", "", true},
    {"DINamespace", "scope", "", false},
    {"DICommonBlock", "scope", "", false},
    {"DIModule", "scope name", "", false},
    {"DIMacro", "type name", "", false},
    {"DIMacroFile", "file", "", false},
    {"DIGlobalVariableExpression", "var expr", "", false},
    {"DIImportedEntity", "tag scope", "", false},
    {"GenericDINode", "tag", "", false},
};
_Static_assert(COUNT_OF(classes) <= MAX_NODE_CLASSES, "each class has a place");

static FieldSet field_set(const DebugSchema *schema, const char *names) {
  FieldSet set = 0;
  for (Text name; (name = take_word(&names)).length;) {
    char padded[32] = {0};
    text_put(padded, name);
    set |= field_bit(schema, keywords_find(&schema->words, padded, name.length));
  }
  return set;
}

void debug_schema_build(DebugSchema *schema) {
  for (unsigned type = 0; type < FIELD_TYPES; type++) keywords_add(&schema->words, fields[type], WORD_FIELD, type);
  INVARIANT(schema->words.count < 8 * sizeof(FieldSet));
  for (unsigned row = 0; row < COUNT_OF(classes); row++) {
    keywords_add(&schema->words, classes[row].name, WORD_NODE_CLASS, row);
    schema->classes[row] = (NodeClass){field_set(schema, classes[row].required),
                                       field_set(schema, classes[row].never_null), classes[row].is_always_distinct};
  }
}
