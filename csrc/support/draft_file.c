#include "support/draft_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/memory.h"

// Whole, aligned blocks let the kernel keep a file in few large pages, which are quicker to fill and to drop.
enum { BLOCK_BYTES = 64 << 10 };

void fail_to_write(const char *path, int cause) {
  fail(ERROR_INPUT, "%s: error: cannot write it: %s", strcmp(path, "-") == 0 ? "<stdout>" : path, strerror(cause));
}

void write_fully(const char *path, int descriptor, Text piece) {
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
  if (cause) fail_to_write(path, cause);
}

void draft_file_open(DraftFile *draft, const char *path, const char *folder) {
  char *block = memory_take(BLOCK_BYTES);
  int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, DEFFILEMODE);
  descriptor = descriptor_off_streams(descriptor < 0 ? memfd_create("moonpass", MFD_CLOEXEC) : descriptor);
  if (descriptor < 0) {
    int cause = errno;
    memory_give_back(block, BLOCK_BYTES);
    fail_to_write(path, cause);
  }
  *draft = (DraftFile){.path = path, .descriptor = descriptor, .block = block};
}

static Text last_block(const DraftFile *draft) { return (Text){draft->block, (size_t)draft->length % BLOCK_BYTES}; }

static void append(void *state, Text piece) {
  DraftFile *draft = state;
  while (piece.length) {
    size_t held = last_block(draft).length;
    Text part = {piece.bytes, MIN(piece.length, BLOCK_BYTES - held)};
    if (part.length < BLOCK_BYTES) text_put(draft->block + held, part);
    if (held + part.length == BLOCK_BYTES)
      write_fully(draft->path, draft->descriptor, held ? (Text){draft->block, BLOCK_BYTES} : part);
    draft->length += (off_t)part.length;
    piece = text_after(piece, part.length);
  }
}

Sink draft_file_sink(DraftFile *draft) { return (Sink){append, draft}; }

void draft_file_replay(const DraftFile *draft, off_t skipped, Sink sink) {
  char block[BLOCK_BYTES];
  off_t stored = draft->length - (off_t)last_block(draft).length;
  while (skipped < stored) {
    ssize_t count = pread(draft->descriptor, block, sizeof block, skipped);
    if (count <= 0) fail_to_write(draft->path, count ? errno : EIO);
    sink.take(sink.state, (Text){block, (size_t)count});
    skipped += count;
  }
  sink.take(sink.state, text_after(last_block(draft), (size_t)(skipped - stored)));
}

void draft_file_complete(const DraftFile *draft) { write_fully(draft->path, draft->descriptor, last_block(draft)); }

int draft_file_close(DraftFile *draft) {
  int cause = draft_file_is_open(draft) && close(draft->descriptor) != 0 ? errno : 0;
  memory_give_back(draft->block, BLOCK_BYTES);
  *draft = (DraftFile){0};
  return cause;
}
