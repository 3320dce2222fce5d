// Text on its way to a path. It gathers in a file that has no name, so a killed process leaves nothing behind.
#pragma once

#include <sys/types.h>

#include "support/base.h"

// Takes text piece by piece, in order, from one thread at a time.
typedef struct Sink {
  void (*take)(void *state, Text piece);
  void *state;
} Sink;

// A zeroed DraftFile is closed.
typedef struct DraftFile {
  const char *path; // For messages.
  int descriptor;
  off_t length;
  char *block; // The end of the text, until there is a whole block of it.
} DraftFile;

static inline bool draft_file_is_open(const DraftFile *draft) { return draft->block; }

// In `folder` if that can hold a file without a name, and otherwise in memory.
void draft_file_open(DraftFile *draft, const char *path, const char *folder);
Sink draft_file_sink(DraftFile *draft);
// Gives the sink all that follows the first `skipped` bytes.
void draft_file_replay(const DraftFile *draft, off_t skipped, Sink sink);
// After this the file has the whole text, and none can be added.
void draft_file_complete(const DraftFile *draft);
// Returns 0, or the cause of a failure.
int draft_file_close(DraftFile *draft);

_Noreturn void fail_to_write(const char *path, int cause);
// A closed pipe or a limit on a file's size gives an error rather than a signal.
void write_fully(const char *path, int descriptor, Text piece);
