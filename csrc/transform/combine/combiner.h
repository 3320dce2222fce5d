// Private to instcombine: the worklist, and the edits that keep it up to date.
//
// While the worklist drains, every block is reachable and no edge is added or removed, so the dominators stay current
// and no value but a phi refers to itself.
#pragma once

#include "analysis/alias.h"
#include "analysis/match.h"
#include "analysis/poison.h"
#include "analysis/range.h"
#include "ir/builder.h"
#include "ir/module.h"
#include "transform/combine/rules/rules.h"
#include "transform/prefetch.h"

typedef struct Combiner {
  Function *function;
  Module *module;
  Arena *scratch;
  Builder builder; // Stands before the instruction being visited.
  RuleRun rules;   // Its program is NULL if there are none.
  Aliases aliases;

  Inst **pending;     // A stack.
  InstVector created; // Since the last visit; they join `pending` so as to be visited in order.
  uint8_t *is_pending;
  uint32_t pending_count, id_limit;

  InstVector objects;           // Allocas and allocations, which are examined once the worklist is empty.
  struct DeadEdges *dead_edges; // NULL until a branch is decided.
  Inst *known_phi;              // Where `combine_place_in` last stopped.
  uint64_t erased;
} Combiner;

// A transform gives NULL if it changed nothing, the instruction itself if it edited or erased it, and otherwise the
// value that takes its place.
typedef Value *Transform(Combiner *combiner, Inst *inst);

// Makes room on the worklist for all of the function's instructions, and some more.
void combine_reserve(Combiner *combiner);

// These two take any value.
static inline void combine_queue(Combiner *combiner, Value *value) {
  if (value->kind != VALUE_INST) return;
  if (UNLIKELY(value->id >= combiner->id_limit)) combine_reserve(combiner);
  if (combiner->is_pending[value->id]) return;
  combiner->is_pending[value->id] = true;
  combiner->pending[combiner->pending_count++] = (Inst *)value;
}

void combine_queue_users(Combiner *combiner, const Value *value);

// NULL when nothing is left.
static inline Inst *combine_next(Combiner *combiner) {
  while (combiner->created.count) combine_queue(combiner, &POP(&combiner->created)->value);
  while (combiner->pending_count) {
    Inst *inst = combiner->pending[--combiner->pending_count];
    if (combiner->pending_count >= PREFETCH_DISTANCE)
      inst_prefetch(combiner->pending[combiner->pending_count - PREFETCH_DISTANCE]);
    combiner->is_pending[inst->id] = false;
    if (!inst_is_erased(inst)) return inst;
  }
  return NULL;
}

// A builder whose instructions are queued.
Builder combine_builder(Combiner *combiner, Inst *before);
// As `block_insertion_point`, without passing all of a block's many phis for each one of them.
Inst *combine_place_in(Combiner *combiner, const Block *block);
// A queued phi with poison for each predecessor.
Inst *combine_phi(Combiner *combiner, Block *block, const Type *type);
// An unplaced copy with one operand changed, and with the type that follows from that.
Inst *combine_variant(Combiner *combiner, const Inst *model, uint32_t index, Value *value);

// Those that return a Value return the instruction, as a transform would.
Value *combine_set_operand(Combiner *combiner, Inst *inst, uint32_t index, Value *value);
// Takes the result of simplifying an operand for this user alone: NULL, another value, or the same one edited.
// Returns whether there was one.
bool combine_adopt(Combiner *combiner, Inst *user, uint32_t index, Value *result);
// Remaining uses become poison.
Value *combine_erase(Combiner *combiner, Inst *inst);
void combine_replace_uses(Combiner *combiner, Inst *inst, Value *replacement);
// Replaces its uses and erases it.
Value *combine_replace(Combiner *combiner, Inst *inst, Value *replacement);
Value *combine_add_attribute(Combiner *combiner, Inst *call, Text spelling);
// NULL if it has them all already, or its LLVM lacks them.
Value *combine_add_flags(Inst *inst, Flags flags);
void swap_operands(Inst *inst, uint32_t first);

// A constant or an existing value that refines the operation at `place`, or NULL. Makes no IR.
Value *combine_simplified(Combiner *combiner, const Operation *operation, Inst *place);
Value *combine_simplified_binary(Combiner *combiner, Opcode opcode, Value *left, Value *right, Inst *place);

enum { MAX_COPIED_OPERANDS = 4 };

// A pure instruction's operation, with room to change its operands. It must not be copied.
typedef struct Variant {
  Operation operation;
  Value *operands[MAX_COPIED_OPERANDS + 1];
} Variant;

// False unless the instruction only computes, has few operands and gives the same result each time.
bool variant_of(const Inst *inst, Variant *variant);
// Whether each lane of the result depends on that lane of the operands alone.
bool inst_is_lanewise(const Inst *inst);
// Whether the call itself has attributes on its result or an argument.
bool call_has_promises(const Inst *call);
// Whether its first two operands may change places. An argument's attributes would not move with it.
bool operands_commute(const Inst *inst);
// Whether arithmetic in this function is plain IEEE, so that it may be folded.
bool floats_are_plain(const Combiner *combiner);

// A constant that the folder can compute with: no expression, global or undef.
bool is_plain_constant(const Value *value);

// Whether a replacement for `root` may depend on `value` without adding poison.
static inline bool poison_is_exposed(const Value *value, const Inst *root) {
  return poison_implies(value, &root->value) || is_never_poison(value, root);
}

static inline Inst *as_single_use(const Value *value, Opcode opcode) {
  return value->opcode == opcode && has_one_use(value) ? (Inst *)value : NULL;
}

// NULL unless it has exactly one use.
static inline Inst *only_user(const Inst *inst) { return has_one_use(&inst->value) ? inst->uses->user : NULL; }

static inline bool is_tracked_int(const Type *type) { return type_is_int(type->scalar) && type_is_tracked(type); }

static inline bool is_extended_boolean(const Value *value) {
  return (value->opcode == OP_ZEXT || value->opcode == OP_SEXT) && type_width(operand(as_inst(value), 0)->type) == 1;
}

static inline Value *build_not(Builder *builder, Value *value) {
  return build_binary(builder, OP_XOR, value, const_signed(value->type, -1), 0);
}
