// Making functions and variables, and their settings. Each setting is both a field and an option at creation.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/mentions.h"
#include "binding/quoting.h"
#include "binding/setting.h"
#include "ir/name.h"
#include "text/reader.h"

// Which globals have a setting.
enum { ON_FUNCTIONS = 1, ON_VARIABLES = 2, ON_OTHERS = 4, ON_OBJECTS = ON_FUNCTIONS | ON_VARIABLES, ON_ALL = 7 };

typedef struct GlobalSetting {
  Property property;
  unsigned holders;
  int (*get)(lua_State *L, const Global *global);
  void (*set)(lua_State *L, Global *global, int index); // It raises before it changes anything.
} GlobalSetting;

static bool has_setting(const Global *global, const GlobalSetting *setting) {
  unsigned kind = global->kind == VALUE_FUNCTION   ? ON_FUNCTIONS
                  : global->kind == VALUE_VARIABLE ? ON_VARIABLES
                                                   : ON_OTHERS;
  return setting->holders & kind;
}

static int get_linkage(lua_State *L, const Global *global) {
  return return_string(L, linkage_spellings[global->linkage]);
}

static void set_linkage(lua_State *L, Global *global, int index) {
  Linkage linkage = (Linkage)check_choice(L, index, "linkage", linkage_spellings, LINKAGE_COUNT);
  if (global->kind != VALUE_VARIABLE && (linkage == LINKAGE_COMMON || linkage == LINKAGE_APPENDING))
    argument_error(L, index, "only a variable can be %s", linkage_spellings[linkage]);
  if (linkage == LINKAGE_EXTERN_WEAK && global_is_defined(global))
    argument_error(L, index, "only a declaration can be extern_weak");
  global->linkage = linkage;
  if (global_is_local(global)) global->visibility = TEXT("");
  if (linkage == LINKAGE_AVAILABLE_EXTERNALLY) global->comdat = TEXT("");
}

static int get_initializer(lua_State *L, const Global *global) { return return_value(L, global->initializer); }

static void set_initializer(lua_State *L, Global *global, int index) {
  bool is_variable = global->kind == VALUE_VARIABLE;
  const Type *type = is_variable ? global->value_type : global->initializer->type;
  Value *initializer = is_variable && lua_isnil(L, index) ? NULL : check_operand(L, index, NULL, type);
  if (!is_variable && leads_to(initializer, global)) argument_error(L, index, "aliases cannot form a cycle");
  global->initializer = initializer;
}

static int get_read_only(lua_State *L, const Global *global) { return return_boolean(L, global->is_constant); }

static void set_read_only(lua_State *L, Global *global, int index) { global->is_constant = check_boolean(L, index); }

static int get_dso_local(lua_State *L, const Global *global) { return return_boolean(L, global->is_dso_local); }

static void set_dso_local(lua_State *L, Global *global, int index) { global->is_dso_local = check_boolean(L, index); }

static int get_unnamed_address(lua_State *L, const Global *global) {
  return return_boolean(L, global->unnamed_address == ADDRESS_UNNAMED);
}

static void set_unnamed_address(lua_State *L, Global *global, int index) {
  global->unnamed_address = check_boolean(L, index) ? ADDRESS_UNNAMED : ADDRESS_MATTERS;
}

static int get_thread_local(lua_State *L, const Global *global) {
  return return_boolean(L, global->thread_local.length);
}

static void set_thread_local(lua_State *L, Global *global, int index) {
  global->thread_local = check_boolean(L, index) ? TEXT("thread_local") : TEXT("");
}

static int get_visibility(lua_State *L, const Global *global) { return return_text(L, global->visibility); }

static void set_visibility(lua_State *L, Global *global, int index) {
  static const char *const words[] = {"hidden", "protected"};
  bool is_default = lua_isnil(L, index);
  if (!is_default && global_is_local(global))
    argument_error(L, index, "an internal or private global has no visibility");
  global->visibility =
      is_default ? TEXT("") : text_of(words[check_choice(L, index, "visibility", words, COUNT_OF(words))]);
}

static int get_align(lua_State *L, const Global *global) {
  return global->has_align ? return_integer(L, (uint64_t)1 << global->align_log2) : 0;
}

static void set_align(lua_State *L, Global *global, int index) {
  global->align_log2 = lua_isnil(L, index) ? 0 : check_alignment(L, index);
  global->has_align = !lua_isnil(L, index);
}

static int get_section(lua_State *L, const Global *global) { return return_unescaped(L, global->section); }

static void set_section(lua_State *L, Global *global, int index) {
  Text section = optional_text(L, index);
  global->section = section.length ? quoted(module_arena(call_module(L)), section) : TEXT("");
}

static int get_convention(lua_State *L, const Global *global) {
  return return_convention(L, ((const Function *)global)->convention);
}

static void set_convention(lua_State *L, Global *global, int index) {
  ((Function *)global)->convention = read_convention(call_module(L), check_text(L, index));
}

static int get_personality(lua_State *L, const Global *global) {
  return return_value(L, ((const Function *)global)->personality);
}

static void set_personality(lua_State *L, Global *global, int index) {
  Value *personality = lua_isnil(L, index) ? NULL : check_operand(L, index, NULL, NULL);
  begin_edit(L, (Function *)global); // Its pads need one.
  ((Function *)global)->personality = personality;
}

static int get_setting(lua_State *L) {
  const GlobalSetting *setting = property_in_use(L);
  const Global *global = check_global(L, 1);
  return has_setting(global, setting) ? setting->get(L, global) : 0;
}

static int set_setting(lua_State *L) {
  const GlobalSetting *setting = property_in_use(L);
  Global *global = check_global(L, 1);
  if (!has_setting(global, setting))
    argument_error(L, 1, "%.*s has no '%s'", TEXT_ARGS(global->spelling), setting->property.name);
  begin_global_edit(L, global);
  setting->set(L, global, 3);
  return 0;
}

static const GlobalSetting settings[] = {
    {{"initializer", get_setting, set_setting}, ON_VARIABLES | ON_OTHERS, get_initializer, set_initializer},
    {{"linkage", get_setting, set_setting}, ON_ALL, get_linkage, set_linkage},
    {{"visibility", get_setting, set_setting}, ON_ALL, get_visibility, set_visibility},
    {{"dso_local", get_setting, set_setting}, ON_ALL, get_dso_local, set_dso_local},
    {{"unnamed_addr", get_setting, set_setting}, ON_ALL, get_unnamed_address, set_unnamed_address},
    {{"read_only", get_setting, set_setting}, ON_VARIABLES, get_read_only, set_read_only},
    {{"thread_local", get_setting, set_setting}, ON_VARIABLES, get_thread_local, set_thread_local},
    {{"align", get_setting, set_setting}, ON_OBJECTS, get_align, set_align},
    {{"section", get_setting, set_setting}, ON_OBJECTS, get_section, set_section},
    {{"convention", get_setting, set_setting}, ON_FUNCTIONS, get_convention, set_convention},
    {{"personality", get_setting, set_setting}, ON_FUNCTIONS, get_personality, set_personality},
};

static void apply_options(lua_State *L, Global *global, int options) {
  const char *names[COUNT_OF(settings) + 1] = {NULL};
  for (size_t i = 0, count = 0; i < COUNT_OF(settings); i++)
    if (has_setting(global, &settings[i])) names[count++] = settings[i].property.name;
  check_options(L, options, names);
  for (size_t i = 0; i < COUNT_OF(settings); i++)
    if (push_option(L, options, settings[i].property.name)) settings[i].set(L, global, lua_gettop(L));
}

static Text check_global_name(lua_State *L, int index) {
  Text name = text_of(check_c_string(L, index));
  if (!name.length) argument_error(L, index, "a global needs a name");
  return name;
}

Text check_free_name(lua_State *L, int index, Text *spelling) {
  Module *module = call_module(L);
  Text name = arena_copy_text(module_arena(module), check_global_name(L, index));
  *spelling = name_spelling(module_arena(module), '@', name);
  if (module_find(module, *spelling)) argument_error(L, index, "the module already has %.*s", TEXT_ARGS(*spelling));
  return name;
}

// The name is at index 2. The global is listed only once its options have all been accepted.
static Global *create_global(lua_State *L, ValueKind kind, const Type *value_type, int options) {
  Module *module = call_module(L);
  begin_edit(L, NULL);
  Text spelling, name = check_free_name(L, 2, &spelling);
  Global *global = global_create(module, kind, name, spelling);
  const DataLayout *layout = &module->layout;
  global->type =
      type_pointer(module, kind == VALUE_FUNCTION ? layout->program_address_space : layout->global_address_space);
  global->value_type = value_type;
  apply_options(L, global, options);
  module_add(module, global);
  mentions_note_edit(call_context(L), global);
  return global;
}

// At index 3 is a function's type, or its result and then its parameters, of which the last may be "...". The options
// come next, and are left at index 5.
static const Type *check_signature(lua_State *L) {
  const Type *result = check_type(L, 3);
  if (result->kind == TYPE_FUNCTION && lua_isnil(L, 5)) lua_rotate(L, 4, 1);
  if (result->kind == TYPE_FUNCTION && lua_isnil(L, 4)) return result;
  uint32_t count = lua_isnil(L, 4) ? 0 : check_list(L, 4);
  bool is_vararg = count && lua_rawgeti(L, 4, count) == LUA_TSTRING && text_equal(check_text(L, -1), TEXT("..."));
  count -= is_vararg;
  return type_function(result, check_types(L, 4, count), count, is_vararg);
}

// m:define(name, result, parameters [, options])
static int define_function(lua_State *L) {
  lua_settop(L, 5);
  check_module(L, 1);
  if (text_starts_with(check_text(L, 2), TEXT("llvm."))) argument_error(L, 2, "an intrinsic cannot be defined");
  Function *function = (Function *)create_global(L, VALUE_FUNCTION, check_signature(L), 5);
  function_create_arguments(function);
  return return_value(L, function);
}

// Likewise, but it gives the function that is already there, if that has the same type.
static int declare_function(lua_State *L) {
  lua_settop(L, 5);
  const Module *module = check_module(L, 1);
  const Type *signature = check_signature(L);
  const Global *old = module_find(module, name_spelling(call_scratch(L), '@', check_global_name(L, 2)));
  if (old && old->kind == VALUE_FUNCTION && old->value_type == signature) return return_value(L, old);
  return return_value(L, create_global(L, VALUE_FUNCTION, signature, 5));
}

// m:add_global(name, type [, options])
static int add_variable(lua_State *L) {
  lua_settop(L, 4);
  check_module(L, 1);
  const Type *type = check_type(L, 3);
  if (!type->has_fixed_size) argument_error(L, 3, "a variable cannot have type %.*s", TEXT_ARGS(type->spelling));
  return return_value(L, create_global(L, VALUE_VARIABLE, type, 4));
}

static int get_name(lua_State *L) { return return_text(L, check_global(L, 1)->name); }

// It moves to the end of the module.
static int set_name(lua_State *L) {
  Global *global = check_global(L, 1);
  if (text_equal(global->name, check_text(L, 3))) return 0;
  if (global->is_pinned || !global->name.length || text_starts_with(global->name, TEXT("llvm.")) ||
      text_starts_with(check_text(L, 3), TEXT("llvm.")))
    argument_error(L, 3, "%.*s cannot take this name: it is unnamed, LLVM's own, or named in metadata",
                   TEXT_ARGS(global->spelling));
  begin_edit(L, NULL);
  Text spelling, name = check_free_name(L, 3, &spelling);
  module_remove(call_module(L), global);
  global->name = name;
  global->spelling = spelling;
  if (global->kind == VALUE_FUNCTION) ((Function *)global)->library = 0;
  module_add(call_module(L), global);
  return 0;
}

static int get_value_type(lua_State *L) { return return_type(L, check_global(L, 1)->value_type); }

static int get_is_declaration(lua_State *L) { return return_boolean(L, !global_is_defined(check_global(L, 1))); }

static int get_is_interposable(lua_State *L) { return return_boolean(L, global_is_interposable(check_global(L, 1))); }

static int get_is_exact(lua_State *L) { return return_boolean(L, global_is_exact(check_global(L, 1))); }

static int get_comdat(lua_State *L) { return return_text(L, check_global(L, 1)->comdat); }

static int get_return_type(lua_State *L) { return return_type(L, check_function(L, 1)->value_type->element); }

static int get_is_intrinsic(lua_State *L) { return return_boolean(L, check_function(L, 1)->is_intrinsic); }

void open_globals(lua_State *L) {
  static const luaL_Reg makers[] = {
      {"define", define_function}, {"declare", declare_function}, {"add_global", add_variable}, {NULL, NULL}};
  static const Property properties[] = {{"name", get_name, set_name},
                                        {"value_type", get_value_type, NULL},
                                        {"is_declaration", get_is_declaration, NULL},
                                        {"is_interposable", get_is_interposable, NULL},
                                        {"is_exact", get_is_exact, NULL},
                                        {"comdat", get_comdat, NULL},
                                        {NULL, NULL, NULL}};
  static const Property of_functions[] = {{"signature", get_value_type, NULL},
                                          {"return_type", get_return_type, NULL},
                                          {"is_intrinsic", get_is_intrinsic, NULL},
                                          {NULL, NULL, NULL}};
  add_members(L, &module_class, makers, NULL);
  add_members(L, &global_class, NULL, properties);
  add_members(L, &function_class, NULL, properties);
  add_members(L, &function_class, NULL, of_functions);
  for (size_t i = 0; i < COUNT_OF(settings); i++) {
    add_property(L, &global_class, &settings[i].property);
    add_property(L, &function_class, &settings[i].property);
  }
}
