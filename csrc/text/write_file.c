// Puts a module's text in a file. A regular file is written beside its place and then moved there, so that no reader
// ever sees a part of it; anything else is written directly.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/hash.h"
#include "text/carried.h"
#include "text/writer.h"

enum { MAX_LINKS = 40, MAX_ATTEMPTS = 100, NEW_FILE_MODE = 0666 };

typedef struct Output {
  Module *module;
  uint32_t jobs;
  const char *path;
  int descriptor;
  char target[PATH_MAX];    // `path` with its last links followed.
  char temporary[PATH_MAX]; // Empty unless that file exists.
} Output;

static _Noreturn void fail_to_write(const Output *output, int cause) {
  const char *name = strcmp(output->path, "-") == 0 ? "<stdout>" : output->path;
  fail(ERROR_INPUT, "%s: error: cannot write it: %s", name, strerror(cause));
}

// A closed pipe or a limit on a file's size gives an error rather than a signal. Returns 0 or the cause.
static int write_fully(int descriptor, Text piece) {
  sigset_t signals, before;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  int cause = 0;
  while (piece.length && !cause) {
    ssize_t count = write(descriptor, piece.bytes, piece.length);
    if (count >= 0)
      piece = text_after(piece, (size_t)count);
    else if (errno != EINTR)
      cause = errno;
  }
  if (cause) sigtimedwait(&signals, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return cause;
}

static void write_piece(void *state, Text piece) {
  int cause = write_fully(((Output *)state)->descriptor, piece);
  if (cause) fail_to_write(state, cause);
}

// Puts `name` in place of the last component of `path`, or of all of it if `name` is absolute.
static void replace_last_name(const Output *output, char path[PATH_MAX], const char *name) {
  const char *slash = *name == '/' ? NULL : strrchr(path, '/');
  size_t kept = slash ? (size_t)(slash - path) + 1 : 0;
  if ((size_t)snprintf(path + kept, PATH_MAX - kept, "%s", name) >= PATH_MAX - kept)
    fail_to_write(output, ENAMETOOLONG);
}

// Returns false if the path leads to an open descriptor, as /dev/stdout does: that stays the same file.
static bool follow_links(Output *output) {
  replace_last_name(output, output->target, output->path);
  for (int count = 0; count < MAX_LINKS; count++) {
    Text target = text_of(output->target);
    if (text_starts_with(target, TEXT("/proc/")) || text_starts_with(target, TEXT("/dev/fd/"))) return false;
    char link[PATH_MAX];
    ssize_t length = readlink(output->target, link, sizeof link - 1);
    if (length < 0) return true;
    link[length] = '\0';
    replace_last_name(output, output->target, link);
  }
  fail_to_write(output, ELOOP);
}

static void open_temporary(Output *output) {
  char path[PATH_MAX], name[32];
  memcpy(path, output->target, sizeof path);
  for (int attempt = 0; output->descriptor < 0; attempt++) {
    (void)snprintf(name, sizeof name, ".moonpass-%08x", (uint32_t)hash_mix(nanoseconds_now(), (uint64_t)getpid()));
    replace_last_name(output, path, name);
    output->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
    if (output->descriptor < 0 && (errno != EEXIST || attempt == MAX_ATTEMPTS)) fail_to_write(output, errno);
  }
  memcpy(output->temporary, path, sizeof path);
}

static void open_output(Output *output) {
  struct stat status;
  bool exists = stat(output->path, &status) == 0;
  if ((exists && !S_ISREG(status.st_mode)) || !follow_links(output)) {
    // This may cut the input short.
    if (exists && S_ISREG(status.st_mode)) source_detach(&module_text(output->module)->source);
    output->descriptor = open(output->path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (output->descriptor < 0) fail_to_write(output, errno);
    return;
  }
  if (exists && access(output->target, W_OK) != 0) fail_to_write(output, errno);
  open_temporary(output);
  if (!exists) return;
  // Only a privileged user can give a file away, and not every file system has modes.
  (void)!fchown(output->descriptor, status.st_uid, status.st_gid);
  fchmod(output->descriptor, status.st_mode & ACCESSPERMS);
}

static void write_and_replace(void *state) {
  Output *output = state;
  open_output(output);
  write_module(output->module, output->jobs, write_piece, output);
  int closed = close(output->descriptor);
  output->descriptor = -1;
  if (closed != 0 || (*output->temporary && rename(output->temporary, output->target) != 0))
    fail_to_write(output, errno);
}

void write_file(Module *module, uint32_t jobs, const char *path) {
  Output output = {.module = module, .jobs = jobs, .path = path, .descriptor = -1};
  if (strcmp(path, "-") == 0) {
    // What a script has printed comes first.
    (void)fflush(stdout);
    output.descriptor = STDOUT_FILENO;
    write_module(module, jobs, write_piece, &output);
    return;
  }
  Error error;
  if (guarded(write_and_replace, &output, &error)) return;
  if (output.descriptor >= 0) close(output.descriptor);
  if (*output.temporary) unlink(output.temporary);
  fail_again(&error);
}
