// Intrinsics: arithmetic through ir/eval.h, and those that act on memory or only inform the optimizer.
#include "interp/builtin.h"
#include "interp/code.h"
#include "interp/memory.h"
#include "interp/operate.h"
#include "ir/call.h"

enum { MAX_LANEWISE_ARGUMENTS = 3 };

static const Type *argument_type(const ExternalCall *call, uint32_t index) { return operand(call->inst, index)->type; }

static uint64_t number_at(Machine *machine, const ExternalCall *call, uint32_t index) {
  return (uint64_t)defined_bits(machine, call->arguments[index], "an argument that is");
}

// LLVM leaves the sign of a zero, the rounding or the treatment of a signaling NaN open in these.
static bool is_loosely_defined(Intrinsic intrinsic, const Type *type, const uint128 *bits) {
  switch (intrinsic) {
  case INTRINSIC_COPYSIGN: return float_class(type, bits[1]) & CLASS_NAN;
  case INTRINSIC_IS_FPCLASS: return (float_class(type, bits[0]) & CLASS_NAN) && count_ones(bits[1] & CLASS_NAN) == 1;
  case INTRINSIC_MINNUM:
  case INTRINSIC_MAXNUM: {
    unsigned classes = float_class(type, bits[0]) | float_class(type, bits[1]);
    return classes == CLASS_ZERO || (classes & CLASS_SIGNALING_NAN);
  }
  default: return intrinsic == INTRINSIC_FMULADD || (intrinsic >= INTRINSIC_POW && intrinsic <= INTRINSIC_COS);
  }
}

// The result's undef bits for an intrinsic that only moves bits about, and otherwise all of them.
static uint128 undef_of_intrinsic(Machine *machine, Intrinsic intrinsic, const Type *result, const uint128 *bits,
                                  const uint128 *undef) {
  bool is_funnel = (intrinsic == INTRINSIC_FSHL || intrinsic == INTRINSIC_FSHR) && !undef[2];
  if (!is_funnel && intrinsic != INTRINSIC_BSWAP && intrinsic != INTRINSIC_BITREVERSE)
    return undef_of_anything(machine, result);
  return eval_intrinsic(intrinsic, 0, result, result, (uint128[]){undef[0], undef[1], bits[2]}).bits;
}

static void compute_lane(Machine *machine, const ExternalCall *call, Intrinsic intrinsic, uint32_t lane) {
  const Type *type = argument_type(call, 0)->scalar, *whole = call->inst->type, *result = cell_type(whole, 0);
  uint128 bits[MAX_LANEWISE_ARGUMENTS] = {0}, undef[MAX_LANEWISE_ARGUMENTS] = {0};
  bool is_poison = false, is_signed;
  for (uint32_t index = 0; index < MIN(call->argument_count, MAX_LANEWISE_ARGUMENTS); index++) {
    const Cell *cell = &call->arguments[index][type_is_vector(argument_type(call, index)) ? lane : 0];
    bits[index] = cell->bits;
    undef[index] = cell->undef;
    is_poison |= cell->is_poison;
  }
  // An exponent may be of any width.
  if (intrinsic == INTRINSIC_POWI || intrinsic == INTRINSIC_LDEXP)
    bits[1] = (uint128)sign_extend(bits[1], type_width(argument_type(call, 1))) & low_bits(32);
  Cell value = POISON_CELL;
  if (!is_poison) {
    Evaluated evaluated = intrinsic == INTRINSIC_PTRMASK
                              ? (Evaluated){.bits = bits[0] & (bits[1] | ~low_bits(type->index_bits))}
                              : eval_intrinsic(intrinsic, call->inst->flags, result, type, bits);
    value = settle(machine, evaluated, intrinsic_table[intrinsic].name, type);
    if (undef[0] | undef[1] | undef[2]) value.undef = undef_of_intrinsic(machine, intrinsic, result, bits, undef);
    if ((call->inst->flags & FLAGS_LOOSE) || is_loosely_defined(intrinsic, type, bits)) machine->made_choices = true;
  }
  call->result[lane] = value;
  if (whole->kind == TYPE_STRUCT) {
    Opcode opcode = intrinsic_overflow_opcode(intrinsic, &is_signed);
    call->result[lane_count(whole->members[0]) + lane] =
        (Cell){eval_overflows(opcode, is_signed, type_width(type), bits[0], bits[1]), value.undef != 0, is_poison};
  }
}

static void reduce(Machine *machine, const ExternalCall *call, Intrinsic intrinsic) {
  const Type *type = call->inst->type;
  Cell total = call->arguments[0][0];
  for (uint32_t lane = 1; lane < lane_count(argument_type(call, 0)); lane++) {
    const Cell *next = &call->arguments[0][lane];
    total.bits = eval_reduction_step(intrinsic, type, total.bits, next->bits).bits;
    if (total.undef | next->undef) total.undef = undef_of_anything(machine, type);
    total.is_poison |= next->is_poison;
  }
  *call->result = total;
}

static void mark_lifetime(Machine *machine, const ExternalCall *call, bool starts) {
  const Cell *pointer = call->arguments[call->argument_count - 1];
  Object *object = cell_is_defined(pointer) ? object_at(machine, (uint64_t)pointer->bits, NULL) : NULL;
  if (!object || object->kind != OBJECT_STACK || object->address != pointer->bits) return;
  object->is_dead = !starts;
  if (starts) memory_fill(machine, object->address, object->size, undef_cell(machine, 8));
}

static void transfer(Machine *machine, const ExternalCall *call, Intrinsic intrinsic) {
  uint64_t length = number_at(machine, call, MEM_LENGTH);
  if (length == 0) return;
  uint64_t to = number_at(machine, call, MEM_DESTINATION);
  if (intrinsic_sets_memory(intrinsic))
    memory_fill(machine, to, length, *call->arguments[MEM_BYTE]);
  else
    memory_copy(machine, to, number_at(machine, call, MEM_SOURCE), length, intrinsic == INTRINSIC_MEMMOVE);
}

static void access_masked(Machine *machine, const ExternalCall *call, bool is_store) {
  const Type *vector = is_store ? argument_type(call, 0) : call->inst->type, *element = vector->element;
  const Cell *mask = call->arguments[call->argument_count - (is_store ? 1 : 2)];
  if (element->bits % 8) machine_stop(machine, STOP_UNSUPPORTED, "masked access to bits is not supported");
  for (uint32_t lane = 0; lane < vector->count; lane++) {
    if (defined_bits(machine, &mask[lane], "a mask that is")) {
      uint64_t address = number_at(machine, call, is_store) + lane * element->store_size;
      Span span = memory_span(machine, address, element->store_size, is_store, NULL);
      if (is_store)
        span_store(machine, span, element, &call->arguments[0][lane]);
      else
        span_load(machine, span, element, &call->result[lane]);
    } else if (!is_store) {
      call->result[lane] = call->arguments[call->argument_count - 1][lane];
    }
  }
}

// A saved stack is the number of objects on it.
static void restore_stack(Machine *machine, uint64_t count) {
  if (count < machine->frame->object_count || count > machine->frames.objects.count)
    machine_stop(machine, STOP_UNDEFINED, "restoring a stack that this call did not save");
  stack_truncate(machine, (uint32_t)count);
}

// The intrinsics that ir/intrinsic.h leaves out.
static bool call_by_name(Machine *machine, const ExternalCall *call) {
  Text name = text_after(call->callee->name, strlen("llvm."));
  if (text_equal(name, TEXT("trap")) || text_equal(name, TEXT("debugtrap")) || text_equal(name, TEXT("ubsantrap")))
    machine_stop(machine, STOP_ABORTED, "the program trapped");
  uint32_t pointers = 0;
  while (pointers < call->argument_count && type_is_pointer(argument_type(call, pointers))) pointers++;
  if (pointers == 1 && text_starts_with(name, TEXT("va_start"))) {
    variadic_start(machine, number_at(machine, call, 0), machine->frame->variadic);
  } else if (pointers == 2 && text_starts_with(name, TEXT("va_copy"))) {
    variadic_copy(machine, number_at(machine, call, 0), number_at(machine, call, 1));
  } else {
    return text_starts_with(name, TEXT("va_end")) || text_starts_with(name, TEXT("prefetch")) ||
           text_starts_with(name, TEXT("dbg.")) || text_starts_with(name, TEXT("fake.use"));
  }
  return true;
}

static bool call_with_effects(Machine *machine, const ExternalCall *call, Intrinsic intrinsic) {
  switch (intrinsic) {
  case INTRINSIC_LIFETIME_START:
  case INTRINSIC_LIFETIME_END: mark_lifetime(machine, call, intrinsic == INTRINSIC_LIFETIME_START); return true;
  case INTRINSIC_MASKED_LOAD:
  case INTRINSIC_MASKED_STORE: access_masked(machine, call, intrinsic == INTRINSIC_MASKED_STORE); return true;
  case INTRINSIC_STACK_SAVE: *call->result = cell_of(machine->frames.objects.count); return true;
  case INTRINSIC_STACK_RESTORE: restore_stack(machine, number_at(machine, call, 0)); return true;
  case INTRINSIC_ASSUME:
    if (!number_at(machine, call, 0)) machine_stop(machine, STOP_UNDEFINED, "an assumption is false");
    if (call->inst->call->bundle_count) machine->made_choices = true;
    return true;
  case INTRINSIC_INVARIANT_START:
  case INTRINSIC_INVARIANT_END:
  case INTRINSIC_SCOPE_DECLARATION:
  case INTRINSIC_SIDE_EFFECT:
  case INTRINSIC_DO_NOTHING: return true;
  default: return call_by_name(machine, call);
  }
}

bool call_intrinsic(Machine *machine, const ExternalCall *call) {
  Intrinsic intrinsic = call_target(call->inst) ? call->callee->intrinsic : INTRINSIC_NONE;
  uint32_t lanes = call->argument_count ? lane_count(argument_type(call, 0)) : 0;
  if (intrinsic_is(intrinsic, INTRINSIC_LANEWISE)) {
    for (uint32_t lane = 0; lane < lanes; lane++) compute_lane(machine, call, intrinsic, lane);
  } else if (intrinsic >= INTRINSIC_REDUCE_ADD && intrinsic <= INTRINSIC_REDUCE_UMIN) {
    reduce(machine, call, intrinsic);
  } else if (intrinsic_copies_memory(intrinsic) || intrinsic_sets_memory(intrinsic)) {
    transfer(machine, call, intrinsic);
  } else if (intrinsic == INTRINSIC_VECTOR_REVERSE) {
    for (uint32_t lane = 0; lane < lanes; lane++) call->result[lane] = call->arguments[0][lanes - 1 - lane];
  } else if (intrinsic == INTRINSIC_EXPECT || intrinsic == INTRINSIC_THREADLOCAL_ADDRESS ||
             intrinsic == INTRINSIC_LAUNDER_GROUP || intrinsic == INTRINSIC_STRIP_GROUP) {
    copy_cells(call->result, call->arguments[0], lanes);
  } else if (intrinsic == INTRINSIC_IS_CONSTANT || intrinsic == INTRINSIC_OBJECTSIZE) {
    // "Not known" is always a right answer, and an optimizer may find a better one.
    bool wants_maximum = intrinsic == INTRINSIC_OBJECTSIZE && !call->arguments[1]->bits;
    *call->result = cell_of(wants_maximum ? low_bits(type_width(call->inst->type)) : 0);
    machine->made_choices = true;
  } else {
    return call_with_effects(machine, call, intrinsic);
  }
  return true;
}
