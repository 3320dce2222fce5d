// What Lua's own library lacks of the operating system: programs without a shell, files, folders and terminals.
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "binding/areas.h"
#include "binding/arguments.h"
#include "support/descriptor.h"
#include "support/output_file.h"
#include "support/threads.h"

typedef struct Process {
  pid_t id;    // 0 once it has been waited for.
  int channel; // A socket that is its standard input and output, or -1. Unlike a pipe, it need not raise SIGPIPE.
  int status;  // 128 + N for signal N.
  Buffer unsent;
  size_t sent;
} Process;

static const Class process_class;

static Process *check_process(lua_State *L, int index) { return check_object(L, index, &process_class); }

static void reap(Process *process) {
  int status = 0;
  if (process->id <= 0) return;
  while (waitpid(process->id, &status, 0) < 0 && errno == EINTR) continue;
  process->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  process->id = 0;
}

static void close_channel(Process *process) {
  if (process->channel >= 0) close(process->channel);
  process->channel = -1;
}

static void release_process(void *object) {
  Process *process = object;
  if (process->id > 0) kill(process->id, SIGKILL);
  close_channel(process);
  reap(process);
  buffer_free(&process->unsent);
}

static char **check_words(lua_State *L, int index) {
  uint32_t count = check_list(L, index);
  if (count == 0) argument_error(L, index, "the list names no program");
  char **words = NEW_ARRAY(call_scratch(L), char *, (size_t)count + 1);
  for (uint32_t at = 0; at < count; at++) {
    lua_rawgeti(L, index, (lua_Integer)at + 1);
    words[at] = (char *)check_c_string(L, lua_gettop(L));
    lua_pop(L, 1);
  }
  return words;
}

// Returns 0 or an error number.
static int start(Process *process, char **words, bool is_connected) {
  int ends[2] = {-1, -1};
  posix_spawn_file_actions_t actions;
  if (is_connected && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) return errno;
  process->channel = descriptor_off_streams(ends[0]);
  int problem = posix_spawn_file_actions_init(&actions);
  if (!problem) {
    if (is_connected) problem = posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    if (is_connected && !problem) problem = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (!problem) problem = posix_spawnp(&process->id, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
  }
  if (is_connected) close(ends[1]);
  return problem;
}

static int spawn(lua_State *L) {
  char **words = check_words(L, 1);
  bool is_connected = lua_toboolean(L, 2);
  Process *process = push_object(L, &process_class, sizeof *process);
  process->channel = -1;
  (void)fflush(NULL);
  int problem = start(process, words, is_connected);
  if (!problem) return 1;
  process->id = 0;
  close_channel(process);
  errno = problem;
  return luaL_fileresult(L, false, words[0]);
}

// Sends what fits without waiting. What a program that has ended would not take is dropped.
static void send_some(Process *process) {
  if (process->channel < 0) return;
  if (process->sent < process->unsent.length) {
    ssize_t count = send(process->channel, process->unsent.bytes + process->sent,
                         process->unsent.length - process->sent, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    process->sent = count < 0 ? process->unsent.length : process->sent + (size_t)count;
  }
  if (process->sent == process->unsent.length) process->sent = process->unsent.length = 0;
}

static int process_write(lua_State *L) {
  Process *process = check_process(L, 1);
  if (process->channel < 0) fail(ERROR_INPUT, "the process is not connected");
  buffer_add(&process->unsent, check_text(L, 2));
  send_some(process);
  return 0;
}

static int process_read(lua_State *L) {
  Process *process = check_process(L, 1);
  char bytes[16384];
  ssize_t count = process->channel < 0 ? 0 : recv(process->channel, bytes, sizeof bytes, MSG_DONTWAIT);
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) return 0;
  lua_pushlstring(L, bytes, count < 0 ? 0 : (size_t)count);
  return 1;
}

static int process_wait(lua_State *L) {
  Process *process = check_process(L, 1);
  close_channel(process);
  reap(process);
  lua_pushinteger(L, process->status);
  return 1;
}

static int process_kill(lua_State *L) {
  release_process(check_process(L, 1));
  return 0;
}

static const Class process_class = {
    .name = "process",
    .methods = (const luaL_Reg[]){{"write", process_write},
                                  {"read", process_read},
                                  {"wait", process_wait},
                                  {"kill", process_kill},
                                  {"__close", process_kill},
                                  {NULL, NULL}},
    .release = release_process,
};

static int wait_for_any(lua_State *L) {
  uint32_t count = check_list(L, 1);
  lua_Number seconds = luaL_checknumber(L, 2);
  Process **processes = NEW_ARRAY(call_scratch(L), Process *, count);
  struct pollfd *watched = NEW_ARRAY(call_scratch(L), struct pollfd, count);
  for (uint32_t at = 0; at < count; at++) {
    lua_rawgeti(L, 1, (lua_Integer)at + 1);
    processes[at] = check_process(L, lua_gettop(L));
    watched[at] = (struct pollfd){processes[at]->channel, POLLIN | (processes[at]->unsent.length ? POLLOUT : 0), 0};
    lua_pop(L, 1);
  }
  if (poll(watched, count, seconds > 0 ? (int)MIN(seconds * 1000 + 1, INT_MAX) : 0) < 0 && errno != EINTR)
    fail(ERROR_INPUT, "cannot wait for a process: %s", strerror(errno));
  for (uint32_t at = 0; at < count; at++) send_some(processes[at]);
  return 0;
}

// A pipe that carries nothing: a program that reads it waits until it is closed here.
typedef struct Gate {
  int reader, writer; // -1 once it is open. Only the reader is inherited.
} Gate;

static const Class gate_class;

static void release_gate(void *object) {
  Gate *gate = object;
  if (gate->reader >= 0) close(gate->reader);
  if (gate->writer >= 0) close(gate->writer);
  gate->reader = gate->writer = -1;
}

static int gate_open(lua_State *L) {
  release_gate(check_object(L, 1, &gate_class));
  return 0;
}

static const Class gate_class = {
    .name = "gate",
    .methods = (const luaL_Reg[]){{"open", gate_open}, {NULL, NULL}},
    .release = release_gate,
};

static int make_gate(lua_State *L) {
  Gate *gate = push_object(L, &gate_class, sizeof *gate);
  int ends[2] = {-1, -1};
  (void)!pipe2(ends, O_CLOEXEC);
  *gate = (Gate){descriptor_off_streams(ends[0]), descriptor_off_streams(ends[1])};
  const char *path = lua_pushfstring(L, "/dev/fd/%d", gate->reader);
  if (gate->writer >= 0 && fcntl(gate->reader, F_SETFD, 0) == 0 && access(path, R_OK) == 0) return 2;
  release_gate(gate);
  return 0;
}

static int real_path(lua_State *L) {
  const char *path = check_c_string(L, 1);
  char resolved[PATH_MAX];
  if (!realpath(path, resolved)) return luaL_fileresult(L, false, path);
  lua_pushstring(L, resolved);
  return 1;
}

static int is_terminal(lua_State *L) {
  luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
  lua_pushboolean(L, stream->closef && isatty(fileno(stream->f)));
  return 1;
}

static void write_arguments(void *L) { write_text_file(lua_tostring(L, 1), check_text(L, 2)); }

static int write_whole_file(lua_State *L) {
  check_c_string(L, 1);
  check_text(L, 2);
  (void)fflush(stdout); // The path may lead there too.
  Error error;
  return guarded(write_arguments, L, &error) ? 0 : raise_diagnosis(L, &error);
}

static int make_folder(lua_State *L) {
  const char *path = check_c_string(L, 1);
  return luaL_fileresult(L, mkdir(path, 0700) == 0 || errno == EEXIST, path);
}

static int make_unique_folder(lua_State *L) {
  char *path = (char *)arena_format(call_scratch(L), "%sXXXXXX", check_c_string(L, 1)).bytes;
  if (!mkdtemp(path)) return luaL_fileresult(L, false, path);
  lua_pushstring(L, path);
  return 1;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts, (void)kind, (void)place;
  return remove(path);
}

static int remove_tree(lua_State *L) {
  const char *path = check_c_string(L, 1);
  return luaL_fileresult(L, nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0, path);
}

static int processor_count(lua_State *L) {
  lua_pushinteger(L, available_jobs());
  return 1;
}

void open_system(lua_State *L) {
  static const luaL_Reg functions[] = {{"spawn", spawn},
                                       {"wait_for_any", wait_for_any},
                                       {"make_gate", make_gate},
                                       {"real_path", real_path},
                                       {"is_terminal", is_terminal},
                                       {"write_file", write_whole_file},
                                       {"make_folder", make_folder},
                                       {"make_unique_folder", make_unique_folder},
                                       {"remove_tree", remove_tree},
                                       {"processor_count", processor_count},
                                       {NULL, NULL}};
  add_functions(L, functions);
}
