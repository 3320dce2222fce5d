// Loads a module's text. Reading it into huge pages costs no more than mapping it would, and the copy is safe from
// whatever happens to the file later.
#include "text/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/memory.h"
#include "text/scan.h"

enum {
  FIRST_STREAM_CAPACITY = 256 << 10,
  MAX_SOURCE_GIB = 4, // So that no count of anything in it overflows 32 bits.
};

static void check_length(Text name, size_t length) {
  if (length >> 30 >= MAX_SOURCE_GIB)
    fail(ERROR_INPUT, "%.*s: error: the input must be smaller than %d GiB", PATH_ARGS(name), MAX_SOURCE_GIB);
}

static void reserve(Source *source, size_t length) {
  size_t capacity = memory_round_up(length + SOURCE_PADDING);
  char *bytes = memory_take(capacity);
  text_put(bytes, (Text){source->bytes, source->length});
  memory_give_back(source->bytes, source->capacity);
  source->bytes = bytes;
  source->capacity = capacity;
}

void source_copy(Source *source, Text name, Text text) {
  check_length(name, text.length);
  reserve(source, text.length);
  source->length = text.length;
  memset(text_put(source->bytes, text), 0, SOURCE_PADDING);
}

typedef struct Input {
  Source *source;
  Text name;
  int descriptor;
} Input;

static _Noreturn void fail_to_read(Text name) {
  fail(ERROR_INPUT, "%.*s: error: cannot read it: %s", PATH_ARGS(name), strerror(errno));
}

static void read_to_end(const Input *input) {
  for (Source *source = input->source;;) {
    check_length(input->name, source->length);
    if (source->length + SOURCE_PADDING == source->capacity) reserve(source, 2 * source->length);
    ssize_t count =
        read(input->descriptor, source->bytes + source->length, source->capacity - SOURCE_PADDING - source->length);
    if (count == 0) return;
    if (count < 0 && errno != EINTR) fail_to_read(input->name);
    source->length += (size_t)MAX(count, 0);
  }
}

static void load_input(void *state) {
  const Input *input = state;
  Source *source = input->source;
  struct stat status;
  size_t length = fstat(input->descriptor, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
  check_length(input->name, length);
  reserve(source, length ? length + 1 : FIRST_STREAM_CAPACITY);
  read_to_end(input);
  memset(source->bytes + source->length, 0, SOURCE_PADDING);
}

void source_load(Source *source, Text name, const char *path) {
  bool is_standard = strcmp(path, "-") == 0;
  Input input = {source, name, is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC)};
  if (input.descriptor < 0) fail_to_read(name);
  Error error;
  bool succeeded = guarded(load_input, &input, &error);
  if (!is_standard) close(input.descriptor);
  if (!succeeded) fail_again(&error);
}

void source_free(Source *source) {
  memory_give_back(source->bytes, source->capacity);
  *source = (Source){0};
}
