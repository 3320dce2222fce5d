// One table says what each attribute needs when two functions differ in it. Any other attribute is free to differ.
#include "transform/inline/compatibility.h"

#include "ir/module.h"

typedef enum Need {
  NEED_NOTHING,
  NEED_EQUAL,
  NEED_IN_CALLER, // If the callee has it.
  NEED_FEATURES,  // The caller has all of the callee's.
  MERGE_EITHER,   // The caller takes it over.
  MERGE_BOTH,     // The caller loses it.
  MERGE_LARGER,   // A number, where absence is the largest.
} Need;

// By the start of an attribute's spelling.
static const struct {
  const char *prefix;
  Need need;
} needs[] = {
    {"\"target-features\"", NEED_FEATURES},
    {"\"target-cpu\"", NEED_IN_CALLER},
    {"\"no-builtin", NEED_IN_CALLER},
    {"null_pointer_is_valid", NEED_IN_CALLER},
    {"strictfp", NEED_EQUAL},
    {"sanitize_", NEED_EQUAL},
    {"disable_sanitizer_instrumentation", NEED_EQUAL},
    {"safestack", NEED_EQUAL},
    {"shadowcallstack", NEED_EQUAL},
    {"noprofile", NEED_EQUAL},
    {"denormal_", NEED_EQUAL},
    {"\"denormal-fp-math", NEED_EQUAL},
    {"\"use-soft-float\"", NEED_EQUAL},
    {"\"sign-return-address", NEED_EQUAL},
    {"\"branch-protection", NEED_EQUAL},
    {"\"aarch64_", NEED_EQUAL},
    {"\"amdgpu-", NEED_EQUAL},
    {"vscale_range", NEED_IN_CALLER},
    {"\"stack-probe-size\"", NEED_IN_CALLER},
    {"ssp", MERGE_EITHER},
    {"noimplicitfloat", MERGE_EITHER},
    {"speculative_load_hardening", MERGE_EITHER},
    {"\"no-jump-tables\"=\"true\"", MERGE_EITHER},
    {"\"probe-stack\"", MERGE_EITHER},
    {"\"no-infs-fp-math\"", MERGE_BOTH},
    {"\"no-nans-fp-math\"", MERGE_BOTH},
    {"\"no-signed-zeros-fp-math\"", MERGE_BOTH},
    {"\"unsafe-fp-math\"", MERGE_BOTH},
    {"\"approx-func-fp-math\"", MERGE_BOTH},
    {"\"less-precise-fpmad\"", MERGE_BOTH},
    {"\"min-legal-vector-width\"", MERGE_LARGER},
};

static bool has_spelling(const AttributeSet *set, Text spelling) {
  for (uint32_t at = 0; set && at < set->count; at++)
    if (text_equal(set->items[at].spelling, spelling)) return true;
  return false;
}

// What an attribute of one function needs, given the other's set.
static Need need_of(const Attribute *attribute, const AttributeSet *other) {
  if (attribute->kind < ATTR_STRING) {
    const uint64_t listed = ATTR_BIT(ATTR_NULL_IS_VALID) | ATTR_BIT(ATTR_STRICT_FP) | ATTR_BIT(ATTR_SANITIZE_ADDRESS) |
                            ATTR_BIT(ATTR_SANITIZE_HWADDRESS) | ATTR_BIT(ATTR_SANITIZE_MEMORY) |
                            ATTR_BIT(ATTR_SANITIZE_THREAD);
    if (!(listed & ATTR_BIT(attribute->kind))) return NEED_NOTHING;
  }
  if (has_spelling(other, attribute->spelling)) return NEED_NOTHING;
  for (size_t at = 0; at < COUNT_OF(needs); at++)
    if (text_starts_with(attribute->spelling, text_of(needs[at].prefix))) return needs[at].need;
  return NEED_NOTHING;
}

static Text features_of(const Function *function) {
  const Attribute *features = attributes_find_named(function->attributes.function, TEXT("\"target-features\""));
  return features ? attribute_argument(features) : TEXT("");
}

static Text take_feature(Text *list) {
  const char *comma = memchr(list->bytes, ',', list->length);
  Text feature = {list->bytes, comma ? (size_t)(comma - list->bytes) : list->length};
  *list = text_after(*list, feature.length + (comma != NULL));
  return feature;
}

// Whether each feature of `part` that has the given sign is in `whole`.
static bool has_features_of(Text whole, Text part, char sign) {
  while (part.length) {
    Text wanted = take_feature(&part), rest = whole;
    bool found = !wanted.length || wanted.bytes[0] != sign;
    while (!found && rest.length) found = text_equal(take_feature(&rest), wanted);
    if (!found) return false;
  }
  return true;
}

// On x86 and AArch64 a feature only adds instructions. Elsewhere it may change the mode, as ARM's "thumb-mode" does.
static bool features_allow_inlining(const Function *caller, const Function *callee) {
  Text triple = module_of(&caller->value)->triple, outer = features_of(caller), inner = features_of(callee);
  bool is_additive = !triple.length || text_starts_with(triple, TEXT("x86_64")) ||
                     (triple.length > 3 && memcmp(triple.bytes + 2, "86", 2) == 0) ||
                     text_starts_with(triple, TEXT("aarch64")) || text_starts_with(triple, TEXT("arm64"));
  if (!is_additive) return !inner.length;
  return has_features_of(outer, inner, '+') && has_features_of(inner, outer, '-');
}

bool have_same_features(const Function *caller, const Function *callee) {
  return caller->attributes.function == callee->attributes.function ||
         text_equal(features_of(caller), features_of(callee));
}

bool attributes_allow_inlining(const Function *caller, const Function *callee) {
  const AttributeSet *outer = caller->attributes.function, *inner = callee->attributes.function;
  if (outer == inner) return true;
  for (uint32_t at = 0; inner && at < inner->count; at++) {
    Need need = need_of(&inner->items[at], outer);
    if (need == NEED_EQUAL || need == NEED_IN_CALLER) return false;
    if (need == NEED_FEATURES && !features_allow_inlining(caller, callee)) return false;
  }
  for (uint32_t at = 0; outer && at < outer->count; at++)
    if (need_of(&outer->items[at], inner) == NEED_EQUAL) return false;
  return true;
}

static bool survives(const Attribute *attribute, const void *inner) {
  Need need = need_of(attribute, inner);
  return need != MERGE_BOTH && (need != MERGE_LARGER || attributes_find_named(inner, attribute_name(attribute)));
}

static bool is_larger(const Attribute *a, const Attribute *b) {
  return a->spelling.length != b->spelling.length ? a->spelling.length > b->spelling.length
                                                  : text_compare(a->spelling, b->spelling) > 0;
}

static bool is_no_stack_protector(const Attribute *attribute, const void *unused) {
  (void)unused;
  return !text_starts_with(attribute->spelling, TEXT("ssp"));
}

static int protection_of(const AttributeSet *set) {
  return has_spelling(set, TEXT("sspreq"))      ? 3
         : has_spelling(set, TEXT("sspstrong")) ? 2
                                                : has_spelling(set, TEXT("ssp"));
}

static const AttributeSet *take_over(Module *module, const AttributeSet *outer, const AttributeSet *inner,
                                     const Attribute *attribute) {
  Need need = need_of(attribute, outer);
  if (need != MERGE_EITHER && need != MERGE_LARGER) return outer;
  if (!is_no_stack_protector(attribute, NULL)) {
    // A function without a protector may be the one that sets up the canary.
    if (!protection_of(outer) || protection_of(outer) >= protection_of(inner)) return outer;
    outer = attributes_filter(module, outer, is_no_stack_protector, NULL);
  }
  const Attribute *own = attributes_find_named(outer, attribute_name(attribute));
  if (need == MERGE_LARGER && !(own && is_larger(attribute, own))) return outer;
  return attributes_with(module, outer, *attribute);
}

void merge_inlined_attributes(Function *caller, const Function *callee) {
  Module *module = module_of(&caller->value);
  const AttributeSet *outer = caller->attributes.function, *inner = callee->attributes.function;
  if (outer == inner) return;
  outer = attributes_filter(module, outer, survives, inner);
  for (uint32_t at = 0; inner && at < inner->count; at++) outer = take_over(module, outer, inner, &inner->items[at]);
  // The callee's loops may be meant to run for ever.
  if (callee->block_count > 1 && !function_has(callee, ATTR_MUST_PROGRESS) && !function_has(callee, ATTR_WILL_RETURN))
    outer = attributes_without(module, outer, ATTR_BIT(ATTR_MUST_PROGRESS));
  caller->attributes.function = outer;
}
