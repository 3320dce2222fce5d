#include "ir/name.h"

#include <stdio.h>

#include "ir/function.h"
#include "support/hash.h"

// Open addressing, with the hashes apart so that a search for a free name reads little memory. Entries are never
// removed: one counts only while its local still has that name.
typedef struct NameTable {
  uint32_t *hashes; // Zero is empty.
  Local **locals;
  size_t count, capacity;
  uint32_t last_suffix;
} NameTable;

enum { SUFFIX_ROOM = sizeof ".4294967295", SMALLEST_TABLE = 16 };

static Name *allocate_name(Arena *arena, Text text, size_t room) {
  if (text.length > UINT32_MAX / 2) fail_out_of_memory();
  Name *name = arena_alloc(arena, sizeof(Name) + text.length + room);
  name->length = (uint32_t)text.length;
  text_put(name->bytes, text);
  return name;
}

const Name *name_create(Arena *arena, Text text) { return allocate_name(arena, text, 0); }

// The entry for that text, or one that has fallen vacant, or else an empty one.
static size_t find_entry(const NameTable *table, Text text, uint32_t hash) {
  size_t mask = table->capacity - 1, at = hash & mask, vacant = SIZE_MAX;
  for (; table->hashes[at]; at = (at + 1) & mask) {
    if (table->hashes[at] != hash) continue;
    Text held = name_text(table->locals[at]->name);
    if (text_equal(held, text)) return at;
    if (hash_name(held) != hash) vacant = at;
  }
  return vacant == SIZE_MAX ? at : vacant;
}

static void enter_name(NameTable *table, Local *local) {
  if (!local->name) return;
  uint32_t hash = hash_name(name_text(local->name));
  size_t at = find_entry(table, name_text(local->name), hash);
  table->count += !table->hashes[at];
  table->hashes[at] = hash;
  table->locals[at] = local;
}

static NameTable table_with_room(const Function *function, size_t count) {
  size_t capacity = SMALLEST_TABLE;
  while (capacity < count + count / 2) capacity *= 2;
  Arena *arena = function_arena(function);
  return (NameTable){NEW_ARRAY(arena, uint32_t, capacity), UNSET_ARRAY(arena, Local *, capacity), .capacity = capacity};
}

static void add_name(Function *function, Value *local) {
  NameTable *table = function->names;
  if (table->count >= table->capacity / 4 * 3) {
    NameTable larger = table_with_room(function, table->capacity);
    for (size_t at = 0; at < table->capacity; at++)
      if (table->hashes[at]) enter_name(&larger, table->locals[at]);
    larger.last_suffix = table->last_suffix;
    *table = larger;
  }
  enter_name(table, (Local *)local);
}

static void enter_all_names(NameTable *table, const Function *function) {
  for (uint32_t i = 0; function->arguments && i < function_argument_count(function); i++)
    enter_name(table, as_local(&function->arguments[i].value));
  FOR_EACH_BLOCK(block, function) {
    enter_name(table, as_local(&block->value));
    FOR_EACH_INST(inst, block) enter_name(table, as_local(&inst->value));
  }
}

void names_enter_again(Function *function) {
  NameTable *table = function->names;
  if (!table) return;
  memset(table->hashes, 0, table->capacity * sizeof *table->hashes);
  table->count = 0;
  enter_all_names(table, function);
}

static NameTable *name_table(Function *function) {
  if (function->names) return function->names;
  NameTable table = table_with_room(function, (size_t)function->value_id_limit + function->block_count);
  enter_all_names(&table, function);
  return function->names = arena_copy(function_arena(function), &table, sizeof table);
}

Value *local_named(Function *function, Text text) {
  const NameTable *table = name_table(function);
  size_t at = find_entry(table, text, hash_name(text));
  return table->hashes[at] && text_equal(name_text(table->locals[at]->name), text) ? &table->locals[at]->value : NULL;
}

void local_rename(Function *function, Value *local, Text text) {
  ((Local *)local)->name = NULL;
  if (text.length == 0) return;
  Name *name = allocate_name(function_arena(function), text, SUFFIX_ROOM);
  while (local_named(function, name_text(name))) {
    int added = snprintf(name->bytes + text.length, SUFFIX_ROOM, ".%u", ++function->names->last_suffix);
    name->length = (uint32_t)text.length + (uint32_t)added;
  }
  ((Local *)local)->name = name;
  add_name(function, local);
}

void local_take_name(Function *function, Value *to, Value *from) {
  Local *giver = (Local *)from;
  Inst *taker = as_inst(to);
  if (!giver->name || !taker || taker->name || type_is_void(to->type)) return;
  taker->name = giver->name;
  giver->name = NULL;
  if (function->names) add_name(function, to);
}

// Without branches, since names mix letters and digits.
static bool is_bare(uint8_t byte) {
  return ((uint8_t)((byte | 0x20) - 'a') < 26) | ((uint8_t)(byte - '0') < 10) | ((uint8_t)(byte - '-') < 2) |
         (byte == '_');
}

bool name_needs_quotes(Text name) {
  if (name.length == 0 || (name.bytes[0] >= '0' && name.bytes[0] <= '9')) return true;
  uint8_t has_others = false;
  for (size_t i = 0; i < name.length; i++) has_others |= !is_bare((uint8_t)name.bytes[i]);
  return has_others;
}

static bool needs_escape(uint8_t byte) { return ((uint8_t)(byte - ' ') > '~' - ' ') | (byte == '"') | (byte == '\\'); }

char *escape_into(char *out, Text text) {
  uint8_t has_escapes = false;
  for (size_t i = 0; i < text.length; i++) has_escapes |= needs_escape((uint8_t)text.bytes[i]);
  if (!has_escapes) return text_put(out, text);
  for (size_t i = 0; i < text.length; i++) {
    uint8_t byte = (uint8_t)text.bytes[i];
    if (!needs_escape(byte)) {
      *out++ = (char)byte;
      continue;
    }
    *out++ = '\\';
    *out++ = "0123456789ABCDEF"[byte >> 4];
    *out++ = "0123456789ABCDEF"[byte & 15];
  }
  return out;
}

Text name_spelling(Arena *arena, char sigil, Text name) {
  bool is_quoted = name_needs_quotes(name);
  char *start = arena_alloc(arena, (is_quoted ? 3 * name.length : name.length) + 4), *out = start;
  if (sigil) *out++ = sigil;
  if (is_quoted) {
    *out++ = '"';
    out = escape_into(out, name);
    *out++ = '"';
  } else {
    out = text_put(out, name);
  }
  *out = '\0';
  return (Text){start, (size_t)(out - start)};
}
