// Names of locals, which are unique in their function, and the spelling of any name in IR text.
#pragma once

#include "ir/value.h"

static inline Text name_text(const Name *name) { return name ? (Text){name->bytes, name->length} : TEXT(""); }

// A copy, for a caller that knows the name to be unique and sets `name` before any lookup, as the reader does.
const Name *name_create(Arena *arena, Text text);

// Names a local, adding a suffix if the name is taken. Empty text removes the name.
void local_rename(Function *function, Value *local, Text text);
// Moves the name of `from` to `to`, if that is an unnamed instruction.
void local_take_name(Function *function, Value *to, Value *from);
// For a function whose nodes have moved.
void names_enter_again(Function *function);
// The argument, block or instruction of that name, or NULL.
Value *local_named(Function *function, Text text);

// `sigil` and the name, in quotes and with escapes if it needs them. A zero sigil is left out.
Text name_spelling(Arena *arena, char sigil, Text name);
bool name_needs_quotes(Text name);
// Writes `text` as the inside of an IR string, which takes at most three times its length. Returns the end.
char *escape_into(char *out, Text text);
