// An entry's bit may be set in more rows than it needs, since the matcher checks everything again.
#include "transform/combine/rules/index.h"

#include "ir/call.h"
#include "ir/constant.h"
#include "support/hash.h"

// The rows of FEATURE_TRAITS are the subsets of these.
enum { HAS_EQUAL_OPERANDS = 1 << 0, IS_ON_BOOLS = 1 << 1, TRAIT_ROWS = 1 << 2 };

// The bits of an instruction's surroundings. Its own flags come first. An inner value is an operand of an operand.
enum {
  BIT_KNOWN = FLAG_COUNT,
  BIT_REPEAT, // Some value is twice among the operands and the inner values.
  BIT_BOOL_RESULT,
  BIT_INNER_BOOL,
  BIT_INNER_CONSTANT,
  BIT_INNER_OPCODES, // Several opcodes share each bit from here on.
};

enum { MAX_LITERAL_DEPTH = 3, FEW_LITERALS = 32 };

// What an entry asks of the root.
typedef struct Wants {
  uint8_t first_key[MAX_RULE_OPERANDS], last_key[MAX_RULE_OPERANDS]; // A range of keys, or 0 for any.
  uint8_t traits;
  uint64_t needs;
  uint8_t literal_row, literal_depth; // Of an uncommon integer in it; the depth is 0 without one.
} Wants;

static uint32_t step_key(const Step *step) {
  if (step->kind == STEP_SPLAT) return OP_SHUFFLEVECTOR;
  return step->opcode == OP_CALL ? KEY_FIRST_INTRINSIC + step->detail : step->opcode;
}

static uint32_t integer_key(const Value *constant) {
  uint128 bits = const_bits(constant);
  uint32_t width = (uint32_t)constant->type->bits;
  if (bits <= 1) return bits == 0 ? KEY_ZERO : width == 1 ? KEY_ANY_NUMBER : KEY_ONE;
  return bits == low_bits(width) ? KEY_ALL_ONES : KEY_NUMBER;
}

static uint8_t comparison_key(Predicate predicate) {
  if (predicate_is_equality(predicate)) return predicate == ICMP_EQ ? KEY_EQUAL : KEY_UNEQUAL;
  return predicate_is_signed(predicate) ? KEY_SIGNED : KEY_UNSIGNED;
}

static inline uint32_t value_key(const Value *value) {
  if (value->opcode == OP_ICMP) return comparison_key(as_inst(value)->predicate);
  if (is_local(value)) return value->opcode == OP_CALL ? KEY_FIRST_INTRINSIC + intrinsic_of(value) : value->opcode;
  value = strip_splat(value);
  switch (value->kind) {
  case VALUE_INT: return integer_key(value);
  case VALUE_FLOAT: return KEY_NUMBER;
  case VALUE_SPELLED:
  case VALUE_AGGREGATE: return KEY_ANY_NUMBER;
  case VALUE_UNDEF: return KEY_UNDEF;
  case VALUE_POISON: return KEY_POISON;
  case VALUE_NULL: return KEY_NULL;
  default: return OP_NONE;
  }
}

static inline uint64_t bit_if(bool condition, uint32_t bit) { return (uint64_t)condition << bit; }
static inline uint64_t value_bit(const Value *value) { return bit_if(true, hash_pointer(0, value) % 64); }
static inline uint64_t opcode_bit(Opcode opcode) {
  return bit_if(true, BIT_INNER_OPCODES + opcode % (64 - BIT_INNER_OPCODES));
}

// It may wrongly find a repeat. Vectors that differ in undefined lanes can match as the same, so they always are one.
uint64_t surroundings_of(const Inst *inst) {
  uint64_t found = inst->flags | bit_if(true, BIT_KNOWN) | bit_if(type_is_bool(inst->type->scalar), BIT_BOOL_RESULT);
  uint64_t seen = 0, repeated = 0;
  for (uint32_t i = 0; i < MIN(inst->operand_count, MAX_RULE_OPERANDS); i++) {
    const Value *value = operand(inst, i);
    repeated |= (seen & value_bit(value)) | type_is_vector(value->type);
    seen |= value_bit(value);
    if (!opcode_is(value->opcode, IS_PURE | IS_CALL)) continue;
    for (uint32_t j = 0; j < MIN(as_inst(value)->operand_count, MAX_RULE_OPERANDS); j++) {
      const Value *inner = operand(as_inst(value), j);
      repeated |= seen & value_bit(inner);
      seen |= value_bit(inner);
      found |= opcode_bit(inner->opcode) | bit_if(is_constant(inner), BIT_INNER_CONSTANT) |
               bit_if(type_is_bool(inner->type->scalar), BIT_INNER_BOOL);
    }
  }
  return found | bit_if(repeated, BIT_REPEAT);
}

bool index_find(const RuleIndex *index, const Inst *inst, Intrinsic intrinsic, bool only_simple, Candidates *found) {
  uint32_t key = intrinsic ? KEY_FIRST_INTRINSIC + intrinsic : inst->opcode;
  const Bucket *bucket = index->buckets[only_simple ? FIRST_SIMPLE_BUCKET + key : key];
  if (!bucket) return false;
  size_t words = bucket->sizes.words;
  uint32_t count = inst->operand_count;
  for (uint32_t i = 0; i < MAX_RULE_OPERANDS; i++) {
    size_t row = i < count ? bucket->row_of_key[i][value_key(operand(inst, i))] : 0;
    found->rows[i] = bucket->rows[i] + row * words;
  }
  size_t traits = 0;
  if (count > 1 && operand(inst, 0) == operand(inst, 1)) traits |= HAS_EQUAL_OPERANDS;
  if (type_is_bool(operand(inst, inst->opcode == OP_SELECT)->type->scalar)) traits |= IS_ON_BOOLS;
  found->rows[FEATURE_PREDICATE] = bucket->rows[FEATURE_PREDICATE] + inst->predicate * words;
  found->rows[FEATURE_TRAITS] = bucket->rows[FEATURE_TRAITS] + traits * words;
  found->bucket = bucket;
  found->inst = inst;
  found->surroundings = 0;
  found->has_hashes = false;
  return true;
}

static uint8_t literal_row(uint128 bits) { return (uint8_t)(hash_mix(0, (uint64_t)bits) % LITERAL_ROWS); }

static void add_hashes(const Inst *inst, uint32_t depth, uint64_t *hashes) {
  for (uint32_t i = 0; i < MIN(inst->operand_count, MAX_RULE_OPERANDS); i++) {
    const Value *value = strip_splat(operand(inst, i));
    if (value->kind == VALUE_INT) {
      bitset_add(hashes, literal_row(const_bits(value)));
      bitset_add(hashes, literal_row((uint128)const_signed_value(value)));
    } else if (value->kind == VALUE_AGGREGATE || value->kind == VALUE_SPELLED) {
      memset(hashes, 0xff, LITERAL_ROWS / 8);
    } else if (depth > 1 && opcode_is(value->opcode, IS_PURE | IS_CALL)) {
      add_hashes(as_inst(value), depth - 1, hashes);
    }
  }
}

uint64_t keep_by_literal(Candidates *found, uint32_t word, uint64_t bits) {
  const uint64_t *column = found->bucket->rows[BY_LITERAL] + word;
  size_t words = found->bucket->sizes.words;
  uint64_t kept = ~column[LITERAL_ROWS * words];
  if (!(bits & ~kept)) return bits;
  if (!found->has_hashes) {
    memset(found->hashes, 0, sizeof found->hashes);
    add_hashes(found->inst, found->bucket->sizes.literal_depth, found->hashes);
    found->has_hashes = true;
  }
  for (size_t part = 0; part < COUNT_OF(found->hashes); part++)
    for (uint64_t rows = found->hashes[part]; rows; rows &= rows - 1)
      kept |= column[(part * 64 + trailing_zeros(rows, 64)) * words];
  return bits & kept;
}

bool case_calls_script(const CaseHeader *header) {
  const Term *terms = case_at(header).terms;
  for (uint32_t i = 0; i < header->terms; i++)
    if (terms[i].op == TERM_LUA) return true;
  return false;
}

static bool case_is_simple(const Case *code) {
  const CaseHeader *header = code->header;
  bool makes_no_ir = header->makes == 0 || (header->makes == 1 && code->makes[0].kind < MAKE_LUA);
  return makes_no_ir && !case_calls_script(header);
}

static void want_literal(const Case *code, const Step *step, uint8_t *first, uint8_t *last) {
  const Term *term = &code->terms[step->detail];
  uint128 bits = literal_bits(code, term);
  *first = *last = KEY_NUMBER;
  if (term->op == TERM_REAL) return;
  if (bits + 1 <= 2)
    *first = *last = bits == 0 ? KEY_ZERO : bits == 1 ? KEY_ONE : KEY_ALL_ONES;
  else if (is_power_of_two(bits + 1))
    *first = KEY_ALL_ONES;
}

static void want_comparison(const Step *step, uint8_t *first, uint8_t *last) {
  for (uint32_t predicate = ICMP_EQ; predicate < PREDICATE_COUNT; predicate++) {
    if (!step_allows(step, (Predicate)predicate)) continue;
    *last = comparison_key((Predicate)predicate);
    if (!*first) *first = *last;
  }
}

static void want_operand(const Case *code, const Step *step, uint8_t *first, uint8_t *last) {
  if (step->kind == STEP_SAME) step = &code->steps[step->detail];
  if (step->kind == STEP_INST && step->opcode == OP_ICMP) {
    want_comparison(step, first, last);
    return;
  }
  switch (step->kind) {
  case STEP_CONSTANT: *first = KEY_ZERO, *last = KEY_NUMBER; break;
  case STEP_LITERAL: want_literal(code, step, first, last); break;
  case STEP_UNDEF: *first = *last = KEY_UNDEF; break;
  case STEP_POISON: *first = *last = KEY_POISON; break;
  case STEP_NULL: *first = *last = KEY_NULL; break;
  case STEP_INST:
  case STEP_SPLAT: *first = *last = (uint8_t)step_key(step); break;
  default: break;
  }
}

// A splat is two instructions, so it is not looked into.
static void want_uncommon_literal(const Case *code, Wants *wants) {
  uint32_t depths[MAX_STEPS];
  depths[0] = 0;
  for (uint32_t i = 1; i < code->header->steps; i++) {
    const Step *step = &code->steps[i];
    depths[i] = depths[step->parent] + (code->steps[step->parent].kind == STEP_SPLAT ? MAX_STEPS : 1);
    if (step->kind != STEP_LITERAL || depths[i] > MAX_LITERAL_DEPTH) continue;
    const Term *term = &code->terms[step->detail];
    uint128 bits = literal_bits(code, term);
    if (term->op == TERM_REAL || bits + 1 <= 2 || (wants->literal_depth && bits + 256 < 512)) continue;
    wants->literal_row = literal_row(bits);
    wants->literal_depth = (uint8_t)depths[i];
  }
}

static bool is_nearby(const Case *code, const Step *step) {
  const Step *parent = &code->steps[step->parent];
  return step != code->steps && parent->kind == STEP_INST && (step->parent == 0 || parent->parent == 0);
}

static bool wants_bool(const Case *code, const Step *step) {
  return !(step->traits & STEP_IS_PAIR) && read_two(code->elements[step->element].width) == 1;
}

static uint64_t needs_of(const Case *code) {
  uint64_t needs = read_two(code->steps->flags) | bit_if(wants_bool(code, code->steps), BIT_BOOL_RESULT);
  for (const Step *step = code->steps + 1; step < code->steps + code->header->steps; step++) {
    if (!is_nearby(code, step)) continue;
    needs |= bit_if(step->kind == STEP_SAME && is_nearby(code, &code->steps[step->detail]), BIT_REPEAT);
    if (step->parent == 0) continue;
    if (step->kind == STEP_INST) needs |= opcode_bit(step->opcode);
    needs |= bit_if(step->kind >= STEP_CONSTANT && step->kind <= STEP_NULL, BIT_INNER_CONSTANT);
    needs |= bit_if(wants_bool(code, step), BIT_INNER_BOOL);
  }
  return needs;
}

static Wants wants_of(const char *bytecode, const Entry *entry) {
  Case code = case_at(entry_case(bytecode, entry));
  const Step *root = code.steps;
  Wants wants = {0};
  if (root->kind == STEP_SPLAT) return wants;
  want_uncommon_literal(&code, &wants);
  wants.needs = needs_of(&code);
  for (uint32_t i = 1; i < code.header->steps; i++) {
    const Step *step = &code.steps[i];
    if (step->parent != 0) continue;
    uint32_t place = step->operand < 2 ? step->operand ^ entry->is_swapped : step->operand;
    want_operand(&code, step, &wants.first_key[place], &wants.last_key[place]);
    if (step->kind == STEP_SAME && step->detail == 1 && step->operand == 1) wants.traits |= HAS_EQUAL_OPERANDS;
    if (step->operand == (root->opcode == OP_SELECT) && wants_bool(&code, step)) wants.traits |= IS_ON_BOOLS;
  }
  return wants;
}

static bool is_number_key(uint32_t key) { return key >= KEY_ZERO && key <= KEY_NUMBER; }

static uint64_t *add_rows(Arena *arena, Bucket *bucket, uint32_t set, size_t count) {
  bucket->sizes.rows[set] = (uint32_t)count;
  return bucket->rows[set] = NEW_ARRAY(arena, uint64_t, count * bucket->sizes.words);
}

static void fill_operand_rows(Arena *arena, Bucket *bucket, const Wants *wants, uint32_t place) {
  uint8_t *row_of_key = bucket->row_of_key[place];
  size_t row_count = 1, words = bucket->sizes.words;
  for (uint32_t i = 0; i < bucket->sizes.entries; i++) {
    uint32_t first = wants[i].first_key[place];
    for (uint32_t key = first; key && key <= wants[i].last_key[place]; key++)
      if (!row_of_key[key]) row_of_key[key] = (uint8_t)row_count++;
    if (is_number_key(first) && !row_of_key[KEY_ANY_NUMBER]) row_of_key[KEY_ANY_NUMBER] = (uint8_t)row_count++;
  }
  uint64_t *rows = add_rows(arena, bucket, place, row_count);
  for (uint32_t i = 0; i < bucket->sizes.entries; i++) {
    uint32_t first = wants[i].first_key[place];
    for (uint32_t key = first; key <= wants[i].last_key[place]; key++) bitset_add(rows + row_of_key[key] * words, i);
    if (is_number_key(first)) bitset_add(rows + row_of_key[KEY_ANY_NUMBER] * words, i);
  }
  for (size_t row = 1; row < row_count; row++)
    for (size_t word = 0; word < words; word++) rows[row * words + word] |= rows[word];
}

static void fill_predicate_rows(Arena *arena, const char *code, Bucket *bucket, uint32_t key) {
  size_t words = bucket->sizes.words;
  bool compares = key == OP_ICMP || key == OP_FCMP;
  uint64_t *rows = add_rows(arena, bucket, FEATURE_PREDICATE, compares ? PREDICATE_COUNT : 1);
  if (!compares) memset(rows, 0xff, words * sizeof *rows);
  uint32_t first = key == OP_ICMP ? ICMP_EQ : 0, limit = key == OP_FCMP ? ICMP_EQ : compares ? PREDICATE_COUNT : 0;
  for (uint32_t predicate = first; predicate < limit; predicate++) {
    const Predicate seen[2] = {(Predicate)predicate, predicate_swapped((Predicate)predicate)};
    for (uint32_t i = 0; i < bucket->sizes.entries; i++) {
      const Entry *entry = &bucket->entries[i];
      if (step_allows(case_steps(entry_case(code, entry)), seen[entry->is_swapped]))
        bitset_add(rows + predicate * words, i);
    }
  }
}

static void fill_trait_rows(Arena *arena, Bucket *bucket, const Wants *wants) {
  size_t words = bucket->sizes.words;
  uint64_t *rows = add_rows(arena, bucket, FEATURE_TRAITS, TRAIT_ROWS);
  for (uint32_t i = 0; i < bucket->sizes.entries; i++) bitset_add(rows + wants[i].traits * words, i);
  for (size_t word = 0; word < words; word++)
    for (size_t trait = 1; trait < TRAIT_ROWS; trait *= 2)
      for (size_t row = 0; row < TRAIT_ROWS; row++) rows[(row | trait) * words + word] |= rows[row * words + word];
}

static void fill_literal_rows(Arena *arena, Bucket *bucket, const Wants *wants) {
  size_t count = 0, words = bucket->sizes.words;
  for (uint32_t i = 0; i < bucket->sizes.entries; i++) count += wants[i].literal_depth > 0;
  if (count <= FEW_LITERALS) return;
  uint64_t *rows = add_rows(arena, bucket, BY_LITERAL, LITERAL_ROWS + 1);
  for (uint32_t i = 0; i < bucket->sizes.entries; i++) {
    if (!wants[i].literal_depth) continue;
    bitset_add(rows + wants[i].literal_row * words, i);
    bitset_add(rows + LITERAL_ROWS * words, i);
    bucket->sizes.literal_depth = MAX(bucket->sizes.literal_depth, wants[i].literal_depth);
  }
}

static void fill_rows(Arena *arena, const char *code, Bucket *bucket, uint32_t key, Wants *wants) {
  bucket->sizes.words = (uint32_t)bitset_words(bucket->sizes.entries);
  bucket->needs = UNSET_ARRAY(arena, uint64_t, bucket->sizes.entries);
  for (uint32_t i = 0; i < bucket->sizes.entries; i++) {
    wants[i] = wants_of(code, &bucket->entries[i]);
    bucket->needs[i] = wants[i].needs;
  }
  for (uint32_t place = 0; place < MAX_RULE_OPERANDS; place++) fill_operand_rows(arena, bucket, wants, place);
  fill_predicate_rows(arena, code, bucket, key);
  fill_trait_rows(arena, bucket, wants);
  fill_literal_rows(arena, bucket, wants);
}

enum { KEY_TABLE_BYTES = MAX_RULE_OPERANDS * KEY_COUNT };

typedef VECTOR(Entry) EntryVector;

static void add_case(Arena *arena, EntryVector *entries, Entry entry, const Step *root) {
  PUSH(arena, entries, entry);
  if (root->traits & STEP_COMMUTES) PUSH(arena, entries, (Entry){entry.offset, entry.rule, true});
}

RuleIndex *index_create(Arena *arena, const char *code, const Entry *cases, uint32_t count) {
  EntryVector entries[BUCKET_COUNT] = {0};
  for (uint32_t i = 0; i < count; i++) {
    Case parts = case_at(entry_case(code, &cases[i]));
    uint32_t key = step_key(parts.steps);
    add_case(arena, &entries[key], cases[i], parts.steps);
    if (case_is_simple(&parts)) add_case(arena, &entries[FIRST_SIMPLE_BUCKET + key], cases[i], parts.steps);
  }
  RuleIndex *index = NEW(arena, RuleIndex);
  index->code = code;
  Wants *wants = UNSET_ARRAY(arena, Wants, 2 * (size_t)count);
  for (uint32_t at = 0; at < BUCKET_COUNT; at++) {
    if (!entries[at].count) continue;
    Bucket *bucket = index->buckets[at] = NEW(arena, Bucket);
    bucket->entries = entries[at].items;
    bucket->sizes.entries = entries[at].count;
    bucket->row_of_key = arena_zeroed(arena, KEY_TABLE_BYTES);
    fill_rows(arena, code, bucket, at % OPERATION_KEY_COUNT, wants);
  }
  return index;
}

static size_t row_bytes(const BucketSizes *sizes, uint32_t set) {
  return (size_t)sizes->rows[set] * sizes->words * sizeof(uint64_t);
}

void index_save(const RuleIndex *index, Buffer *image) {
  for (uint32_t at = 0; at < BUCKET_COUNT; at++) {
    const Bucket *bucket = index->buckets[at];
    image_add(image, bucket ? &bucket->sizes : &(BucketSizes){0}, sizeof(BucketSizes));
    if (!bucket) continue;
    image_add(image, bucket->entries, bucket->sizes.entries * sizeof(Entry));
    image_add(image, bucket->needs, bucket->sizes.entries * sizeof(uint64_t));
    image_add(image, bucket->row_of_key, KEY_TABLE_BYTES);
    for (uint32_t set = 0; set < ROW_SET_COUNT; set++)
      image_add(image, bucket->rows[set], row_bytes(&bucket->sizes, set));
  }
}

RuleIndex *index_restore(Arena *arena, const char *code, const char *part) {
  RuleIndex *index = NEW(arena, RuleIndex);
  index->code = code;
  for (uint32_t at = 0; at < BUCKET_COUNT; at++) {
    const BucketSizes *sizes = image_take(&part, sizeof *sizes);
    if (!sizes->entries) continue;
    Bucket *bucket = index->buckets[at] = NEW(arena, Bucket);
    bucket->sizes = *sizes;
    bucket->entries = image_take(&part, sizes->entries * sizeof(Entry));
    bucket->needs = image_take(&part, sizes->entries * sizeof(uint64_t));
    bucket->row_of_key = image_take(&part, KEY_TABLE_BYTES);
    for (uint32_t set = 0; set < ROW_SET_COUNT; set++) bucket->rows[set] = image_take(&part, row_bytes(sizes, set));
  }
  return index;
}
