// Attributes of functions, parameters and calls. Sets are immutable and interned; NULL is the empty set.
// An attribute that is not in the table survives as its spelling.
#pragma once

#include "ir/forward.h"

// Identifier, spelling. A set's `present` has one bit for each, so there are at most 64.
#define ATTRIBUTES(X) \
  X(ALIGN, "align") \
  X(ALLOC_ALIGN, "allocalign") \
  X(ALLOC_KIND, "allockind") \
  X(ALLOC_POINTER, "allocptr") \
  X(ALLOC_SIZE, "allocsize") \
  X(ALWAYS_INLINE, "alwaysinline") \
  X(BUILTIN, "builtin") \
  X(BY_REF, "byref") \
  X(BY_VALUE, "byval") \
  X(COLD, "cold") \
  X(CONVERGENT, "convergent") \
  X(DEAD_ON_RETURN, "dead_on_return") \
  X(DEAD_ON_UNWIND, "dead_on_unwind") \
  X(DEREFERENCEABLE, "dereferenceable") \
  X(DEREFERENCEABLE_OR_NULL, "dereferenceable_or_null") \
  X(ELEMENT_TYPE, "elementtype") \
  X(IMMEDIATE, "immarg") \
  X(IN_ALLOCA, "inalloca") \
  X(INLINE_HINT, "inlinehint") \
  X(IN_REGISTER, "inreg") \
  X(MEMORY, "memory") \
  X(MIN_SIZE, "minsize") \
  X(MUST_PROGRESS, "mustprogress") \
  X(NAKED, "naked") \
  X(NEST, "nest") \
  X(NO_ALIAS, "noalias") \
  X(NO_BUILTIN, "nobuiltin") \
  X(NO_CAPTURE, "nocapture") \
  X(NO_DUPLICATE, "noduplicate") \
  X(NO_FP_CLASS, "nofpclass") \
  X(NO_FREE, "nofree") \
  X(NO_INLINE, "noinline") \
  X(NO_MERGE, "nomerge") \
  X(NON_NULL, "nonnull") \
  X(NO_RECURSE, "norecurse") \
  X(NO_RETURN, "noreturn") \
  X(NO_SYNC, "nosync") \
  X(NO_UNDEF, "noundef") \
  X(NO_UNWIND, "nounwind") \
  X(NULL_IS_VALID, "null_pointer_is_valid") \
  X(OPT_NONE, "optnone") \
  X(OPT_SIZE, "optsize") \
  X(PREALLOCATED, "preallocated") \
  X(PRESPLIT_COROUTINE, "presplitcoroutine") \
  X(RANGE, "range") \
  X(READ_NONE, "readnone") \
  X(READ_ONLY, "readonly") \
  X(RETURNED, "returned") \
  X(RETURNS_TWICE, "returns_twice") \
  X(SANITIZE_ADDRESS, "sanitize_address") \
  X(SANITIZE_HWADDRESS, "sanitize_hwaddress") \
  X(SANITIZE_MEMORY, "sanitize_memory") \
  X(SANITIZE_THREAD, "sanitize_thread") \
  X(SIGN_EXTEND, "signext") \
  X(SPECULATABLE, "speculatable") \
  X(STRICT_FP, "strictfp") \
  X(STRUCT_RETURN, "sret") \
  X(SWIFT_ERROR, "swifterror") \
  X(WILL_RETURN, "willreturn") \
  X(WRITABLE, "writable") \
  X(WRITE_ONLY, "writeonly") \
  X(ZERO_EXTEND, "zeroext")

// "captures(none)" is ATTR_NO_CAPTURE; any other "captures(...)" is ATTR_OTHER.
typedef enum AttributeKind {
#define X(identifier, spelling) ATTR_##identifier,
  ATTRIBUTES(X)
#undef X
      ATTR_STRING, // "key" or "key"="value"
  ATTR_OTHER,
} AttributeKind;

#define ATTR_BIT(kind) ((uint64_t)1 << (kind))

// Those whose failure makes the value poison.
#define POISONING_ATTRIBUTES \
  (ATTR_BIT(ATTR_ALIGN) | ATTR_BIT(ATTR_NON_NULL) | ATTR_BIT(ATTR_RANGE) | ATTR_BIT(ATTR_NO_FP_CLASS))
// Those whose failure is undefined behaviour.
#define GUARDED_ATTRIBUTES \
  (ATTR_BIT(ATTR_NO_UNDEF) | ATTR_BIT(ATTR_DEREFERENCEABLE) | ATTR_BIT(ATTR_DEREFERENCEABLE_OR_NULL))

// What a call may do to memory: a read and a write bit for each class of location.
typedef uint8_t MemoryEffects;
enum {
  READS_ARGUMENTS = 1 << 0,
  WRITES_ARGUMENTS = 1 << 1,
  READS_INACCESSIBLE = 1 << 2,
  WRITES_INACCESSIBLE = 1 << 3,
  READS_OTHER = 1 << 4,
  WRITES_OTHER = 1 << 5,
  ON_ARGUMENTS = READS_ARGUMENTS | WRITES_ARGUMENTS,
  ON_INACCESSIBLE = READS_INACCESSIBLE | WRITES_INACCESSIBLE,
  ON_OTHER = READS_OTHER | WRITES_OTHER,
  READS_ANY = READS_ARGUMENTS | READS_INACCESSIBLE | READS_OTHER,
  WRITES_ANY = WRITES_ARGUMENTS | WRITES_INACCESSIBLE | WRITES_OTHER,
  ANY_EFFECT = READS_ANY | WRITES_ANY,
};

typedef struct Attribute {
  AttributeKind kind;
  Text spelling;         // As it is written outside a group: "align 8", not "align=8".
  const Type *type;      // Of byval, sret, range and the like.
  uint64_t number;       // The first number in it: bytes of align and dereferenceable, the first index of allocsize.
  const Text *own_group; // "#N" of a group that holds it alone, if it can be read only inside one.
} Attribute;

struct AttributeSet {
  uint64_t present;
  MemoryEffects memory; // What a function's set allows, by "memory(...)" or by the words older than LLVM 16.
  bool has_given_spelling;
  uint32_t count;
  Text spelling; // All items, or "#N" for a set that is exactly that group.
  Attribute items[];
};

// The attributes of a function or of a call. Immutable once shared: replace the whole list to change it.
typedef struct AttributeList {
  const AttributeSet *function, *result;
  const AttributeSet *const *parameters; // May be shorter than the list of arguments.
  uint32_t parameter_count;
} AttributeList;

// Classifies a well-formed spelling, which the result borrows. `type` may be NULL.
Attribute attribute_from(Text spelling, const Type *type);
// `group` is "#N" or empty. Everything is copied.
const AttributeSet *attribute_set(Module *module, const Attribute *items, uint32_t count, Text group);
// Adds an attribute, in place of any of the same name.
const AttributeSet *attributes_with(Module *module, const AttributeSet *set, Attribute added);
// Keeps the attributes that `keep` accepts.
const AttributeSet *attributes_filter(Module *module, const AttributeSet *set,
                                      bool (*keep)(const Attribute *attribute, const void *state), const void *state);
// `kinds` is a union of ATTR_BIT.
const AttributeSet *attributes_without(Module *module, const AttributeSet *set, uint64_t kinds);

static inline bool attributes_have(const AttributeSet *set, AttributeKind kind) {
  return set && (set->present & ATTR_BIT(kind));
}

// The word before any argument, or a string attribute's key with its quotes.
Text attribute_name(const Attribute *attribute);
// What stands between its parentheses, or between the quotes of a string attribute's value.
Text attribute_argument(const Attribute *attribute);
// These give NULL, or 0, if it is absent.
const Attribute *attributes_find(const AttributeSet *set, AttributeKind kind);
const Attribute *attributes_find_named(const AttributeSet *set, Text name);
uint64_t attributes_number(const AttributeSet *set, AttributeKind kind);
// The half-open, possibly wrapping interval of a "range" of up to 128 bits.
bool attributes_range(const AttributeSet *set, uint128 *low, uint128 *high);

static inline const AttributeSet *parameter_attributes(const AttributeList *list, uint32_t index) {
  return index < list->parameter_count ? list->parameters[index] : NULL;
}
