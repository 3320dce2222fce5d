// Globals have no use lists, so the first search for one's users makes an index of the whole module. Edits from Lua
// keep it, at the cost of reading each edited function again; anything else makes it stale.
#pragma once

#include "binding/context.h"

typedef VECTOR(Value *) Mentioners;

// Each instruction and global that may name `global`, in an operand, a debug record or a constant that it holds, once.
// Some may have been erased, or name it no longer. The list lasts until the next call.
const Mentioners *mentioners_of(Context *context, const Global *global);
// Notes an instruction or a global that has come to name the globals in `constant`. It follows `mentioners_of`.
void mentions_add(Context *context, Value *mentioner, Value *constant);
// Notes that what a global holds, or its body, is about to change.
void mentions_note_edit(Context *context, Global *holder);
// Frees the index, which a run of passes is about to make stale.
void mentions_forget(Context *context);
