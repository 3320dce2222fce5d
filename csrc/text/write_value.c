// Operands and constants, spelled as the module's LLVM prints them.
#include "ir/name.h"
#include "text/floats.h"
#include "text/printer.h"

enum { NUMBER_ROOM = 24 };

void finish_output(Printer *printer) {
  if (printer->at) printer->out->length = (size_t)(printer->at - printer->out->bytes);
  printer->at = printer->limit = NULL;
}

void grow_output(Printer *printer, size_t extra) {
  finish_output(printer);
  printer->at = buffer_reserve(printer->out, extra);
  printer->limit = printer->out->bytes + printer->out->capacity;
}

// Below ten thousand. Each step divides all the groups of digits at once, so there is no branch.
ALWAYS_INLINE char *spell_four_digits(char *out, uint32_t number, bool keeps_zeros) {
  uint32_t pairs = number / 100 | (number % 100) << 16;
  uint32_t tens = (pairs * 103 >> 10) & 0xf000f;
  uint32_t digits = tens | (pairs - tens * 10) << 8;
  uint32_t zeros = keeps_zeros ? 0 : (uint32_t)__builtin_ctz(digits | 1U << 24) / 8;
  digits = (digits | 0x30303030) >> zeros * 8;
  for (int place = 0; place < 4; place++) out[place] = (char)(digits >> place * 8);
  return out + 4 - zeros;
}

static char *spell_large_number(char *out, uint64_t number) {
  out = number < 100000000 ? spell_four_digits(out, (uint32_t)(number / 10000), false)
                           : spell_large_number(out, number / 10000);
  return spell_four_digits(out, (uint32_t)(number % 10000), true);
}

ALWAYS_INLINE char *spell_number(char *out, uint64_t number) {
  return LIKELY(number < 10000) ? spell_four_digits(out, (uint32_t)number, false) : spell_large_number(out, number);
}

void put_number(Printer *printer, uint64_t number) {
  printer->at = spell_number(make_room(printer, NUMBER_ROOM), number);
}

static void put_hex(Printer *printer, uint64_t bits, unsigned digit_count) {
  while (digit_count--) put_char(printer, "0123456789ABCDEF"[bits >> digit_count * 4 & 15]);
}

static void put_wide_number(Printer *printer, uint128 number) {
  if (number <= UINT64_MAX) {
    put_number(printer, (uint64_t)number);
    return;
  }
  put_wide_number(printer, number / 10);
  put_char(printer, (char)('0' + number % 10));
}

static void put_int(Printer *printer, const Type *type, uint128 bits) {
  if (type->bits == 1) {
    put_text(printer, bits ? TEXT("true") : TEXT("false"));
    return;
  }
  int128 number = sign_extend(bits, (uint32_t)type->bits);
  if (number < 0) put_char(printer, '-');
  put_wide_number(printer, number < 0 ? -(uint128)number : (uint128)number);
}

static void put_float(Printer *printer, const Type *type, uint128 bits) {
  uint64_t low = (uint64_t)bits, high = (uint64_t)(bits >> 64);
  TypeKind kind = type->kind;
  if (kind == TYPE_FLOAT || kind == TYPE_DOUBLE) {
    char *out = make_room(printer, MAX_DOUBLE_SPELLING);
    printer->at = out + spell_double(out, kind == TYPE_FLOAT ? widen_float((uint32_t)low) : low);
    return;
  }
  PUT(printer, "0x");
  put_char(printer, "HR  KLM"[kind - TYPE_HALF]);
  if (kind == TYPE_X86_FP80) put_hex(printer, high, 4);
  put_hex(printer, low, type->bits == 16 ? 4 : 16);
  if (type->bits == 128) put_hex(printer, high, 16);
}

void put_quoted(Printer *printer, Text bytes) {
  char *start = make_room(printer, 3 * bytes.length + 2);
  *start = '"';
  char *end = escape_into(start + 1, bytes);
  *end++ = '"';
  printer->at = end;
}

NEVER_INLINE void put_name(Printer *printer, Text name) {
  if (name_needs_quotes(name))
    put_quoted(printer, name);
  else
    put_text(printer, name);
}

ALWAYS_INLINE void put_name_or_number(Printer *printer, const Local *local) {
  if (local->name) {
    put_name(printer, name_text(local->name));
    return;
  }
  const uint32_t *numbers = local->kind == VALUE_BLOCK ? printer->numbering.blocks : printer->numbering.values;
  if (LIKELY(numbers && numbers[local->id] != NO_NUMBER))
    printer->at = spell_number(make_room(printer, NUMBER_ROOM), numbers[local->id]);
  else
    PUT(printer, "<detached>");
}

void put_label(Printer *printer, const Block *block) {
  put_name_or_number(printer, (const Local *)block);
  PUT(printer, ":\n");
}

// Of the name that starts here, with its sigil.
static Text spelling_at(const char *sigil) {
  return text_between(sigil, sigil[1] == '"' ? strchr(sigil + 2, '"') + 1 : sigil + 1 + strcspn(sigil + 1, ",)"));
}

// The text names a block as it was called when it was read.
NEVER_INLINE void put_with_current_labels(Printer *printer, Text text) {
  const Text opening = TEXT("blockaddress(");
  const char *start = text.bytes, *end = start + text.length;
  bool is_in_string = false;
  for (const char *at = start; at < end; at++) {
    is_in_string ^= *at == '"';
    if (is_in_string || !text_starts_with(text_between(at, end), TEXT("blockaddress(@"))) continue;
    Text name = spelling_at(at + opening.length), label = spelling_at(name.bytes + name.length + strlen(", "));
    Global *function = module_find(printer->module, name);
    if (!function || function->kind != VALUE_FUNCTION) continue;
    put_text(printer, text_between(start, at));
    put_operand(printer, &const_block_address((Function *)function, label)->value);
    at = label.bytes + label.length;
    start = at + 1;
  }
  put_text(printer, text_between(start, end));
}

void put_metadata_text(Printer *printer, const Metadata *node) {
  const ModuleText *text = printer->module->text;
  if (UNLIKELY(text && text->has_block_addresses))
    put_with_current_labels(printer, node->text);
  else
    put_text(printer, node->text);
}

void put_metadata(Printer *printer, const Metadata *node) {
  if (node->number == NO_NUMBER) {
    put_metadata_text(printer, node);
  } else {
    put_char(printer, '!');
    put_number(printer, node->number);
  }
}

void put_flags(Printer *printer, Flags flags) {
  if (flags & FLAG_INBOUNDS) flags &= ~FLAG_NUSW;
  if ((flags & FLAGS_FAST) == FLAGS_FAST) {
    PUT(printer, "fast ");
    flags &= ~FLAGS_FAST;
  }
  for (; flags; flags &= flags - 1) put_word(printer, text_of(flag_spellings[__builtin_ctz(flags)]));
}

void put_attachments(Printer *printer, const Attachments *attachments, bool has_commas) {
  for (uint32_t index = 0; attachments && index < attachments->count; index++) {
    if (has_commas)
      PUT(printer, ", !");
    else
      PUT(printer, " !");
    put_word(printer, attachments->items[index].name->spelling);
    put_metadata(printer, attachments->items[index].node);
  }
}

void put_attributes(Printer *printer, const AttributeSet *set) {
  if (!set) return;
  put_char(printer, ' ');
  put_text(printer, set->spelling);
}

void write_convention(Buffer *out, uint16_t convention) {
  unsigned step = (unsigned)convention - FIRST_VLS_CONVENTION;
  const char *spelling = convention_spelling(convention);
  if (step < VLS_CONVENTIONS)
    buffer_format(out, "riscv_vls_cc(%u)", 1U << (FIRST_VLS_WIDTH_LOG2 + step));
  else if (!spelling)
    buffer_format(out, "cc %u", convention);
  else if (convention)
    buffer_add(out, text_of(spelling));
}

void put_convention(Printer *printer, uint16_t convention) {
  if (!convention) return;
  put_char(printer, ' ');
  finish_output(printer);
  write_convention(printer->out, convention);
}

void put_address_space(Printer *printer, const Type *pointer, uint32_t usual) {
  if (!pointer->address_space && !usual) return;
  PUT(printer, " addrspace(");
  put_number(printer, pointer->address_space);
  put_char(printer, ')');
}

static void put_parts(Printer *printer, const CompoundConstant *constant) {
  for (uint32_t index = 0; index < constant->count; index++) {
    put_separator(printer, index);
    put_typed(printer, constant->parts[index]);
  }
}

static void put_aggregate(Printer *printer, const CompoundConstant *constant) {
  const Type *type = constant->type;
  bool is_struct = type->kind == TYPE_STRUCT, is_array = type->kind == TYPE_ARRAY;
  put_string(printer, is_struct ? (type->is_packed ? "<{ " : "{ ") : is_array ? "[" : "<");
  put_parts(printer, constant);
  put_string(printer, is_struct ? (type->is_packed ? " }>" : " }") : is_array ? "]" : ">");
}

static void put_data(Printer *printer, const DataConstant *data) {
  const Type *element = data->type->element;
  size_t size = element->store_size;
  if (size == 1) {
    put_char(printer, 'c');
    put_quoted(printer, data->bytes);
    return;
  }
  put_char(printer, '[');
  for (size_t offset = 0; offset < data->bytes.length; offset += size) {
    uint64_t bits = 0;
    for (size_t byte = size; byte-- > 0;) bits = bits << 8 | (uint8_t)data->bytes.bytes[offset + byte];
    put_separator(printer, offset);
    put_word(printer, element->spelling);
    (type_is_int(element) ? put_int : put_float)(printer, element, bits);
  }
  put_char(printer, ']');
}

void put_lanes(Printer *printer, const Value *splat) {
  put_char(printer, '<');
  for (uint64_t index = 0; index < splat->type->count; index++) {
    put_separator(printer, index);
    put_typed(printer, strip_splat(splat));
  }
  put_char(printer, '>');
}

static void put_splat(Printer *printer, const Value *splat) {
  enum { MAX_REPEATED_LANES = 1 << 16 };
  const Type *type = splat->type;
  const Value *lane = strip_splat(splat);
  if (is_zero(lane)) {
    PUT(printer, "zeroinitializer");
  } else if (printer->module->llvm_version >= FIRST_WITH_SPLAT) {
    PUT(printer, "splat (");
    put_typed(printer, lane);
    put_char(printer, ')');
  } else if (type->is_scalable || type->count > MAX_REPEATED_LANES) {
    PUT(printer, "shufflevector (");
    put_type(printer, type);
    PUT(printer, " insertelement (");
    put_typed(printer, type->poison);
    PUT(printer, ", ");
    put_typed(printer, lane);
    PUT(printer, ", i64 0), ");
    put_typed(printer, type->poison);
    put_string(printer, type->is_scalable ? ", <vscale x " : ", <");
    put_number(printer, type->count);
    PUT(printer, " x i32> zeroinitializer)");
  } else {
    put_lanes(printer, splat);
  }
}

// The operand that "inrange N" marks, or 0.
static uint32_t marked_operand(Text range) {
  uint32_t index = 0;
  if (!text_starts_with(range, TEXT("inrange "))) return 0;
  for (size_t at = strlen("inrange "); at < range.length; at++) index = index * 10 + (uint32_t)(range.bytes[at] - '0');
  return index;
}

static void put_expression(Printer *printer, const CompoundConstant *expression) {
  Opcode opcode = expression->operation;
  uint32_t marked = marked_operand(expression->spelling);
  put_word(printer, text_of(opcode_table[opcode].spelling));
  put_flags(printer, expression->flags);
  if (opcode_is(opcode, IS_COMPARE)) put_word(printer, text_of(predicate_spellings[expression->predicate]));
  if (!marked) put_word(printer, expression->spelling);
  put_char(printer, '(');
  if (opcode == OP_GEP) put_type(printer, expression->source_type);
  for (uint32_t index = 0; index < expression->count; index++) {
    put_separator(printer, index || opcode == OP_GEP);
    if (marked && index == marked) PUT(printer, "inrange ");
    put_typed(printer, expression->parts[index]);
  }
  if (opcode_is(opcode, IS_CAST)) {
    PUT(printer, " to ");
    put_type(printer, expression->type);
  }
  put_char(printer, ')');
}

static void put_spelled(Printer *printer, const CompoundConstant *constant) {
  put_text(printer, constant->spelling);
  if (constant->count == 1) {
    put_char(printer, ' ');
    put_operand(printer, constant->parts[0]);
  } else if (constant->count) {
    PUT(printer, " (");
    put_parts(printer, constant);
    put_char(printer, ')');
  }
}

static void put_block_address(Printer *printer, const BlockAddress *address) {
  PUT(printer, "blockaddress(");
  put_text(printer, address->function->spelling);
  PUT(printer, ", ");
  if (address->block) {
    Numbering **numbering = (Numbering **)map_slot(&printer->arena, &printer->numberings, address->function->id);
    if (!*numbering) {
      *numbering = NEW(&printer->arena, Numbering);
      **numbering = number_locals(&printer->arena, address->function);
    }
    Numbering own = printer->numbering;
    printer->numbering = **numbering;
    put_operand(printer, &address->block->value);
    printer->numbering = own;
  } else {
    put_text(printer, address->label);
  }
  put_char(printer, ')');
}

NEVER_INLINE void put_other_operand(Printer *printer, const Value *value) {
  switch (value->kind) {
  case VALUE_INT: put_int(printer, value->type, const_bits(value)); break;
  case VALUE_FLOAT: put_float(printer, value->type, const_bits(value)); break;
  case VALUE_NULL: PUT(printer, "null"); break;
  case VALUE_UNDEF: PUT(printer, "undef"); break;
  case VALUE_POISON: PUT(printer, "poison"); break;
  case VALUE_ZERO: put_string(printer, value->type->kind == TYPE_TOKEN ? "none" : "zeroinitializer"); break;
  case VALUE_SPLAT: put_splat(printer, value); break;
  case VALUE_AGGREGATE: put_aggregate(printer, (const CompoundConstant *)value); break;
  case VALUE_DATA: put_data(printer, (const DataConstant *)value); break;
  case VALUE_EXPRESSION: put_expression(printer, (const CompoundConstant *)value); break;
  case VALUE_SPELLED: put_spelled(printer, (const CompoundConstant *)value); break;
  case VALUE_BLOCK_ADDRESS: put_block_address(printer, (const BlockAddress *)value); break;
  case VALUE_METADATA: put_metadata(printer, (const Metadata *)value); break;
  case VALUE_INLINE_ASM: put_text(printer, ((const InlineAsm *)value)->spelling); break;
  default: put_text(printer, as_global(value)->spelling);
  }
}

ALWAYS_INLINE void put_any_operand(Printer *printer, const Value *value) {
  if (UNLIKELY(!value)) {
    PUT(printer, "<missing>");
  } else if (is_local(value)) {
    put_char(printer, '%');
    put_name_or_number(printer, (const Local *)value);
  } else {
    put_other_operand(printer, value);
  }
}

void put_operand(Printer *printer, const Value *value) { put_any_operand(printer, value); }

void put_typed(Printer *printer, const Value *value) {
  if (LIKELY(value)) put_word(printer, value->type->spelling);
  put_any_operand(printer, value);
}
