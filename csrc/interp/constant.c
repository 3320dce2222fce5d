// Evaluates constants, each once in a run.
#include "interp/constant.h"

#include "interp/operate.h"
#include "ir/constant.h"

Cell *code_cells(Machine *machine, uint32_t count) {
  memory_reserve(machine, count * sizeof(Cell));
  machine->cells_in_code += count * sizeof(Cell);
  return NEW_ARRAY(&machine->code, Cell, count);
}

static const Cell *cells_at_depth(Machine *machine, const Value *constant, uint32_t depth);

static void evaluate_expression(Machine *machine, const CompoundConstant *expression, Cell *cells, uint32_t depth) {
  const Cell **operands = UNSET_ARRAY(&machine->code, const Cell *, expression->count);
  for (uint32_t index = 0; index < expression->count; index++)
    operands[index] = cells_at_depth(machine, expression->parts[index], depth + 1);
  Operation operation = {.opcode = expression->operation,
                         .predicate = expression->predicate,
                         .flags = expression->flags,
                         .count = expression->count,
                         .type = expression->type,
                         .source_type = expression->source_type,
                         .operands = expression->parts};
  operate(machine, &operation, operands, cells, NULL);
}

static void evaluate_parts(Machine *machine, const Value *constant, Cell *cells, uint32_t depth) {
  for (uint64_t index = 0; index < constant->type->count; index++) {
    uint32_t count = cell_count(type_part(constant->type, index));
    copy_cells(cells, cells_at_depth(machine, const_part(constant, index), depth + 1), count);
    cells += count;
  }
}

static uint64_t address_of_global(Machine *machine, const Global *global) {
  return global->linkage == LINKAGE_EXTERN_WEAK && !machine->invention ? 0 : global_address(machine, global);
}

// `cells` start as zeros.
static void evaluate(Machine *machine, const Value *constant, Cell *cells, uint32_t count, uint32_t depth) {
  switch (constant->kind) {
  case VALUE_NULL:
  case VALUE_ZERO: break;
  case VALUE_INT:
  case VALUE_FLOAT: cells->bits = const_bits(constant); break;
  case VALUE_UNDEF:
  case VALUE_POISON:
    for (uint32_t at = 0; at < count; at++)
      cells[at] = is_poison(constant) ? POISON_CELL : undef_cell(machine, type_width(cell_type(constant->type, at)));
    break;
  case VALUE_FUNCTION:
  case VALUE_VARIABLE:
    cells->bits = address_of_global(machine, as_global(constant));
    if (cells->bits > low_bits(type_width(constant->type)))
      machine_stop(machine, STOP_UNSUPPORTED, "%.*s is too narrow", TEXT_ARGS(constant->type->spelling));
    break;
  case VALUE_ALIAS: *cells = *cells_at_depth(machine, as_global(constant)->initializer, depth + 1); break;
  case VALUE_SPLAT:
  case VALUE_AGGREGATE:
  case VALUE_DATA: evaluate_parts(machine, constant, cells, depth); break;
  case VALUE_EXPRESSION: evaluate_expression(machine, (const CompoundConstant *)constant, cells, depth); break;
  case VALUE_BLOCK_ADDRESS: cells->bits = block_address(((const BlockAddress *)constant)->block); break;
  default: machine_stop(machine, STOP_UNSUPPORTED, "ifuncs, inline assembly and signed pointers are not supported");
  }
}

static const Cell *cells_at_depth(Machine *machine, const Value *constant, uint32_t depth) {
  Cell *cells = map_get(&machine->constants, (uintptr_t)constant);
  if (cells) return cells;
  if (depth > MAX_TYPE_DEPTH) machine_stop(machine, STOP_UNSUPPORTED, "a constant nests too deeply");
  uint32_t count = machine_cell_count(machine, constant->type);
  cells = code_cells(machine, count);
  if (count) evaluate(machine, constant, cells, count, depth);
  *map_slot(&machine->code, &machine->constants, (uintptr_t)constant) = cells;
  return cells;
}

const Cell *constant_cells(Machine *machine, const Value *constant) { return cells_at_depth(machine, constant, 0); }

static void store_data(const Machine *machine, Span span, const DataConstant *data) {
  const Type *element = data->type->element;
  uint64_t last = element->store_size - 1, flip = machine->module->layout.is_big_endian ? last : 0;
  for (uint64_t index = 0; index < data->type->count; index++)
    for (uint64_t at = 0; at <= last; at++)
      span.bytes[index * element->alloc_size + (at ^ flip)] = (uint8_t)data->bytes.bytes[index * (last + 1) + at];
}

void store_constant(Machine *machine, Span span, const Value *constant) {
  const Type *type = constant->type;
  if (constant->kind == VALUE_ZERO || !type->has_fixed_size) return;
  if (is_undef_or_poison(constant)) {
    span_fill(span, type->store_size, is_poison(constant) ? POISON_CELL : undef_cell(machine, 8));
  } else if (constant->kind == VALUE_DATA) {
    store_data(machine, span, (const DataConstant *)constant);
  } else if (constant->kind == VALUE_AGGREGATE && type_is_aggregate(type)) {
    for (uint64_t index = 0; index < type->count; index++)
      store_constant(machine, span_after(span, type_part_offset(type, index)), const_part(constant, index));
  } else {
    span_store(machine, span, type, constant_cells(machine, constant));
  }
}
