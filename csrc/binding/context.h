// What Lua knows about one module: whether it may be used or edited now, and which functions await verification.
// One call concerns one module, that of the first handle that it checks, so nothing here takes a module.
#pragma once

#include "binding/object.h"
#include "text/writer.h"

typedef struct FunctionState {
  Function *function;
  uint64_t edits;
  bool is_unverified;
  bool has_loose_ends;     // Blocks, edges or phis have changed lately, and may be unfinished.
  bool is_listed;          // In `Context.unverified`.
  struct Awaited *awaited; // See incoming.h.
} FunctionState;

struct Context {
  Binding *binding;
  Module *module;
  bool is_borrowed;      // By a worker's Lua state, which does not free it.
  bool is_broken;        // An edit failed half way, so nothing may read it again.
  uint32_t locks;        // While there are any, the IR is read-only.
  Function *confined_to; // If set, other threads may be changing every other body.
  uint64_t epoch;        // Rises whenever C may have changed any function, and so around each hook.
  uint64_t edits;        // Rises with each edit from Lua, and each run that changes something.
  bool has_unverified_globals;
  Arena arena;
  Map states;
  VECTOR(FunctionState *) unverified;

  // See mentions.h.
  struct Mentions *mentions;
  uint64_t mentions_epoch;
  Arena mentions_arena;

  // See `numbering_of`.
  const Function *numbered;
  uint64_t numbered_version;
  Numbering numbering;
  Arena numbering_arena;
};

extern const Class module_class;

// Pushes the handle of a new, empty module, which becomes the call's.
Module *push_new_module(lua_State *L, Text name);
// Likewise, for a module that another Lua state owns and outlives this one.
Context *push_borrowed_module(lua_State *L, Module *module);
// Pushes the handle of the call's module.
void push_module(lua_State *L);
Module *check_module(lua_State *L, int index);
// Makes it the call's module. Raises if the call has another, or if this one cannot be used.
void context_enter(lua_State *L, Context *context);

static inline Context *call_context(lua_State *L) { return binding_of(L)->context; }
static inline Module *call_module(lua_State *L) { return call_context(L)->module; }

FunctionState *function_state(Context *context, Function *function);
// Differs from any earlier result if the function may have changed since.
uint64_t function_version(Context *context, Function *function);

// Raises while the IR is read-only.
void require_editable(lua_State *L);
// Likewise. Call it after checking the arguments, and before changing a body, or (with NULL) anything else that names
// no global.
void begin_edit(lua_State *L, Function *function);
// Likewise, for an edit that leaves `holder` valid and may make it name other globals.
void begin_global_edit(lua_State *L, Global *holder);
// Notes that a body has changed, for an edit that has begun and that sees to mentions.h itself.
void note_body_edit(Context *context, Function *function);
// Likewise, for an edit that may leave a block without its terminator or a phi without a value.
void begin_reshaping(lua_State *L, Function *function);
// Raises unless the body (with NULL: every body) may be read on this thread.
void require_readable(lua_State *L, const Function *function);
// Raises unless what Lua has done to the body (with NULL: to every body) passes the verifier.
void require_valid(lua_State *L, Function *function);
// These push a message and return false instead. The second verifies a definition even if Lua has not touched it.
bool verify_edits(lua_State *L, Function *function);
bool verify_or_explain(lua_State *L, Function *function);

// Likewise for what is outside the bodies, if Lua has edited anything since the last time.
bool verify_globals(lua_State *L);
// Raises unless each block has a terminator and each phi its values. It costs nothing while the edges stay as they are.
void require_complete(lua_State *L, Function *function);

// Tells the collector how large the call's module has become.
void report_module_size(lua_State *L);
