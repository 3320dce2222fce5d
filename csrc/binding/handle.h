// Handles stand for values and types. There is one for each, so they compare equal, and it keeps its module alive.
// Each check raises for a wrong kind, an erased value, or one of another module than the call's.
#pragma once

#include "binding/context.h"
#include "ir/constant.h"

extern const Class instruction_class, argument_class, block_class, function_class, global_class, constant_class;
extern const Class type_class;
enum { VALUE_CLASS_COUNT = 6 };
extern const Class *const value_classes[VALUE_CLASS_COUNT + 1];

// Each belongs to the call's module. NULL gives nil.
void push_value(lua_State *L, const Value *value);
void push_type(lua_State *L, const Type *type);
// A list, from an array of Value *, Inst *, Block * or Function *.
void push_values(lua_State *L, const void *pointers, uint32_t count);

static inline int return_value(lua_State *L, const void *value) {
  push_value(L, value);
  return 1;
}

static inline int return_type(lua_State *L, const Type *type) {
  push_type(L, type);
  return 1;
}

// NULL if it is not a value's handle. The first alone accepts an erased value.
Value *peek_value(lua_State *L, int index);
Value *test_value(lua_State *L, int index);
Value *check_value(lua_State *L, int index);
Inst *check_inst(lua_State *L, int index);
Inst *check_inst_in(lua_State *L, int index, const Function *function);
Block *check_block(lua_State *L, int index);
Block *check_block_in(lua_State *L, int index, const Function *function);
// One that an edge may lead to.
Block *check_target(lua_State *L, int index, const Function *function);
Global *check_global(lua_State *L, int index);
Function *check_function(lua_State *L, int index);
// A function that has blocks.
Function *check_definition(lua_State *L, int index);

// A type's handle, or its spelling if the call already has a module.
const Type *check_type(lua_State *L, int index);

// Gives back a constant that a script has put together, or fails if its text would be huge.
Value *limit_constant(Value *constant);

// A value that `function` may use; with NULL, a constant. If `type` is given the value must have it, and may be a Lua
// number, a boolean, a list or a constant's spelling. Otherwise a spelling starts with its type: "i32 7".
Value *check_operand(lua_State *L, int index, const Function *function, const Type *type);

// Likewise, for the item at a 0-based position of a list.
Value *check_operand_in(lua_State *L, int list, uint32_t position, const Function *function, const Type *type);
// Likewise, but neither metadata nor inline assembly, which only a call can take.
Value *check_computed(lua_State *L, int index, const Function *function, const Type *type);
// The first `count` of a list of types, in the call's scratch memory.
const Type **check_types(lua_State *L, int list, uint32_t count);
// NULL for nil.
Metadata *check_debug_location(lua_State *L, int index);
// A name that no global has, and its spelling. They last as long as the module.
Text check_free_name(lua_State *L, int index, Text *spelling);
Opcode check_opcode(lua_State *L, int index);
// Empty for none. `type` is that of the value to be named, and may be NULL.
Text check_local_name(lua_State *L, int index, const Type *type);

// Raises unless an ordinary instruction may go before `before`, or at the block's end if that is NULL.
void require_open_place(lua_State *L, const Block *block, const Inst *before);

// Whether a constant is a global, or comes to it by way of aliases and offsets.
bool leads_to(const Value *constant, const Global *global);
// Its instructions.
uint64_t function_size(const Function *function);
// The operands that Lua reaches by position: all but a callee.
static inline uint32_t positional_count(const Inst *inst) { return inst->operand_count - inst_is(inst, IS_CALL); }
// The function that a local is in; NULL for any other value.
Function *owner_of(const Value *value);
bool value_is_erased(const Value *value);

// The numbers of a function's unnamed locals, until the next call of this.
const Numbering *numbering_of(lua_State *L, Function *function);
// The __concat of types and values.
int concatenate_as_text(lua_State *L);
// Pushes a value as IR: its whole definition, or as an operand without its type.
void push_definition(lua_State *L, const Value *value);
void push_reference(lua_State *L, const Value *value);
