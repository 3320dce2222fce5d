// What the parts of the writer share: where the text goes, and how its smallest pieces are put there.
#pragma once

#include "ir/constant.h"
#include "text/carried.h"
#include "text/writer.h"

typedef struct Printer {
  Buffer *out;
  const Module *module;
  Numbering numbering;       // Of the function whose locals are written.
  Arena arena, scratch;      // The latter is released after each function.
  Map numberings;            // Of the functions whose blocks a blockaddress names, by id.
  uint32_t debug_call_kinds; // A bit for each DebugRecordKind that was written as a call.
} Printer;

#define PUT(printer, literal) buffer_add((printer)->out, TEXT(literal))

// Short pieces are most of the text, and moves that overlap copy them faster than a call does.
static inline void put_text(Printer *printer, Text text) {
  char *out = buffer_reserve(printer->out, text.length);
  const char *in = text.bytes;
  size_t length = text.length;
  printer->out->length += length;
  if (length > 16) {
    memcpy(out, in, length);
  } else if (length >= 8) {
    memcpy(out, in, 8);
    memcpy(out + length - 8, in + length - 8, 8);
  } else if (length >= 4) {
    memcpy(out, in, 4);
    memcpy(out + length - 4, in + length - 4, 4);
  } else if (length) {
    out[0] = in[0];
    out[length / 2] = in[length / 2];
    out[length - 1] = in[length - 1];
  }
}

static inline void put_char(Printer *printer, char byte) { buffer_add_char(printer->out, byte); }
static inline void put_string(Printer *printer, const char *string) { put_text(printer, text_of(string)); }
static inline void put_type(Printer *printer, const Type *type) { put_text(printer, type->spelling); }

// The text and a space, unless it is empty.
static inline void put_word(Printer *printer, Text word) {
  if (!word.length) return;
  put_text(printer, word);
  put_char(printer, ' ');
}

static inline void put_separator(Printer *printer, uint64_t index) {
  if (index) PUT(printer, ", ");
}

// write_value.c
void put_number(Printer *printer, uint64_t number);
void put_quoted(Printer *printer, Text bytes);
// Without its "%".
void put_local_name(Printer *printer, const Local *local);
void put_operand(Printer *printer, const Value *value);
void put_typed(Printer *printer, const Value *value);
// A fixed vector's splat, lane by lane.
void put_lanes(Printer *printer, const Value *splat);
void put_metadata(Printer *printer, const Metadata *node);
// Each is followed by a space.
void put_flags(Printer *printer, Flags flags);
// Each "!name !node" comes after the separator.
void put_attachments(Printer *printer, const Attachments *attachments, Text separator);
// These three put a space first, and nothing at all for the default.
void put_attributes(Printer *printer, const AttributeSet *set);
void put_convention(Printer *printer, uint16_t convention);
void put_code_address_space(Printer *printer, const Type *pointer);

// write_inst.c: without indentation or a line end.
void put_inst(Printer *printer, const Inst *inst);
// Its label, unless it is an unnamed entry, and its lines.
void put_block(Printer *printer, const Block *block);

// write_global.c: without a last line end.
void put_global(Printer *printer, const Global *global);
void printer_free(Printer *printer);
