// Ctrl-C at the prompt. The standalone interpreter handles only the first one, and dies of the second.
#include <dlfcn.h>
#include <lauxlib.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "binding/areas.h"
#include "binding/arguments.h"

// A signal handler can reach nothing else.
static lua_State *volatile interruptible;

static void raise_interruption(lua_State *L, lua_Debug *event) {
  (void)event;
  lua_sethook(L, NULL, 0, 0);
  lua_pushliteral(L, "interrupted!");
  lua_error(L);
}

// lua_sethook is the one function that Lua allows in a signal handler.
static void on_interrupt(int number) {
  (void)number;
  lua_sethook(interruptible, raise_interruption, LUA_MASKCOUNT, 1); // NOLINT(bugprone-signal-handler)
}

// Calls a function, in which Ctrl-C raises an error, and returns what pcall would.
static int call_interruptibly(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_State *outer = interruptible;
  struct sigaction action = {.sa_handler = on_interrupt}, previous;
  interruptible = L;
  sigaction(SIGINT, &action, &previous);
  int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
  sigaction(SIGINT, &previous, NULL);
  interruptible = outer;
  if (!outer && lua_gethook(L) == raise_interruption) lua_sethook(L, NULL, 0, 0);
  lua_pushboolean(L, status == LUA_OK);
  lua_insert(L, 1);
  return lua_gettop(L);
}

// Calls a function, and holds back any Ctrl-C until it has returned, so that no error unwinds through readline.
static int call_uninterrupted(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  sigset_t interrupt, previous;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  pthread_sigmask(SIG_BLOCK, &interrupt, &previous);
  bool is_pending = lua_gethook(L) == raise_interruption;
  if (is_pending) lua_sethook(L, NULL, 0, 0);
  int status = lua_pcall(L, lua_gettop(L) - 1, 0, 0);
  if (is_pending) lua_sethook(L, raise_interruption, LUA_MASKCOUNT, 1);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return status == LUA_OK ? 0 : lua_error(L);
}

// The wait is short, since a signal that comes just before it does not end it.
static int wait_for_input(lua_State *L) {
  enum { MILLISECONDS = 200 };
  struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  lua_pushboolean(L, poll(&input, 1, MILLISECONDS) > 0);
  return 1;
}

// release_readline(path) calls the function that lua-readline, loaded from there, does not offer.
static int release_readline(lua_State *L) {
  void *library = dlopen(check_c_string(L, 1), RTLD_LAZY | RTLD_NOLOAD);
  if (!library) return return_boolean(L, false);
  void (*release_terminal)(void);
  *(void **)&release_terminal = dlsym(library, "rl_deprep_terminal");
  if (release_terminal) release_terminal();
  dlclose(library);
  return return_boolean(L, release_terminal != NULL);
}

void open_terminal(lua_State *L) {
  static const luaL_Reg functions[] = {{"call_interruptibly", call_interruptibly},
                                       {"call_uninterrupted", call_uninterrupted},
                                       {"wait_for_input", wait_for_input},
                                       {"release_readline", release_readline},
                                       {NULL, NULL}};
  add_functions(L, functions);
}
