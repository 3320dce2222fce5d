// Keeps the tags of the accesses to each byte, and asks of each new one what a pass would ask. Pointers carry no
// origin, so noalias is judged by whole objects.
#include "interp/audit.h"

#include "analysis/access_tags.h"
#include "interp/memory.h"
#include "ir/call.h"
#include "ir/eval.h"
#include "ir/fold.h"

enum { MAX_AUDITED_BYTES = 4096 }; // Of one access.

typedef struct TagList {
  const Attachments *tags;
  bool is_write;
  const struct TagList *next;
} TagList;

// An object that a running call has as a noalias argument, and could reach by another way too.
typedef struct Loan {
  const Frame *lender;
  uint64_t object;
} Loan;

typedef struct Audit {
  Aliases aliases;
  Map accesses; // By address: a TagList of those that have touched the byte.
  Map stored;   // By address: the objects that memory has a pointer to.
  VECTOR(Loan) loans;
} Audit;

void audit_start(Machine *machine) {
  machine->audit = NEW(&machine->lasting, Audit);
  machine->audit->aliases.arena = &machine->lasting;
}

// A subnormal result matters only once it is some instruction's operand.
static bool meets_subnormal(const Step *step) {
  for (uint32_t index = 0; index < step->inst->operand_count; index++) {
    const Type *type = operand(step->inst, index)->type;
    for (uint32_t at = 0, count = step->is_wide ? 0 : cell_count(type); at < count; at++) {
      const Type *scalar = cell_type(type, at);
      if (type_is_float(scalar) && (float_class(scalar, step->operands[index][at].bits) & CLASS_SUBNORMAL)) return true;
    }
  }
  return false;
}

// The order of two reads never matters.
static void audit_byte(Machine *machine, const Attachments *tags, bool is_write, uint64_t address) {
  void **first = map_slot(&machine->lasting, &machine->audit->accesses, address);
  for (const TagList *earlier = *first; earlier; earlier = earlier->next) {
    if (earlier->tags == tags && earlier->is_write == is_write) return;
    if (is_write || earlier->is_write)
      machine->made_choices |= tags_are_disjoint(&machine->audit->aliases, earlier->tags, tags);
  }
  *first = arena_copy(&machine->lasting, &(TagList){tags, is_write, *first}, sizeof(TagList));
}

static void audit_access(Machine *machine, const Step *step, uint32_t pointer, uint64_t size, bool is_write) {
  const Attachments *tags = step->inst->attachments;
  uint64_t address = (uint64_t)step->operands[pointer]->bits;
  if (!tags || !address) return;
  for (uint64_t at = 0; at < MIN(size, MAX_AUDITED_BYTES); at++) audit_byte(machine, tags, is_write, address + at);
}

// 0 unless the address is in an object.
static uint64_t object_around(Machine *machine, uint64_t address) {
  const Object *object = object_at(machine, address, NULL);
  return object ? object->address : 0;
}

void audit_offset(Machine *machine, uint64_t base, uint64_t address) {
  uint64_t reached = object_around(machine, address);
  machine->made_choices |= reached && reached != object_around(machine, base);
}

static uint64_t object_behind(Machine *machine, const Step *step, uint32_t index) {
  bool is_pointer = type_is_pointer(operand(step->inst, index)->type);
  return is_pointer ? object_around(machine, (uint64_t)step->operands[index]->bits) : 0;
}

// A plain variable does not count, since a front end keeps every pointer in one.
static void note_stored_pointer(Machine *machine, const Step *store) {
  uint64_t object = operand(store->inst, 1)->opcode == OP_ALLOCA ? 0 : object_behind(machine, store, 0);
  if (object) *map_slot(&machine->lasting, &machine->audit->stored, object) = machine;
}

// Whether a callee could get at what an argument points to by another way.
static bool has_second_way(Machine *machine, const Step *call, uint32_t index, uint64_t object) {
  for (uint32_t other = 0; other < call_argument_count(call->inst); other++)
    if (other != index && object_behind(machine, call, other) == object) return true;
  return object_at(machine, object, NULL)->kind == OBJECT_GLOBAL || map_get(&machine->audit->stored, object);
}

static bool is_lent(const Audit *audit, uint64_t object) {
  for (uint32_t at = 0; at < audit->loans.count; at++)
    if (audit->loans.items[at].object == object) return true;
  return false;
}

static void note_no_alias(Machine *machine, const Step *call, uint32_t index) {
  uint64_t object = object_behind(machine, call, index);
  if (object && has_second_way(machine, call, index, object) && !is_lent(machine->audit, object))
    PUSH(&machine->lasting, &machine->audit->loans, (Loan){machine->frame, object});
}

// noalias promises nothing of memory that the call leaves unchanged.
void audit_write(Machine *machine, const Object *object) {
  machine->made_choices |= is_lent(machine->audit, object->address);
}

static void audit_call(Machine *machine, const Step *step) {
  const Inst *call = step->inst;
  Intrinsic intrinsic = intrinsic_of(&call->value);
  if (intrinsic_copies_memory(intrinsic) || intrinsic_sets_memory(intrinsic)) {
    uint64_t length = (uint64_t)step->operands[MEM_LENGTH]->bits;
    audit_access(machine, step, MEM_DESTINATION, length, true);
    if (intrinsic_copies_memory(intrinsic)) audit_access(machine, step, MEM_SOURCE, length, false);
    return;
  }
  const Function *callee = as_function(call_callee(call));
  const Cell *address = step->operands[call->operand_count - 1];
  if (!callee && call_callee(call)->kind != VALUE_INLINE_ASM) callee = function_at(machine, (uint64_t)address->bits);
  if (!callee || !function_is_defined(callee) || machine->hosts_every_call) return;
  for (uint32_t index = 0; index < call_argument_count(call); index++)
    if (call_argument_has(call, index, ATTR_NO_ALIAS) ||
        attributes_have(parameter_attributes(&callee->attributes, index), ATTR_NO_ALIAS))
      note_no_alias(machine, step, index);
}

void audit_step(Machine *machine, const Step *step) {
  const Inst *inst = step->inst;
  Audit *audit = machine->audit;
  if (machine->made_choices) return;
  while (audit->loans.count && LAST(&audit->loans).lender == machine->frame) audit->loans.count--;
  if (meets_subnormal(step) && !function_keeps_subnormals(function_of(inst))) machine->made_choices = true;
  if (inst->opcode == OP_STORE) note_stored_pointer(machine, step);
  if (inst->opcode == OP_LOAD || inst->opcode == OP_STORE || inst->opcode == OP_CMPXCHG || inst->opcode == OP_ATOMICRMW)
    audit_access(machine, step, access_pointer_index(inst), access_type(inst)->store_size, inst->opcode != OP_LOAD);
  else if (inst_is(inst, IS_CALL))
    audit_call(machine, step);
}
