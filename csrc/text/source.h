// The bytes of a module's text, followed by SOURCE_PADDING NULs. A zeroed Source is empty. Its owner frees it, after a
// failure too.
#pragma once

#include "support/base.h"

// Like TEXT_ARGS, for a file's name.
#define PATH_ARGS(text) (int)MIN((text).length, (size_t)600), (text).bytes

typedef struct Source {
  char *bytes;
  size_t length, capacity;
} Source;

// `name` is for messages.
void source_copy(Source *source, Text name, Text text);
// "-" is standard input.
void source_load(Source *source, Text name, const char *path);
void source_free(Source *source);
