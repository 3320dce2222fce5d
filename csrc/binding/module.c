// Modules: reading, writing, verifying and listing what is in them.
#include "binding/module.h"

#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/iterator.h"
#include "ir/name.h"

static uint32_t optional_jobs(lua_State *L, int options) {
  return push_option(L, options, "jobs") ? (uint32_t)MIN(check_integer_in(L, -1, 1, LUA_MAXINTEGER), MAX_JOBS) : 0;
}

static uint32_t check_llvm_version(lua_State *L, int index) {
  return (uint32_t)check_integer_in(L, index, OLDEST_LLVM, NEWEST_LLVM);
}

static ReadOptions check_read_options(lua_State *L, int index) {
  check_options(L, index, (const char *const[]){"jobs", "llvm_version", NULL});
  ReadOptions options = {.jobs = optional_jobs(L, index)};
  if (push_option(L, index, "llvm_version")) options.llvm_version = check_llvm_version(L, -1);
  return options;
}

// A module and its text, on the way in or out.
typedef struct Transfer {
  Module *module;
  const char *path; // If NULL, the text is in `buffer`, or else it is `source`.
  Buffer *buffer;
  Text source;
  ReadOptions options;
  bool is_unwatched; // No script will keep a handle to a node.
} Transfer;

static void read_module(void *state) {
  const Transfer *transfer = state;
  if (transfer->path)
    read_file(transfer->module, transfer->path, transfer->options);
  else if (transfer->buffer)
    read_buffer(transfer->module, transfer->buffer, transfer->options);
  else
    read_text(transfer->module, transfer->source, transfer->options);
}

static void write_to_path(void *state) {
  const Transfer *transfer = state;
  write_file(transfer->module, transfer->options.jobs, transfer->path);
}

static bool push_read_module(lua_State *L, Text name, Transfer transfer, Error *error) {
  transfer.module = push_new_module(L, name);
  body_pages_allow(transfer.module, transfer.is_unwatched);
  return guarded(read_module, &transfer, error);
}

static int return_read_module(lua_State *L, Text name, Transfer transfer) {
  Error error;
  bool has_read = push_read_module(L, name, transfer, &error);
  report_module_size(L);
  return has_read ? 1 : raise_diagnosis(L, &error);
}

static Transfer check_file(lua_State *L) {
  return (Transfer){.path = check_c_string(L, 1), .options = check_read_options(L, 2)};
}

static Text name_of_file(const Transfer *transfer) {
  return strcmp(transfer->path, "-") == 0 ? TEXT("<stdin>") : text_of(transfer->path);
}

bool push_module_from_file(lua_State *L, const BodyStream *stream, Error *error) {
  Transfer transfer = check_file(L);
  transfer.options.stream = stream;
  return push_read_module(L, name_of_file(&transfer), transfer, error);
}

static int return_module_from_file(lua_State *L, bool is_unwatched) {
  lua_settop(L, 2);
  Transfer transfer = check_file(L);
  transfer.is_unwatched = is_unwatched;
  return return_read_module(L, name_of_file(&transfer), transfer);
}

static int read_path(lua_State *L) { return return_module_from_file(L, false); }
static int read_unwatched(lua_State *L) { return return_module_from_file(L, true); }

// parse(text [, name] [, options])
static int parse_text(lua_State *L) {
  lua_settop(L, 3);
  bool has_name = !lua_istable(L, 2);
  Transfer transfer = {.source = check_text(L, 1), .options = check_read_options(L, has_name ? 3 : 2)};
  return return_read_module(L, has_name && !lua_isnil(L, 2) ? check_text(L, 2) : TEXT("<string>"), transfer);
}

static int create_module(lua_State *L) {
  push_new_module(L, lua_isnoneornil(L, 1) ? TEXT("<module>") : check_text(L, 1));
  report_module_size(L);
  return 1;
}

static Buffer *buffer_of_module(lua_State *L, Module *module) {
  require_readable(L, NULL);
  Buffer *buffer = call_buffer(L);
  write_buffer(module, call_context(L)->locks ? 1 : 0, buffer);
  return buffer;
}

// The text can be large, so its buffer does not stay.
static int module_to_string(lua_State *L) {
  Buffer *buffer = buffer_of_module(L, check_module(L, 1));
  push_text(L, buffer_text(buffer));
  buffer_free(buffer);
  return 1;
}

static void require_valid_module(lua_State *L) {
  if (!verify_edits(L, NULL) || !verify_globals(L)) luaL_error(L, "invalid IR in %s", lua_tostring(L, -1));
}

static int write_path(lua_State *L) {
  Transfer transfer = {.module = check_module(L, 1), .path = check_c_string(L, 2)};
  check_options(L, 3, (const char *const[]){"jobs", NULL});
  transfer.options.jobs = call_context(L)->locks ? 1 : optional_jobs(L, 3);
  require_valid_module(L);
  (void)fflush(stdout); // The path may lead there too.
  Error error;
  return guarded(write_to_path, &transfer, &error) ? 0 : raise_diagnosis(L, &error);
}

static int clone_module(lua_State *L) {
  Module *module = check_module(L, 1);
  require_valid_module(L);
  Transfer transfer = {.buffer = buffer_of_module(L, module), .options.llvm_version = module->llvm_version};
  return return_read_module(L, module->name, transfer);
}

static int return_problem(lua_State *L) {
  lua_pushnil(L);
  lua_insert(L, -2);
  return 2;
}

static int verify_module(lua_State *L) {
  Module *module = check_module(L, 1);
  require_readable(L, NULL);
  FOR_EACH_FUNCTION(function, module) {
    if (function_is_defined(function) && !verify_or_explain(L, function)) return return_problem(L);
  }
  return verify_globals(L) ? return_boolean(L, true) : return_problem(L);
}

static int verify_definition(lua_State *L) {
  return verify_or_explain(L, check_definition(L, 1)) ? return_boolean(L, true) : return_problem(L);
}

static int iterate_functions_that(lua_State *L, bool are_defined) {
  Module *module = check_module(L, 1);
  require_readable(L, NULL);
  Gathered functions = gather_start(L);
  FOR_EACH_FUNCTION(function, module) {
    if (function_is_defined(function) == are_defined) gather(&functions, function);
  }
  return return_iterator(L, &functions, NULL);
}

static int iterate_functions(lua_State *L) { return iterate_functions_that(L, true); }

static int iterate_declarations(lua_State *L) { return iterate_functions_that(L, false); }

static int iterate_globals(lua_State *L) {
  Module *module = check_module(L, 1);
  Gathered globals = gather_start(L);
  FOR_EACH_GLOBAL(global, module->variables) gather(&globals, global);
  return return_iterator(L, &globals, NULL);
}

// By its name, or else by its spelling, which an unnamed one needs.
static int get_global(lua_State *L) {
  const Module *module = check_module(L, 1);
  Text name = check_text(L, 2);
  const Global *global = name.length ? module_find(module, name_spelling(call_scratch(L), '@', name)) : NULL;
  return return_value(L, global || !name.length ? global : module_find(module, name));
}

static int get_name(lua_State *L) { return return_text(L, check_module(L, 1)->name); }

static int get_triple(lua_State *L) { return return_text(L, check_module(L, 1)->triple); }

static int set_triple(lua_State *L) {
  Module *module = check_module(L, 1);
  Text triple = optional_text(L, 3);
  for (size_t i = 0; i < triple.length; i++)
    if (triple.bytes[i] <= ' ' || strchr("\"\\", triple.bytes[i])) argument_error(L, 3, "this is not a target triple");
  begin_edit(L, NULL);
  module->triple = arena_copy_text(module_arena(module), triple);
  return 0;
}

static int get_data_layout(lua_State *L) { return return_text(L, check_module(L, 1)->layout.spelling); }

static int set_data_layout(lua_State *L) {
  Module *module = check_module(L, 1);
  Text spelling = optional_text(L, 3);
  if (module->functions.first || module->variables.first)
    argument_error(L, 3, "the data layout must be set before anything is added to the module");
  DataLayout trial = {0};
  const char *problem = data_layout_parse(call_scratch(L), spelling, &trial);
  if (problem) argument_error(L, 3, "invalid data layout: %s", problem);
  begin_edit(L, NULL);
  module_set_layout(module, arena_copy_text(module_arena(module), spelling));
  return 0;
}

static int get_is_big_endian(lua_State *L) { return return_boolean(L, check_module(L, 1)->layout.is_big_endian); }

static int get_native_widths(lua_State *L) {
  const DataLayout *layout = &check_module(L, 1)->layout;
  lua_newtable(L);
  for (uint32_t i = 0; i < layout->native_widths.count; i++) {
    lua_pushinteger(L, layout->native_widths.items[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int get_llvm_version(lua_State *L) { return return_integer(L, check_module(L, 1)->llvm_version); }

static int set_llvm_version(lua_State *L) {
  Module *module = check_module(L, 1);
  uint32_t version = check_llvm_version(L, 3);
  begin_edit(L, NULL);
  module->llvm_version = version;
  return 0;
}

static int get_had_typed_pointers(lua_State *L) { return return_boolean(L, check_module(L, 1)->had_typed_pointers); }

static int get_size(lua_State *L) {
  const Module *module = check_module(L, 1);
  require_readable(L, NULL);
  uint64_t size = 0;
  FOR_EACH_GLOBAL(global, module->functions) size += function_size(as_function(&global->value));
  return return_integer(L, size);
}

static int get_kind(lua_State *L) { return return_string(L, "module"); }

void open_modules(lua_State *L) {
  static const luaL_Reg functions[] = {{"read", read_path},
                                       {"read_unwatched", read_unwatched},
                                       {"parse", parse_text},
                                       {"module", create_module},
                                       {NULL, NULL}};
  static const luaL_Reg methods[] = {{"functions", iterate_functions},
                                     {"declarations", iterate_declarations},
                                     {"globals", iterate_globals},
                                     {"get", get_global},
                                     {"clone", clone_module},
                                     {"verify", verify_module},
                                     {"write", write_path},
                                     {"__tostring", module_to_string},
                                     {NULL, NULL}};
  static const Property properties[] = {{"kind", get_kind, NULL},
                                        {"name", get_name, NULL},
                                        {"size", get_size, NULL},
                                        {"triple", get_triple, set_triple},
                                        {"data_layout", get_data_layout, set_data_layout},
                                        {"is_big_endian", get_is_big_endian, NULL},
                                        {"native_widths", get_native_widths, NULL},
                                        {"llvm_version", get_llvm_version, set_llvm_version},
                                        {"had_typed_pointers", get_had_typed_pointers, NULL},
                                        {NULL, NULL, NULL}};
  add_functions(L, functions);
  add_members(L, &module_class, methods, properties);
  add_members(L, &function_class, (const luaL_Reg[]){{"verify", verify_definition}, {NULL, NULL}}, NULL);
}
