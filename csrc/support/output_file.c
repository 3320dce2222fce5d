// A regular file's whole draft takes its name. Only where the folder forbids that is it copied over the old text.
#include "support/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/hash.h"
#include "support/threads.h"

enum { MAX_LINKS = 40 };

typedef struct OutputFile {
  Output output;
  DraftFile draft;
  int descriptor; // If there is no draft.
  bool exists, is_source;
  struct stat old;
  char target[PATH_MAX]; // The path with its last links followed.
} OutputFile;

// Puts `name` in place of the last component of `path`, or of all of it if `name` is absolute.
static void replace_last_name(const OutputFile *file, char path[PATH_MAX], const char *name) {
  const char *slash = *name == '/' ? NULL : strrchr(path, '/');
  size_t kept = slash ? (size_t)(slash - path) + 1 : 0;
  if ((size_t)snprintf(path + kept, PATH_MAX - kept, "%s", name) >= PATH_MAX - kept)
    fail_to_write(file->output.path, ENAMETOOLONG);
}

static void name_beside_target(const OutputFile *file, char path[PATH_MAX], const char *name) {
  memcpy(path, file->target, PATH_MAX);
  replace_last_name(file, path, name);
}

// Returns false if the path leads to an open descriptor, as /dev/stdout does: that stays the same file.
static bool follow_links(OutputFile *file) {
  replace_last_name(file, file->target, file->output.path);
  for (int count = 0; count < MAX_LINKS; count++) {
    Text target = text_of(file->target);
    if (text_starts_with(target, TEXT("/proc/")) || text_starts_with(target, TEXT("/dev/fd/"))) return false;
    char link[PATH_MAX];
    ssize_t length = readlink(file->target, link, sizeof link - 1);
    if (length < 0) return true;
    link[length] = '\0';
    replace_last_name(file, file->target, link);
  }
  fail_to_write(file->output.path, ELOOP);
}

// Only a privileged user can give a file away, and not every file system has modes.
static void keep_owner_and_mode(const OutputFile *file, int descriptor) {
  if (!file->exists) return;
  (void)!fchown(descriptor, file->old.st_uid, file->old.st_gid);
  fchmod(descriptor, file->old.st_mode & ACCESSPERMS);
}

static bool needs_draft(OutputFile *file) {
  file->exists = stat(file->output.path, &file->old) == 0;
  return (!file->exists || S_ISREG(file->old.st_mode)) && follow_links(file);
}

static void open_draft(const OutputFile *file, DraftFile *draft) {
  char folder[PATH_MAX];
  name_beside_target(file, folder, ".");
  draft_file_open(draft, file->output.path, folder);
}

// This and the next three return 0, or the cause of a failure. A full disk is found before a byte is overwritten.
static int copy_draft(const OutputFile *file, int copy) {
  int cause = posix_fallocate(copy, 0, file->draft.length);
  if (cause != ENOSPC && cause != EDQUOT && cause != EFBIG) cause = 0; // Not every file system can reserve.
  for (off_t copied = 0; !cause && copied < file->draft.length;)
    if (sendfile(copy, file->draft.descriptor, &copied, (size_t)(file->draft.length - copied)) <= 0) cause = errno;
  if (!cause && (ftruncate(copy, file->draft.length) != 0 || (file->is_source && fdatasync(copy) != 0))) cause = errno;
  return cause;
}

static int name_draft(const OutputFile *file, const char *path) {
  char draft[32];
  (void)snprintf(draft, sizeof draft, "/proc/self/fd/%d", file->draft.descriptor);
  keep_owner_and_mode(file, file->draft.descriptor);
  if (file->is_source && fdatasync(file->draft.descriptor) != 0) return errno;
  if (linkat(AT_FDCWD, draft, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0) return 0;
  int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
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
  if (cause) fail_to_write(file->output.path, cause);
}

static void produce_through_draft(OutputFile *file) {
  const Output *output = &file->output;
  struct stat source;
  file->is_source = file->exists && output->source && stat(output->source, &source) == 0 &&
                    source.st_dev == file->old.st_dev && source.st_ino == file->old.st_ino;
  if (file->exists && access(file->target, W_OK) != 0) fail_to_write(output->path, errno);
  if (output->beginning && draft_file_is_open(output->beginning)) {
    file->draft = *output->beginning;
    *output->beginning = (DraftFile){0};
  } else {
    open_draft(file, &file->draft);
  }
  output->produce(output->state, draft_file_sink(&file->draft));
  draft_file_complete(&file->draft);
  publish_draft(file);
}

static void write_directly(void *state, Text piece) {
  const OutputFile *file = state;
  write_fully(file->output.path, file->descriptor, piece);
}

static void open_and_produce(void *state) {
  OutputFile *file = state;
  if (needs_draft(file)) {
    produce_through_draft(file);
    return;
  }
  file->descriptor = open(file->output.path, O_WRONLY | O_TRUNC | O_CLOEXEC);
  if (file->descriptor < 0) fail_to_write(file->output.path, errno);
  file->output.produce(file->output.state, (Sink){write_directly, file});
}

static bool is_standard_output(const char *path) { return strcmp(path, "-") == 0; }

void output_file_create(Output output) {
  OutputFile file = {.output = output, .descriptor = -1};
  if (is_standard_output(output.path)) {
    // What a script has printed comes first.
    (void)fflush(stdout);
    file.descriptor = STDOUT_FILENO;
    output.produce(output.state, (Sink){write_directly, &file});
    return;
  }
  Error error;
  bool succeeded = guarded(open_and_produce, &file, &error);
  int cause = file.descriptor >= 0 && close(file.descriptor) != 0 ? errno : draft_file_close(&file.draft);
  if (!succeeded) fail_again(&error);
  if (cause) fail_to_write(output.path, cause);
}

void output_file_begin(DraftFile *draft, const char *path) {
  OutputFile file = {.output = {.path = path}};
  if (!is_standard_output(path) && needs_draft(&file)) open_draft(&file, draft);
}

static void produce_text(void *text, Sink sink) { sink.take(sink.state, *(Text *)text); }

void write_text_file(const char *path, Text text) {
  output_file_create((Output){.path = path, .produce = produce_text, .state = &text});
}
