// What the parts of the writer share: where the text goes, and how its smallest pieces are put there.
#pragma once

#include "ir/constant.h"
#include "text/carried.h"
#include "text/writer.h"

typedef struct Printer {
  char *at, *limit; // The free part of `out`, or both NULL.
  Buffer *out;
  const Module *module;
  Numbering numbering;       // Of the function whose locals are written.
  Arena arena, scratch;      // The latter is released after each function.
  Map numberings;            // Of the functions whose blocks a blockaddress names, by id.
  bool has_debug_calls;      // Debug records are written as calls.
  uint32_t debug_call_kinds; // A bit for each DebugRecordKind that was written as a call.
} Printer;

#define PUT(printer, literal) put_text(printer, TEXT(literal))

void grow_output(Printer *printer, size_t extra);
// Brings the buffer's length up to date.
void finish_output(Printer *printer);

// The caller moves `printer->at` past what it writes.
ALWAYS_INLINE char *make_room(Printer *printer, size_t extra) {
  if (UNLIKELY((uintptr_t)printer->at + extra >= (uintptr_t)printer->limit)) grow_output(printer, extra);
  return printer->at;
}

// Short pieces are most of the text, and moves that overlap copy them faster than a call does.
ALWAYS_INLINE char *copy_text(char *out, Text text) {
  const char *in = text.bytes;
  size_t length = text.length;
  if (length > 16) {
    memcpy(out, in, length);
  } else if (length >= 8) {
    memcpy(out, in, 8);
    memcpy(out + length - 8, in + length - 8, 8);
  } else if (length >= 4) {
    memcpy(out, in, 4);
    memcpy(out + length - 4, in + length - 4, 4);
  } else if (length >= 2) {
    memcpy(out, in, 2);
    memcpy(out + length - 2, in + length - 2, 2);
  } else if (length) {
    *out = *in;
  }
  return out + length;
}

ALWAYS_INLINE void put_text(Printer *printer, Text text) {
  printer->at = copy_text(make_room(printer, text.length), text);
}

ALWAYS_INLINE void put_char(Printer *printer, char byte) {
  char *out = make_room(printer, 1);
  printer->at = out + 1;
  *out = byte;
}
static inline void put_string(Printer *printer, const char *string) { put_text(printer, text_of(string)); }
ALWAYS_INLINE void put_type(Printer *printer, const Type *type) { put_text(printer, type->spelling); }

// The text and a space, unless it is empty.
ALWAYS_INLINE void put_word(Printer *printer, Text word) {
  if (!word.length) return;
  char *out = copy_text(make_room(printer, word.length + 1), word);
  *out = ' ';
  printer->at = out + 1;
}

ALWAYS_INLINE void put_separator(Printer *printer, uint64_t index) {
  if (index) PUT(printer, ", ");
}

// write_value.c
void put_number(Printer *printer, uint64_t number);
void put_quoted(Printer *printer, Text bytes);
// With its colon and line end.
void put_label(Printer *printer, const Block *block);
void put_operand(Printer *printer, const Value *value);
void put_typed(Printer *printer, const Value *value);
// A fixed vector's splat, lane by lane.
void put_lanes(Printer *printer, const Value *splat);
// What follows "!N = ", or the whole of an inline node.
void put_metadata_text(Printer *printer, const Metadata *node);
void put_metadata(Printer *printer, const Metadata *node);
// Each is followed by a space.
void put_flags(Printer *printer, Flags flags);
// Each "!name !node" comes after a space.
void put_attachments(Printer *printer, const Attachments *attachments, bool has_commas);
// These three put a space first, and nothing at all for the default.
void put_attributes(Printer *printer, const AttributeSet *set);
void put_convention(Printer *printer, uint16_t convention);
// `usual` is what the reader would assume.
void put_address_space(Printer *printer, const Type *pointer, uint32_t usual);

// write_inst.c: without indentation or a line end.
void put_inst(Printer *printer, const Inst *inst);
// Its label, unless it is an unnamed entry, and its lines.
void put_block(Printer *printer, const Block *block);

// write_global.c: without a last line end.
void put_global(Printer *printer, const Global *global);
void printer_free(Printer *printer);
