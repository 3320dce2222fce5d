// An instruction that a script is describing to a builder. It is checked whole before anything in the function changes.
#pragma once

#include "binding/context.h"
#include "ir/builder.h"

typedef struct Draft {
  lua_State *L;
  Builder *builder;
  Function *function;
  bool is_lent; // The builder is a running pass's.
  Opcode opcode;
  Inst *inst; // Its operands are set, but are on no use list until it is placed.
  BlockVector targets;
} Draft;

extern const Class builder_class;

// Checks the builder at index 1, and that it stands where such an instruction may go.
Draft draft_start(lua_State *L, Opcode opcode);
Inst *draft_create(Draft *draft, const Type *type, Value *const *operands, uint32_t count);
// Adds the block at `index`, or each of the list there, to a terminator's successors.
void draft_add_target(Draft *draft, int index);
void draft_add_targets(Draft *draft, int list);

// Applies the name or the options at `options`, verifies the instruction, places it and pushes it. Options in `read`,
// which ends with NULL or is NULL, have been seen to already.
int draft_finish_with(Draft *draft, int options, const char *const *read);
static inline int draft_finish(Draft *draft, int options) { return draft_finish_with(draft, options, NULL); }

Value *draft_operand(const Draft *draft, int index, const Type *type);
// The operands at `index` and the next, which have one type, so that either may be a plain number.
void draft_operand_pair(const Draft *draft, int index, Value **pair);
// One that may be a plain number, which then has `number_type`.
Value *draft_operand_or_number(const Draft *draft, int index, const Type *number_type);

// Splits an item of a list of { value, block } or { value =, block = }, and pushes the two.
void push_pair(lua_State *L, int list, uint32_t position);

// The builder's methods, by topic.
void add_computing_methods(lua_State *L);
void add_memory_methods(lua_State *L);
void add_control_methods(lua_State *L);
