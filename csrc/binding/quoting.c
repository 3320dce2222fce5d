// An IR string escapes a byte as a backslash and two hexadecimal digits.
#include "binding/quoting.h"

#include <ctype.h>
#include <stdlib.h>

#include "ir/name.h"

Text quoted(Arena *arena, Text text) {
  char *start = arena_alloc(arena, array_bytes(text.length + 1, 3));
  *start = '"';
  char *end = escape_into(start + 1, text);
  memcpy(end, "\"", 2);
  return (Text){start, (size_t)(end + 1 - start)};
}

int return_unescaped(lua_State *L, Text escaped) {
  if (escaped.length >= 2 && *escaped.bytes == '"') escaped = (Text){escaped.bytes + 1, escaped.length - 2};
  Buffer *bytes = call_buffer(L);
  for (const char *at = escaped.bytes, *end = at ? at + escaped.length : NULL; at != end; at++) {
    if (*at == '\\' && end - at > 2 && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
      buffer_add_char(bytes, (char)strtol((char[]){at[1], at[2], 0}, NULL, 16));
      at += 2;
    } else {
      buffer_add_char(bytes, *at);
      if (*at == '\\' && end - at > 1 && at[1] == '\\') at++;
    }
  }
  return return_text(L, buffer_text(bytes));
}
