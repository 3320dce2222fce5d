// Variables, aliases and functions.
#include "text/printer.h"

enum { PREFETCH_DISTANCE = 4096 };

static uint32_t number_if_unnamed(const Name *name, uint32_t *next) { return name ? NO_NUMBER : (*next)++; }

Numbering number_locals(Arena *arena, const Function *function) {
  size_t count = (size_t)function->value_id_limit + function->block_id_limit;
  uint32_t *numbers = memset(UNSET_ARRAY(arena, uint32_t, count), 0xff, count * sizeof(uint32_t)), next = 0;
  Numbering numbering = {numbers, numbers + function->value_id_limit};
  for (uint32_t index = 0; function->arguments && index < function_argument_count(function); index++)
    numbering.values[function->arguments[index].id] = number_if_unnamed(function->arguments[index].name, &next);
  for (const Block *block = function->entry; block; block = block->next) {
    numbering.blocks[block->id] = number_if_unnamed(block->name, &next);
    for (const Inst *inst = block->first; inst; inst = inst->next) {
      // This walk is the first to touch the function, whose instructions lie mostly in order.
      for (size_t line = 0; line < 3; line++) __builtin_prefetch((const char *)inst + PREFETCH_DISTANCE + line * 64);
      bool is_numbered = !type_is_void(inst->type) & !inst->name;
      numbering.values[inst->id] = is_numbered ? next : NO_NUMBER;
      next += is_numbered;
    }
  }
  return numbering;
}

// A space and the text, unless that is empty.
static void put_spaced(Printer *printer, Text text) {
  if (!text.length) return;
  put_char(printer, ' ');
  put_text(printer, text);
}

static void put_prefix(Printer *printer, const Global *global) {
  bool is_external_variable = global->kind == VALUE_VARIABLE && !global->initializer;
  if (global->linkage != LINKAGE_EXTERNAL || is_external_variable)
    put_spaced(printer, text_of(linkage_spellings[global->linkage]));
  if (global->is_dso_local) PUT(printer, " dso_local");
  put_spaced(printer, global->visibility);
}

static void put_unnamed_address(Printer *printer, const Global *global) {
  if (global->unnamed_address == ADDRESS_UNNAMED) PUT(printer, " unnamed_addr");
  if (global->unnamed_address == ADDRESS_LOCALLY_UNNAMED) PUT(printer, " local_unnamed_addr");
}

static void put_placement(Printer *printer, const Global *global, Text separator) {
  if (global->section.length) {
    put_text(printer, separator);
    PUT(printer, "section ");
    put_text(printer, global->section);
  }
  if (global->kind == VALUE_FUNCTION) put_text(printer, global->trailer);
  if (global->comdat.length) {
    put_text(printer, separator);
    PUT(printer, "comdat");
    if (!global->name.length || !text_equal(text_after(global->comdat, 1), text_after(global->spelling, 1))) {
      put_char(printer, '(');
      put_text(printer, global->comdat);
      put_char(printer, ')');
    }
  }
  if (global->has_align) {
    put_text(printer, separator);
    PUT(printer, "align ");
    put_number(printer, (uint64_t)1 << global->align_log2);
  }
}

static void put_variable(Printer *printer, const Global *global) {
  put_text(printer, global->spelling);
  PUT(printer, " =");
  put_prefix(printer, global);
  put_spaced(printer, global->thread_local);
  put_unnamed_address(printer, global);
  if (global->kind == VALUE_VARIABLE) {
    put_address_space(printer, global->type, 0);
    if (global->is_externally_initialized) PUT(printer, " externally_initialized");
    put_string(printer, global->is_constant ? " constant " : " global ");
    put_type(printer, global->value_type);
    if (global->initializer) {
      put_char(printer, ' ');
      put_operand(printer, global->initializer);
    }
  } else {
    put_string(printer, global->kind == VALUE_ALIAS ? " alias " : " ifunc ");
    put_type(printer, global->value_type);
    PUT(printer, ", ");
    put_typed(printer, global->initializer);
  }
  put_placement(printer, global, TEXT(", "));
  put_attachments(printer, global->attachments, true);
  put_text(printer, global->trailer);
}

static void put_parameters(Printer *printer, const Function *function) {
  const Type *signature = function->value_type;
  put_char(printer, '(');
  for (uint32_t index = 0; index < signature->count; index++) {
    put_separator(printer, index);
    put_type(printer, signature->members[index]);
    put_attributes(printer, parameter_attributes(&function->attributes, index));
    if (!function_is_defined(function)) continue;
    put_char(printer, ' ');
    put_operand(printer, &function->arguments[index].value);
  }
  if (signature->is_vararg) {
    put_separator(printer, signature->count);
    PUT(printer, "...");
  }
  put_char(printer, ')');
}

static void put_labelled_constant(Printer *printer, Text label, const Value *constant) {
  if (!constant) return;
  put_text(printer, label);
  put_typed(printer, constant);
}

static void put_header(Printer *printer, const Function *function) {
  const Global *global = (const Global *)function;
  if (function_is_defined(function)) {
    PUT(printer, "define");
  } else {
    PUT(printer, "declare");
    put_attachments(printer, function->attachments, false);
  }
  put_prefix(printer, global);
  put_convention(printer, function->convention);
  put_attributes(printer, function->attributes.result);
  put_spaced(printer, function->value_type->element->spelling);
  put_spaced(printer, function->spelling);
  put_parameters(printer, function);
  put_unnamed_address(printer, global);
  put_address_space(printer, function->type, printer->module->layout.program_address_space);
  put_attributes(printer, function->attributes.function);
  put_placement(printer, global, TEXT(" "));
  if (function->collector.length) PUT(printer, " gc");
  put_spaced(printer, function->collector);
  put_labelled_constant(printer, TEXT(" prefix "), function->prefix_data);
  put_labelled_constant(printer, TEXT(" prologue "), function->prologue_data);
  put_labelled_constant(printer, TEXT(" personality "), function->personality);
}

void put_global(Printer *printer, const Global *global) {
  const Function *function = as_function(&global->value);
  if (!function) {
    put_variable(printer, global);
  } else if (!function_is_defined(function)) {
    put_header(printer, function);
  } else {
    ArenaMark mark = arena_mark(&printer->scratch);
    printer->numbering = number_locals(&printer->scratch, function);
    put_header(printer, function);
    put_attachments(printer, function->attachments, false);
    PUT(printer, " {\n");
    for (const Block *block = function->entry; block; block = block->next) {
      if (block->previous) put_char(printer, '\n');
      put_block(printer, block);
    }
    put_char(printer, '}');
    printer->numbering = (Numbering){0};
    arena_release(&printer->scratch, mark);
  }
}

void printer_free(Printer *printer) {
  arena_free(&printer->arena);
  arena_free(&printer->scratch);
}

typedef struct Lone {
  Printer printer;
  const Value *value;
} Lone;

static void put_lone_operand(void *state) {
  Lone *lone = state;
  put_operand(&lone->printer, lone->value);
}

static void put_lone_definition(void *state) {
  Printer *printer = &((Lone *)state)->printer;
  const Value *value = ((Lone *)state)->value;
  if (is_global(value)) {
    put_global(printer, as_global(value));
  } else if (value->kind == VALUE_INST) {
    put_inst(printer, as_inst(value));
  } else if (value->kind == VALUE_BLOCK) {
    put_block(printer, as_block(value));
    // Without the last line end, if there is a line.
    if (printer->at) printer->at--;
  } else {
    put_typed(printer, value);
  }
}

static void write_lone(Buffer *out, const Value *value, const Numbering *numbering, void (*put)(void *state)) {
  Lone lone = {{.out = out, .module = module_of(value)}, value};
  lone.printer.has_debug_calls = module_of(value)->has_debug_intrinsics;
  if (is_local(value) && numbering) lone.printer.numbering = *numbering;
  Error error;
  bool succeeded = guarded(put, &lone, &error);
  finish_output(&lone.printer);
  printer_free(&lone.printer);
  if (!succeeded) fail_again(&error);
}

void write_definition(Buffer *out, const Value *value, const Numbering *numbering) {
  write_lone(out, value, numbering, put_lone_definition);
}

void write_operand(Buffer *out, const Value *value, const Numbering *numbering) {
  write_lone(out, value, numbering, put_lone_operand);
}
