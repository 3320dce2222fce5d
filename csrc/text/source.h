// The bytes of a module's text, followed by SOURCE_PADDING NULs. A zeroed Source is empty. Its owner frees it, after a
// failure too.
#pragma once

#include "support/buffer.h"

// Like TEXT_ARGS, for a file's name.
#define PATH_ARGS(text) (int)MIN((text).length, (size_t)600), (text).bytes

// From here on, a module repays huge pages.
enum { LARGE_SOURCE = 1 << 20 };

typedef struct Source {
  char *bytes;
  size_t length, capacity;
  enum { SOURCE_TAKEN, SOURCE_MAPPED, SOURCE_DETACHED } storage; // Only mapped bytes are the file's own.
} Source;

// `name` is for messages.
void source_copy(Source *source, Text name, Text text);
// Takes a buffer's bytes, and leaves it zeroed.
void source_take(Source *source, Text name, Buffer *text);
// "-" is standard input.
void source_load(Source *source, Text name, const char *path, bool may_map);
// Fails if the bytes are a file's own, and that has changed.
void source_check(const Source *source, Text name);
// Makes them independent of the file. They keep their address.
void source_detach(Source *source, Text name);
void source_free(Source *source);
