// printf's formats. The host's snprintf only ever sees a conversion that was rebuilt here from checked parts.
#include <stdio.h>
#include <stdlib.h>

#include "interp/builtin.h"
#include "interp/memory.h"
#include "ir/eval.h"

enum { MAX_FIELD = 1 << 20 };

typedef struct Formatter {
  Machine *machine;
  const ExternalCall *call;
  uint32_t next_argument;
  uint64_t list; // A va_list that holds the arguments, or 0.
  Text rest;
} Formatter;

typedef struct Conversion {
  char flags[8];
  int width, precision; // A negative precision is none.
  uint32_t bits;        // Of an integer.
  char letter;
} Conversion;

static uint128 next_argument(Formatter *formatter, const Type *expected) {
  Machine *machine = formatter->machine;
  Cell cell;
  if (formatter->list) {
    variadic_next(machine, formatter->list, expected, &cell);
  } else {
    if (formatter->next_argument >= formatter->call->argument_count)
      machine_stop(machine, STOP_UNDEFINED, "a format needs more arguments than the call has");
    const Type *type = operand(formatter->call->inst, formatter->next_argument)->type;
    bool are_numbers = (type_is_int(type) || type_is_pointer(type)) && !type_is_float(expected);
    if (type != expected && !are_numbers)
      machine_stop(machine, STOP_UNDEFINED, "a format needs %.*s where the call has %.*s",
                   TEXT_ARGS(expected->spelling), TEXT_ARGS(type->spelling));
    cell = *formatter->call->arguments[formatter->next_argument++];
  }
  return defined_bits(machine, &cell, "printing");
}

static uint128 next_integer(Formatter *formatter, uint32_t bits) {
  return next_argument(formatter, type_int(formatter->machine->module, MAX(bits, 32U))) & low_bits(bits);
}

// Takes the next character if it is one of `choices`, and otherwise gives NUL.
static char take(Formatter *formatter, const char *choices) {
  if (formatter->rest.length == 0 || !strchr(choices, formatter->rest.bytes[0])) return '\0';
  formatter->rest = text_after(formatter->rest, 1);
  return formatter->rest.bytes[-1];
}

static int read_number(Formatter *formatter) {
  int64_t number = 0;
  if (take(formatter, "*")) {
    number = (int64_t)sign_extend(next_integer(formatter, 32), 32);
  } else {
    for (char digit; number <= MAX_FIELD && (digit = take(formatter, "0123456789"));)
      number = number * 10 + digit - '0';
  }
  if (llabs(number) > MAX_FIELD) machine_stop(formatter->machine, STOP_LIMIT, "a field of a format is too wide");
  return (int)number;
}

static uint32_t read_length(Formatter *formatter) {
  uint32_t word = type_width(formatter->machine->module->pointer_type);
  switch (take(formatter, "hljzt")) {
  case 'h': return take(formatter, "h") ? 8 : 16;
  case 'l': return take(formatter, "l") ? 64 : MIN(word, 64U);
  case 'j': return 64;
  case '\0': return 32;
  default: return MIN(word, 64U);
  }
}

static Conversion read_conversion(Formatter *formatter) {
  Conversion conversion = {.precision = -1};
  for (char flag; (flag = take(formatter, "-+ #0"));)
    if (!strchr(conversion.flags, flag)) conversion.flags[strlen(conversion.flags)] = flag;
  conversion.width = read_number(formatter);
  if (take(formatter, ".")) conversion.precision = read_number(formatter);
  conversion.bits = read_length(formatter);
  conversion.letter = take(formatter, "diouxXfFeEgGaAcsp%");
  if (!conversion.letter || (conversion.bits != 32 && strchr("cs", conversion.letter)))
    machine_stop(formatter->machine, STOP_UNSUPPORTED, "a format has a conversion that is not supported");
  return conversion;
}

static void add_padded(Buffer *out, const Conversion *conversion, Text text) {
  bool is_left = conversion->width < 0 || strchr(conversion->flags, '-');
  size_t width = (size_t)abs(conversion->width);
  if (is_left) buffer_add(out, text);
  for (size_t length = text.length; length < width; length++) buffer_add_char(out, ' ');
  if (!is_left) buffer_add(out, text);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void add_number(Formatter *formatter, const Conversion *conversion) {
  Buffer *out = &formatter->machine->text;
  bool is_integer = strchr("diouxX", conversion->letter);
  char format[24];
  (void)snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, is_integer ? "ll" : "", conversion->letter);
  if (is_integer) {
    uint128 bits = next_integer(formatter, conversion->bits);
    if (strchr("di", conversion->letter)) bits = (uint128)sign_extend(bits, conversion->bits);
    buffer_format(out, format, conversion->width, conversion->precision, (unsigned long long)bits);
  } else {
    const Type *type = type_simple(formatter->machine->module, TYPE_DOUBLE);
    double number = 0;
    float_to_double(type, next_argument(formatter, type), &number);
    buffer_format(out, format, conversion->width, conversion->precision, number);
  }
}
#pragma GCC diagnostic pop

static void add_conversion(Formatter *formatter) {
  Machine *machine = formatter->machine;
  Conversion conversion = read_conversion(formatter);
  char small[24];
  if (conversion.letter == '%') {
    buffer_add_char(&machine->text, '%');
  } else if (conversion.letter == 'c') {
    small[0] = (char)next_integer(formatter, 8);
    add_padded(&machine->text, &conversion, (Text){small, 1});
  } else if (conversion.letter == 's') {
    uint64_t address = (uint64_t)next_argument(formatter, machine->module->pointer_type);
    uint64_t limit = conversion.precision < 0 ? UINT64_MAX : (uint64_t)conversion.precision;
    add_padded(&machine->text, &conversion, memory_string(machine, address, limit));
  } else if (conversion.letter == 'p') {
    unsigned long long address = (uint64_t)next_argument(formatter, machine->module->pointer_type);
    (void)snprintf(small, sizeof small, "%#llx", address);
    add_padded(&machine->text, &conversion, address ? text_of(small) : TEXT("(nil)"));
  } else {
    add_number(formatter, &conversion);
  }
}

void format_printf(Machine *machine, const ExternalCall *call, uint32_t first, bool has_list) {
  Formatter formatter = {.machine = machine, .call = call, .next_argument = first};
  const Type *pointer = machine->module->pointer_type;
  formatter.rest = memory_string(machine, (uint64_t)next_argument(&formatter, pointer), UINT64_MAX);
  if (has_list) formatter.list = (uint64_t)next_argument(&formatter, pointer);
  machine->text.length = 0;
  while (formatter.rest.length) {
    if (take(&formatter, "%")) {
      add_conversion(&formatter);
      if (machine->text.length > machine->max_memory) machine_stop(machine, STOP_LIMIT, "a format gives too much text");
    } else {
      buffer_add_char(&machine->text, formatter.rest.bytes[0]);
      formatter.rest = text_after(formatter.rest, 1);
    }
  }
  machine_charge(machine, machine->text.length * 8);
}
