#include "support/buffer.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>

#include "support/error.h"
#include "support/memory.h"

void buffer_grow(Buffer *buffer, size_t extra) {
  if (extra > SIZE_MAX / 4) fail_out_of_memory();
  size_t capacity = memory_round_up(MAX(buffer->length + extra + 256, buffer->capacity * 2));
  char *bytes = memory_take(capacity);
  text_put(bytes, buffer_text(buffer));
  memory_give_back(buffer->bytes, buffer->capacity);
  buffer->bytes = bytes;
  buffer->capacity = capacity;
}

void buffer_free(Buffer *buffer) {
  memory_give_back(buffer->bytes, buffer->capacity);
  *buffer = (Buffer){0};
}

PRINTF_LIKE(3, 0) static size_t format_plainly(char *out, size_t size, const char *format, va_list arguments) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  if (!plain) fail_out_of_memory();
  locale_t outer = uselocale(plain);
  size_t length = (size_t)vsnprintf(out, size, format, arguments);
  uselocale(outer);
  freelocale(plain);
  return length;
}

void buffer_format(Buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t length = format_plainly(NULL, 0, format, arguments);
  va_end(arguments);
  char *out = buffer_reserve(buffer, length + 1);
  va_start(arguments, format);
  format_plainly(out, length + 1, format, arguments);
  va_end(arguments);
  buffer->length += length;
}
