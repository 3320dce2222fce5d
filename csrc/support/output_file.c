// The text of a regular file gathers in a draft that has no name, so a killed process leaves nothing behind. The whole
// draft then takes the file's name. Only where the folder forbids that is it copied over the old text.
#include "support/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/hash.h"
#include "support/threads.h"

// Whole, aligned blocks let the kernel keep a file in few large pages, which are quicker to fill and to drop.
enum { BLOCK_BYTES = 128 << 10 };
enum { MAX_LINKS = 40, NEW_FILE_MODE = 0666 };

struct OutputFile {
  const char *path, *source;
  void (*produce)(void *state, OutputFile *file);
  void *state;
  int descriptor;
  off_t length;
  char *block; // Of a draft: its last block, until that is whole.
  bool exists, is_draft, is_source;
  struct stat old;
  char target[PATH_MAX]; // `path` with its last links followed.
};

static _Noreturn void fail_to_write(const OutputFile *file, int cause) {
  fail(ERROR_INPUT, "%s: error: cannot write it: %s", strcmp(file->path, "-") == 0 ? "<stdout>" : file->path,
       strerror(cause));
}

// A closed pipe or a limit on a file's size gives an error rather than a signal.
static void write_fully(const OutputFile *file, Text piece) {
  sigset_t signals, before;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  int cause = 0;
  while (piece.length && !cause) {
    ssize_t count = write(file->descriptor, piece.bytes, piece.length);
    if (count >= 0)
      piece = text_after(piece, (size_t)count);
    else if (errno != EINTR)
      cause = errno;
  }
  if (cause) sigtimedwait(&signals, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (cause) fail_to_write(file, cause);
}

static Text last_block(const OutputFile *file) { return (Text){file->block, (size_t)file->length % BLOCK_BYTES}; }

void output_file_append(void *state, Text piece) {
  OutputFile *file = state;
  if (!file->is_draft) {
    write_fully(file, piece);
    return;
  }
  while (piece.length) {
    size_t held = last_block(file).length;
    Text part = {piece.bytes, MIN(piece.length, BLOCK_BYTES - held)};
    if (part.length < BLOCK_BYTES) text_put(file->block + held, part);
    if (held + part.length == BLOCK_BYTES) write_fully(file, held ? (Text){file->block, BLOCK_BYTES} : part);
    file->length += (off_t)part.length;
    piece = text_after(piece, part.length);
  }
}

// Puts `name` in place of the last component of `path`, or of all of it if `name` is absolute.
static void replace_last_name(const OutputFile *file, char path[PATH_MAX], const char *name) {
  const char *slash = *name == '/' ? NULL : strrchr(path, '/');
  size_t kept = slash ? (size_t)(slash - path) + 1 : 0;
  if ((size_t)snprintf(path + kept, PATH_MAX - kept, "%s", name) >= PATH_MAX - kept) fail_to_write(file, ENAMETOOLONG);
}

static void name_beside_target(const OutputFile *file, char path[PATH_MAX], const char *name) {
  memcpy(path, file->target, PATH_MAX);
  replace_last_name(file, path, name);
}

// Returns false if the path leads to an open descriptor, as /dev/stdout does: that stays the same file.
static bool follow_links(OutputFile *file) {
  replace_last_name(file, file->target, file->path);
  for (int count = 0; count < MAX_LINKS; count++) {
    Text target = text_of(file->target);
    if (text_starts_with(target, TEXT("/proc/")) || text_starts_with(target, TEXT("/dev/fd/"))) return false;
    char link[PATH_MAX];
    ssize_t length = readlink(file->target, link, sizeof link - 1);
    if (length < 0) return true;
    link[length] = '\0';
    replace_last_name(file, file->target, link);
  }
  fail_to_write(file, ELOOP);
}

// Only a privileged user can give a file away, and not every file system has modes.
static void keep_owner_and_mode(const OutputFile *file, int descriptor) {
  if (!file->exists) return;
  (void)!fchown(descriptor, file->old.st_uid, file->old.st_gid);
  fchmod(descriptor, file->old.st_mode & ACCESSPERMS);
}

// In the file's folder if that can hold a file without a name, and otherwise in memory.
static int open_draft(OutputFile *file) {
  struct stat source;
  file->is_source = file->exists && file->source && stat(file->source, &source) == 0 &&
                    source.st_dev == file->old.st_dev && source.st_ino == file->old.st_ino;
  if (file->exists && access(file->target, W_OK) != 0) return -1;
  char folder[PATH_MAX];
  name_beside_target(file, folder, ".");
  int draft = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, NEW_FILE_MODE);
  return draft >= 0 ? draft : memfd_create("moonpass", MFD_CLOEXEC);
}

// This and the next three return 0, or the cause of a failure. A full disk is found before a byte is overwritten.
static int copy_draft(const OutputFile *file, int copy) {
  int cause = posix_fallocate(copy, 0, file->length);
  if (cause != ENOSPC && cause != EDQUOT && cause != EFBIG) cause = 0; // Not every file system can reserve.
  for (off_t copied = 0; !cause && copied < file->length;)
    if (sendfile(copy, file->descriptor, &copied, (size_t)(file->length - copied)) <= 0) cause = errno;
  if (!cause && (ftruncate(copy, file->length) != 0 || (file->is_source && fdatasync(copy) != 0))) cause = errno;
  return cause;
}

static int name_draft(const OutputFile *file, const char *path) {
  char draft[32];
  (void)snprintf(draft, sizeof draft, "/proc/self/fd/%d", file->descriptor);
  keep_owner_and_mode(file, file->descriptor);
  if (file->is_source && fdatasync(file->descriptor) != 0) return errno;
  if (linkat(AT_FDCWD, draft, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0) return 0;
  int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->exists ? S_IRUSR | S_IWUSR : NEW_FILE_MODE);
  if (copy < 0) return errno;
  keep_owner_and_mode(file, copy);
  int cause = copy_draft(file, copy);
  return close(copy) != 0 && !cause ? errno : cause;
}

// To rename over a file, ext4 would first start writing the new one to the disk, which takes longer than making it.
static int rename_draft(const OutputFile *file, const char *temporary) {
  int cause = name_draft(file, temporary);
  if (cause == EEXIST) return cause;
  if (!cause && renameat2(AT_FDCWD, temporary, AT_FDCWD, file->target, RENAME_EXCHANGE) != 0 &&
      rename(temporary, file->target) != 0)
    cause = errno;
  unlink(temporary);
  return cause;
}

static int overwrite_target(const OutputFile *file) {
  int target = open(file->target, O_WRONLY | O_CLOEXEC);
  if (target < 0) return errno;
  struct stat before;
  int cause = fstat(target, &before) == 0 ? copy_draft(file, target) : errno;
  if (cause == ENOSPC || cause == EDQUOT) (void)!ftruncate(target, before.st_size);
  return close(target) != 0 && !cause ? errno : cause;
}

// No signal that can be blocked comes between the steps.
static void publish_draft(const OutputFile *file) {
  char name[32], temporary[PATH_MAX];
  (void)snprintf(name, sizeof name, ".moonpass-%016llx",
                 (unsigned long long)hash_mix(nanoseconds_now(), (uint64_t)getpid()));
  name_beside_target(file, temporary, name);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  int cause = rename_draft(file, temporary);
  // The folder is read-only or sticky, or the file is mounted by itself.
  bool is_name_fixed = cause == EACCES || cause == EPERM || cause == EROFS || cause == EBUSY;
  if (file->exists && is_name_fixed) cause = overwrite_target(file);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (cause) fail_to_write(file, cause);
}

static void open_and_produce(void *state) {
  OutputFile *file = state;
  file->exists = stat(file->path, &file->old) == 0;
  file->is_draft = (!file->exists || S_ISREG(file->old.st_mode)) && follow_links(file);
  file->descriptor = file->is_draft ? open_draft(file) : open(file->path, O_WRONLY | O_TRUNC | O_CLOEXEC);
  if (file->descriptor < 0) fail_to_write(file, errno);
  file->produce(file->state, file);
  if (!file->is_draft) return;
  write_fully(file, last_block(file));
  publish_draft(file);
}

void output_file_create(const char *path, const char *source, void (*produce)(void *state, OutputFile *file),
                        void *state) {
  char block[BLOCK_BYTES];
  OutputFile file = {
      .path = path, .source = source, .block = block, .produce = produce, .state = state, .descriptor = -1};
  if (strcmp(path, "-") == 0) {
    // What a script has printed comes first.
    (void)fflush(stdout);
    file.descriptor = STDOUT_FILENO;
    produce(state, &file);
    return;
  }
  Error error;
  bool succeeded = guarded(open_and_produce, &file, &error);
  if (file.descriptor >= 0 && close(file.descriptor) != 0 && succeeded) fail_to_write(&file, errno);
  if (!succeeded) fail_again(&error);
}

static void produce_text(void *text, OutputFile *file) { output_file_append(file, *(Text *)text); }

void write_text_file(const char *path, Text text) { output_file_create(path, NULL, produce_text, &text); }
