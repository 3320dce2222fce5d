// The bytecode in the command. lua/moonpass/cli/bundle.lua prints its definition.
#pragma once

#include <stddef.h>

typedef struct Chunk {
  const char *name;
  const unsigned char *bytes;
  size_t length;
} Chunk;

// The script, which is given a table of the others' functions by their names. One without a name ends the list.
extern const Chunk bundled_chunks[];
