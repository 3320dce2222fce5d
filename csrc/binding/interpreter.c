// `f:run` and interpreter objects. While a program runs, the IR is read-only.
#include <stdio.h>

#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/cells.h"
#include "interp/describe.h"
#include "interp/memory.h"
#include "ir/name.h"

// Its free user value is a table of the options that are Lua values.
typedef struct Interpreter {
  Machine machine;
  lua_State *L; // Of the run in progress, where the interpreter is at index 1; otherwise NULL.
  Cell *result;
  const ExternalCall *call; // That an external is answering.
  Text printed;             // That `output` is taking.
  bool is_error_stream;
  Arena values; // The latest run's arguments and result.
} Interpreter;

static const char *const stop_names[] = {"returned", "exited", "aborted", "undefined", "limit", "unsupported"};

static const Class interpreter_class;

static Interpreter *check_interpreter(lua_State *L) { return check_object(L, 1, &interpreter_class); }

static void release_interpreter(void *object) {
  Interpreter *interpreter = object;
  machine_close(&interpreter->machine);
  arena_free(&interpreter->values);
}

static int push_setting(lua_State *L, const char *name) {
  lua_getiuservalue(L, 1, USER_VALUE_FREE);
  int type = lua_getfield(L, -1, name);
  lua_remove(L, -2);
  return type;
}

// Runs `body` protected, with the interpreter as its argument. Its error waits on the stack until the run has ended.
static bool call_host(Machine *machine, int body) {
  lua_State *L = ((Interpreter *)machine->host.state)->L;
  lua_pushvalue(L, body);
  lua_pushvalue(L, 1);
  if (call_lua(L, 1, 1, 0) != LUA_OK) machine_stop(machine, STOP_HOST, "a Lua function failed");
  bool answer = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return answer;
}

static void call_unprotected(lua_State *L, int argument_count, int result_count) {
  if (call_lua(L, argument_count, result_count, 0) != LUA_OK) lua_error(L);
}

static int answer_external(lua_State *L) {
  Interpreter *interpreter = check_interpreter(L);
  const ExternalCall *call = interpreter->call;
  push_setting(L, "externals");
  push_text(L, call->callee->name);
  if (lua_rawget(L, -2) == LUA_TNIL) return 1;
  for (uint32_t index = 0; index < call->argument_count; index++)
    push_cells(L, operand(call->inst, index)->type, call->arguments[index]);
  call_unprotected(L, (int)call->argument_count, 1);
  if (lua_isnil(L, -1) && cell_count(call->inst->type))
    fail(ERROR_INPUT, "the external function %.*s must return a value of type %.*s", TEXT_ARGS(call->callee->spelling),
         TEXT_ARGS(call->inst->type->spelling));
  check_cells(L, lua_gettop(L), &interpreter->machine, call->inst->type, call->result);
  lua_pushboolean(L, true);
  return 1;
}

static int hand_over_output(lua_State *L) {
  Interpreter *interpreter = check_interpreter(L);
  if (push_setting(L, "output") == LUA_TNIL) {
    FILE *stream = interpreter->is_error_stream ? stderr : stdout;
    (void)fwrite(interpreter->printed.bytes, 1, interpreter->printed.length, stream);
    return 0;
  }
  push_text(L, interpreter->printed);
  lua_pushstring(L, interpreter->is_error_stream ? "stderr" : "stdout");
  call_unprotected(L, 2, 0);
  return 0;
}

// During a run, the stack holds the interpreter and then these.
enum { AT_ANSWER_EXTERNAL = 2, AT_HAND_OVER_OUTPUT };

static bool on_call(Machine *machine, const ExternalCall *call) {
  ((Interpreter *)machine->host.state)->call = call;
  return call_host(machine, AT_ANSWER_EXTERNAL);
}

static void on_write(Machine *machine, bool is_error_stream, Text text) {
  Interpreter *interpreter = machine->host.state;
  interpreter->printed = text;
  interpreter->is_error_stream = is_error_stream;
  call_host(machine, AT_HAND_OVER_OUTPUT);
}

static Interpreter *push_interpreter(lua_State *L) {
  Interpreter *interpreter = push_object(L, &interpreter_class, sizeof *interpreter);
  lua_newtable(L);
  lua_setiuservalue(L, -2, USER_VALUE_FREE);
  machine_open(&interpreter->machine, call_module(L));
  interpreter->machine.host = (Host){.write = on_write, .state = interpreter};
  return interpreter;
}

static bool keep_option(lua_State *L, int interpreter, const char *name, int type) {
  lua_getiuservalue(L, interpreter, USER_VALUE_FREE);
  int at = push_option(L, 2, name);
  if (at && lua_type(L, at) != type) fail(ERROR_INPUT, "the option '%s' must be a %s", name, lua_typename(L, type));
  if (at) lua_setfield(L, -2, name);
  lua_pop(L, 1);
  return at;
}

static int new_interpreter(lua_State *L) {
  static const char *const names[] = {"externals", "output", "max_steps", "max_memory", NULL};
  lua_settop(L, 2);
  check_module(L, 1);
  check_options(L, 2, names);
  Machine *machine = &push_interpreter(L)->machine;
  machine->max_steps = count_option(L, 2, "max_steps", machine->max_steps);
  machine->max_memory = count_option(L, 2, "max_memory", machine->max_memory);
  if (keep_option(L, 3, "externals", LUA_TTABLE)) machine->host.call = on_call;
  keep_option(L, 3, "output", LUA_TFUNCTION);
  return 1;
}

static Function *check_runnable(lua_State *L, int index) {
  if (lua_type(L, index) != LUA_TSTRING) return check_definition(L, index);
  Global *global = module_find(call_module(L), name_spelling(call_scratch(L), '@', check_text(L, index)));
  Function *function = global ? as_function(&global->value) : NULL;
  if (function && function_is_defined(function)) return function;
  lua_newtable(L);
  FOR_EACH_FUNCTION(other, call_module(L)) {
    if (!function_is_defined(other)) continue;
    push_text(L, other->name);
    lua_pushboolean(L, true);
    lua_rawset(L, -3);
  }
  unknown_name(L, "function", lua_tostring(L, index));
}

// Converts the arguments from index `first` on, and makes room for the result.
static const Cell *take_arguments(lua_State *L, Interpreter *interpreter, Function *function, int first) {
  const Type *signature = function->value_type;
  int given = lua_gettop(L) - first + 1;
  if ((uint64_t)given != signature->count)
    fail(ERROR_INPUT, "%.*s takes %u argument%s, and was given %d", TEXT_ARGS(function->spelling),
         function_argument_count(function), signature->count == 1 ? "" : "s", given);
  size_t total = 0;
  for (int at = 0; at < given; at++) total += machine_cell_count(&interpreter->machine, signature->members[at]);
  arena_release(&interpreter->values, (ArenaMark){0});
  Cell *arguments = NEW_ARRAY(&interpreter->values, Cell, total), *next = arguments;
  for (int at = 0; at < given; at++)
    next = check_cells(L, first + at, &interpreter->machine, signature->members[at], next);
  interpreter->result =
      NEW_ARRAY(&interpreter->values, Cell, machine_cell_count(&interpreter->machine, signature->element));
  return arguments;
}

// The interpreter is at index 1. Raises only what a Lua function raised, or for want of memory.
static Stop execute(lua_State *L, Interpreter *interpreter, Function *function, const Cell *arguments) {
  Context *context = call_context(L);
  lua_settop(L, 1);
  push_function(L, answer_external, 0);
  push_function(L, hand_over_output, 0);
  interpreter->L = L;
  context->locks++;
  Stop stop = machine_run(&interpreter->machine, function, arguments, interpreter->result);
  context->locks--;
  interpreter->L = NULL;
  if (stop == STOP_HOST && lua_gettop(L) > AT_HAND_OVER_OUTPUT) lua_error(L);
  if (stop == STOP_HOST) fail(ERROR_INPUT, "%s", interpreter->machine.error.message);
  return stop;
}

static Function *run_from_stack(lua_State *L, Interpreter *interpreter) {
  if (interpreter->L) fail(ERROR_INPUT, "this interpreter is already running");
  Function *function = check_runnable(L, 2);
  require_valid(L, NULL);
  execute(L, interpreter, function, take_arguments(L, interpreter, function, 3));
  report_size(L, 1, machine_size(&interpreter->machine));
  return function;
}

static void push_stop_message(lua_State *L, Machine *machine) {
  Buffer *message = call_buffer(L);
  describe_stop(message, machine);
  push_text(L, buffer_text(message));
}

static int return_or_raise(lua_State *L, Interpreter *interpreter, const Function *function) {
  if (interpreter->machine.stop != STOP_RETURNED) {
    push_stop_message(L, &interpreter->machine);
    return lua_error(L);
  }
  push_cells(L, function->value_type->element, interpreter->result);
  return !type_is_void(function->value_type->element);
}

static int interpreter_run(lua_State *L) {
  Interpreter *interpreter = check_interpreter(L);
  return return_or_raise(L, interpreter, run_from_stack(L, interpreter));
}

static int function_run(lua_State *L) {
  Function *function = check_definition(L, 1);
  require_valid(L, NULL);
  int count = lua_gettop(L);
  Interpreter *interpreter = push_interpreter(L);
  // The arguments keep their positions, which messages name.
  lua_replace(L, 1);
  lua_settop(L, count);
  execute(L, interpreter, function, take_arguments(L, interpreter, function, 2));
  if (interpreter->machine.stop != STOP_RETURNED) report_size(L, 1, machine_size(&interpreter->machine));
  int results = return_or_raise(L, interpreter, function);
  release_interpreter(interpreter);
  return results;
}

static int interpreter_try(lua_State *L) {
  Interpreter *interpreter = check_interpreter(L);
  const Type *type = run_from_stack(L, interpreter)->value_type->element;
  Machine *machine = &interpreter->machine;
  lua_newtable(L);
  set_text(L, "status", text_of(stop_names[machine->stop]));
  if (machine->stop == STOP_RETURNED) {
    push_cells(L, type, interpreter->result);
    lua_setfield(L, -2, "value");
    Buffer *text = call_buffer(L);
    describe_value(text, type, interpreter->result);
    set_text(L, "text", buffer_text(text));
    set_text(L, "type", type->spelling);
    return 1;
  }
  push_stop_message(L, machine);
  lua_setfield(L, -2, "text");
  push_value(L, machine->current ? &machine->current->value : NULL);
  lua_setfield(L, -2, "instruction");
  if (machine->stop == STOP_EXITED) set_integer(L, "exit_status", (uint64_t)machine->exit_status);
  return 1;
}

static int get_steps(lua_State *L) {
  const Machine *machine = &check_interpreter(L)->machine;
  uint64_t total = 0;
  for (unsigned opcode = OP_NONE; opcode < OPCODE_COUNT; opcode++) total += machine->counts[opcode];
  lua_pushinteger(L, (lua_Integer)total);
  return 1;
}

static int get_counts(lua_State *L) {
  const Machine *machine = &check_interpreter(L)->machine;
  lua_newtable(L);
  for (unsigned opcode = OP_NONE + 1; opcode < OPCODE_COUNT; opcode++)
    set_integer(L, opcode_table[opcode].spelling, machine->counts[opcode]);
  return 1;
}

static uint64_t check_address(lua_State *L, Machine *machine) {
  Cell address;
  if (lua_type(L, 2) == LUA_TSTRING) argument_mismatch(L, 2, "an address");
  check_cells(L, 2, machine, machine->module->pointer_type, &address);
  return (uint64_t)defined_bits(machine, &address, "an access through");
}

static uint64_t check_size(lua_State *L, int index) { return (uint64_t)check_integer_in(L, index, 0, LUA_MAXINTEGER); }

static int interpreter_allocate(lua_State *L) {
  Machine *machine = &check_interpreter(L)->machine;
  uint64_t address = lua_type(L, 2) == LUA_TSTRING ? memory_new_string(machine, check_text(L, 2))
                                                   : heap_allocate(machine, check_size(L, 2), 6)->address;
  report_size(L, 1, machine_size(machine));
  lua_pushinteger(L, (lua_Integer)address);
  return 1;
}

static int interpreter_read(lua_State *L) {
  Machine *machine = &check_interpreter(L)->machine;
  uint64_t address = check_address(L, machine);
  push_text(L, lua_isnoneornil(L, 3) ? memory_string(machine, address, UINT64_MAX)
                                     : memory_read(machine, address, check_size(L, 3)));
  return 1;
}

static int interpreter_write(lua_State *L) {
  Machine *machine = &check_interpreter(L)->machine;
  memory_write(machine, check_address(L, machine), check_text(L, 3));
  return 0;
}

static int access_memory(lua_State *L, bool is_store) {
  Machine *machine = &check_interpreter(L)->machine;
  uint64_t address = check_address(L, machine);
  const Type *type = check_type(L, 3);
  if (!type->has_fixed_size) argument_mismatch(L, 3, "a type of fixed size");
  Cell *cells = NEW_ARRAY(call_scratch(L), Cell, machine_cell_count(machine, type));
  if (is_store) check_cells(L, 4, machine, type, cells);
  Span span = memory_span(machine, address, type->store_size, is_store, NULL);
  if (is_store) {
    span_store(machine, span, type, cells);
    return 0;
  }
  span_load(machine, span, type, cells);
  push_cells(L, type, cells);
  return 1;
}

static int interpreter_load(lua_State *L) { return access_memory(L, false); }
static int interpreter_store(lua_State *L) { return access_memory(L, true); }

static const Class interpreter_class = {
    .name = "interpreter",
    .methods = (const luaL_Reg[]){{"run", interpreter_run},
                                  {"try", interpreter_try},
                                  {"allocate", interpreter_allocate},
                                  {"read", interpreter_read},
                                  {"write", interpreter_write},
                                  {"load", interpreter_load},
                                  {"store", interpreter_store},
                                  {NULL, NULL}},
    .properties = (const Property[]){{"steps", get_steps, NULL}, {"counts", get_counts, NULL}, {NULL, NULL, NULL}},
    .release = release_interpreter,
};

void open_interpreter(lua_State *L) {
  static const luaL_Reg functions[] = {{"interpreter", new_interpreter}, {NULL, NULL}};
  static const luaL_Reg methods[] = {{"run", function_run}, {NULL, NULL}};
  add_cell_markers(L);
  add_functions(L, functions);
  add_members(L, &function_class, methods, NULL);
}
