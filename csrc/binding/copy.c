// Edits that copy code: cloning blocks and functions, inlining, and giving a loop a preheader. A value map is a Lua
// table from each original to its copy.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/iterator.h"
#include "binding/mentions.h"
#include "ir/call.h"
#include "transform/inline/inline_call.h"
#include "transform/loop/preheader.h"

static BlockVector check_distinct_blocks(lua_State *L, int list, const Function *function) {
  BlockVector blocks = {0};
  Map seen = {0};
  for (uint32_t i = 0, count = check_list(L, list); i < count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, list, (lua_Integer)i + 1);
    Block *block = check_block_in(L, -1, function);
    void **slot = map_slot(call_scratch(L), &seen, block->id);
    if (*slot) argument_error(L, list, "a block is in the list twice");
    *slot = block;
    PUSH(call_scratch(L), &blocks, block);
  }
  if (blocks.count == 0) argument_error(L, list, "the list is empty");
  return blocks;
}

// Entries whose original has been erased are passed over. Blocks and terminators are allowed only in a finished map.
static ValueMap check_value_map(lua_State *L, int index, const Function *function, bool is_finished) {
  ValueMap map = {.arena = call_scratch(L)};
  if (lua_isnil(L, index) && !is_finished) return map;
  if (!lua_istable(L, index)) argument_mismatch(L, index, "table from values to values");
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    const Value *original = peek_value(L, -2);
    if (original && value_is_erased(original)) continue;
    if (!original || owner_of(original) != function)
      argument_error(L, index, "each key must be a value of this function");
    bool is_structure = as_block(original) || opcode_is(original->opcode, IS_TERMINATOR | IS_PAD);
    if (is_structure && !is_finished)
      argument_error(L, index, "nothing can stand in for a block, a terminator or a pad");
    if (type_is_void(original->type)) continue;
    value_map_set(&map, original,
                  as_block(original) ? &check_block_in(L, -1, function)->value
                                     : check_computed(L, -1, function, original->type));
  }
  return map;
}

static void add_entry(lua_State *L, const ValueMap *map, const Value *original) {
  push_value(L, original);
  push_value(L, value_map_find(map, original));
  lua_rawset(L, -3);
}

static void add_entries(lua_State *L, const ValueMap *map, const Block *block) {
  add_entry(L, map, &block->value);
  FOR_EACH_INST(inst, block) add_entry(L, map, &inst->value);
}

static int get_can_be_cloned(lua_State *L) {
  const Block *block = check_block(L, 1);
  require_complete(L, block->function);
  return return_boolean(L, block_can_be_copied(block));
}

// f:clone_blocks(blocks [, stand-ins]) gives the map.
static int clone_some_blocks(lua_State *L) {
  lua_settop(L, 3);
  Function *function = check_definition(L, 1);
  require_complete(L, function);
  BlockVector blocks = check_distinct_blocks(L, 2, function);
  ValueMap map = check_value_map(L, 3, function, false);
  for (uint32_t i = 0; i < blocks.count; i++) {
    if (block_can_be_copied(blocks.items[i])) continue;
    push_reference(L, &blocks.items[i]->value);
    argument_error(L, 2, "%s has something that may not be duplicated", lua_tostring(L, -1));
  }
  begin_edit(L, function);
  clone_blocks(blocks.items, blocks.count, function, NULL, &map);
  lua_newtable(L);
  for (uint32_t i = 0; i < blocks.count; i++) add_entries(L, &map, blocks.items[i]);
  return 1;
}

static int repair_uses(lua_State *L) {
  lua_settop(L, 3);
  Function *function = check_definition(L, 1);
  require_complete(L, function);
  BlockVector blocks = check_distinct_blocks(L, 2, function);
  ValueMap map = check_value_map(L, 3, function, true);
  for (uint32_t i = 0; i < blocks.count; i++) {
    bool is_covered = value_map_find(&map, &blocks.items[i]->value);
    FOR_EACH_INST(inst, blocks.items[i]) is_covered &= !inst->uses || value_map_find(&map, &inst->value);
    if (!is_covered) argument_error(L, 3, "the map must have a copy of each block, and of each value in them");
  }
  begin_edit(L, function);
  clone_repair_uses(blocks.items, blocks.count, &map);
  return 0;
}

// f:clone(name) gives the copy and the map.
static int clone_whole_function(lua_State *L) {
  Function *source = check_definition(L, 1);
  require_valid(L, source);
  begin_edit(L, NULL);
  Text spelling, name = check_free_name(L, 2, &spelling);
  if (text_starts_with(name, TEXT("llvm."))) argument_error(L, 2, "names that start with 'llvm.' are LLVM's own");
  ValueMap map = {.arena = call_scratch(L)};
  Function *copy = clone_function(source, name, &map);
  if (!copy) return luaL_error(L, "cannot clone a function when the address of one of its blocks is taken");
  mentions_note_edit(call_context(L), (Global *)copy);
  return_value(L, copy);
  lua_newtable(L);
  for (uint32_t i = 0; i < function_argument_count(source); i++) add_entry(L, &map, &source->arguments[i].value);
  FOR_EACH_BLOCK(block, source) add_entries(L, &map, block);
  return 2;
}

// Gives the list of the calls that were copied in, or nil and the reason why it cannot be done.
static int inline_one_call(lua_State *L) {
  Inst *call = as_call(&check_inst(L, 1)->value);
  if (!call) argument_mismatch(L, 1, "call");
  require_editable(L);
  Function *caller = function_of(call);
  require_valid(L, caller);
  if (call_target(call)) require_valid(L, call_target(call));
  const char *obstacle = inline_obstacle(call);
  if (obstacle) {
    lua_pushnil(L);
    lua_pushstring(L, obstacle);
    return 2;
  }
  begin_global_edit(L, (Global *)caller); // The caller stays valid, so the next call need not verify it again.
  InstVector exposed = {0};
  inline_call(call, &exposed, call_scratch(L));
  Gathered calls = gather_start(L);
  for (uint32_t i = 0; i < exposed.count; i++)
    if (!inst_is_erased(exposed.items[i])) gather(&calls, exposed.items[i]);
  module_apply_requests(call_module(L));
  return return_list(L, &calls);
}

static int make_preheader(lua_State *L) {
  const Block *header = check_block(L, 1);
  require_complete(L, header->function);
  Loops loops = loops_find(header->function, call_scratch(L));
  if (!is_loop_header(&loops, header)) argument_error(L, 1, "this block is not a loop's header");
  begin_edit(L, header->function);
  return return_value(L, loop_make_preheader(&loops, loop_of(&loops, header)));
}

void open_copying(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"clone_blocks", clone_some_blocks}, {"repair_uses", repair_uses}, {"clone", clone_whole_function}, {NULL, NULL}};
  static const Property properties[] = {{"can_be_cloned", get_can_be_cloned, NULL}, {NULL, NULL, NULL}};
  add_members(L, &function_class, methods, NULL);
  add_members(L, &block_class, NULL, properties);
  add_members(L, &instruction_class, (const luaL_Reg[]){{"inline", inline_one_call}, {NULL, NULL}}, NULL);
  add_functions(L, (const luaL_Reg[]){{"make_preheader", make_preheader}, {NULL, NULL}});
}
