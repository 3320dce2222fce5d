// Variable arguments. Front ends walk a va_list inline, by the target's rules, so each list says that the registers are
// used up and that every argument is on the stack.
#include "interp/builtin.h"
#include "interp/memory.h"
#include "ir/call.h"

typedef struct ListLayout {
  uint64_t size;
  uint64_t next_offset; // Of the pointer to the next argument.
} ListLayout;

static bool triple_has(const Module *module, const char *word) {
  return module->triple.length && memmem(module->triple.bytes, module->triple.length, word, strlen(word));
}

static ListLayout list_layout(const Module *module) {
  if (module->pointer_type->bits == 64 && !triple_has(module, "windows")) {
    if (triple_has(module, "x86_64")) return (ListLayout){.size = 24, .next_offset = 8};
    if (triple_has(module, "aarch64") && !triple_has(module, "apple")) return (ListLayout){.size = 32};
  }
  return (ListLayout){.size = module->pointer_type->store_size};
}

static uint64_t slot_start(const Machine *machine, uint64_t position, const Type *type) {
  return align_up(position, MAX((uint64_t)1 << type->align_log2, machine->module->pointer_type->store_size));
}

static const Type *passed_type(const Inst *call, uint32_t index) {
  const Attribute *by_value = attributes_find(parameter_attributes(&call->call->attributes, index), ATTR_BY_VALUE);
  return by_value ? by_value->type : operand(call, index)->type;
}

uint64_t spill_variadic(Machine *machine, const Inst *call, const Cell *const *arguments, uint32_t first) {
  uint64_t size = 0;
  for (uint32_t index = first; index < call_argument_count(call); index++)
    size = slot_start(machine, size, passed_type(call, index)) + passed_type(call, index)->alloc_size;
  uint64_t start = stack_allocate(machine, align_up(size, 16), 6, NULL)->address, next = start;
  for (uint32_t index = first; index < call_argument_count(call); index++) {
    const Type *type = passed_type(call, index);
    next = slot_start(machine, next, type);
    if (type != operand(call, index)->type)
      memory_copy(machine, next, (uint64_t)arguments[index]->bits, type->alloc_size, false);
    else if (type->has_fixed_size)
      span_store(machine, memory_span(machine, next, type->store_size, true, NULL), type, arguments[index]);
    next += type->alloc_size;
  }
  return start;
}

static Span next_pointer(Machine *machine, uint64_t list) {
  return memory_span(machine, list + list_layout(machine->module).next_offset,
                     machine->module->pointer_type->store_size, true, NULL);
}

void variadic_start(Machine *machine, uint64_t list, uint64_t arguments) {
  ListLayout layout = list_layout(machine->module);
  memory_fill(machine, list, layout.size, cell_of(0));
  // x86-64 starts with two offsets into the saved registers: 48 and 304 are past their ends.
  if (layout.next_offset) memory_write(machine, list, TEXT("\x30\0\0\0\x30\x01\0\0"));
  span_store(machine, next_pointer(machine, list), machine->module->pointer_type, &(Cell){.bits = arguments});
}

void variadic_copy(Machine *machine, uint64_t to, uint64_t from) {
  memory_copy(machine, to, from, list_layout(machine->module).size, true);
}

void variadic_next(Machine *machine, uint64_t list, const Type *type, Cell *result) {
  const Type *pointer = machine->module->pointer_type;
  Cell next;
  span_load(machine, next_pointer(machine, list), pointer, &next);
  uint64_t address = slot_start(machine, (uint64_t)defined_bits(machine, &next, "va_arg on a list that is"), type);
  span_load(machine, memory_span(machine, address, type->store_size, false, NULL), type, result);
  span_store(machine, next_pointer(machine, list), pointer, &(Cell){.bits = address + type->alloc_size});
}
