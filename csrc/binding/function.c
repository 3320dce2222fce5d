// The bodies of functions, and their blocks.
#include <stdlib.h>

#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/iterator.h"
#include "ir/name.h"

// A declaration too: it simply has no blocks.
static Function *check_body(lua_State *L) {
  Function *function = check_function(L, 1);
  require_readable(L, function);
  return function;
}

static int get_arguments(lua_State *L) {
  const Function *function = check_body(L);
  Gathered arguments = gather_start(L);
  for (uint32_t i = 0; function->arguments && i < function_argument_count(function); i++)
    gather(&arguments, &function->arguments[i]);
  return return_list(L, &arguments);
}

static int get_entry(lua_State *L) { return return_value(L, check_body(L)->entry); }

static int get_block_count(lua_State *L) { return return_integer(L, check_body(L)->block_count); }

static uint64_t count_instructions(const Block *block) {
  uint64_t count = 0;
  FOR_EACH_INST(inst, block) count++;
  return count;
}

uint64_t function_size(const Function *function) {
  uint64_t count = 0;
  FOR_EACH_BLOCK(block, function) count += count_instructions(block);
  return count;
}

static int get_function_size(lua_State *L) { return return_integer(L, function_size(check_body(L))); }

static int iterate_blocks(lua_State *L) {
  const Function *function = check_body(L);
  Gathered blocks = gather_start(L);
  FOR_EACH_BLOCK(block, function) gather(&blocks, block);
  return return_iterator(L, &blocks, function);
}

static Opcode optional_opcode(lua_State *L, int index) {
  return lua_isnoneornil(L, index) ? OP_NONE : check_opcode(L, index);
}

static void gather_instructions(Gathered *gathered, const Block *block, Opcode opcode) {
  if (opcode_is(opcode, IS_TERMINATOR)) {
    if (block->last && block->last->opcode == opcode) gather(gathered, block->last);
    return;
  }
  FOR_EACH_INST(inst, block) {
    if (opcode == OP_NONE || inst->opcode == opcode)
      gather(gathered, inst);
    else if (opcode == OP_PHI)
      return;
  }
}

static int iterate_function_instructions(lua_State *L) {
  const Function *function = check_body(L);
  Opcode opcode = optional_opcode(L, 2);
  Gathered instructions = gather_start(L);
  FOR_EACH_BLOCK(block, function) gather_instructions(&instructions, block, opcode);
  return return_iterator(L, &instructions, function);
}

static Value *local_numbered(lua_State *L, Function *function, lua_Integer number) {
  const Numbering *numbering = numbering_of(L, function);
  for (uint32_t i = 0; function->arguments && i < function_argument_count(function); i++) {
    Argument *argument = &function->arguments[i];
    if (!argument->name && numbering->values[argument->id] == number) return &argument->value;
  }
  FOR_EACH_BLOCK(block, function) {
    if (!block->name && numbering->blocks[block->id] == number) return &block->value;
    FOR_EACH_INST(inst, block) {
      if (!inst->name && !type_is_void(inst->type) && numbering->values[inst->id] == number) return &inst->value;
    }
  }
  return NULL;
}

static void add_identity(Buffer *out, const Value *local) {
  if (as_local(local)->name || type_is_void(local->type)) return;
  uint64_t identity = pair_key(local->kind == VALUE_BLOCK, local->id);
  buffer_add(out, (Text){(const char *)&identity, sizeof identity});
}

// Eight bytes for each unnamed local, in the order of their numbers. They stay the same for as long as it lives.
static int get_numbered_locals(lua_State *L) {
  const Function *function = check_body(L);
  Buffer *out = call_buffer(L);
  for (uint32_t i = 0; function->arguments && i < function_argument_count(function); i++)
    add_identity(out, &function->arguments[i].value);
  FOR_EACH_BLOCK(block, function) {
    add_identity(out, &block->value);
    FOR_EACH_INST(inst, block) add_identity(out, &inst->value);
  }
  push_text(L, buffer_text(out));
  return 1;
}

// By its name, with or without "%", or by the number that it prints with.
static Value *find_local(lua_State *L) {
  Function *function = check_body(L);
  if (lua_isinteger(L, 2)) return local_numbered(L, function, lua_tointeger(L, 2));
  Text name = check_text(L, 2);
  Value *local = name.length ? local_named(function, name) : NULL;
  if (!local && name.length > 1 && *name.bytes == '%') local = local_named(function, name = text_after(name, 1));
  if (local || !name.length || strspn(name.bytes, "0123456789") != name.length) return local;
  return local_numbered(L, function, strtoll(name.bytes, NULL, 10));
}

static int find_value(lua_State *L) { return return_value(L, find_local(L)); }

static int find_block(lua_State *L) {
  const Value *local = find_local(L);
  return return_value(L, local ? as_block(local) : NULL);
}

// f:add_block([name [, before]])
static int add_block(lua_State *L) {
  Function *function = check_function(L, 1);
  Text name = check_local_name(L, 2, NULL);
  Block *before = lua_isnoneornil(L, 3) ? NULL : check_block_in(L, 3, function);
  if (function->is_intrinsic) argument_error(L, 1, "an intrinsic cannot have a body");
  if (function->linkage == LINKAGE_EXTERN_WEAK) argument_error(L, 1, "an extern_weak function cannot have a body");
  begin_reshaping(L, function);
  if (!function->arguments) function_create_arguments(function);
  Block *block = block_create(function);
  block_insert(block, before);
  if (name.length) local_rename(function, &block->value, name);
  return return_value(L, block);
}

static int iterate_block_instructions(lua_State *L) {
  const Block *block = check_block(L, 1);
  Opcode opcode = optional_opcode(L, 2);
  Gathered instructions = gather_start(L);
  gather_instructions(&instructions, block, opcode);
  return return_iterator(L, &instructions, block->function);
}

static int return_edge_ends(lua_State *L, const Edge *edges, uint32_t count) {
  Gathered blocks = gather_start(L);
  for (uint32_t i = 0; i < count; i++) gather(&blocks, edges[i].block);
  return return_list(L, &blocks);
}

static int get_predecessors(lua_State *L) {
  const Block *block = check_block(L, 1);
  return return_edge_ends(L, block->preds, block->pred_count);
}

// Of a block, or of its terminator.
static int get_successors(lua_State *L) {
  const Value *value = check_value(L, 1);
  const Inst *inst = as_inst(value);
  if (inst && !inst_is(inst, IS_TERMINATOR)) return 0;
  const Block *block = inst ? inst->block : as_block(value);
  return return_edge_ends(L, block->succs, block->succ_count);
}

static int get_terminator(lua_State *L) { return return_value(L, block_terminator(check_block(L, 1))); }

static int get_first(lua_State *L) { return return_value(L, check_block(L, 1)->first); }

static int get_insertion_point(lua_State *L) { return return_value(L, block_insertion_point(check_block(L, 1))); }

static int get_next_block(lua_State *L) { return return_value(L, check_block(L, 1)->next); }

static int get_previous_block(lua_State *L) { return return_value(L, check_block(L, 1)->previous); }

static int get_block_size(lua_State *L) { return return_integer(L, count_instructions(check_block(L, 1))); }

static int get_is_address_taken(lua_State *L) { return return_boolean(L, check_block(L, 1)->is_address_taken); }

void open_functions(lua_State *L) {
  static const luaL_Reg function_methods[] = {
      {"blocks", iterate_blocks}, {"instructions", iterate_function_instructions},
      {"block", find_block},      {"value", find_value},
      {"add_block", add_block},   {NULL, NULL}};
  static const Property function_properties[] = {{"args", get_arguments, NULL},
                                                 {"entry", get_entry, NULL},
                                                 {"block_count", get_block_count, NULL},
                                                 {"size", get_function_size, NULL},
                                                 {NULL, NULL, NULL}};
  static const luaL_Reg block_methods[] = {{"instructions", iterate_block_instructions}, {NULL, NULL}};
  static const Property block_properties[] = {{"predecessors", get_predecessors, NULL},
                                              {"successors", get_successors, NULL},
                                              {"terminator", get_terminator, NULL},
                                              {"first", get_first, NULL},
                                              {"insertion_point", get_insertion_point, NULL},
                                              {"next", get_next_block, NULL},
                                              {"previous", get_previous_block, NULL},
                                              {"size", get_block_size, NULL},
                                              {"is_address_taken", get_is_address_taken, NULL},
                                              {NULL, NULL, NULL}};
  static const Property of_terminators[] = {{"successors", get_successors, NULL}, {NULL, NULL, NULL}};
  add_functions(L, (const luaL_Reg[]){{"numbered_locals", get_numbered_locals}, {NULL, NULL}});
  add_members(L, &function_class, function_methods, function_properties);
  add_members(L, &block_class, block_methods, block_properties);
  add_members(L, &instruction_class, NULL, of_terminators);
}
