// A file's own pages in memory, which saves finding and filling new ones. If the file is cut short meanwhile, the
// missing bytes read as NULs rather than ending the process.
#pragma once

#include "support/base.h"

// The bytes are followed by `padding` NULs. NULL if the file cannot be mapped, or while another one is.
char *mapped_file_open(int descriptor, size_t length, size_t padding);
// Whether the file has been written to since, so that its bytes cannot be trusted.
bool mapped_file_has_changed(void);
// Whether writing to a path would change it. "-" is standard output.
bool mapped_file_is_at(const char *path);
// Lets go of the file. The caller still has to unmap the bytes.
void mapped_file_close(void);

// For a part of moonpass itself, which like a library is only ever replaced, and so needs no guard. Empty if it fails.
Text installed_file_map(const char *path);
void installed_file_unmap(Text mapped);
