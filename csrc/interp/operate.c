// Pure operations, for instructions and constant expressions alike.
#include "interp/operate.h"

#include "interp/audit.h"
#include "interp/memory.h"
#include "ir/constant.h"

Cell settle(Machine *machine, Evaluated evaluated, const char *name, const Type *type) {
  switch (evaluated.outcome) {
  case OUTCOME_VALUE: return cell_of(evaluated.bits);
  case OUTCOME_POISON: return POISON_CELL;
  case OUTCOME_UNDEFINED: machine_stop(machine, STOP_UNDEFINED, "a division that overflows");
  default: machine_stop(machine, STOP_UNSUPPORTED, "%s on %.*s is not supported", name, TEXT_ARGS(type->spelling));
  }
}

static void check_divisor(Machine *machine, Opcode opcode, const Type *type, const Cell *a, const Cell *b) {
  if (b->is_poison || (b->undef && !(b->bits & ~b->undef))) machine_insist(machine, b, "a division by");
  if (b->bits == 0) machine_stop(machine, STOP_UNDEFINED, "a division by zero");
  if ((opcode == OP_SDIV || opcode == OP_SREM) && a->is_poison && b->bits == low_bits(type_width(type)))
    machine_stop(machine, STOP_UNDEFINED, "a division of poison by -1");
}

// How objects lie relative to each other is open, and so is whether the end of one is the start of another.
static void note_pointer_comparison(Machine *machine, Predicate predicate, uint64_t a, uint64_t b) {
  if (!machine->invention || a == b || a == 0 || b == 0) return;
  const Object *first = object_at(machine, a, NULL);
  uint64_t start = first ? first->address : 0, size = first ? first->size : 0;
  const Object *second = object_at(machine, b, NULL);
  if (first && second && start == second->address) return;
  bool are_inside = first && second && a - start < size && b - second->address < second->size;
  if (!are_inside || !predicate_is_equality(predicate)) machine->made_choices = true;
}

static Cell arithmetic(Machine *machine, const Operation *operation, const Type *type, const Cell *a, const Cell *b) {
  Opcode opcode = operation->opcode;
  if (opcode_is(opcode, IS_DIVISION)) check_divisor(machine, opcode, type, a, b);
  if (a->is_poison || b->is_poison) return POISON_CELL;
  if (type_is_pointer(type)) note_pointer_comparison(machine, operation->predicate, a->bits, b->bits);
  Evaluated evaluated = eval_arithmetic(opcode, operation->predicate, operation->flags, type, a->bits, b->bits);
  Cell result = settle(machine, evaluated, opcode_table[opcode].spelling, type);
  if (UNLIKELY(a->undef | b->undef)) result.undef = undef_of_arithmetic(machine, operation, type, a, b);
  return result;
}

static Cell convert(Machine *machine, const Operation *operation, const Type *from, const Cell *source) {
  const Type *to = operation->type->scalar;
  if (source->is_poison) return POISON_CELL;
  // Where the stack and the heap lie is open.
  if (type_is_pointer(from) && source->bits >= machine->heap.start && source->bits < machine->frames.end)
    machine->made_choices = true;
  Cell result = cell_of(source->bits & low_bits(type_width(to)));
  if (!type_is_pointer(from) && !type_is_pointer(to))
    result = settle(machine, eval_cast(operation->opcode, operation->flags, from, to, source->bits),
                    opcode_table[operation->opcode].spelling, type_is_float(to) && from->bits <= 64 ? to : from);
  if (UNLIKELY(source->undef)) result.undef = undef_of_cast(machine, operation, from, source);
  return result;
}

static void bitcast(Machine *machine, const Type *from, const Type *to, const Cell *source, Cell *result) {
  for (uint32_t lane = 0; type_is_float(from->scalar) && lane < lane_count(from); lane++)
    if (float_class(from->scalar, source[lane].bits) & CLASS_NAN) machine->made_choices = true;
  recast_cells(source, lane_count(from), type_width(from), result, type_width(to),
               machine->module->layout.is_big_endian);
}

static void choose(Machine *machine, const Operation *operation, const Cell *const *operands, Cell *result) {
  bool is_by_lane = type_is_vector(operation->operands[0]->type);
  for (uint32_t at = 0, count = cell_count(operation->type); at < count; at++) {
    const Cell *condition = &operands[0][is_by_lane ? at : 0];
    const Cell *other = &operands[condition->bits ? 2 : 1][at];
    result[at] = condition->is_poison ? POISON_CELL : operands[condition->bits ? 1 : 2][at];
    if (condition->undef) {
      result[at].undef |= other->undef | (other->bits ^ result[at].bits);
      machine->made_choices |= other->is_poison;
    }
  }
  apply_float_flags(operation->flags, operation->type, result);
}

static void freeze(Machine *machine, const Type *type, const Cell *source, Cell *result) {
  for (uint32_t at = 0, count = cell_count(type); at < count; at++) {
    if (!cell_is_defined(&source[at])) machine->made_choices = true;
    result[at] =
        cell_of(source[at].is_poison ? undef_cell(machine, type_width(cell_type(type, at))).bits : source[at].bits);
  }
}

// An address on its way through the indices of a getelementptr.
typedef struct Walk {
  Flags flags;
  uint32_t width; // Of an index.
  uint128 address, offset;
  const Object *object; // That an inbounds address must stay in.
  bool is_poison;
} Walk;

static uint128 walk_compute(Walk *walk, Opcode opcode, uint128 a, uint128 b) {
  if ((walk->flags & FLAG_NUSW) && eval_overflows(opcode, true, walk->width, a, b)) walk->is_poison = true;
  if ((walk->flags & FLAG_NUW) && eval_overflows(opcode, false, walk->width, a, b)) walk->is_poison = true;
  return (opcode == OP_MUL ? a * b : a + b) & low_bits(walk->width);
}

static void walk_by(Walk *walk, uint128 index, uint32_t index_width, uint64_t scale) {
  uint128 mask = low_bits(walk->width), narrowed = (uint128)sign_extend(index, index_width) & mask;
  if (index_width > walk->width) {
    if ((walk->flags & FLAG_NUSW) && sign_extend(narrowed, walk->width) != sign_extend(index, index_width))
      walk->is_poison = true;
    if ((walk->flags & FLAG_NUW) && narrowed != index) walk->is_poison = true;
  }
  if (narrowed == 0 || scale == 0) return;
  uint128 step = walk_compute(walk, OP_MUL, narrowed, scale & mask), low = walk->address & mask;
  uint128 moved = (low + step) & mask;
  bool is_negative = step & sign_bit(walk->width);
  walk->offset = walk_compute(walk, OP_ADD, walk->offset, step);
  if ((walk->flags & FLAG_NUW) && moved < low) walk->is_poison = true;
  if ((walk->flags & FLAG_NUSW) && is_negative != (moved < low)) walk->is_poison = true;
  walk->address = (walk->address & ~mask) | moved;
  if (walk->object && walk->address - walk->object->address > walk->object->size) walk->is_poison = true;
}

static Cell address_lane(Machine *machine, const Operation *operation, const Cell *const *operands, uint32_t lane,
                         uint32_t *hint) {
  const Cell *base = &operands[0][type_is_vector(operation->operands[0]->type) ? lane : 0];
  const Type *pointer = operation->type->scalar, *type = operation->source_type;
  Walk walk = {.flags = operation->flags, .width = pointer->index_bits, .address = base->bits};
  bool has_undef = base->undef, is_unbounded = false;
  if (!type->has_fixed_size) machine_stop(machine, STOP_UNSUPPORTED, "scalable types are not supported");
  if (walk.flags & FLAG_INBOUNDS) {
    walk.object = object_at(machine, (uint64_t)base->bits, hint);
    is_unbounded = !walk.object || !object_has_known_size(walk.object);
    if (is_unbounded) walk.object = NULL;
  }
  for (uint32_t at = 1; at < operation->count; at++) {
    const Type *index_type = operation->operands[at]->type;
    const Cell *index = &operands[at][type_is_vector(index_type) ? lane : 0];
    if (index->is_poison) return POISON_CELL;
    has_undef |= index->undef != 0;
    if (at > 1 && type->kind == TYPE_STRUCT) {
      walk_by(&walk, 1, 2, type->offsets[index->bits]);
      type = type->members[index->bits];
    } else {
      if (at > 1) type = type->element;
      walk_by(&walk, index->bits, type_width(index_type), type->alloc_size);
    }
  }
  if (is_unbounded && walk.offset) {
    // Only null is sure to have no object around it; a freed one still has its bounds.
    if (base->bits == 0 && pointer->address_space == 0) return POISON_CELL;
    machine->made_choices = true;
  }
  if (walk.is_poison || base->is_poison) return POISON_CELL;
  if (UNLIKELY(machine->audit)) audit_offset(machine, (uint64_t)base->bits, (uint64_t)walk.address);
  return (Cell){.bits = walk.address, .undef = has_undef ? undef_of_anything(machine, pointer) : 0};
}

// Whether an index names one of the lanes.
static bool is_lane(Machine *machine, const Cell *index, const Type *vector) {
  if (index->undef) machine->made_choices = true;
  return !index->is_poison && index->bits < vector->count;
}

static void shuffle(const Operation *operation, const Cell *const *operands, Cell *result) {
  uint32_t lanes = lane_count(operation->operands[0]->type);
  for (uint32_t at = 0; at < operation->type->count; at++) {
    const Cell *pick = &operands[2][at];
    result[at] = cell_is_defined(pick) ? operands[pick->bits >= lanes][(uint32_t)pick->bits % lanes] : POISON_CELL;
  }
}

// The first cell of the member that the constant indices from operand `first` on select.
static uint32_t member_offset(const Operation *operation, uint32_t first) {
  const Type *type = operation->operands[0]->type;
  uint32_t offset = 0;
  for (uint32_t at = first; at < operation->count; at++) {
    uint64_t index = (uint64_t)const_bits(operation->operands[at]);
    offset += cell_offset(type, index);
    type = type_part(type, index);
  }
  return offset;
}

static void rearrange(Machine *machine, const Operation *operation, const Cell *const *operands, Cell *result) {
  const Type *first = operation->operands[0]->type;
  uint32_t count = cell_count(operation->type);
  switch (operation->opcode) {
  case OP_EXTRACTELEMENT:
    *result = is_lane(machine, operands[1], first) ? operands[0][operands[1]->bits] : POISON_CELL;
    break;
  case OP_INSERTELEMENT: {
    bool is_valid = is_lane(machine, operands[2], first);
    for (uint32_t at = 0; at < count; at++)
      result[at] = !is_valid ? POISON_CELL : at == operands[2]->bits ? *operands[1] : operands[0][at];
    break;
  }
  case OP_SHUFFLEVECTOR: shuffle(operation, operands, result); break;
  case OP_EXTRACTVALUE: copy_cells(result, operands[0] + member_offset(operation, 1), count); break;
  default:
    copy_cells(result, operands[0], count);
    copy_cells(result + member_offset(operation, 2), operands[1], cell_count(operation->operands[1]->type));
  }
}

void apply_float_flags(Flags flags, const Type *type, Cell *cells) {
  for (uint32_t at = 0, count = flags & (FLAG_NNAN | FLAG_NINF) ? cell_count(type) : 0; at < count; at++) {
    const Type *scalar = cell_type(type, at);
    if (type_is_float(scalar) && float_breaks_flags(flags, scalar, cells[at].bits)) cells[at] = POISON_CELL;
  }
}

void operate(Machine *machine, const Operation *operation, const Cell *const *operands, Cell *result, uint32_t *hint) {
  const Type *first = operation->operands[0]->type;
  uint32_t lanes = lane_count(operation->type);
  if (operation->flags & FLAGS_LOOSE) machine->made_choices = true;
  if (opcode_is(operation->opcode, IS_BINARY | IS_COMPARE) || operation->opcode == OP_FNEG) {
    for (uint32_t lane = 0; lane < lanes; lane++)
      result[lane] =
          arithmetic(machine, operation, first->scalar, &operands[0][lane], &operands[operation->count - 1][lane]);
  } else if (operation->opcode == OP_GEP) {
    for (uint32_t lane = 0; lane < lanes; lane++) result[lane] = address_lane(machine, operation, operands, lane, hint);
  } else if (operation->opcode == OP_BITCAST) {
    bitcast(machine, first, operation->type, operands[0], result);
  } else if (opcode_is(operation->opcode, IS_CAST)) {
    for (uint32_t lane = 0; lane < lanes; lane++)
      result[lane] = convert(machine, operation, first->scalar, &operands[0][lane]);
  } else if (operation->opcode == OP_SELECT) {
    choose(machine, operation, operands, result);
  } else if (operation->opcode == OP_FREEZE) {
    freeze(machine, first, operands[0], result);
  } else {
    rearrange(machine, operation, operands, result);
  }
}
