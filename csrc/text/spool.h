// A stream writes the start of its output while later bodies are still at work, so that the writing is shared between
// the threads and the printed text's memory is used again. The writer goes on from where the spool has stopped.
#pragma once

#include <pthread.h>

#include "text/sections.h"

// Where one job keeps the text of the functions that wait for their turn.
typedef struct Shelf {
  Arena arena;
  uint32_t last_id; // The highest of those functions'.
} Shelf;

typedef struct Spool {
  Module *module;
  const char *path;
  _Atomic(const Global *) last_written; // The last function in the draft, if any.

  pthread_mutex_t lock; // Guards the rest.
  bool has_begun, has_head;
  DraftFile draft;        // It stays closed if the output cannot have one.
  off_t head_length;      // Of what precedes the first function.
  bool is_head_stale;     // A pass has asked to align a variable.
  GlobalCursor unwritten; // Once the draft is open.
  Outlet outlet;
  Printer printer;
  Buffer buffer;

  Shelf shelves[MAX_JOBS];
} Spool;

// Gives the module a spool for the file that it will be written to.
void spool_create(Module *module, const char *path);
// The job's shelf, emptied if all on it has been written. Functions up to `last` may then be put on it.
Arena *spool_shelf(Spool *spool, uint32_t job, const Function *last);
// Writes what is next and ready, unless another thread is doing so.
void spool_advance(Spool *spool);
// Drops all text, after which the module cannot be written.
void spool_free(Spool *spool);
