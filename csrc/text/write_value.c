// Operands and constants, spelled as the module's LLVM prints them.
#include "ir/name.h"
#include "text/floats.h"
#include "text/printer.h"

void put_number(Printer *printer, uint64_t number) {
  char *out = buffer_reserve(printer->out, 20);
  size_t length = 1 + (size_t)(number >= 10) + (number >= 100) + (number >= 1000);
  if (number >= 10000)
    for (uint64_t rest = number / 10000; rest; rest /= 10) length++;
  printer->out->length += length;
  for (out += length; number >= 10; number /= 10) *--out = (char)('0' + number % 10);
  out[-1] = (char)('0' + number);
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
  unsigned long long low = (uint64_t)bits, high = (uint64_t)(bits >> 64);
  Buffer *out = printer->out;
  switch (type->kind) {
  case TYPE_HALF: buffer_format(out, "0xH%04llX", low); break;
  case TYPE_BFLOAT: buffer_format(out, "0xR%04llX", low); break;
  case TYPE_X86_FP80: buffer_format(out, "0xK%04llX%016llX", high, low); break;
  case TYPE_FP128: buffer_format(out, "0xL%016llX%016llX", low, high); break;
  case TYPE_PPC_FP128: buffer_format(out, "0xM%016llX%016llX", low, high); break;
  default: {
    char *spelling = buffer_reserve(out, MAX_DOUBLE_SPELLING);
    out->length += spell_double(spelling, type->kind == TYPE_FLOAT ? widen_float((uint32_t)low) : low);
  }
  }
}

void put_quoted(Printer *printer, Text bytes) {
  char *start = buffer_reserve(printer->out, 3 * bytes.length + 2);
  *start = '"';
  char *end = escape_into(start + 1, bytes);
  *end++ = '"';
  printer->out->length += (size_t)(end - start);
}

void put_local_name(Printer *printer, const Local *local) {
  if (local->name) {
    Text name = name_text(local->name);
    if (name_needs_quotes(name))
      put_quoted(printer, name);
    else
      put_text(printer, name);
    return;
  }
  const uint32_t *numbers = local->kind == VALUE_BLOCK ? printer->numbering.blocks : printer->numbering.values;
  if (LIKELY(numbers && numbers[local->id] != NO_NUMBER))
    put_number(printer, numbers[local->id]);
  else
    PUT(printer, "<detached>");
}

void put_metadata(Printer *printer, const Metadata *node) {
  if (node->number == NO_NUMBER) {
    put_text(printer, node->text);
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

void put_attachments(Printer *printer, const Attachments *attachments, Text separator) {
  for (uint32_t index = 0; attachments && index < attachments->count; index++) {
    put_text(printer, separator);
    put_char(printer, '!');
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
  write_convention(printer->out, convention);
}

void put_code_address_space(Printer *printer, const Type *pointer) {
  if (pointer->address_space || printer->module->layout.program_address_space)
    buffer_format(printer->out, " addrspace(%u)", pointer->address_space);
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
  const Type *type = splat->type;
  const Value *lane = strip_splat(splat);
  if (is_zero(lane)) {
    PUT(printer, "zeroinitializer");
  } else if (printer->module->llvm_version >= FIRST_WITH_SPLAT) {
    PUT(printer, "splat (");
    put_typed(printer, lane);
    put_char(printer, ')');
  } else if (type->is_scalable) {
    PUT(printer, "shufflevector (");
    put_type(printer, type);
    PUT(printer, " insertelement (");
    put_typed(printer, type->poison);
    PUT(printer, ", ");
    put_typed(printer, lane);
    PUT(printer, ", i64 0), ");
    put_typed(printer, type->poison);
    buffer_format(printer->out, ", <vscale x %llu x i32> zeroinitializer)", (unsigned long long)type->count);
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
    write_operand(printer->out, &address->block->value, *numbering);
  } else {
    put_text(printer, address->label);
  }
  put_char(printer, ')');
}

static void put_other_operand(Printer *printer, const Value *value) {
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

void put_operand(Printer *printer, const Value *value) {
  if (UNLIKELY(!value)) {
    PUT(printer, "<missing>");
  } else if (is_local(value)) {
    put_char(printer, '%');
    put_local_name(printer, as_local(value));
  } else {
    put_other_operand(printer, value);
  }
}

void put_typed(Printer *printer, const Value *value) {
  if (LIKELY(value)) put_word(printer, value->type->spelling);
  put_operand(printer, value);
}
