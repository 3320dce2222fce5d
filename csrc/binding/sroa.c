// The steps of SROA on their own, behind lua/moonpass/sroa.lua.
#include "transform/sroa/sroa.h"

#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/record.h"
#include "transform/sroa/mem2reg.h"
#include "transform/sroa/promote.h"
#include "transform/sroa/records.h"

static Inst *check_alloca(lua_State *L, int index) {
  Inst *inst = check_inst(L, index);
  if (inst->opcode != OP_ALLOCA)
    argument_error(L, index, "expected an alloca, got %s", opcode_table[inst->opcode].spelling);
  require_valid(L, function_of(inst));
  return inst;
}

static int inspect(lua_State *L) {
  Inst *alloca = check_alloca(L, 1);
  Survey survey = {.arena = call_scratch(L)};
  AllocaRecord record = record_of_alloca(alloca, &survey);
  push_record_table(L, &alloca_record_type, &record);
  return 1;
}

static int split(lua_State *L) {
  Inst *alloca = check_alloca(L, 1);
  begin_edit(L, function_of(alloca));
  InstVector pieces = {0};
  Arena *scratch = function_scratch(function_of(alloca));
  ArenaMark mark = arena_mark(scratch);
  bool is_split = sroa_split(call_scratch(L), alloca, &pieces);
  arena_release(scratch, mark);
  if (is_split)
    push_values(L, pieces.items, pieces.count);
  else
    lua_pushnil(L);
  return 1;
}

static void require_promotable(lua_State *L, const Inst *alloca) {
  Inst *obstacle;
  if (promotable_type(alloca, &obstacle)) return;
  push_reference(L, &alloca->value);
  push_definition(L, &obstacle->value);
  argument_error(L, 1, "%s cannot be promoted, because of: %s", lua_tostring(L, -2), lua_tostring(L, -1));
}

static int promote(lua_State *L) {
  uint32_t count = check_list(L, 1);
  Function *function = NULL;
  InstVector allocas = {0};
  Map seen = {0};
  for (uint32_t index = 0; index < count; index++) {
    lua_settop(L, 1);
    lua_rawgeti(L, 1, index + 1);
    Inst *alloca = check_alloca(L, 2);
    if (function && function_of(alloca) != function) argument_error(L, 1, "the allocas are in different functions");
    function = function_of(alloca);
    require_promotable(L, alloca);
    void **slot = map_slot(call_scratch(L), &seen, alloca->id);
    if (!*slot) PUSH(call_scratch(L), &allocas, alloca);
    *slot = alloca;
  }
  if (function) begin_edit(L, function);
  lua_pushinteger(L,
                  function ? (lua_Integer)promote_allocas(function, call_scratch(L), allocas.items, allocas.count) : 0);
  return 1;
}

static int can_promote(lua_State *L) {
  Inst *obstacle;
  bool can = promotable_type(check_alloca(L, 1), &obstacle);
  lua_pushboolean(L, can);
  push_value(L, can ? NULL : &obstacle->value);
  return 2;
}

void open_sroa(lua_State *L) {
  add_functions(L, (const luaL_Reg[]){{"sroa_inspect", inspect},
                                      {"sroa_split", split},
                                      {"sroa_promote", promote},
                                      {"sroa_can_promote", can_promote},
                                      {NULL, NULL}});
}
