// The state of reading one module, which read_module.c and read_bodies.c share.
#pragma once

#include "text/outline.h"
#include "text/printer.h"
#include "text/reader.h"

// One thread's part.
typedef struct ReadJob {
  _Alignas(64) Parser parser;
  // For a stream: a body's nodes and text are made in these, again and again.
  Arena spare_nodes; // Changes places with the worker's own while a body is in it.
  Buffer buffer;
  Printer printer;
} ReadJob;

typedef struct Reader {
  Module *module;
  Text source;
  ReadOptions options;
  Outline outline;
  atomic_bool is_outlined;
  uint32_t identified_version, job_count;
  ReadJob *jobs;
  Crew *crew;
} Reader;

// Reads them on all threads, and sends them through the stream if there is one.
void read_bodies(Reader *reader);
