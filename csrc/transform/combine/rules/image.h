// An image holds a linked program as parts without pointers, so that it can be used straight from its file.
#pragma once

#include "support/bits.h"
#include "support/buffer.h"

static inline void image_add(Buffer *image, const void *part, size_t size) {
  buffer_add(image, (Text){part, size});
  while (image->length % sizeof(uint64_t)) buffer_add_char(image, 0);
}

// The part at `*next`, which moves on. NULL if it is empty.
static inline void *image_take(const char **next, size_t size) {
  const char *part = *next;
  *next += align_up(size, sizeof(uint64_t));
  return size ? (void *)part : NULL;
}
