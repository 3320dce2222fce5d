// Preloaded, this stands in for `realloc`, by which every Lua state gets its memory. It is also a Lua module that says
// which request is to fail.
#include <dlfcn.h>
#include <lauxlib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static atomic_long successes_left = -1, failures_in_a_row, worker_requests;
static atomic_bool is_for_workers, has_failed;
static _Thread_local long failures_left;
static _Thread_local bool is_calling_thread;

static bool should_fail(void) {
  if (!is_calling_thread) worker_requests++;
  if (is_calling_thread != is_for_workers && successes_left >= 0 && successes_left-- == 0) {
    failures_left = failures_in_a_row;
    has_failed = true;
  }
  return failures_left > 0 && failures_left--;
}

// A sanitizer calls it as a thread starts, and cannot do without.
static bool is_in_c_library(const void *address) {
  Dl_info facts;
  return dladdr(address, &facts) && strstr(facts.dli_fname, "/libc.so");
}

void *realloc(void *block, size_t size) {
  static void *(*next)(void *block, size_t size);
  if (!next) next = (void *(*)(void *, size_t))dlsym(RTLD_NEXT, "realloc");
  return should_fail() && !is_in_c_library(__builtin_return_address(0)) ? NULL : next(block, size);
}

// fail_after(successes, failures, is_for_workers)
static int fail_after(lua_State *L) {
  failures_in_a_row = luaL_checkinteger(L, 2);
  is_for_workers = lua_toboolean(L, 3);
  is_calling_thread = true;
  has_failed = false;
  worker_requests = 0;
  successes_left = luaL_checkinteger(L, 1);
  return 0;
}

// Returns whether a request has failed.
static int stop(lua_State *L) {
  successes_left = -1;
  failures_left = 0;
  lua_pushboolean(L, has_failed);
  return 1;
}

// Holds the calling thread back until a worker has work, since it might otherwise do all of it.
static int await_worker(lua_State *L) {
  enum { REQUESTS_OF_A_NEW_THREAD = 10, TURNS = 200000 };
  (void)L;
  for (int turn = 0; is_calling_thread && turn < TURNS; turn++) {
    if (has_failed || worker_requests > REQUESTS_OF_A_NEW_THREAD) break;
    usleep(100);
  }
  return 0;
}

int luaopen_allocator(lua_State *L) {
  const luaL_Reg functions[] = {{"fail_after", fail_after}, {"stop", stop}, {"await_worker", await_worker}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
