#include "ir/name.h"

#include <stdio.h>

#include "ir/function.h"

// Entries are never removed: one counts only while its local still has that name.
typedef struct NameTable {
  TextMap locals;
  uint32_t last_suffix;
} NameTable;

enum { SUFFIX_ROOM = sizeof ".4294967295" };

static Name *allocate_name(Arena *arena, Text text, size_t room) {
  if (text.length > UINT32_MAX / 2) fail_out_of_memory();
  Name *name = arena_alloc(arena, sizeof(Name) + text.length + room);
  name->length = (uint32_t)text.length;
  text_put(name->bytes, text);
  return name;
}

const Name *name_create(Arena *arena, Text text) { return allocate_name(arena, text, 0); }

static void enter_name(Function *function, NameTable *table, Value *value) {
  const Name *name = ((Local *)value)->name;
  if (name) *text_map_slot(function_arena(function), &table->locals, name_text(name)) = value;
}

static NameTable *name_table(Function *function) {
  if (function->names) return function->names;
  NameTable *table = NEW(function_arena(function), NameTable);
  for (uint32_t i = 0; function->arguments && i < function_argument_count(function); i++)
    enter_name(function, table, &function->arguments[i].value);
  FOR_EACH_BLOCK(block, function) {
    enter_name(function, table, &block->value);
    FOR_EACH_INST(inst, block) enter_name(function, table, &inst->value);
  }
  return function->names = table;
}

Value *local_named(Function *function, Text text) {
  Local *local = text_map_get(&name_table(function)->locals, text);
  return local && text_equal(name_text(local->name), text) ? &local->value : NULL;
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
  enter_name(function, function->names, local);
}

void local_take_name(Function *function, Value *to, Value *from) {
  Local *giver = (Local *)from;
  Inst *taker = as_inst(to);
  if (!giver->name || !taker || taker->name || type_is_void(to->type)) return;
  taker->name = giver->name;
  giver->name = NULL;
  if (function->names) enter_name(function, function->names, to);
}

static bool is_bare(char byte) {
  return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || (byte >= '0' && byte <= '9') || byte == '.' || byte == '_' ||
         byte == '-';
}

bool name_needs_quotes(Text name) {
  if (name.length == 0 || (name.bytes[0] >= '0' && name.bytes[0] <= '9')) return true;
  for (size_t i = 0; i < name.length; i++)
    if (!is_bare(name.bytes[i])) return true;
  return false;
}

char *escape_into(char *out, Text text) {
  for (size_t i = 0; i < text.length; i++) {
    unsigned char byte = (unsigned char)text.bytes[i];
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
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
