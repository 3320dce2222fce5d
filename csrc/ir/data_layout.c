#include "ir/data_layout.h"

#include "ir/type.h"
#include "support/bits.h"

static const LayoutRule default_rules[] = {
    {.letter = 'i', .key = 8},
    {.letter = 'i', .key = 16, .align_log2 = 1, .preferred_align_log2 = 1},
    {.letter = 'i', .key = 32, .align_log2 = 2, .preferred_align_log2 = 2},
    {.letter = 'i', .key = 64, .align_log2 = 2, .preferred_align_log2 = 3},
    {.letter = 'a', .preferred_align_log2 = 3},
    {.letter = 'p', .pointer_bits = 64, .index_bits = 64, .align_log2 = 3, .preferred_align_log2 = 3},
};

static LayoutRule *find_rule(const DataLayout *layout, char letter, uint32_t key) {
  for (uint32_t i = 0; i < layout->rules.count; i++) {
    LayoutRule *rule = &layout->rules.items[i];
    if (rule->letter == letter && rule->key == key) return rule;
  }
  return NULL;
}

static void set_rule(Arena *arena, DataLayout *layout, LayoutRule rule) {
  LayoutRule *old = find_rule(layout, rule.letter, rule.key);
  if (!old) {
    PUSH(arena, &layout->rules, rule);
    return;
  }
  rule.is_non_integral |= old->is_non_integral;
  *old = rule;
}

// An integer takes the rule of the next wider one, or else of the widest.
static LayoutRule integer_rule(const DataLayout *layout, uint32_t bits) {
  LayoutRule wider = {.key = UINT32_MAX}, widest = {0};
  for (uint32_t i = 0; i < layout->rules.count; i++) {
    LayoutRule rule = layout->rules.items[i];
    if (rule.letter != 'i') continue;
    if (rule.key >= bits && rule.key < wider.key) wider = rule;
    if (rule.key > widest.key) widest = rule;
  }
  return wider.letter ? wider : widest;
}

LayoutRule data_layout_rule(const DataLayout *layout, char letter, uint32_t key) {
  if (letter == 'i') return integer_rule(layout, key);
  const LayoutRule *rule = find_rule(layout, letter, key);
  if (!rule && letter == 'p') rule = find_rule(layout, 'p', 0);
  if (rule) return *rule;
  uint8_t natural = (uint8_t)bit_length(((uint64_t)MAX(key, 1U) + 7) / 8 - 1);
  return (LayoutRule){.letter = letter, .key = key, .align_log2 = natural, .preferred_align_log2 = natural};
}

// One specification, such as "p270:32:32": its leading letters, and the numbers between its colons.
enum { MAX_NUMBERS = 32, MAX_RULES = 1024 };
typedef struct Specification {
  Text letters, name;
  uint32_t numbers[MAX_NUMBERS];
  uint32_t count;
} Specification;

static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

// Moves past a "(name)".
static Text take_name(Text text, size_t *at) {
  const char *open = text.bytes + *at;
  const char *close = *at < text.length && *open == '(' ? memchr(open, ')', text.length - *at) : NULL;
  if (!close || close == open + 1) return TEXT("");
  *at += (size_t)(close - open) + 1;
  return (Text){open + 1, (size_t)(close - open) - 1};
}

// Only the first number may be left out, and is then 0. An address space may have a name after it.
static bool split_specification(Text text, Specification *out) {
  size_t at = 0;
  while (at < text.length && text.bytes[at] != ':' && text.bytes[at] != '(' && !is_digit(text.bytes[at])) at++;
  *out = (Specification){.letters = {text.bytes, at}};
  for (; at <= text.length; at++) {
    size_t start = at;
    uint32_t number = 0;
    for (; at < text.length && is_digit(text.bytes[at]); at++) {
      number = number * 10 + (uint32_t)(text.bytes[at] - '0');
      if (number > MAX_ADDRESS_SPACE) return false;
    }
    if (!out->count && text_starts_with(text, TEXT("p"))) out->name = take_name(text, &at);
    if ((at == start && out->count) || out->count == MAX_NUMBERS || (at < text.length && text.bytes[at] != ':'))
      return false;
    out->numbers[out->count++] = number;
  }
  return out->letters.length > 0;
}

static bool to_align_log2(uint32_t bits, uint8_t *align_log2) {
  *align_log2 = bits >= 8 ? (uint8_t)(bit_length(bits / 8) - 1) : 0;
  return bits % 8 == 0 && bits < 1U << 16 && is_power_of_two(bits);
}

static const char *parse_rule(Arena *arena, DataLayout *layout, const Specification *spec) {
  LayoutRule rule = {.letter = spec->letters.bytes[0], .key = spec->numbers[0], .name = spec->name};
  bool is_pointer = rule.letter == 'p';
  uint32_t named;
  if (data_layout_address_space(layout, rule.name, &named)) return "the name of an address space is taken";
  uint32_t first = is_pointer ? 2 : 1;
  if (spec->count <= first || spec->count > (is_pointer ? 5U : 3U)) return "a rule has the wrong number of parts";
  if (!is_pointer && (rule.key == 0) != (rule.letter == 'a')) return "a rule has an invalid size";
  uint32_t align = rule.letter == 'a' && spec->numbers[first] == 0 ? 8 : spec->numbers[first];
  uint32_t preferred = spec->count > first + 1 ? spec->numbers[first + 1] : align;
  if (!to_align_log2(align, &rule.align_log2) || !to_align_log2(preferred, &rule.preferred_align_log2))
    return "an alignment is not a power of two of bytes";
  if (preferred < align) return "a preferred alignment is less than the required one";
  if (rule.letter == 'i' && rule.key == 8 && align != 8) return "i8 must be aligned to one byte";
  if (is_pointer) {
    rule.pointer_bits = spec->numbers[1];
    rule.index_bits = spec->count > 4 ? spec->numbers[4] : rule.pointer_bits;
    rule.is_non_integral = spec->letters.length > 1; // Unstable, or with external state.
    if (rule.index_bits == 0 || rule.index_bits > rule.pointer_bits || rule.pointer_bits > MAX_INT_WIDTH)
      return "a pointer has an invalid size";
  }
  set_rule(arena, layout, rule);
  return NULL;
}

static const char *parse_non_integral(Arena *arena, DataLayout *layout, const Specification *spec) {
  for (uint32_t i = 1; i < spec->count; i++) {
    if (spec->numbers[i] == 0) return "address space 0 cannot be non-integral";
    LayoutRule rule = data_layout_rule(layout, 'p', spec->numbers[i]);
    if (rule.key != spec->numbers[i]) rule.name = TEXT("");
    rule.key = spec->numbers[i];
    rule.is_non_integral = true;
    set_rule(arena, layout, rule);
  }
  return NULL;
}

static const char *parse_specification(Arena *arena, DataLayout *layout, Text text) {
  if (text_starts_with(text, TEXT("m:"))) return text.length == 3 ? NULL : "unknown mangling";
  Specification spec;
  if (!split_specification(text, &spec)) return "a specification is malformed";
  if (layout->rules.count > MAX_RULES) return "there are over 1024 rules";
  if (text_equal(spec.letters, TEXT("ni"))) return parse_non_integral(arena, layout, &spec);
  char letter = text.bytes[0];
  if (spec.letters.length > 1 && letter != 'p' && letter != 'F') return "unknown specifier";
  switch (letter) {
  case 'e':
  case 'E': layout->is_big_endian = letter == 'E'; return NULL;
  case 'P': layout->program_address_space = spec.numbers[0]; return NULL;
  case 'A': layout->alloca_address_space = spec.numbers[0]; return NULL;
  case 'G': layout->global_address_space = spec.numbers[0]; return NULL;
  case 'S': layout->has_stack_align = to_align_log2(spec.numbers[0], &layout->stack_align_log2); return NULL;
  case 'F':
  case 's': return NULL;
  case 'n':
    for (uint32_t i = 0; i < spec.count; i++) PUSH(arena, &layout->native_widths, spec.numbers[i]);
    return NULL;
  case 'i':
  case 'f':
  case 'v':
  case 'a':
  case 'p': return parse_rule(arena, layout, &spec);
  default: return "unknown specifier";
  }
}

const char *data_layout_parse(Arena *arena, Text spelling, DataLayout *layout) {
  *layout = (DataLayout){.spelling = spelling};
  for (size_t i = 0; i < COUNT_OF(default_rules); i++) set_rule(arena, layout, default_rules[i]);
  for (size_t start = 0, end = 0; spelling.length && end <= spelling.length; start = ++end) {
    while (end < spelling.length && spelling.bytes[end] != '-') end++;
    const char *problem = parse_specification(arena, layout, (Text){spelling.bytes + start, end - start});
    if (problem) return problem;
  }
  return NULL;
}

bool data_layout_address_space(const DataLayout *layout, Text name, uint32_t *space) {
  *space = text_equal(name, TEXT("A"))   ? layout->alloca_address_space
           : text_equal(name, TEXT("G")) ? layout->global_address_space
           : text_equal(name, TEXT("P")) ? layout->program_address_space
                                         : UINT32_MAX;
  for (uint32_t i = 0; name.length && i < layout->rules.count; i++)
    if (text_equal(name, layout->rules.items[i].name)) *space = layout->rules.items[i].key;
  return *space != UINT32_MAX;
}

bool data_layout_is_native_width(const DataLayout *layout, uint32_t bits) {
  for (uint32_t i = 0; i < layout->native_widths.count; i++)
    if (layout->native_widths.items[i] == bits) return true;
  return false;
}
