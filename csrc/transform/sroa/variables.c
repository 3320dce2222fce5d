#include "transform/sroa/variables.h"

#include <inttypes.h>

#include "ir/constant.h"
#include "ir/module.h"
#include "text/metadata.h"

enum { MAX_TYPE_LINKS = 64 };

static bool skip_word(Text *text, Text word) {
  while (text->length && (text->bytes[0] == ' ' || text->bytes[0] == ',')) *text = text_after(*text, 1);
  if (!text_starts_with(*text, word)) return false;
  *text = text_after(*text, word.length);
  return true;
}

static bool read_number(Text *text, uint64_t *number) {
  skip_word(text, TEXT(""));
  size_t length = 0;
  for (*number = 0; length < text->length && text->bytes[length] >= '0' && text->bytes[length] <= '9'; length++) {
    *number = *number * 10 + (uint64_t)(text->bytes[length] - '0');
    if (*number > INT64_MAX / 16) return false;
  }
  *text = text_after(*text, length);
  return length;
}

// Understands an offset, a dereference and a fragment, each optional and in that order. The expression of a value has
// one more dereference than that of an address.
static bool read_expression(const Metadata *expression, bool is_of_value, Residence *residence) {
  Text text = expression ? expression->text : TEXT("");
  uint64_t offset = 0;
  if (!skip_word(&text, TEXT("!DIExpression("))) return false;
  if (skip_word(&text, TEXT("DW_OP_plus_uconst")) && !read_number(&text, &offset)) return false;
  residence->offset += offset;
  if (is_of_value && !skip_word(&text, TEXT("DW_OP_deref"))) return false;
  residence->is_indirect |= skip_word(&text, TEXT("DW_OP_deref"));
  if (skip_word(&text, TEXT("DW_OP_LLVM_fragment"))) {
    residence->is_fragment = true;
    if (!read_number(&text, &residence->fragment_start) || !read_number(&text, &residence->fragment_bits)) return false;
  }
  return skip_word(&text, TEXT(")"));
}

static bool read_residence(const Inst *alloca, const Use *watcher, Residence *residence) {
  const DebugRecord *record = watcher->record;
  if (record->kind == DEBUG_ASSIGN)
    return watcher == &record->address && record->assign_id == inst_metadata(alloca, MD_ASSIGN_ID) &&
           read_expression(record->address_expression, false, residence) &&
           read_expression(record->expression, false, residence);
  return (record->kind == DEBUG_DECLARE || record->kind == DEBUG_VALUE) && !record->is_argument_list &&
         read_expression(record->expression, record->kind == DEBUG_VALUE, residence);
}

static void retire_assignment(DebugRecord *record, bool keeps_value) {
  if (!keeps_value || record->value_count != 1 || is_undef_or_poison(record->values[0].value)) {
    debug_record_erase(record);
    return;
  }
  use_clear(&record->address);
  record->kind = DEBUG_VALUE;
  record->assign_id = record->address_expression = NULL;
  record->call = NULL;
}

void take_residences(Arena *arena, const Inst *alloca, Inst *pointer, uint64_t offset, bool keeps_assignments,
                     ResidenceVector *residences) {
  VECTOR(Use *) watchers = {0};
  for (Use *watcher = pointer->watchers; watcher; watcher = watcher->next)
    if (watcher->record) PUSH(arena, &watchers, watcher);
  Map seen = {0}; // After inlining or unrolling, many records may say the same.
  while (watchers.count) {
    const Use *watcher = POP(&watchers);
    DebugRecord *record = watcher->record;
    Residence residence = {.record = record, .offset = offset};
    if (record->is_erased) continue;
    if (read_residence(alloca, watcher, &residence)) {
      debug_record_erase(record);
      const DebugRecord *same = map_get(&seen, (uintptr_t)record->variable);
      if (watchers.count) *map_slot(arena, &seen, (uintptr_t)record->variable) = record;
      if (!same || same->location != record->location || same->expression != record->expression)
        PUSH(arena, residences, residence);
    } else if (watcher == &record->address) {
      retire_assignment(record, keeps_assignments);
    }
  }
}

// In bits; 0 if unknown.
static uint64_t variable_size(const Metadata *variable) {
  const Metadata *type = metadata_field_node(variable, TEXT("type"));
  for (uint32_t links = 0; type && links < MAX_TYPE_LINKS; links++) {
    Text size = metadata_field(type, TEXT("size"));
    uint64_t bits;
    if (read_number(&size, &bits) && bits) return bits;
    if (!text_equal(metadata_class(type), TEXT("DIDerivedType"))) break;
    type = metadata_field_node(type, TEXT("baseType"));
  }
  return 0;
}

static Metadata *expression_of(Module *module, Arena *arena, const Residence *residence) {
  const char *parts[3] = {"", "", ""};
  if (residence->offset) parts[0] = arena_format(arena, ", DW_OP_plus_uconst, %" PRIu64, residence->offset).bytes;
  if (residence->is_indirect) parts[1] = ", DW_OP_deref";
  if (residence->is_fragment)
    parts[2] = arena_format(arena, ", DW_OP_LLVM_fragment, %" PRIu64 ", %" PRIu64, residence->fragment_start,
                            residence->fragment_bits)
                   .bytes;
  Text operations = arena_format(arena, "%s%s%s", parts[0], parts[1], parts[2]);
  return metadata_inline(module,
                         arena_format(arena, "!DIExpression(%s)", operations.length ? operations.bytes + 2 : ""));
}

static DebugRecord *record_like(Function *function, const DebugRecord *model, DebugRecordKind kind, Value *value) {
  DebugRecord *record = debug_record_create(function, kind, 1);
  record->variable = model->variable;
  record->location = model->location;
  record->expression = model->expression;
  watcher_set(&record->values[0], value);
  return record;
}

// Narrows a residence to bits [low, high) of the alloca. LLVM refuses a fragment that is the whole variable.
static bool narrow_to_bits(Residence *residence, uint64_t size, uint64_t low, uint64_t high) {
  uint64_t start = 8 * residence->offset;
  uint64_t bits = residence->is_fragment ? residence->fragment_bits : variable_size(residence->record->variable);
  if (!bits) bits = 8 * size - start;
  low = MAX(low, start);
  high = MIN(high, start + bits);
  if (low >= high) return false;
  residence->is_fragment |= high - low < bits;
  residence->fragment_start += low - start;
  residence->fragment_bits = high - low;
  return true;
}

void declare_fragment(Arena *arena, const Residence *residence, uint64_t size, Inst *piece, uint64_t begin,
                      uint64_t end) {
  Residence part = *residence;
  if (part.offset >= end) return;
  if (part.is_indirect ? part.offset < begin : !narrow_to_bits(&part, size, 8 * begin, 8 * end)) return;
  part.offset = MAX(part.offset, begin) - begin;
  Function *function = function_of(piece);
  DebugRecord *record = record_like(function, part.record, DEBUG_DECLARE, &piece->value);
  record->expression = expression_of(module_of(&piece->value), arena, &part);
  debug_record_insert(record, piece->next);
}

void narrow_residences(ResidenceVector *residences, uint32_t first, const Inst *alloca, const Type *type) {
  uint64_t size = 0;
  bool has_size = alloca_size(alloca, &size) && type->has_fixed_size;
  bool is_whole = has_size ? type->alloc_size >= size : type == alloca->source_type && is_int(operand(alloca, 0), 1);
  uint32_t kept = first;
  for (uint32_t index = first; index < residences->count; index++) {
    Residence part = residences->items[index];
    if (part.offset) continue;
    if (!is_whole && (!has_size || part.is_indirect || !narrow_to_bits(&part, size, 0, 8 * type->store_size))) continue;
    part.is_reworded = !is_whole || part.is_indirect || part.record->kind == DEBUG_VALUE;
    residences->items[kept++] = part;
  }
  residences->count = kept;
}

DebugRecord *record_of_value(Function *function, Arena *arena, const Residence *residence, Value *value) {
  DebugRecord *record = record_like(function, residence->record, DEBUG_VALUE, value);
  if (residence->is_reworded) record->expression = expression_of(module_of(value), arena, residence);
  return record;
}
