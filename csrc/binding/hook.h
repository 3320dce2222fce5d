// Lua functions as a pass's hooks. One that is a named module is loaded again in a Lua state of each worker's own.
#pragma once

#include "binding/bytecode.h"
#include "binding/caller.h"

// The Lua states of one run. The first caller is the calling thread's.
typedef struct Hooks {
  Caller callers[MAX_JOBS];
  const char *path, *cpath; // Where a worker finds modules.
  const Chunk *bundle;
  struct LuaHook *first;
} Hooks;

// A hook for the function at `index`. `module_name` may be NULL, and otherwise lasts as long as the hook.
Hook *hook_create(lua_State *L, Arena *arena, Hooks *hooks, int index, const RecordType *type, const char *module_name);

// Loads the hooks, all of which are named modules, for a job that has yet to run. Otherwise it does so on first need.
void hooks_start_worker(Hooks *hooks, Module *module, uint32_t job);
// Fails with the error that a job's Lua state has met, if any.
void hooks_check(void *hooks, uint32_t job);
// Closes the workers' states.
void hooks_stop_workers(Hooks *hooks);
