// Classes, objects, and the way in from Lua to every C function. See object.h for what that way guarantees.
#include "binding/object.h"

#include "binding/arguments.h"
#include "binding/context.h"

// Their addresses are keys in the registry.
static const char binding_key, finalizer_key;

// An object that has a `release` keeps its contents in a second userdata, which alone has the finalizer. Whatever a
// finalizer can reach outlives one more cycle and counts as live, so that the collector would fall ever further behind.
enum { USER_VALUE_CONTENTS = USER_VALUE_FREE + 1 };

// Comes before such contents.
typedef struct Owner {
  const Class *class;
  Binding *binding;
  size_t owned; // As last reported.
  _Alignas(max_align_t) char contents[];
} Owner;

// So much that objects own is never worth a collection.
enum { TRIFLING_SIZE = 4 << 20 };

// The first upvalue of every function.
typedef struct Entry {
  Binding *binding;
  lua_CFunction function;
} Entry;

Binding *registered_binding(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &binding_key);
  Binding *binding = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return binding;
}

static int release_binding(lua_State *L) {
  Binding *binding = lua_touserdata(L, 1);
  arena_free(&binding->scratch);
  buffer_free(&binding->text);
  return 0;
}

static int release_object(lua_State *L) {
  Owner *owner = lua_touserdata(L, 1);
  Binding *binding = owner->binding;
  owner->class->release(owner->contents);
  binding->owned -= owner->owned;
  binding->owned_at_least = MIN(binding->owned_at_least, binding->owned);
  return 0;
}

static void set_metafield(lua_State *L, const char *name) {
  lua_createtable(L, 0, 1);
  lua_insert(L, -2);
  lua_setfield(L, -2, name);
  lua_setmetatable(L, -2);
}

// The table to fill is at the top of the stack.
static void open_areas_for(lua_State *L, const Class *class) {
  Binding *binding = registered_binding(L);
  const Class *outer = binding->adding_to; // A finalizer may need one class while another is being made.
  binding->adding_to = class;
  binding->open_areas(L);
  if (class) add_members(L, class, class->methods, class->properties);
  binding->adding_to = outer;
}

bool is_adding_to(lua_State *L, const Class *class) { return registered_binding(L)->adding_to == class; }

void binding_open(lua_State *L, void (*open_areas)(lua_State *L)) {
  if (!registered_binding(L)) {
    Binding *binding = lua_newuserdatauv(L, sizeof *binding, 0);
    *binding = (Binding){.open_areas = open_areas};
    lua_pushcfunction(L, release_binding);
    set_metafield(L, "__gc");
    lua_newtable(L);
    lua_pushliteral(L, "v");
    set_metafield(L, "__mode");
    binding->cache = luaL_ref(L, LUA_REGISTRYINDEX);
    lua_newtable(L);
    lua_pushcfunction(L, release_object);
    lua_setfield(L, -2, "__gc");
    lua_rawsetp(L, LUA_REGISTRYINDEX, &finalizer_key);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &binding_key);
  }
  lua_newtable(L);
  open_areas_for(L, NULL);
}

static void raise_in_lua(void *state, const Error *error) {
  Binding *binding = state;
  if (error->kind != ERROR_INPUT && binding->context) binding->context->is_broken = true;
  luaL_error(binding->L, "%s", error->message);
}

Binding *binding_of(lua_State *L) {
  Trap trap = trap_in_use();
  return LIKELY(trap.raise == raise_in_lua) ? trap.state : registered_binding(L);
}

Trap binding_enter(Binding *binding, lua_State *L, Context *context) {
  binding->L = L;
  binding->context = context;
  return trap_swap((Trap){raise_in_lua, binding});
}

static void begin_call(lua_State *L, Binding *binding) {
  // The collector refuses every request while it runs a finalizer.
  if (UNLIKELY(lua_gc(L, LUA_GCISRUNNING) < 0)) luaL_error(L, "moonpass cannot be used from a finalizer");
  if (binding->scratch.current) arena_release(&binding->scratch, (ArenaMark){0});
  binding_enter(binding, L, NULL);
  binding->argument_limit = lua_gettop(L);
}

static int enter_and_call(lua_State *L, Binding *binding, lua_CFunction function) {
  begin_call(L, binding);
  return function(L);
}

static int dispatch(lua_State *L) {
  const Entry *entry = lua_touserdata(L, lua_upvalueindex(1));
  return enter_and_call(L, entry->binding, entry->function);
}

void push_function(lua_State *L, lua_CFunction function, int upvalue_count) {
  Entry *entry = lua_newuserdatauv(L, sizeof *entry, 0);
  *entry = (Entry){registered_binding(L), function};
  lua_insert(L, -1 - upvalue_count);
  lua_pushcclosure(L, dispatch, upvalue_count + 1);
}

int binding_call(Binding *binding, lua_State *L, int argument_count, int result_count, int handler) {
  Context *context = binding->context;
  Trap trap = binding_enter(binding, L, context);
  int status = lua_pcall(L, argument_count, result_count, handler);
  binding->L = L;
  binding->context = context;
  trap_swap(trap);
  return status;
}

int call_lua(lua_State *L, int argument_count, int result_count, int handler) {
  return binding_call(binding_of(L), L, argument_count, result_count, handler);
}

Arena *call_scratch(lua_State *L) { return &binding_of(L)->scratch; }

Buffer *call_buffer(lua_State *L) {
  Buffer *buffer = &binding_of(L)->text;
  buffer->length = 0;
  return buffer;
}

void add_functions(lua_State *L, const luaL_Reg *functions) {
  if (!is_adding_to(L, NULL)) return;
  for (; functions->name; functions++) {
    push_function(L, functions->func, 0);
    lua_setfield(L, -2, functions->name);
  }
}

// The upvalues of __index and __newindex. A member is a method, a Property, or false for a field that is always nil.
enum { UPVALUE_BINDING = 1, UPVALUE_MEMBERS, UPVALUE_CLASS };

void begin_index(lua_State *L) { begin_call(L, lua_touserdata(L, lua_upvalueindex(UPVALUE_BINDING))); }

static bool is_field_of_relative(lua_State *L, const Class *class) {
  bool is_field = false;
  for (const Class *const *relative = class->relatives; relative && *relative && !is_field; relative++) {
    push_members(L, *relative);
    lua_pushvalue(L, 2);
    is_field = lua_rawget(L, -2) == LUA_TLIGHTUSERDATA;
    lua_pop(L, 2);
  }
  return is_field;
}

static int push_member(lua_State *L) {
  lua_pushvalue(L, 2);
  int kind = lua_rawget(L, lua_upvalueindex(UPVALUE_MEMBERS));
  if (kind != LUA_TNIL) return kind;
  const Class *class = lua_touserdata(L, lua_upvalueindex(UPVALUE_CLASS));
  // `ipairs` would otherwise find nothing, in silence.
  if (lua_isinteger(L, 2))
    luaL_error(L, "this %s is not a list; %s", class->name, class->lists ? class->lists : "mp.help shows what it has");
  if (lua_type(L, 2) != LUA_TSTRING) return kind;
  if (is_field_of_relative(L, class)) {
    lua_pushvalue(L, 2);
    lua_pushboolean(L, false);
    lua_rawset(L, lua_upvalueindex(UPVALUE_MEMBERS));
    return LUA_TBOOLEAN;
  }
  const char *what = lua_pushfstring(L, "%s member", class->name);
  lua_pushvalue(L, lua_upvalueindex(UPVALUE_MEMBERS));
  unknown_name(L, what, lua_tostring(L, 2));
}

static int get_member(lua_State *L) {
  int kind = push_member(L);
  if (kind != LUA_TLIGHTUSERDATA) return kind == LUA_TFUNCTION;
  const Property *property = lua_touserdata(L, -1);
  return enter_and_call(L, lua_touserdata(L, lua_upvalueindex(UPVALUE_BINDING)), property->get);
}

static int set_member(lua_State *L) {
  const Property *property = push_member(L) == LUA_TLIGHTUSERDATA ? lua_touserdata(L, -1) : NULL;
  if (property && property->set)
    return enter_and_call(L, lua_touserdata(L, lua_upvalueindex(UPVALUE_BINDING)), property->set);
  const Class *class = lua_touserdata(L, lua_upvalueindex(UPVALUE_CLASS));
  return luaL_error(L, "cannot assign to %s member '%s'", class->name, luaL_tolstring(L, 2, NULL));
}

void push_added_members(lua_State *L, const Class *class) {
  const void *key = (const void *)&class->methods; // The class's own address is the key of its metatable.
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, key) != LUA_TNIL) return;
  lua_pop(L, 1);
  lua_newtable(L);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, key);
}

// The metatable is at the top of the stack.
void add_members(lua_State *L, const Class *class, const luaL_Reg *methods, const Property *properties) {
  if (!is_adding_to(L, class)) return;
  push_added_members(L, class);
  for (; methods && methods->name; methods++) {
    push_function(L, methods->func, 0);
    lua_setfield(L, text_starts_with(text_of(methods->name), TEXT("__")) ? -3 : -2, methods->name);
  }
  for (; properties && properties->name; properties++) {
    lua_pushlightuserdata(L, (void *)properties);
    lua_setfield(L, -2, properties->name);
  }
  lua_pop(L, 1);
}

static void set_accessor(lua_State *L, const Class *class, const char *name, lua_CFunction accessor) {
  lua_pushlightuserdata(L, registered_binding(L));
  push_added_members(L, class);
  lua_pushlightuserdata(L, (void *)class);
  lua_pushcclosure(L, accessor, UPVALUE_CLASS);
  lua_setfield(L, -2, name);
}

void push_metatable(lua_State *L, const Class *class) {
  if (LIKELY(lua_rawgetp(L, LUA_REGISTRYINDEX, class) != LUA_TNIL)) return;
  lua_pop(L, 1);
  luaL_checkstack(L, 8, NULL);
  lua_newtable(L);
  lua_pushstring(L, class->name);
  lua_pushvalue(L, -1);
  lua_setfield(L, -3, "__name");
  lua_setfield(L, -2, "__metatable"); // Keeps the accessors out of a script's reach.
  set_accessor(L, class, "__index", class->index ? class->index : get_member);
  set_accessor(L, class, "__newindex", set_member);
  open_areas_for(L, class);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, class);
}

void add_property(lua_State *L, const Class *class, const Property *property) {
  if (!is_adding_to(L, class)) return;
  push_added_members(L, class);
  lua_pushlightuserdata(L, (void *)property);
  lua_setfield(L, -2, property->name);
  lua_pop(L, 1);
}

void push_members(lua_State *L, const Class *class) {
  push_metatable(L, class);
  lua_pop(L, 1);
  push_added_members(L, class);
}

bool push_cached(lua_State *L, const Binding *binding, const void *address) {
  lua_rawgeti(L, LUA_REGISTRYINDEX, binding->cache);
  bool is_cached = lua_rawgeti(L, -1, cache_key(address)) != LUA_TNIL;
  lua_replace(L, -2);
  return is_cached;
}

void cache_object(lua_State *L, const Binding *binding, const void *address) {
  lua_rawgeti(L, LUA_REGISTRYINDEX, binding->cache);
  lua_pushvalue(L, -2);
  lua_rawseti(L, -2, cache_key(address));
  lua_pop(L, 1);
}

void require_alive(lua_State *L, const Binding *binding, const void *object) {
  lua_rawgeti(L, LUA_REGISTRYINDEX, binding->cache);
  if (UNLIKELY(lua_rawgeti(L, -1, cache_key(object)) == LUA_TNIL)) luaL_error(L, "this object has been collected");
  lua_pop(L, 2);
}

static void *push_zeroed(lua_State *L, size_t size, int user_values) {
  return memset(lua_newuserdatauv(L, size, user_values), 0, size);
}

// For the object at the top of the stack. Nothing fails once they have their finalizer.
static void *add_released_contents(lua_State *L, Binding *binding, const Class *class, size_t size) {
  Owner *owner = push_zeroed(L, sizeof *owner + size, 0);
  *owner = (Owner){class, binding, 0};
  void *contents = owner->contents;
  lua_pushvalue(L, -2);
  cache_object(L, binding, contents);
  lua_pop(L, 1);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &finalizer_key);
  lua_setmetatable(L, -2);
  lua_setiuservalue(L, -2, USER_VALUE_CONTENTS);
  return contents;
}

void *push_object(lua_State *L, const Class *class, size_t size) {
  Binding *binding = binding_of(L);
  ObjectHeader *header = push_zeroed(L, sizeof *header + (class->release ? sizeof(void *) : size),
                                     class->release ? USER_VALUE_CONTENTS : USER_VALUE_FREE);
  *header = (ObjectHeader){class, binding->context};
  if (binding->context) {
    push_cached(L, binding, binding->context->module);
    lua_setiuservalue(L, -2, USER_VALUE_MODULE);
  }
  push_metatable(L, class);
  lua_setmetatable(L, -2);
  if (class->release) *(void **)(header + 1) = add_released_contents(L, binding, class, size);
  return contents_of(header);
}

// If Lua counted this memory as its own, it would seldom collect beside a large module, and the handles that a script
// drops would fill the processor's caches. So it is collected apart, each time that it has grown by half.
void report_size(lua_State *L, int index, size_t size) {
  Owner *owner = (Owner *)((char *)contents_of(to_header(L, index)) - offsetof(Owner, contents));
  Binding *binding = owner->binding;
  binding->owned += size - owner->owned;
  owner->owned = size;
  size_t heap = (size_t)lua_gc(L, LUA_GCCOUNT) << 10;
  if (binding->owned < binding->owned_at_least / 2 * 3 + heap + TRIFLING_SIZE || !lua_gc(L, LUA_GCISRUNNING)) return;
  if (binding->owned - size > TRIFLING_SIZE) lua_gc(L, LUA_GCCOLLECT);
  binding->owned_at_least = binding->owned;
}

ObjectHeader *to_header(lua_State *L, int index) {
  ObjectHeader *header = lua_touserdata(L, index);
  return header && lua_rawlen(L, index) >= sizeof *header ? header : NULL;
}

void *test_object(lua_State *L, int index, const Class *class) {
  ObjectHeader *header = to_header(L, index);
  if (!header || header->class != class) return NULL;
  if (class->release) require_alive(L, binding_of(L), contents_of(header));
  if (header->context) context_enter(L, header->context);
  return contents_of(header);
}

void *check_object(lua_State *L, int index, const Class *class) {
  void *object = test_object(L, index, class);
  if (!object) argument_mismatch(L, index, class->name);
  return object;
}
