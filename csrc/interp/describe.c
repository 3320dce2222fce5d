// Spells values and stops for people to read.
#include "interp/describe.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "ir/eval.h"
#include "text/writer.h"

enum { MAX_CALLERS_SHOWN = 8 };

void describe_integer(Buffer *out, uint128 bits, uint32_t width) {
  char digits[40], *first = digits + sizeof digits;
  if (bits & sign_bit(width)) {
    buffer_add_char(out, '-');
    bits = (0 - bits) & low_bits(width);
  }
  do *--first = (char)('0' + bits % 10);
  while (bits /= 10);
  buffer_add(out, (Text){first, (size_t)(digits + sizeof digits - first)});
}

// With the fewest digits that give the same number back.
static void describe_float(Buffer *out, const Type *type, double number) {
  char digits[32];
  int precision = 6;
  for (; precision < 17; precision++) {
    (void)snprintf(digits, sizeof digits, "%.*g", precision, number);
    if (type->kind == TYPE_FLOAT ? strtof(digits, NULL) == (float)number : strtod(digits, NULL) == number) break;
  }
  size_t start = out->length;
  buffer_format(out, "%.*g", precision, number);
  if (!strpbrk(out->bytes + start, ".en")) buffer_add(out, TEXT(".0"));
}

static void add_hexadecimal(Buffer *out, uint128 bits) {
  if (bits >> 64)
    buffer_format(out, "0x%" PRIx64 "%016" PRIx64, (uint64_t)(bits >> 64), (uint64_t)bits);
  else
    buffer_format(out, "0x%" PRIx64, (uint64_t)bits);
}

static void describe_scalar(Buffer *out, const Type *type, const Cell *cell) {
  double number;
  if (cell->is_poison || cell->undef == low_bits(type_width(type))) {
    buffer_add(out, cell->is_poison ? TEXT("poison") : TEXT("undef"));
  } else if (cell->undef) {
    add_hexadecimal(out, cell->bits & ~cell->undef);
    buffer_add(out, TEXT(" with undef bits "));
    add_hexadecimal(out, cell->undef);
  } else if (type_is_bool(type)) {
    buffer_add(out, cell->bits ? TEXT("true") : TEXT("false"));
  } else if (type_is_int(type)) {
    describe_integer(out, cell->bits, type_width(type));
  } else if (type_is_float(type) && float_to_double(type, cell->bits, &number)) {
    describe_float(out, type, number);
  } else if (type_is_pointer(type) && cell->bits == 0) {
    buffer_add(out, TEXT("null"));
  } else {
    add_hexadecimal(out, cell->bits);
  }
}

const Cell *describe_value(Buffer *out, const Type *type, const Cell *cells) {
  buffer_add(out, type->spelling);
  if (cell_count(type) == 0) return cells;
  buffer_add_char(out, ' ');
  if (!type_is_vector(type) && !type_is_aggregate(type)) {
    describe_scalar(out, type, cells);
    return cells + 1;
  }
  const char *brackets = type_is_vector(type) ? "<>" : type->kind == TYPE_ARRAY ? "[]" : "{}";
  buffer_add_char(out, brackets[0]);
  for (uint64_t index = 0; index < type->count; index++) {
    if (index) buffer_add(out, TEXT(", "));
    cells = describe_value(out, type_part(type, index), cells);
  }
  buffer_add_char(out, brackets[1]);
  return cells;
}

static void describe_place(Buffer *out, Machine *machine, const char *preposition, const Inst *inst) {
  ArenaMark mark = arena_mark(&machine->code);
  Numbering numbering = number_locals(&machine->code, function_of(inst));
  buffer_format(out, "\n  %s %.*s: ", preposition, TEXT_ARGS(function_of(inst)->spelling));
  write_definition(out, &inst->value, &numbering);
  arena_release(&machine->code, mark);
}

void describe_stop(Buffer *out, Machine *machine) {
  buffer_format(out, "%s%s", machine->stop == STOP_UNDEFINED ? "undefined behaviour: " : "", machine->error.message);
  if (machine->current) describe_place(out, machine, "in", machine->current);
  for (uint32_t depth = 1; machine_caller(machine, depth); depth++) {
    if (depth > MAX_CALLERS_SHOWN) {
      buffer_add(out, TEXT("\n  ..."));
      break;
    }
    describe_place(out, machine, "from", machine_caller(machine, depth));
  }
}
