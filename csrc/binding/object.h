// How C functions and objects appear in Lua.
//
// Every function that is registered here runs with a trap that turns `fail` into a Lua error, so it may call any of the
// core and `luaL_error` alike, provided that it owns no heap memory at the time. It is never called from a finalizer,
// so allocating cannot change the IR. It reads tables raw, and calls Lua only through `call_lua`, for the same reason.
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "support/arena.h"
#include "support/buffer.h"

typedef struct Context Context;

// A field. The object is at index 1, the name at 2, and the value for `set` at 3. A `get` that returns 0 gives nil.
typedef struct Property {
  const char *name;
  lua_CFunction get, set; // `set` may be NULL.
} Property;

// Any member but `name` may be NULL. The lists end with a NULL name.
typedef struct Class {
  const char *name;
  const luaL_Reg *methods; // With metamethods such as __tostring, __len and __close.
  const Property *properties;
  void (*release)(void *object); // At collection. It must not touch the module, which may have gone first.
  lua_CFunction index;           // In place of members: a bare __index, which has no trap until it calls `begin_index`.
  const struct Class *const *relatives; // Their fields are nil on this one, rather than unknown.
  const char *lists;                    // What to loop over, for a script that takes the object itself for a list.
} Class;

// Starts each of the binding's userdata.
typedef struct ObjectHeader {
  const Class *class;
  Context *context; // NULL if it belongs to no module.
} ObjectHeader;

static inline void *contents_of(ObjectHeader *header) {
  return header->class->release ? *(void **)(header + 1) : header + 1;
}

// The user value that keeps an object's module alive, and one for the class's own use.
enum { USER_VALUE_MODULE = 1, USER_VALUE_FREE = 2 };

// What the binding keeps for one Lua state.
typedef struct Binding {
  lua_State *L;                 // The coroutine of the call in progress.
  Context *context;             // The module of the call in progress: that of the first object that it checked.
  int argument_limit;           // Above it, the call's stack holds what the call has pushed.
  int cache;                    // In the registry: a weak table from addresses to the objects that stand for them.
  size_t owned, owned_at_least; // What objects have reported: now, and at its lowest since that was last collected.
  void (*open_areas)(lua_State *L);
  const Class *adding_to;
  Arena scratch;
  Buffer text;
} Binding;

// Pushes the table of moonpass.core. `open_areas` makes all the calls of the three `add_` functions below.
void binding_open(lua_State *L, void (*open_areas)(lua_State *L));
Binding *registered_binding(lua_State *L);
// The same, but quicker, during a call.
Binding *binding_of(lua_State *L);

// A short run needs few classes, so each is made on first need, and `open_areas` runs for it alone. NULL stands for the
// functions. What is added to anything else is skipped.
bool is_adding_to(lua_State *L, const Class *class);
// Adds functions to moonpass.core. lua/moonpass/init.lua chooses those that are public.
void add_functions(lua_State *L, const luaL_Reg *functions);
// Adds to a class of another file, such as `function_class`. Either list may be NULL.
void add_members(lua_State *L, const Class *class, const luaL_Reg *methods, const Property *properties);
// For a Property that opens a larger structure, which `property_in_use` gives to a `get` or `set` as it starts.
void add_property(lua_State *L, const Class *class, const Property *property);
static inline const void *property_in_use(lua_State *L) { return lua_touserdata(L, -1); }
// Pushes the table from a class's member names to its methods and properties.
void push_members(lua_State *L, const Class *class);
// The same table, without making the class.
void push_added_members(lua_State *L, const Class *class);
// Pushes a function like those above, over values that it pops. They are at `own_upvalue(1)` and on.
void push_function(lua_State *L, lua_CFunction function, int upvalue_count);
static inline int own_upvalue(int number) { return lua_upvalueindex(number + 1); }

// Lets the rest of a class's `index` do what a function that is registered here may.
void begin_index(lua_State *L);

// Pushes a zeroed object. It keeps the call's module alive, if the call has one.
void *push_object(lua_State *L, const Class *class, size_t size);
// Says how much memory an object that has a `release` has come to own, which may set off a collection.
void report_size(lua_State *L, int index, size_t size);
// Its module becomes the call's. The first gives NULL for any other value, and the second raises.
void *test_object(lua_State *L, int index, const Class *class);
void *check_object(lua_State *L, int index, const Class *class);
// NULL unless it is a userdata that is large enough, whose `class` must then be compared before anything is read.
ObjectHeader *to_header(lua_State *L, int index);

// `lua_pcall`, after which the trap and the call's module are as they were.
int call_lua(lua_State *L, int argument_count, int result_count, int handler);
int binding_call(Binding *binding, lua_State *L, int argument_count, int result_count, int handler);
// Starts a call that did not come through `push_function`, and returns the trap that it replaces.
Trap binding_enter(Binding *binding, lua_State *L, Context *context);

void push_metatable(lua_State *L, const Class *class);
// An address as a key of the cache, rotated so that neighbouring instructions have neighbouring places in the table.
static inline lua_Integer cache_key(const void *address) {
  uint64_t bits = (uintptr_t)address;
  return (lua_Integer)(bits >> 7 | bits << 57);
}
// Pushes the object that stands for an address, or pushes nil and returns false.
bool push_cached(lua_State *L, const Binding *binding, const void *address);
// Makes the object at the top of the stack stand for an address, for as long as it lives.
void cache_object(lua_State *L, const Binding *binding, const void *address);
// Raises for an object that a finalizer has brought back, since its own `release` may come at any moment.
void require_alive(lua_State *L, const Binding *binding, const void *object);

// Memory, and an emptied buffer, that need no freeing. They last until the function returns or calls Lua.
Arena *call_scratch(lua_State *L);
Buffer *call_buffer(lua_State *L);

static inline void push_text(lua_State *L, Text text) { lua_pushlstring(L, text.bytes, text.length); }

// Each sets a field of the table at the top of the stack.
static inline void set_boolean(lua_State *L, const char *field, bool truth) {
  lua_pushboolean(L, truth);
  lua_setfield(L, -2, field);
}

static inline void set_integer(lua_State *L, const char *field, uint64_t number) {
  lua_pushinteger(L, (lua_Integer)number);
  lua_setfield(L, -2, field);
}

static inline void set_text(lua_State *L, const char *field, Text text) {
  push_text(L, text);
  lua_setfield(L, -2, field);
}

// Each pushes a result and returns 1.
static inline int return_boolean(lua_State *L, bool truth) {
  lua_pushboolean(L, truth);
  return 1;
}

static inline int return_integer(lua_State *L, uint64_t number) {
  lua_pushinteger(L, (lua_Integer)number);
  return 1;
}

static inline int return_string(lua_State *L, const char *string) {
  lua_pushstring(L, string);
  return 1;
}

// Nil if it is empty.
static inline int return_text(lua_State *L, Text text) {
  if (text.length == 0) return return_string(L, NULL);
  push_text(L, text);
  return 1;
}
