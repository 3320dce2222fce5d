// Allocas, loads, stores and atomics. There is one thread, so an atomic is a load and a store.
#include "interp/instruction.h"

#include <inttypes.h>

#include "interp/operate.h"
#include "interp/promise.h"

void execute_alloca(Machine *machine, Step *step, Cell *result) {
  const Inst *alloca = step->inst;
  if (!alloca->source_type->has_fixed_size) machine_stop(machine, STOP_UNSUPPORTED, "scalable types are not supported");
  uint128 count = defined_bits(machine, step->operands[0], "an alloca whose count is");
  uint128 size = MIN(count, UINT64_MAX) * alloca->source_type->alloc_size;
  *result =
      cell_of(stack_allocate(machine, (uint64_t)MIN(size, UINT64_MAX), alloca->align_log2, &alloca->value)->address);
}

Span accessed_span(Machine *machine, Step *step, bool is_write) {
  const Inst *access = step->inst;
  uint64_t address = (uint64_t)defined_bits(machine, step->operands[access_pointer_index(access)], "an access through");
  uint64_t alignment = (uint64_t)1 << access->align_log2;
  Span span = memory_span(machine, address, access_type(access)->store_size, is_write, &step->hint);
  if (UNLIKELY(address & (alignment - 1)))
    machine_stop(machine, STOP_UNDEFINED, "an access at 0x%" PRIx64 ", which is not aligned to %" PRIu64, address,
                 alignment);
  return span;
}

void execute_load(Machine *machine, Step *step, Cell *result) {
  span_load(machine, accessed_span(machine, step, false), step->inst->type, result);
  apply_metadata(machine, step->inst, result);
}

void execute_store(Machine *machine, Step *step) {
  span_store(machine, accessed_span(machine, step, true), access_type(step->inst), step->operands[0]);
}

void execute_cmpxchg(Machine *machine, Step *step, Cell *result) {
  const Type *type = access_type(step->inst);
  Span span = accessed_span(machine, step, true);
  span_load(machine, span, type, result);
  const char *purpose = "a cmpxchg that compares";
  result[1] = cell_of(defined_bits(machine, result, purpose) == defined_bits(machine, step->operands[1], purpose));
  if (result[1].bits) span_store(machine, span, type, step->operands[2]);
}

static Evaluated modify(RmwOperation operation, const Type *type, uint128 old, uint128 given) {
  static const Opcode opcodes[RMW_COUNT] = {
      [RMW_ADD] = OP_ADD, [RMW_SUB] = OP_SUB,   [RMW_AND] = OP_AND,  [RMW_OR] = OP_OR,
      [RMW_XOR] = OP_XOR, [RMW_FADD] = OP_FADD, [RMW_FSUB] = OP_FSUB};
  static const Intrinsic intrinsics[RMW_COUNT] = {
      [RMW_MAX] = INTRINSIC_SMAX,          [RMW_MIN] = INTRINSIC_SMIN,         [RMW_UMAX] = INTRINSIC_UMAX,
      [RMW_UMIN] = INTRINSIC_UMIN,         [RMW_FMAX] = INTRINSIC_MAXNUM,      [RMW_FMIN] = INTRINSIC_MINNUM,
      [RMW_USUB_SAT] = INTRINSIC_USUB_SAT, [RMW_FMAXIMUM] = INTRINSIC_MAXIMUM, [RMW_FMINIMUM] = INTRINSIC_MINIMUM};
  if (opcodes[operation]) return eval_arithmetic(opcodes[operation], 0, 0, type, old, given);
  if (intrinsics[operation]) return eval_intrinsic(intrinsics[operation], 0, type, type, (uint128[]){old, given});
  switch (operation) {
  case RMW_NAND: return (Evaluated){.bits = ~(old & given) & low_bits(type_width(type))};
  case RMW_UINC_WRAP: return (Evaluated){.bits = old >= given ? 0 : old + 1};
  case RMW_UDEC_WRAP: return (Evaluated){.bits = old == 0 || old > given ? given : old - 1};
  default: return (Evaluated){.bits = old >= given ? old - given : old};
  }
}

void execute_atomicrmw(Machine *machine, Step *step, Cell *result) {
  const Inst *inst = step->inst;
  const Type *type = inst->type->scalar;
  Span span = accessed_span(machine, step, true);
  span_load(machine, span, inst->type, result);
  for (uint32_t lane = 0; lane < step->size; lane++) {
    const Cell *old = &result[lane], *given = &step->operands[1][lane];
    Cell stored = *given;
    if (inst->rmw != RMW_XCHG) {
      stored = settle(machine, modify(inst->rmw, type, old->bits, given->bits), "atomicrmw", type);
      if (old->undef | given->undef) stored.undef = undef_of_anything(machine, type);
      stored.is_poison = old->is_poison || given->is_poison;
    }
    span_store(machine, span_after(span, lane * (type->bits / 8)), type, &stored);
  }
}
