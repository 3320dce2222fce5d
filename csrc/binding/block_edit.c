// Edits of whole blocks, and the removal of what is dead. Each leaves valid IR valid.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/incoming.h"
#include "binding/iterator.h"
#include "ir/name.h"
#include "transform/cfg/edit.h"
#include "transform/dead_code.h"

static void begin_whole_edit(lua_State *L, Function *function) {
  require_complete(L, function);
  begin_edit(L, function);
}

static int return_named(lua_State *L, Block *block, Text name) {
  if (name.length) local_rename(block->function, &block->value, name);
  return return_value(L, block);
}

// block:split(inst [, name]) gives the new block, which starts with `inst`.
static int split_block(lua_State *L) {
  const Block *block = check_block(L, 1);
  Inst *inst = check_inst(L, 2);
  Text name = check_local_name(L, 3, NULL);
  if (inst->block != block) argument_error(L, 2, "this instruction is in another block");
  require_open_place(L, block, inst);
  begin_whole_edit(L, block->function);
  return return_named(L, block_split(inst), name);
}

// A successor, or its position.
static uint32_t check_edge(lua_State *L, int index, const Block *from) {
  if (lua_type(L, index) == LUA_TNUMBER) return check_position(L, index, from->succ_count);
  const Block *to = check_block(L, index);
  for (uint32_t i = 0; i < from->succ_count; i++)
    if (successor(from, i) == to) return i;
  argument_error(L, index, "there is no edge to this block");
}

static int split_edge(lua_State *L) {
  Block *from = check_block(L, 1);
  uint32_t edge = check_edge(L, 2, from);
  Text name = check_local_name(L, 3, NULL);
  require_complete(L, from->function);
  if (!edge_can_split(from, edge))
    argument_error(L, 2, "an edge into a pad, or out of an indirect branch, cannot be split");
  begin_edit(L, from->function);
  return return_named(L, edge_split(from, edge), name);
}

static bool can_merge(lua_State *L, const Block *block) {
  require_complete(L, block->function);
  return block_can_merge_into_predecessor(block);
}

static int get_can_merge(lua_State *L) { return return_boolean(L, can_merge(L, check_block(L, 1))); }

static int merge_into_predecessor(lua_State *L) {
  Block *block = check_block(L, 1);
  if (!can_merge(L, block)) argument_error(L, 1, "its only way in must be an unconditional branch from another block");
  Block *merged = predecessor(block, 0);
  begin_edit(L, block->function);
  block_merge_into_predecessor(block);
  return return_value(L, merged);
}

static int move_block(lua_State *L, bool is_after) {
  Block *block = check_block(L, 1), *place = check_block_in(L, 2, block->function);
  const Block *entry = block->function->entry;
  if (is_after) place = place->next;
  if (place == block || place == block->next) return 0;
  const Block *new_entry = place == entry ? block : block == entry ? block->next : entry;
  if (new_entry->pred_count) argument_error(L, 1, "the entry would be a block that has predecessors");
  begin_edit(L, block->function);
  block_move(block, place);
  return 0;
}

static int move_before(lua_State *L) { return move_block(L, false); }

static int move_after(lua_State *L) { return move_block(L, true); }

static void require_no_outside_users(lua_State *L, const Inst *inst) {
  bool is_used = incoming_is_awaited(call_context(L), as_local(&inst->value));
  FOR_EACH_USE(use, inst) is_used |= use->user->block != inst->block && use_block(use) != inst->block;
  if (!is_used) return;
  push_reference(L, &inst->value);
  luaL_error(L, "cannot erase this block: %s still has users outside it", lua_tostring(L, -1));
}

static int erase_block(lua_State *L) {
  Block *block = check_block(L, 1);
  for (uint32_t i = 0; i < block->pred_count; i++)
    if (predecessor(block, i) != block) luaL_error(L, "cannot erase a block that still has predecessors");
  if (block->is_address_taken) luaL_error(L, "cannot erase a block whose address is taken");
  FOR_EACH_INST(inst, block) require_no_outside_users(L, inst);
  begin_reshaping(L, block->function);
  block_erase(block);
  return 0;
}

// What is left is a plain external declaration.
static int erase_body(lua_State *L) {
  Function *function = check_definition(L, 1);
  FOR_EACH_BLOCK(block, function) {
    if (block->is_address_taken) luaL_error(L, "cannot erase a body: the address of one of its blocks is taken");
  }
  begin_reshaping(L, function);
  incoming_forget(function_state(call_context(L), function));
  function_erase_body(function);
  function->linkage = LINKAGE_EXTERNAL;
  function->comdat = TEXT("");
  function->personality = NULL;
  function->attachments = NULL;
  return 0;
}

static int remove_unreachable(lua_State *L) {
  Function *function = check_definition(L, 1);
  begin_whole_edit(L, function);
  return return_integer(L, remove_unreachable_blocks(function));
}

static int erase_if_unused(lua_State *L) {
  Inst *inst = check_inst(L, 1);
  begin_whole_edit(L, function_of(inst));
  return return_integer(L, erase_if_dead(&inst->value));
}

static int remove_dead_code(lua_State *L) {
  Function *function = check_definition(L, 1);
  begin_whole_edit(L, function);
  Gathered unused = gather_start(L);
  FOR_EACH_BLOCK(block, function) {
    FOR_EACH_INST(inst, block) {
      if (!inst->uses) gather(&unused, inst);
    }
  }
  uint64_t count = 0;
  while (unused.values.count) count += erase_if_dead(POP(&unused.values));
  return return_integer(L, count);
}

void open_block_edits(lua_State *L) {
  static const luaL_Reg of_blocks[] = {{"split", split_block},
                                       {"split_edge", split_edge},
                                       {"merge_into_predecessor", merge_into_predecessor},
                                       {"move_before", move_before},
                                       {"move_after", move_after},
                                       {"erase", erase_block},
                                       {NULL, NULL}};
  static const Property properties[] = {{"can_merge", get_can_merge, NULL}, {NULL, NULL, NULL}};
  static const luaL_Reg of_functions[] = {{"erase_body", erase_body},
                                          {"remove_unreachable_blocks", remove_unreachable},
                                          {"remove_dead_code", remove_dead_code},
                                          {NULL, NULL}};
  add_members(L, &block_class, of_blocks, properties);
  add_members(L, &function_class, of_functions, NULL);
  add_members(L, &instruction_class, (const luaL_Reg[]){{"erase_if_dead", erase_if_unused}, {NULL, NULL}}, NULL);
}
