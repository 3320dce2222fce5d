// Between a script's strings and the quoted strings of IR.
#pragma once

#include "binding/object.h"

// With its quotes and escapes, and ending in a NUL.
Text quoted(Arena *arena, Text text);
// Pushes the bytes that the inside of an IR string stands for, or nil if it is empty. Quotes around it are dropped.
int return_unescaped(lua_State *L, Text escaped);
