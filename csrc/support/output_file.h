// Writes a file so that no reader, and no failure, ever finds a part of the new text in place of the old.
#pragma once

#include "support/base.h"

typedef struct OutputFile OutputFile;

// Calls `produce` for the text. "-" is standard output. It, and whatever is not a regular file, is written directly.
// If the file is `source`, which may be NULL, the new text is on the disk before the old is given up.
void output_file_create(const char *path, const char *source, void (*produce)(void *state, OutputFile *file),
                        void *state);
// `state` is an OutputFile. One thread calls this at a time.
void output_file_append(void *state, Text piece);

void write_text_file(const char *path, Text text);
