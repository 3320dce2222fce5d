// The sections of a module's text. Globals keep the order of the text, since numbered ones must.
#pragma once

#include "text/printer.h"

typedef struct Outlet {
  Sink sink;
  bool has_started;
} Outlet;

void outlet_send(Outlet *outlet, Text piece);
// Sends and empties the printer's buffer.
void outlet_flush(Outlet *outlet, Printer *printer);

// Goes through a module's variables and functions together.
typedef struct GlobalCursor {
  const Global *variable, *function;
} GlobalCursor;

static inline GlobalCursor cursor_at_start(const Module *module) {
  return (GlobalCursor){module->variables.first, module->functions.first};
}

// Both give NULL at the end.
const Global *cursor_peek(const GlobalCursor *cursor);
const Global *cursor_take(GlobalCursor *cursor);

// Those with an outlet may flush, so it must be the printer's turn.
void put_lines(Outlet *outlet, Printer *printer, const TextVector *lines);
// All that precedes the globals.
void put_preamble(Outlet *outlet, Printer *printer);
// With its line end, and an empty line before it unless it and `previous`, which may be NULL, are variables.
void put_listed_global(Printer *printer, const Global *previous, const Global *global);
// Sends all that precedes the first function, and gives that function's place.
GlobalCursor write_head(Outlet *outlet, Printer *printer);
// `kinds` has a bit for each DebugRecordKind that was written as a call.
void put_debug_declarations(Printer *printer, uint32_t kinds);
void put_groups_and_named_metadata(Outlet *outlet, Printer *printer);
void put_numbered_metadata(Printer *printer, size_t first, size_t limit);
