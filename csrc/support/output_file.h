// Writes a file so that no reader, and no failure, ever finds a part of the new text in place of the old.
#pragma once

#include "support/draft_file.h"

typedef struct Output {
  const char *path;     // "-" is standard output. It, and whatever is not a regular file, is written directly.
  const char *source;   // If the file is this one, the new text is on the disk before the old is given up. May be NULL.
  DraftFile *beginning; // May be NULL. If `produce` finds it closed, the sink has its text already.
  void (*produce)(void *state, Sink sink);
  void *state;
} Output;

void output_file_create(Output output);
// Opens a draft that suits the path, unless that is written directly.
void output_file_begin(DraftFile *draft, const char *path);

void write_text_file(const char *path, Text text);
