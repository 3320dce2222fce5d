// A little of the C library, on the machine's own memory. The only streams are stdout and stderr.
#include <stdlib.h>

#include "interp/builtin.h"
#include "interp/memory.h"
#include "interp/operate.h"

enum { MALLOC_ALIGN_LOG2 = 4, MAX_NAMED_ARGUMENTS = 4 };

// A call whose named arguments are defined integers or addresses.
typedef struct LibraryCall {
  Machine *machine;
  const ExternalCall *call;
  uint64_t at[MAX_NAMED_ARGUMENTS];
  unsigned variant;
} LibraryCall;

// How the functions that share an implementation differ.
enum {
  BOUNDED = 1 << 0,   // A count of bytes is among the arguments.
  TO_STREAM = 1 << 1, // So is a stream.
  WITH_LIST = 1 << 2, // So is a va_list.
  OVERLAPPING = 1 << 3,
  FROM_END = 1 << 4,
  ZEROED = 1 << 5,
};

static Text string_at(const LibraryCall *c, uint32_t index, uint64_t limit) {
  return memory_string(c->machine, c->at[index], limit);
}

static uint64_t limit_at(const LibraryCall *c, uint32_t index) {
  return c->variant & BOUNDED ? c->at[index] : UINT64_MAX;
}

static uint64_t allocate(const LibraryCall *c) {
  uint128 size = c->variant & ZEROED ? (uint128)c->at[0] * c->at[1] : c->at[0];
  if (size > INT64_MAX) return 0;
  uint64_t address = heap_allocate(c->machine, (uint64_t)size, MALLOC_ALIGN_LOG2)->address;
  if (c->variant & ZEROED) memory_fill(c->machine, address, (uint64_t)size, cell_of(0));
  return address;
}

static uint64_t allocate_aligned(const LibraryCall *c) {
  if (!is_power_of_two(c->at[0]) || c->at[0] > UINT32_MAX) return 0;
  return heap_allocate(c->machine, c->at[1], (uint8_t)trailing_zeros(c->at[0], 64))->address;
}

static uint64_t release(const LibraryCall *c) {
  if (c->at[0]) heap_free(c->machine, heap_object(c->machine, c->at[0]));
  return 0;
}

static uint64_t reallocate(const LibraryCall *c) {
  uint64_t old_size = c->at[0] ? heap_object(c->machine, c->at[0])->size : 0;
  if (c->at[1] > INT64_MAX) return 0;
  uint64_t address = heap_allocate(c->machine, c->at[1], MALLOC_ALIGN_LOG2)->address;
  memory_copy(c->machine, address, c->at[0], MIN(old_size, c->at[1]), false);
  release(c);
  return address;
}

static uint64_t copy_bytes(const LibraryCall *c) {
  memory_copy(c->machine, c->at[0], c->at[1], c->at[2], c->variant & OVERLAPPING);
  return c->at[0];
}

static uint64_t set_bytes(const LibraryCall *c) {
  memory_fill(c->machine, c->at[0], c->at[2], cell_of((uint8_t)c->at[1]));
  return c->at[0];
}

// C promises only the sign of a comparison.
static uint64_t order_of(const LibraryCall *c, Text a, Text b) {
  int order = text_compare(a, b);
  if (order) c->machine->made_choices = true;
  return (uint64_t)((order > 0) - (order < 0));
}

static uint64_t compare_bytes(const LibraryCall *c) {
  return order_of(c, memory_read(c->machine, c->at[0], c->at[2]), memory_read(c->machine, c->at[1], c->at[2]));
}

static uint64_t compare_strings(const LibraryCall *c) {
  return order_of(c, string_at(c, 0, limit_at(c, 2)), string_at(c, 1, limit_at(c, 2)));
}

// The search ends at the first match, so the rest need not be readable.
static uint64_t find_byte(const LibraryCall *c) {
  for (uint64_t offset = 0; offset < c->at[2]; offset++)
    if (memory_read(c->machine, c->at[0] + offset, 1).bytes[0] == (char)c->at[1]) return c->at[0] + offset;
  return 0;
}

static uint64_t measure_string(const LibraryCall *c) { return string_at(c, 0, limit_at(c, 1)).length; }

static uint64_t copy_string(const LibraryCall *c) {
  uint64_t length = string_at(c, 1, limit_at(c, 2)).length;
  memory_copy(c->machine, c->at[0], c->at[1], length, false);
  memory_fill(c->machine, c->at[0] + length, c->variant & BOUNDED ? c->at[2] - length : 1, cell_of(0));
  return c->at[0] + (c->variant & FROM_END ? length : 0);
}

static uint64_t append_string(const LibraryCall *c) {
  uint64_t end = c->at[0] + string_at(c, 0, UINT64_MAX).length, length = string_at(c, 1, limit_at(c, 2)).length;
  memory_copy(c->machine, end, c->at[1], length, false);
  memory_fill(c->machine, end + length, 1, cell_of(0));
  return c->at[0];
}

static uint64_t duplicate_string(const LibraryCall *c) {
  return memory_new_string(c->machine, string_at(c, 0, limit_at(c, 1)));
}

static uint64_t address_of_match(const LibraryCall *c, Text text, const char *match) {
  return match ? c->at[0] + (uint64_t)(match - text.bytes) : 0;
}

static uint64_t find_character(const LibraryCall *c) {
  Text text = string_at(c, 0, UINT64_MAX);
  return address_of_match(c, text, (c->variant & FROM_END ? strrchr : strchr)(text.bytes, (char)c->at[1]));
}

static uint64_t find_string(const LibraryCall *c) {
  Text text = string_at(c, 0, UINT64_MAX);
  return address_of_match(c, text, strstr(text.bytes, string_at(c, 1, UINT64_MAX).bytes));
}

static uint64_t span_inside(const LibraryCall *c) {
  return strspn(string_at(c, 0, UINT64_MAX).bytes, string_at(c, 1, UINT64_MAX).bytes);
}

static uint64_t span_outside(const LibraryCall *c) {
  return strcspn(string_at(c, 0, UINT64_MAX).bytes, string_at(c, 1, UINT64_MAX).bytes);
}

static uint64_t parse_integer(const LibraryCall *c) {
  return (uint64_t)strtoll(string_at(c, 0, UINT64_MAX).bytes, NULL, 10);
}

static uint64_t absolute(const LibraryCall *c) {
  uint32_t width = type_width(operand(c->call->inst, 0)->type);
  if (c->at[0] == sign_bit(width)) machine_stop(c->machine, STOP_UNDEFINED, "the magnitude of the least integer");
  int128 number = sign_extend(c->at[0], width);
  return (uint64_t)(number < 0 ? -number : number);
}

// `stream` is the index of the argument that names the stream, if the function has one.
static uint64_t print(const LibraryCall *c, uint32_t stream, Text text) {
  Machine *machine = c->machine;
  Text name = TEXT("stdout");
  if (c->variant & TO_STREAM) {
    const Object *object = object_at(machine, c->at[stream], NULL);
    name = object && object->kind == OBJECT_GLOBAL ? as_global(object->origin)->name : TEXT("");
  }
  bool is_error_stream = text_equal(name, TEXT("stderr"));
  if (!is_error_stream && !text_equal(name, TEXT("stdout")))
    machine_stop(machine, STOP_UNSUPPORTED, "the only streams are stdout and stderr");
  if (machine->host.write && text.length) machine->host.write(machine, is_error_stream, text);
  return text.length;
}

static uint64_t print_formatted(const LibraryCall *c) {
  format_printf(c->machine, c->call, c->variant & TO_STREAM ? 1 : 0, c->variant & WITH_LIST);
  return print(c, 0, buffer_text(&c->machine->text));
}

static uint64_t print_string(const LibraryCall *c) {
  uint64_t length = print(c, 1, string_at(c, 0, UINT64_MAX));
  return c->variant & TO_STREAM ? 1 : length + print(c, 1, TEXT("\n"));
}

static uint64_t print_character(const LibraryCall *c) {
  print(c, 1, (Text){&(char){(char)c->at[0]}, 1});
  return (uint8_t)c->at[0];
}

static uint64_t print_bytes(const LibraryCall *c) {
  uint128 size = (uint128)c->at[1] * c->at[2];
  return print(c, 3, memory_read(c->machine, c->at[0], (uint64_t)MIN(size, UINT64_MAX))) ? c->at[2] : 0;
}

static uint64_t format_string(const LibraryCall *c) {
  Machine *machine = c->machine;
  format_printf(machine, c->call, c->variant & BOUNDED ? 2 : 1, c->variant & WITH_LIST);
  if (limit_at(c, 1) > 0) {
    uint64_t kept = MIN(machine->text.length, limit_at(c, 1) - 1);
    memory_write(machine, c->at[0], (Text){machine->text.bytes, kept});
    memory_fill(machine, c->at[0] + kept, 1, cell_of(0));
  }
  return machine->text.length;
}

static uint64_t succeed(const LibraryCall *c) {
  (void)c;
  return 0;
}

// C++ initializes a local static once: the first byte of its guard says whether it has.
static uint64_t acquire_guard(const LibraryCall *c) { return !memory_read(c->machine, c->at[0], 1).bytes[0]; }

static uint64_t release_guard(const LibraryCall *c) {
  memory_fill(c->machine, c->at[0], 1, cell_of(1));
  return 0;
}

static uint64_t leave(const LibraryCall *c) {
  c->machine->exit_status = (int32_t)c->at[0];
  machine_stop(c->machine, STOP_EXITED, "the program exited with status %d", c->machine->exit_status);
}

static uint64_t give_up(const LibraryCall *c) { machine_stop(c->machine, STOP_ABORTED, "the program aborted"); }

static uint64_t fail_assertion(const LibraryCall *c) {
  Text condition = string_at(c, 0, UINT64_MAX);
  machine_stop(c->machine, STOP_ABORTED, "the assertion %.*s failed", TEXT_ARGS(condition));
}

typedef struct LibraryFunction {
  const char *name;
  uint32_t named_count;
  unsigned variant;
  uint64_t (*run)(const LibraryCall *call);
} LibraryFunction;

static const LibraryFunction library[] = {
    {"malloc", 1, 0, allocate},
    {"calloc", 2, ZEROED, allocate},
    {"aligned_alloc", 2, 0, allocate_aligned},
    {"realloc", 2, 0, reallocate},
    {"free", 1, 0, release},
    {"_Znwm", 1, 0, allocate},
    {"_Znam", 1, 0, allocate},
    {"_ZdlPv", 1, 0, release},
    {"_ZdaPv", 1, 0, release},
    {"_ZdlPvm", 1, 0, release},
    {"_ZdaPvm", 1, 0, release},
    {"memcpy", 3, 0, copy_bytes},
    {"memmove", 3, OVERLAPPING, copy_bytes},
    {"memset", 3, 0, set_bytes},
    {"memcmp", 3, 0, compare_bytes},
    {"bcmp", 3, 0, compare_bytes},
    {"memchr", 3, 0, find_byte},
    {"strlen", 1, 0, measure_string},
    {"strnlen", 2, BOUNDED, measure_string},
    {"strcmp", 2, 0, compare_strings},
    {"strncmp", 3, BOUNDED, compare_strings},
    {"strcpy", 2, 0, copy_string},
    {"stpcpy", 2, FROM_END, copy_string},
    {"strncpy", 3, BOUNDED, copy_string},
    {"strcat", 2, 0, append_string},
    {"strncat", 3, BOUNDED, append_string},
    {"strdup", 1, 0, duplicate_string},
    {"strndup", 2, BOUNDED, duplicate_string},
    {"strchr", 2, 0, find_character},
    {"strrchr", 2, FROM_END, find_character},
    {"strstr", 2, 0, find_string},
    {"strspn", 2, 0, span_inside},
    {"strcspn", 2, 0, span_outside},
    {"atoi", 1, 0, parse_integer},
    {"atol", 1, 0, parse_integer},
    {"abs", 1, 0, absolute},
    {"labs", 1, 0, absolute},
    {"llabs", 1, 0, absolute},
    {"printf", 1, 0, print_formatted},
    {"vprintf", 2, WITH_LIST, print_formatted},
    {"fprintf", 2, TO_STREAM, print_formatted},
    {"vfprintf", 3, TO_STREAM | WITH_LIST, print_formatted},
    {"sprintf", 2, 0, format_string},
    {"vsprintf", 3, WITH_LIST, format_string},
    {"snprintf", 3, BOUNDED, format_string},
    {"vsnprintf", 4, BOUNDED | WITH_LIST, format_string},
    {"puts", 1, 0, print_string},
    {"fputs", 2, TO_STREAM, print_string},
    {"putchar", 1, 0, print_character},
    {"putc", 2, TO_STREAM, print_character},
    {"fputc", 2, TO_STREAM, print_character},
    {"fwrite", 4, TO_STREAM, print_bytes},
    {"fflush", 1, 0, succeed},
    {"__cxa_guard_acquire", 1, 0, acquire_guard},
    {"__cxa_guard_release", 1, 0, release_guard},
    {"exit", 1, 0, leave},
    {"_exit", 1, 0, leave},
    {"abort", 0, 0, give_up},
    {"__assert_fail", 1, 0, fail_assertion},
};

static bool is_number(const Type *type) { return (type_is_int(type) || type_is_pointer(type)) && type->bits <= 64; }

static bool run_function(Machine *machine, const ExternalCall *call, const LibraryFunction *function) {
  const Type *result = call->inst->type;
  LibraryCall checked = {.machine = machine, .call = call, .variant = function->variant};
  if (call->argument_count < function->named_count || !(type_is_void(result) || is_number(result))) return false;
  for (uint32_t index = 0; index < function->named_count; index++) {
    if (!is_number(operand(call->inst, index)->type)) return false;
    checked.at[index] = (uint64_t)defined_bits(machine, call->arguments[index], "an argument that is");
  }
  uint64_t bits = function->run(&checked);
  if (!type_is_void(result)) *call->result = cell_of(bits & low_bits(type_width(result)));
  return true;
}

// The functions of <math.h> that do what an intrinsic does: "sqrt" and "sqrtf".
static bool call_mathematical(Machine *machine, const ExternalCall *call) {
  const Type *type = call->inst->type;
  Text name = call->callee->name;
  if (!float_is_evaluable(type) || call->argument_count > 3) return false;
  if (type->kind == TYPE_FLOAT && name.length && name.bytes[name.length - 1] == 'f') name.length--;
  if (text_equal(name, TEXT("fmin"))) name = TEXT("minnum");
  if (text_equal(name, TEXT("fmax"))) name = TEXT("maxnum");
  uint128 bits[3] = {0};
  for (uint32_t index = 0; index < call->argument_count; index++) {
    if (cell_count(operand(call->inst, index)->type) != 1) return false;
    bits[index] = defined_bits(machine, call->arguments[index], "an argument that is");
  }
  Evaluated evaluated = {.outcome = OUTCOME_UNKNOWN};
  if (text_equal(name, TEXT("fmod"))) evaluated = eval_arithmetic(OP_FREM, 0, 0, type, bits[0], bits[1]);
  for (unsigned intrinsic = INTRINSIC_FABS; intrinsic <= INTRINSIC_COS; intrinsic++)
    if (text_equal(name, text_of(intrinsic_table[intrinsic].name)))
      evaluated = eval_intrinsic(intrinsic, 0, type, type, bits);
  *call->result = cell_of(evaluated.bits);
  // The last bit of a result may depend on the library.
  if (evaluated.outcome == OUTCOME_VALUE) machine->made_choices = true;
  return evaluated.outcome == OUTCOME_VALUE;
}

bool call_library(Machine *machine, const ExternalCall *call) {
  Text name = call->callee->name;
  for (size_t index = 0; name.length && index < COUNT_OF(library); index++)
    if (library[index].name[0] == name.bytes[0] && text_equal(name, text_of(library[index].name)))
      return run_function(machine, call, &library[index]);
  return call_mathematical(machine, call);
}
