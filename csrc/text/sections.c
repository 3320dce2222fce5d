#include "text/sections.h"

enum { HELD_BYTES = 16 << 10 };

// Each section starts with an empty line, which the first of them does not need.
void outlet_send(Outlet *outlet, Text piece) {
  if (!outlet->has_started && text_starts_with(piece, TEXT("\n"))) piece = text_after(piece, 1);
  if (!piece.length) return;
  outlet->has_started = true;
  outlet->sink.take(outlet->sink.state, piece);
}

void outlet_flush(Outlet *outlet, Printer *printer) {
  finish_output(printer);
  Text piece = buffer_text(printer->out);
  printer->out->length = 0;
  outlet_send(outlet, piece);
}

static void flush_if_full(Outlet *outlet, Printer *printer) {
  if (printer->at && printer->at - printer->out->bytes > HELD_BYTES) outlet_flush(outlet, printer);
}

const Global *cursor_peek(const GlobalCursor *cursor) {
  const Global *variable = cursor->variable, *function = cursor->function;
  return variable && (!function || variable->id < function->id) ? variable : function;
}

const Global *cursor_take(GlobalCursor *cursor) {
  const Global *global = cursor_peek(cursor);
  if (global) *(global == cursor->variable ? &cursor->variable : &cursor->function) = global->next;
  return global;
}

void put_lines(Outlet *outlet, Printer *printer, const TextVector *lines) {
  if (lines->count) put_char(printer, '\n');
  for (uint32_t index = 0; index < lines->count; index++) {
    put_text(printer, lines->items[index]);
    put_char(printer, '\n');
    flush_if_full(outlet, printer);
  }
}

static void put_target_property(Printer *printer, Text start, Text value) {
  if (!value.length) return;
  put_text(printer, start);
  put_quoted(printer, value);
  put_char(printer, '\n');
}

static void put_type_definition(Printer *printer, Text spelling, const Type *type) {
  put_text(printer, spelling);
  PUT(printer, " = type ");
  if (!text_equal(spelling, type->spelling)) {
    put_type(printer, type);
  } else if (type->is_opaque) {
    PUT(printer, "opaque");
  } else {
    put_string(printer, type->is_packed ? "<{" : "{");
    for (uint64_t index = 0; index < type->count; index++) {
      put_text(printer, index ? TEXT(", ") : TEXT(" "));
      put_type(printer, type->members[index]);
    }
    if (type->count) put_char(printer, ' ');
    put_string(printer, type->is_packed ? "}>" : "}");
  }
  put_char(printer, '\n');
}

void put_preamble(Outlet *outlet, Printer *printer) {
  const ModuleText *text = printer->module->text;
  const Module *module = printer->module;
  if (text->source_name.length) {
    PUT(printer, "source_filename = ");
    put_text(printer, text->source_name);
    put_char(printer, '\n');
  }
  if (has_written_layout(module, text))
    put_target_property(printer, TEXT("target datalayout = "), module->layout.spelling);
  put_target_property(printer, TEXT("target triple = "), module->triple);
  put_lines(outlet, printer, &text->assembly);
  if (text->types.count || module->named_types.count) put_char(printer, '\n');
  for (uint32_t index = 0; index < text->types.count; index++)
    put_type_definition(printer, text->types.items[index]->spelling, text->types.items[index]->type);
  for (uint32_t index = text->read_struct_count; index < module->named_types.count; index++)
    put_type_definition(printer, module->named_types.items[index]->spelling, module->named_types.items[index]);
  put_lines(outlet, printer, &text->comdats);
}

void put_listed_global(Printer *printer, const Global *previous, const Global *global) {
  const Function *function = as_function(&global->value);
  if (function && function->is_printed) {
    put_text(printer, function->printed);
    return;
  }
  if (!previous || function || previous->kind == VALUE_FUNCTION) put_char(printer, '\n');
  put_global(printer, global);
  put_char(printer, '\n');
}

GlobalCursor write_head(Outlet *outlet, Printer *printer) {
  put_preamble(outlet, printer);
  GlobalCursor cursor = cursor_at_start(printer->module);
  for (const Global *previous = NULL; cursor_peek(&cursor) != cursor.function; previous = cursor_take(&cursor)) {
    put_listed_global(printer, previous, cursor.variable);
    flush_if_full(outlet, printer);
  }
  outlet_flush(outlet, printer);
  return cursor;
}

// Inside a group the two alignments are written with "=".
static void put_group_member(Printer *printer, Text spelling) {
  if (text_starts_with(spelling, TEXT("align "))) {
    PUT(printer, "align=");
    spelling = text_after(spelling, strlen("align "));
  } else if (text_starts_with(spelling, TEXT("alignstack("))) {
    PUT(printer, "alignstack=");
    spelling = text_after(spelling, strlen("alignstack("));
    spelling.length--;
  }
  put_word(printer, spelling);
}

static void put_groups(Printer *printer, const AttributeGroups *groups) {
  for (uint32_t index = 0; index < groups->count; index++) {
    const AttributeGroup *group = groups->items[index];
    PUT(printer, "attributes ");
    put_text(printer, group->spelling);
    PUT(printer, " = { ");
    for (uint32_t item = 0; item < group->items.count; item++)
      put_group_member(printer, group->items.items[item].spelling);
    PUT(printer, "}\n");
  }
}

void put_groups_and_named_metadata(Outlet *outlet, Printer *printer) {
  const ModuleText *text = printer->module->text;
  if (text->groups.count) put_char(printer, '\n');
  put_groups(printer, &text->groups);
  if (printer->module->uses_own_groups) put_groups(printer, &text->own_groups);
  put_lines(outlet, printer, &text->named_metadata);
  if (printer->module->metadata.count) put_char(printer, '\n');
}

void put_numbered_metadata(Printer *printer, size_t first, size_t limit) {
  for (size_t index = first; index < limit; index++) {
    const Metadata *node = printer->module->metadata.items[index];
    put_metadata(printer, node);
    PUT(printer, " = ");
    put_metadata_text(printer, node);
    put_char(printer, '\n');
  }
}

// A pass may have made a kind of debug record whose intrinsic the input did not declare.
void put_debug_declarations(Printer *printer, uint32_t kinds) {
  for (; kinds; kinds &= kinds - 1) {
    DebugRecordKind kind = (DebugRecordKind)__builtin_ctz(kinds);
    Text spelling = arena_format(&printer->scratch, "@llvm.dbg.%s", debug_record_spellings[kind]);
    if (module_find(printer->module, spelling)) continue;
    PUT(printer, "\ndeclare void ");
    put_text(printer, spelling);
    PUT(printer, "(metadata");
    for (uint32_t index = 1; index < debug_intrinsic_arity(kind); index++) PUT(printer, ", metadata");
    PUT(printer, ")\n");
  }
}
