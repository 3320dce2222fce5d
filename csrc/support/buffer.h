// Growable bytes on the heap. A zeroed Buffer is empty. Its owner frees it, after a failure too.
#pragma once

#include "support/base.h"

typedef struct Buffer {
  char *bytes;
  size_t length, capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);
void buffer_free(Buffer *buffer);

// Room for `extra` more bytes. The caller adds what it wrote to `length`.
static inline char *buffer_reserve(Buffer *buffer, size_t extra) {
  if (UNLIKELY(buffer->capacity - buffer->length <= extra)) buffer_grow(buffer, extra);
  return buffer->bytes + buffer->length;
}

static inline void buffer_add_char(Buffer *buffer, char byte) {
  *buffer_reserve(buffer, 1) = byte;
  buffer->length++;
}

static inline void buffer_add(Buffer *buffer, Text text) {
  if (text.length == 0) return;
  memcpy(buffer_reserve(buffer, text.length), text.bytes, text.length);
  buffer->length += text.length;
}

static inline Text buffer_text(const Buffer *buffer) { return (Text){buffer->bytes, buffer->length}; }

// As in the "C" locale, whichever is in force. A NUL follows the text, uncounted.
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
