// Control flow: the loop over steps, branches, calls and returns. Frames are on the machine's stack, never on C's.
#include <inttypes.h>

#include "interp/audit.h"
#include "interp/builtin.h"
#include "interp/constant.h"
#include "interp/instruction.h"
#include "interp/operate.h"
#include "interp/promise.h"
#include "interp/wide.h"
#include "ir/call.h"

typedef struct Run {
  Machine *machine;
  Function *function;
  const Cell *arguments;
  Cell *result;
} Run;

static const Cell *cells_of(const Frame *frame, const Source *source) {
  return source->constant ? source->constant : &frame->cells[source->slot];
}

static Step *steps_of(Machine *machine, Routine *routine, const Block *block) {
  Step *steps = routine->blocks[block->id];
  return LIKELY(steps) ? steps : decode_block(machine, routine, block);
}

// Follows a successor of the current terminator. All phis read before any is written.
static void take_edge(Machine *machine, Frame *frame, uint32_t index) {
  Edge edge = frame->step->inst->block->succs[index];
  Step *first = steps_of(machine, frame->routine, edge.block), *step = first;
  Cell *staging = &frame->cells[frame->routine->staging_slot];
  uint32_t size = 0;
  for (; step->inst->opcode == OP_PHI; size += step->size, step++) {
    copy_cells(staging + size, cells_of(frame, &step->sources[edge.index]), step->size);
    if (step->inst->flags) apply_float_flags(step->inst->flags, step->inst->type, staging + size);
    machine->counts[OP_PHI]++;
  }
  copy_cells(&frame->cells[first->slot], staging, size);
  machine_charge(machine, size * sizeof(Cell));
  frame->step = step;
}

static uint32_t chosen_successor(Machine *machine, const Step *step) {
  const Inst *inst = step->inst;
  if (inst->operand_count == 0) return 0;
  uint128 bits = defined_bits(machine, step->operands[0], "a branch on");
  if (inst->opcode == OP_BR) return !bits;
  if (inst->opcode == OP_SWITCH) {
    for (uint32_t index = 1; index < inst->operand_count; index++)
      if (step->operands[index]->bits == bits) return index;
    return 0;
  }
  for (uint32_t index = 0; index < inst->block->succ_count; index++)
    if (block_address(successor(inst->block, index)) == bits) return index;
  machine_stop(machine, STOP_UNDEFINED, "an indirect branch to a block that it does not list");
}

static size_t frame_bytes(const Routine *routine) { return sizeof(Frame) + routine->frame_size * sizeof(Cell); }

static Frame *push_frame(Machine *machine, Function *function) {
  Routine *routine = routine_of(machine, function);
  memory_reserve(machine, frame_bytes(routine));
  ArenaMark mark = arena_mark(&machine->stack);
  Frame *frame = arena_alloc(&machine->stack, frame_bytes(routine));
  *frame = (Frame){machine->frame, routine, NULL, mark, machine->frames.objects.count, 0};
  machine->frame = frame;
  return frame;
}

static void pop_frame(Machine *machine) {
  Frame *frame = machine->frame;
  stack_truncate(machine, frame->object_count);
  machine->memory_used -= frame_bytes(frame->routine);
  machine->frame = frame->caller;
  arena_release(&machine->stack, frame->mark);
}

// Gives a new frame one of its arguments, and returns the end of the cells that it took.
static const Cell *pass_argument(Machine *machine, Frame *frame, uint32_t index, const Cell *given) {
  const Function *function = frame->routine->function;
  const Argument *argument = &function->arguments[index];
  const AttributeSet *attributes = parameter_attributes(&function->attributes, index);
  Cell *cells = &frame->cells[frame->routine->slots[argument->id]];
  uint32_t count = machine_cell_count(machine, argument->type);
  copy_cells(cells, given, count);
  apply_attributes(machine, attributes, argument->type, cells);
  if (attributes_have(attributes, ATTR_BY_VALUE) && type_is_pointer(argument->type)) {
    const Type *type = attributes_find(attributes, ATTR_BY_VALUE)->type;
    uint64_t original = (uint64_t)defined_bits(machine, cells, "a copy through");
    uint8_t align_log2 = (uint8_t)bit_length(attributes_number(attributes, ATTR_ALIGN) / 2);
    *cells = cell_of(stack_allocate(machine, type->alloc_size, MAX(align_log2, type->align_log2), NULL)->address);
    memory_copy(machine, (uint64_t)cells->bits, original, type->alloc_size, false);
  }
  return given + count;
}

// The call's result is in place: holds it to the call's promises, and goes on after the call.
static void finish_call(Machine *machine, Frame *frame) {
  const Inst *call = frame->step->inst;
  Cell *result = &frame->cells[frame->step->slot];
  machine->current = call;
  if (call_has(call, ATTR_NO_RETURN)) machine_stop(machine, STOP_UNDEFINED, "a noreturn function returned");
  apply_float_flags(call->flags, call->type, result);
  apply_metadata(machine, call, result);
  apply_attributes(machine, call->call->attributes.result, call->type, result);
  if (call->opcode == OP_CALL)
    frame->step++;
  else
    take_edge(machine, frame, 0);
}

static Function *callee_of(Machine *machine, const Step *step) {
  const Inst *call = step->inst;
  Function *callee = as_function(call_callee(call));
  if (call_callee(call)->kind == VALUE_INLINE_ASM)
    machine_stop(machine, STOP_UNSUPPORTED, "inline assembly is not supported");
  if (callee) return callee;
  uint64_t address = (uint64_t)defined_bits(machine, step->operands[call->operand_count - 1], "a call of");
  callee = function_at(machine, address);
  if (!callee && !(machine->invention && address))
    machine_stop(machine, STOP_UNDEFINED, "a call of 0x%" PRIx64 ", which is not a function", address);
  return callee;
}

// C calls a function without a prototype through a variadic type, so only the types that are passed must agree.
static void check_signature(Machine *machine, const Inst *call, const Function *callee) {
  const Type *signature = callee->value_type;
  if (call_breaks_convention(call, callee))
    machine_stop(machine, STOP_UNDEFINED, "a call of %.*s with another convention than its own",
                 TEXT_ARGS(callee->spelling));
  if (signature == call->call->signature) return;
  bool agrees = signature->element == call->type && call_argument_count(call) >= signature->count;
  for (uint32_t index = 0; agrees && index < signature->count; index++)
    agrees = operand(call, index)->type == signature->members[index];
  if (!agrees)
    machine_stop(machine, STOP_UNDEFINED, "a call of %.*s with another type than its own", TEXT_ARGS(callee->spelling));
}

// Points the step's operands at copies that have been held to the promises of the call, and of a declaration.
static void check_arguments(Machine *machine, Step *step, const Function *declaration) {
  const Inst *call = step->inst;
  for (uint32_t index = 0; index < call_argument_count(call); index++) {
    const AttributeSet *own = parameter_attributes(&call->call->attributes, index);
    const AttributeSet *declared = declaration ? parameter_attributes(&declaration->attributes, index) : NULL;
    const Type *type = operand(call, index)->type;
    if (!own && !declared) continue;
    Cell *copy = step->copies[index];
    copy_cells(copy, step->operands[index], cell_count(type));
    apply_attributes(machine, own, type, copy);
    apply_attributes(machine, declared, type, copy);
    step->operands[index] = copy;
  }
}

static void call_external(Machine *machine, Frame *frame, Step *step, const Function *callee) {
  const Inst *inst = step->inst;
  ExternalCall call = {inst, callee, step->operands, call_argument_count(inst), &frame->cells[step->slot]};
  memset(call.result, 0, step->size * sizeof(Cell));
  bool is_known = (callee && callee->is_intrinsic && call_intrinsic(machine, &call)) ||
                  (machine->host.call && machine->host.call(machine, &call)) ||
                  (callee && call_library(machine, &call));
  Text name = callee ? callee->spelling : TEXT("behind this pointer");
  if (!is_known) machine_stop(machine, STOP_UNSUPPORTED, "the external function %.*s is not known", TEXT_ARGS(name));
  if (callee) apply_attributes(machine, callee->attributes.result, inst->type, call.result);
  finish_call(machine, frame);
}

static void execute_call(Machine *machine, Frame *frame, Step *step) {
  Function *callee = callee_of(machine, step);
  bool is_external = !callee || !function_is_defined(callee) || machine->hosts_every_call;
  if (callee) check_signature(machine, step->inst, callee);
  check_arguments(machine, step, is_external ? callee : NULL);
  if (is_external) {
    call_external(machine, frame, step, callee);
    return;
  }
  Frame *inner = push_frame(machine, callee);
  uint32_t count = function_argument_count(callee);
  for (uint32_t index = 0; index < count; index++) pass_argument(machine, inner, index, step->operands[index]);
  if (callee->value_type->is_vararg) inner->variadic = spill_variadic(machine, step->inst, step->operands, count);
  inner->step = steps_of(machine, inner->routine, callee->entry);
}

static void execute_return(Machine *machine, Frame *frame, const Step *step, Cell *outermost) {
  const Function *function = frame->routine->function;
  const Type *type = function->value_type->element;
  Frame *caller = frame->caller;
  Cell *result = caller ? &caller->cells[caller->step->slot] : outermost;
  if (step->inst->operand_count) copy_cells(result, step->operands[0], cell_count(type));
  apply_attributes(machine, function->attributes.result, type, result);
  pop_frame(machine);
  if (caller) finish_call(machine, caller);
}

static void execute_step(Machine *machine, Frame *frame, Step *step, Cell *outermost) {
  const Inst *inst = step->inst;
  Cell *result = &frame->cells[step->slot];
  if (UNLIKELY(step->is_wide)) {
    execute_wide(machine, step, result);
    frame->step++;
    return;
  }
  switch (inst->opcode) {
  case OP_BR:
  case OP_SWITCH:
  case OP_INDIRECTBR: take_edge(machine, frame, chosen_successor(machine, step)); return;
  case OP_CALL:
  case OP_INVOKE:
  case OP_CALLBR: execute_call(machine, frame, step); return;
  case OP_RET: execute_return(machine, frame, step, outermost); return;
  case OP_UNREACHABLE: machine_stop(machine, STOP_UNDEFINED, "unreachable was reached");
  case OP_ALLOCA: execute_alloca(machine, step, result); break;
  case OP_LOAD: execute_load(machine, step, result); break;
  case OP_STORE: execute_store(machine, step); break;
  case OP_CMPXCHG: execute_cmpxchg(machine, step, result); break;
  case OP_ATOMICRMW: execute_atomicrmw(machine, step, result); break;
  case OP_FENCE: break;
  case OP_VA_ARG:
    variadic_next(machine, (uint64_t)defined_bits(machine, step->operands[0], "va_arg on"), inst->type, result);
    break;
  default:
    if (!inst_is(inst, IS_PURE)) machine_stop(machine, STOP_UNSUPPORTED, "exceptions are not supported");
    operate(machine, &step->operation, step->operands, result, &step->hint);
  }
  frame->step++;
}

static void run_to_end(void *state) {
  const Run *run = state;
  Machine *machine = run->machine;
  Frame *frame = push_frame(machine, run->function);
  const Cell *given = run->arguments;
  for (uint32_t index = 0; index < function_argument_count(run->function); index++)
    given = pass_argument(machine, frame, index, given);
  frame->step = steps_of(machine, frame->routine, run->function->entry);
  while ((frame = machine->frame)) {
    Step *step = frame->step;
    const Inst *inst = machine->current = step->inst;
    if (UNLIKELY(machine->steps_left == 0))
      machine_stop(machine, STOP_LIMIT, "the program takes more than %" PRIu64 " steps", machine->max_steps);
    machine->steps_left--;
    machine->counts[inst->opcode]++;
    if (UNLIKELY(step->size + inst->operand_count > 8))
      machine_charge(machine, (step->size + inst->operand_count) * sizeof(Cell));
    for (uint32_t at = 0; at < inst->operand_count; at++) step->operands[at] = cells_of(frame, &step->sources[at]);
    if (UNLIKELY(machine->audit)) audit_step(machine, step);
    execute_step(machine, frame, step, run->result);
  }
}

// Drops the frames that a stop left for the backtrace, and the decoded code, since the IR may have changed.
static void forget_last_run(Machine *machine) {
  while (machine->frame) pop_frame(machine);
  arena_release(&machine->code, (ArenaMark){0});
  machine->memory_used -= machine->cells_in_code;
  machine->cells_in_code = 0;
  machine->routines = machine->constants = (Map){0};
  memset(machine->counts, 0, sizeof machine->counts);
  machine->stop = STOP_RETURNED;
  machine->current = NULL;
  machine->made_choices = false;
  machine->error.message[0] = '\0';
}

Stop machine_run(Machine *machine, Function *function, const Cell *arguments, Cell *result) {
  forget_last_run(machine);
  machine->steps_left = machine->max_steps;
  Run run = {machine, function, arguments, result};
  if (guarded(run_to_end, &run, &machine->error)) return machine->stop = STOP_RETURNED;
  if (machine->stop == STOP_RETURNED) machine->stop = STOP_HOST;
  return machine->stop;
}

const Inst *machine_caller(const Machine *machine, uint32_t depth) {
  const Frame *frame = machine->frame;
  // A stop while a frame is being filled is a stop at its call.
  if (frame && !frame->step && frame->caller && frame->caller->step->inst == machine->current) frame = frame->caller;
  for (; frame && depth > 0; depth--) frame = frame->caller;
  return frame && frame->step ? frame->step->inst : NULL;
}
