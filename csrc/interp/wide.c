// Each operation on a wide integer moves or combines single bits. Poison is in all of a value's cells or in none.
#include "interp/wide.h"

#include "interp/constant.h"
#include "interp/instruction.h"
#include "interp/operate.h"
#include "ir/constant.h"

bool inst_is_wide(const Inst *inst) {
  if (inst->operand_count == 0 || !(type_is_wide(inst->type) || type_is_wide(operand(inst, 0)->type))) return false;
  switch (inst->opcode) {
  case OP_LOAD:
  case OP_STORE: return access_type(inst)->bits % 8 == 0;
  case OP_ICMP: return predicate_is_equality(inst->predicate);
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_TRUNC:
  case OP_ZEXT:
  case OP_SEXT:
  case OP_SELECT:
  case OP_FREEZE:
  case OP_PHI: return true;
  default: return inst_is(inst, IS_SHIFT);
  }
}

static void multiply_and_add(Cell *cells, uint32_t width, uint32_t factor, uint32_t carry) {
  for (uint32_t at = 0; at < width; at++, carry >>= 1) {
    carry += factor * (uint32_t)cells[at].bits;
    cells[at].bits = carry & 1;
  }
}

const Cell *wide_constant(Machine *machine, const Value *constant) {
  uint32_t width = type_width(constant->type);
  Cell *cells = code_cells(machine, width);
  if (is_undef_or_poison(constant)) {
    for (uint32_t at = 0; at < width; at++) cells[at] = is_poison(constant) ? POISON_CELL : undef_cell(machine, 1);
    return cells;
  }
  const CompoundConstant *spelled = as_compound(constant, VALUE_SPELLED);
  Text digits = spelled ? spelled->spelling : TEXT("?");
  bool is_negative = text_starts_with(digits, TEXT("-"));
  for (size_t at = is_negative; at < digits.length; at++) {
    uint32_t digit = (uint32_t)(digits.bytes[at] - '0');
    if (digit > 9) machine_stop(machine, STOP_UNSUPPORTED, "a constant of over 128 bits must be a decimal number");
    multiply_and_add(cells, width, 10, digit);
  }
  for (uint32_t at = 0; is_negative && at < width; at++) cells[at].bits ^= 1;
  if (is_negative) multiply_and_add(cells, width, 1, 1);
  return cells;
}

// This and the following return whether the result is poison for a reason of their own.
static bool transfer(Machine *machine, Step *step, Cell *result) {
  const Inst *inst = step->inst;
  const Type *bytes = type_vector(type_int(machine->module, 8), access_type(inst)->bits / 8, false);
  uint32_t count = lane_count(bytes);
  Cell in_memory[MAX_WIDE_BITS / 8], in_order[MAX_WIDE_BITS / 8];
  bool is_store = inst->opcode == OP_STORE, is_poison = false;
  Span span = accessed_span(machine, step, is_store);
  if (is_store)
    recast_cells(step->operands[0], count * 8, 1, in_order, 8, false);
  else
    span_load(machine, span, bytes, in_memory);
  for (uint32_t at = 0; at < count; at++) {
    Cell *placed = &in_memory[machine->module->layout.is_big_endian ? count - 1 - at : at];
    if (is_store)
      *placed = in_order[at];
    else
      in_order[at] = *placed;
    is_poison |= placed->is_poison;
  }
  if (is_store)
    span_store(machine, span, bytes, in_memory);
  else
    recast_cells(in_order, count, 8, result, 1, false);
  return is_poison;
}

// Takes the source's bits from `offset` on, with zeros below it.
static bool move_bits(const Inst *inst, const Cell *source, int64_t offset, bool is_signed, Cell *result) {
  int64_t width = type_width(operand(inst, 0)->type), count = type_width(inst->type);
  Cell fill = is_signed ? source[width - 1] : cell_of(0);
  for (int64_t at = 0; at < count; at++)
    result[at] = at + offset < 0 ? cell_of(0) : at + offset < width ? source[at + offset] : fill;
  bool is_broken = (inst->flags & FLAG_NNEG) && source[width - 1].bits;
  for (int64_t at = 0; at < width; at++) {
    if (at < offset && (inst->flags & FLAG_EXACT) && source[at].bits) is_broken = true;
    if (at - offset >= count && (inst->flags & FLAG_NUW) && source[at].bits) is_broken = true;
    if (at - offset >= count && (inst->flags & FLAG_NSW) && source[at].bits != result[count - 1].bits) is_broken = true;
  }
  return is_broken;
}

static bool resize(const Step *step, Cell *result) {
  const Inst *inst = step->inst;
  const Type *from = operand(inst, 0)->type;
  Cell source[MAX_FOLDED_WIDTH], narrow[MAX_FOLDED_WIDTH];
  if (!type_is_wide(from)) recast_cells(step->operands[0], 1, type_width(from), source, 1, false);
  bool is_broken = move_bits(inst, type_is_wide(from) ? step->operands[0] : source, 0, inst->opcode == OP_SEXT,
                             type_is_wide(inst->type) ? result : narrow);
  if (!type_is_wide(inst->type)) recast_cells(narrow, type_width(inst->type), 1, result, type_width(inst->type), false);
  return is_broken;
}

static bool shift(Machine *machine, const Step *step, Cell *result) {
  int64_t amount = 0;
  for (uint32_t at = step->size; at-- > 0 && amount < step->size;) {
    amount = 2 * amount + (int64_t)step->operands[1][at].bits;
    if (step->operands[1][at].undef) machine->made_choices = true;
  }
  Opcode opcode = step->inst->opcode;
  return amount >= step->size ||
         move_bits(step->inst, step->operands[0], opcode == OP_SHL ? -amount : amount, opcode == OP_ASHR, result);
}

static bool test_equality(const Step *step, Cell *result) {
  const Cell *a = step->operands[0], *b = step->operands[1];
  uint32_t width = type_width(operand(step->inst, 0)->type);
  bool differs = false, surely_differs = false, has_undef = false;
  for (uint32_t at = 0; at < width; at++) {
    differs |= a[at].bits != b[at].bits;
    surely_differs |= a[at].bits != b[at].bits && !(a[at].undef | b[at].undef);
    has_undef |= (a[at].undef | b[at].undef) != 0;
  }
  *result = (Cell){.bits = differs == (step->inst->predicate == ICMP_NE), .undef = has_undef && !surely_differs};
  return (step->inst->flags & FLAG_SAMESIGN) && a[width - 1].bits != b[width - 1].bits;
}

static bool bit_by_bit(Machine *machine, const Step *step, Cell *result) {
  Value *bit = machine->module->bools[0], *bits[] = {bit, bit, bit};
  Operation operation = step->operation;
  operation.type = bit->type;
  operation.operands = bits;
  bool is_poison = false;
  for (uint32_t at = 0; at < step->size; at++) {
    const Cell *operands[3];
    for (uint32_t index = 0; index < operation.count; index++)
      operands[index] = &step->operands[index][type_is_wide(operand(step->inst, index)->type) ? at : 0];
    operate(machine, &operation, operands, &result[at], NULL);
    is_poison |= result[at].is_poison;
  }
  return is_poison;
}

void execute_wide(Machine *machine, Step *step, Cell *result) {
  const Inst *inst = step->inst;
  bool is_poison;
  if (!inst_is(inst, IS_PURE)) {
    is_poison = transfer(machine, step, result);
  } else if (inst_is(inst, IS_CAST | IS_SHIFT | IS_COMPARE)) {
    is_poison = inst_is(inst, IS_CAST)    ? resize(step, result)
                : inst_is(inst, IS_SHIFT) ? shift(machine, step, result)
                                          : test_equality(step, result);
    is_poison |= step->operands[0]->is_poison || step->operands[inst->operand_count - 1]->is_poison;
  } else {
    is_poison = bit_by_bit(machine, step, result);
  }
  for (uint32_t at = 0; is_poison && at < step->size; at++) result[at] = POISON_CELL;
}
