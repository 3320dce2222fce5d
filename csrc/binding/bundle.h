// The bytecode that is linked into the command. lua/moonpass/cli/bundle.lua prints it as C.
#pragma once

#include <stddef.h>

typedef struct Chunk {
  const char *name;
  const unsigned char *bytes;
  size_t length;
} Chunk;

// In the command's registry: its modules, as a light userdata. A chunk without a name ends them.
#define BUNDLE_KEY "moonpass.bundle"
