// For each memcpy, a bounded search along the straight line before it finds what last wrote its source. A copy of a
// copy then reads the original, a copy of a memset sets the bytes itself, and a call that fills a temporary is handed
// the destination instead. What this leaves unread is for dse.
#include "transform/memory/memcpy_forward.h"

#include "analysis/alias.h"
#include "ir/builder.h"
#include "ir/dominators.h"
#include "ir/effects.h"

enum { COPIES_FORWARDED, COPIES_TO_SETS, CALLS_REDIRECTED };
enum { SEARCH_LIMIT = 96 };

typedef struct Copy {
  Aliases *aliases;
  Inst *inst;
  Location from, to;
} Copy;

// What runs directly before it on every path, or NULL.
static Inst *step_back(const Inst *inst) {
  if (inst->previous) return inst->previous;
  return inst->block->pred_count == 1 ? predecessor(inst->block, 0)->last : NULL;
}

static bool is_plain(const Inst *inst, bool (*is_of_kind)(Intrinsic)) {
  return is_of_kind(intrinsic_of(&inst->value)) && call_effects(inst) != ANY_EFFECT;
}

static Inst *last_writer(const Copy *copy) {
  Inst *inst = step_back(copy->inst);
  for (uint32_t seen = 0; inst && seen < SEARCH_LIMIT; inst = step_back(inst), seen++)
    if (inst_may_write(inst) && inst_may_write_location(copy->aliases, inst, &copy->from)) return inst;
  return NULL;
}

// After a release, another thread is free to write what this one has finished reading.
static bool releases(const Inst *inst) {
  bool is_atomic = inst->opcode == OP_STORE || inst->opcode == OP_FENCE || inst->opcode == OP_CMPXCHG ||
                   inst->opcode == OP_ATOMICRMW;
  return is_atomic && inst->ordering >= ORDER_RELEASE;
}

static bool is_written_since(const Copy *copy, const Inst *writer, const Location *location) {
  for (const Inst *inst = step_back(copy->inst); inst != writer; inst = step_back(inst))
    if (releases(inst) || (inst_may_write(inst) && inst_may_write_location(copy->aliases, inst, location))) return true;
  return false;
}

static bool fills_source(const Copy *copy, const Inst *writer) {
  Location written = location_of_argument(writer, MEM_DESTINATION);
  return location_contains(&written, &copy->from);
}

static bool read_original(const Copy *copy, const Inst *earlier) {
  Location original = location_of_argument(earlier, MEM_SOURCE);
  original.tags = NULL; // The memory may have been reused for another type since.
  Value *source = operand(earlier, MEM_SOURCE);
  if (intrinsic_of(&earlier->value) == INTRINSIC_MEMMOVE || !fills_source(copy, earlier)) return false;
  if (source->type != operand(copy->inst, MEM_SOURCE)->type || original.base == copy->from.base) return false;
  if (is_written_since(copy, earlier, &original) || alias(copy->aliases, &original, &copy->to) != ALIAS_NO)
    return false;

  Function *function = copy->aliases->function;
  int64_t skipped = copy->from.offset - location_of_argument(earlier, MEM_DESTINATION).offset;
  Builder builder = builder_before(copy->inst);
  set_operand(copy->inst, MEM_SOURCE, build_byte_offset(&builder, source, skipped, 0));
  const AttributeSet *promises = parameter_attributes(&earlier->call->attributes, MEM_SOURCE);
  call_set_argument_attributes(function, copy->inst, MEM_SOURCE,
                               skipped ? NULL : attributes_without(module_of(source), promises, ~ATTR_BIT(ATTR_ALIGN)));
  copy->inst->attachments = attachments_keep(function_arena(function), copy->inst->attachments, MD_BIT(MD_ASSIGN_ID));
  // The original may be in this function's frame.
  if (copy->inst->call->tail == TAIL_MAY) call_edit_site(function, copy->inst)->tail = TAIL_NONE;
  return true;
}

static bool set_directly(const Copy *copy, const Inst *set) {
  if (intrinsic_of(&copy->inst->value) == INTRINSIC_MEMCPY_INLINE || !fills_source(copy, set)) return false;
  Value *arguments[] = {operand(copy->inst, MEM_DESTINATION), operand(set, MEM_BYTE), operand(copy->inst, MEM_LENGTH),
                        operand(copy->inst, MEM_VOLATILE)};
  Builder builder = builder_before(copy->inst);
  Value *replacement = build_intrinsic(&builder, INTRINSIC_MEMSET, NULL, arguments, COUNT_OF(arguments));
  if (!replacement) return false;
  call_set_argument_attributes(builder.function, as_inst(replacement), MEM_DESTINATION,
                               parameter_attributes(&copy->inst->call->attributes, MEM_DESTINATION));
  inst_erase(copy->inst);
  return true;
}

// The one use by which a call fills the alloca, if nothing else but the copy and lifetime markers use that.
static Use *only_filling_use(const Copy *copy, const Inst *temporary, const Inst *call) {
  Use *filling = NULL;
  FOR_EACH_USE(use, temporary) {
    if (is_lifetime_marker(use->user) || use == &copy->inst->operands[MEM_SOURCE]) continue;
    if (use->user != call || filling) return NULL;
    filling = use;
  }
  if (!filling || use_index(filling) >= call_argument_count(call)) return NULL;
  uint32_t index = use_index(filling);
  return call_argument_has(call, index, ATTR_NO_CAPTURE) && !call_argument_has(call, index, ATTR_BY_VALUE) ? filling
                                                                                                           : NULL;
}

static bool is_writable(const Value *object) {
  const Argument *argument = as_argument(object);
  if (!argument) return object->opcode == OP_ALLOCA;
  const AttributeSet *set = parameter_attributes(&argument->function->attributes, argument->index);
  return attributes_have(set, ATTR_NO_ALIAS) && attributes_have(set, ATTR_STRUCT_RETURN);
}

static bool is_dead_on_unwind(const Value *object) {
  const Argument *argument = as_argument(object);
  return !argument ||
         attributes_have(parameter_attributes(&argument->function->attributes, argument->index), ATTR_DEAD_ON_UNWIND);
}

// Whether nobody can tell that the destination is written as early as the call.
static bool can_write_early(const Copy *copy, const Inst *call) {
  for (const Inst *inst = copy->inst; inst != call;) {
    inst = inst->previous;
    if (inst_may_read_location(copy->aliases, inst, &copy->to) ||
        inst_may_write_location(copy->aliases, inst, &copy->to))
      return false;
    if (inst_may_unwind(inst) && !is_dead_on_unwind(copy->to.object)) return false;
  }
  return true;
}

// A temporary that is filled in a loop may carry bytes from one trip to the next, unless its life starts anew.
static bool starts_empty(const Inst *temporary, const Inst *call) {
  if (call->block == temporary->block) return true;
  const Inst *inst = step_back(call);
  for (uint32_t seen = 0; inst && seen < SEARCH_LIMIT; inst = step_back(inst), seen++)
    if (inst == temporary || (is_lifetime_marker(inst) && lifetime_pointer(inst) == &temporary->value)) return true;
  return false;
}

static bool fill_destination(const Copy *copy, Inst *call) {
  Function *function = copy->aliases->function;
  const Inst *temporary = as_op(operand(copy->inst, MEM_SOURCE), OP_ALLOCA);
  Value *destination = operand(copy->inst, MEM_DESTINATION);
  uint64_t size;
  if (!temporary || call->block != copy->inst->block || !alloca_size(temporary, &size) || size != copy->from.size)
    return false;
  // An inalloca argument must be its alloca, and a volatile write must keep its address.
  if (temporary->traits || (intrinsic_of(&call->value) && call_effects(call) == ANY_EFFECT)) return false;
  Use *filling = only_filling_use(copy, temporary, call);
  if (!filling || destination->type != temporary->type || !value_dominates(destination, call)) return false;
  if (!is_writable(copy->to.object) || !pointer_is_dereferenceable(function, destination, size) ||
      pointer_known_align_log2(destination) < temporary->align_log2)
    return false;
  if (!starts_empty(temporary, call) || !can_write_early(copy, call)) return false;
  use_set(filling, destination);
  call->attachments = attachments_keep(function_arena(function), call->attachments, ~(uint32_t)MD_ALIASING);
  inst_erase(copy->inst);
  return true;
}

// Returns the counter for what it did, or -1.
static int forward(const Copy *copy) {
  Inst *writer = location_has_size(&copy->from) ? last_writer(copy) : NULL;
  if (!writer || writer->opcode != OP_CALL) return -1;
  if (is_plain(writer, intrinsic_copies_memory)) return read_original(copy, writer) ? COPIES_FORWARDED : -1;
  if (is_plain(writer, intrinsic_sets_memory)) return set_directly(copy, writer) ? COPIES_TO_SETS : -1;
  return fill_destination(copy, writer) ? CALLS_REDIRECTED : -1;
}

static bool run_memcpy_forward(PassRun *run) {
  Function *function = run->function;
  Aliases aliases = {.function = function, .arena = run->scratch};
  // A suspension lets the caller run, which may then change even what a noalias argument points to.
  if (function_has(function, ATTR_PRESPLIT_COROUTINE)) return false;
  InstVector copies = {0};
  dominators_ensure(function);
  for (uint32_t order = 0; order < function->order_count; order++) {
    FOR_EACH_INST(inst, function->order[order]) {
      // After a longjmp, a variable would show a write that was made early, or after it was last copied.
      if (inst_is(inst, IS_CALL) && call_has(inst, ATTR_RETURNS_TWICE)) return false;
      if (is_plain(inst, intrinsic_copies_memory)) PUSH(run->scratch, &copies, inst);
    }
  }
  bool changed = false;
  for (uint32_t at = 0; at < copies.count; at++) {
    Inst *inst = copies.items[at];
    Copy copy = {&aliases, inst, location_of_argument(inst, MEM_SOURCE), location_of_argument(inst, MEM_DESTINATION)};
    copy.from.tags = copy.to.tags = NULL;
    int counter = forward(&copy);
    if (counter < 0) continue;
    run->counters[counter]++;
    changed = true;
  }
  return changed;
}

const Pass memcpy_forward_pass = {
    .name = "memcpy_forward",
    .run = run_memcpy_forward,
    .counters = (const char *const[]){"copies_forwarded", "copies_to_sets", "calls_redirected", NULL},
};
