// Linked rule programs as Lua objects, and the calls that rules make into Lua.
#include "binding/rules.h"

#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/caller.h"
#include "binding/handle.h"
#include "ir/dominators.h"
#include "ir/eval.h"
#include "support/mapped_file.h"
#include "transform/combine/rules/program.h"

// The items of the table that a program keeps as its user value. Its later parts follow them.
enum { KEPT_CODE = 1, KEPT_FUNCTIONS, KEPT_TRACE };

typedef struct LinkedProgram {
  RuleProgram program;
  Arena arena;
  Text image; // If it was restored from one.
  bool is_traced;
} LinkedProgram;

// A program for one run, whose calls go through one caller.
typedef struct HostedProgram {
  RuleHost host;
  RuleProgram program;
  Caller *caller;
  int kept; // The linked program's table.
} HostedProgram;

typedef struct Question {
  HostedProgram *hosted;
  const ScriptCall *call;
  Value *answer;
} Question;

typedef struct Firing {
  HostedProgram *hosted;
  uint32_t rule;
  Inst *inst;
  Value *replacement;
} Firing;

static const Class program_class;

static void push_number(lua_State *L, const Value *number) {
  double real;
  if (number->kind == VALUE_FLOAT && float_to_double(number->type, const_bits(number), &real))
    lua_pushnumber(L, real);
  else if (number->kind != VALUE_INT || const_signed_value(number) != (int64_t)const_signed_value(number))
    push_value(L, number);
  else
    lua_pushinteger(L, (lua_Integer)const_signed_value(number));
}

static void push_argument(lua_State *L, const ScriptArgument *argument) {
  if (argument->value)
    push_value(L, argument->value);
  else if (argument->number)
    push_number(L, argument->number);
  else if (argument->type)
    push_type(L, argument->type);
  else if (argument->predicate)
    lua_pushstring(L, argument->predicate);
  else
    lua_pushboolean(L, argument->truth);
}

// Whether the value on top is of a Lua type that may mean a value of this type.
static bool can_stand_for(lua_State *L, const Type *type) {
  int is_whole;
  lua_tointegerx(L, -1, &is_whole);
  if (lua_type(L, -1) == LUA_TNUMBER) return is_whole || !type_is_int(type->scalar);
  return !lua_isboolean(L, -1) || type_is_bool(type->scalar);
}

// An integer wraps, as all constant arithmetic does.
static Value *check_answer(lua_State *L, const ScriptCall *call, Text rule) {
  if (!lua_toboolean(L, -1)) return NULL;
  if (!call->type) return const_bool(call_module(L), true);
  if (lua_isinteger(L, -1) && type_is_int(call->type->scalar)) return const_signed(call->type, lua_tointeger(L, -1));
  if (!can_stand_for(L, call->type)) {
    const char *answer = luaL_tolstring(L, -1, NULL);
    push_type(L, call->type);
    const char *type = luaL_tolstring(L, -1, NULL);
    luaL_error(L, "in rule %s, Lua gave %s, which is not a value of type %s",
               lua_pushlstring(L, rule.bytes, rule.length), answer, type);
  }
  Function *function = call->builder ? function_of(call->root) : NULL;
  Value *answer = check_computed(L, lua_gettop(L), function, call->type);
  if (!function) return answer;
  dominators_ensure(function);
  if (!value_dominates(answer, call->root))
    luaL_error(L, "a rule's builder gave a value that is not available where the instruction stands");
  return answer;
}

static void ask_script(lua_State *L, void *state) {
  Question *question = state;
  const ScriptCall *call = question->call;
  luaL_checkstack(L, MAX_SCRIPT_ARGUMENTS + LUA_MINSTACK, NULL);
  push_kept(L, question->hosted->kept);
  lua_rawgeti(L, -1, KEPT_FUNCTIONS);
  if (lua_rawgeti(L, -1, (lua_Integer)call->rule + 1) != LUA_TTABLE) luaL_error(L, "a rule has lost its Lua functions");
  lua_rawgeti(L, -1, call->function);
  for (uint32_t i = 0; i < call->count; i++) push_argument(L, &call->arguments[i]);
  if (call->builder) push_lent_builder(L, call->builder);
  call_script(L, (int)call->count + (call->builder != NULL), 1);
  question->answer = check_answer(L, call, rule_name(&question->hosted->program, call->rule));
}

static Value *host_call(RuleHost *host, const ScriptCall *call) {
  Question question = {(HostedProgram *)host, call, NULL};
  return caller_run(question.hosted->caller, ask_script, &question) ? question.answer : NULL;
}

static void tell_script(lua_State *L, void *state) {
  const Firing *firing = state;
  push_kept(L, firing->hosted->kept);
  lua_rawgeti(L, -1, KEPT_TRACE);
  lua_pushinteger(L, (lua_Integer)firing->rule + 1);
  push_value(L, &firing->inst->value);
  push_value(L, firing->replacement);
  call_script(L, 3, 0);
}

static void host_trace(RuleHost *host, uint32_t rule, Inst *inst, Value *replacement) {
  Firing firing = {(HostedProgram *)host, rule, inst, replacement};
  caller_run(firing.hosted->caller, tell_script, &firing);
}

static void host_program(lua_State *L, int index, Caller *caller, HostedProgram *hosted) {
  const LinkedProgram *linked = check_object(L, index, &program_class);
  lua_getiuservalue(L, index, USER_VALUE_FREE);
  *hosted = (HostedProgram){{host_call, linked->is_traced ? host_trace : NULL}, linked->program, caller, 0};
  hosted->kept = caller_keep(caller, L);
  hosted->program.host = &hosted->host;
}

RuleProgram *check_rule_program(lua_State *L, int index, Caller *caller, bool *calls_lua) {
  index = lua_absindex(L, index);
  HostedProgram *hosted = lua_newuserdatauv(L, sizeof *hosted, 0);
  caller_keep(caller, L);
  host_program(L, index, caller, hosted);
  *calls_lua = rule_program_calls_script(&hosted->program);
  return &hosted->program;
}

// link_rules(code, functions, trace, program...)
static int link_rules(lua_State *L) {
  Text code = check_text(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  int count = MAX(lua_gettop(L), KEPT_TRACE);
  lua_settop(L, count);
  LinkedProgram *linked = push_object(L, &program_class, sizeof *linked);
  lua_createtable(L, count, 0);
  for (int item = KEPT_CODE; item <= count; item++) {
    lua_pushvalue(L, item);
    lua_rawseti(L, -2, item);
  }
  lua_setiuservalue(L, -2, USER_VALUE_FREE);
  linked->is_traced = !lua_isnil(L, KEPT_TRACE);
  rule_program_link(&linked->program, &linked->arena, code);
  for (int item = KEPT_TRACE + 1; item <= count; item++) {
    const LinkedProgram *more = check_object(L, item, &program_class);
    rule_program_append(&linked->program, &linked->arena, &more->program);
  }
  report_size(L, -1, linked->arena.reserved);
  return 1;
}

// restore_rules(path)
static int restore_rules(lua_State *L) {
  const char *path = check_c_string(L, 1);
  LinkedProgram *linked = push_object(L, &program_class, sizeof *linked);
  lua_newtable(L);
  lua_setiuservalue(L, -2, USER_VALUE_FREE);
  linked->image = installed_file_map(path);
  if (!rule_program_restore(&linked->program, &linked->arena, linked->image) || linked->program.calls_script)
    fail(ERROR_INPUT, "%s: error: it is damaged or missing; build or install moonpass again", path);
  return 1;
}

static int get_image(lua_State *L) {
  const LinkedProgram *linked = check_object(L, 1, &program_class);
  Buffer *image = call_buffer(L);
  rule_program_save(&linked->program, image);
  lua_pushlstring(L, image->bytes, image->length);
  return 1;
}

static int get_code(lua_State *L) {
  const LinkedProgram *linked = check_object(L, 1, &program_class);
  lua_pushlstring(L, linked->program.code.bytes, linked->program.code.length);
  return 1;
}

static int count_rules(lua_State *L) {
  const LinkedProgram *linked = check_object(L, 1, &program_class);
  return return_integer(L, linked->program.rule_limit);
}

static void release_program(void *object) {
  LinkedProgram *linked = object;
  rule_program_release(&linked->program);
  arena_free(&linked->arena);
  installed_file_unmap(linked->image);
}

static int take_firings(lua_State *L) {
  LinkedProgram *linked = check_object(L, 1, &program_class);
  lua_newtable(L);
  for (uint32_t rule = 0; rule < linked->program.rule_limit; rule++) {
    uint64_t count = rule_program_take_firings(&linked->program, rule);
    if (count == 0) continue;
    lua_pushinteger(L, (lua_Integer)count);
    lua_rawseti(L, -2, (lua_Integer)rule + 1);
  }
  return 1;
}

static int push_attempt(lua_State *L, const Attempt *attempt) {
#define X(identifier) #identifier,
  static const char *const stages[] = {MATCH_STAGES(X)};
#undef X
  lua_pushstring(L, stages[attempt->stage]);
  lua_pushinteger(L, (lua_Integer)attempt->place + 1);
  uint32_t count = 0;
  while (count < MAX_STEPS && attempt->values[count]) count++;
  push_values(L, (const void *)attempt->values, count);
  lua_createtable(L, (int)count, 0);
  for (uint32_t i = 0; i < count; i++) {
    lua_pushstring(L, predicate_spellings[attempt->predicates[i]]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 4;
}

// program:attempt(case, inst) gives the stage, the place, the values and the predicates.
static int attempt_case(lua_State *L) {
  const LinkedProgram *linked = check_object(L, 1, &program_class);
  const Entry *entry = &linked->program.cases[check_position(L, 2, linked->program.case_count)];
  Inst *inst = check_inst(L, 3);
  require_complete(L, function_of(inst));
  dominators_ensure(function_of(inst));
  Context *context = call_context(L);
  Caller caller = {0};
  HostedProgram hosted;
  lua_newtable(L);
  caller_attach(&caller, L, context);
  host_program(L, 1, &caller, &hosted);
  context->locks++;
  Attempt attempt = rule_attempt(&hosted.program, entry, inst);
  context->locks--;
  if (!caller.has_failed) return push_attempt(L, &attempt);
  lua_rawgeti(L, caller.kept, KEPT_ERROR);
  return lua_error(L);
}

static const luaL_Reg program_methods[] = {{"take_firings", take_firings}, {"attempt", attempt_case},
                                           {"image", get_image},           {"code", get_code},
                                           {"__len", count_rules},         {NULL, NULL}};
static const Class program_class = {.name = "rule program", .methods = program_methods, .release = release_program};

void open_rules(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"rule_tables", push_rule_tables}, {"link_rules", link_rules}, {"restore_rules", restore_rules}, {NULL, NULL}};
  add_functions(L, functions);
}
