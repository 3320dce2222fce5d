// Loads a module's text. Mapping a file is quicker, but only a copy can outlive what happens to the file later.
#include "text/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/mapped_file.h"
#include "support/memory.h"
#include "text/scan.h"

enum {
  SMALLEST_MAPPED = 64 << 10,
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
  if (text.length >= LARGE_SOURCE) memory_prefer_huge_pages();
  reserve(source, text.length);
  source->length = text.length;
  memset(text_put(source->bytes, text), 0, SOURCE_PADDING);
}

void source_take(Source *source, Text name, Buffer *text) {
  check_length(name, text->length);
  if (text->length >= LARGE_SOURCE) memory_prefer_huge_pages();
  memset(buffer_reserve(text, SOURCE_PADDING), 0, SOURCE_PADDING);
  *source = (Source){text->bytes, text->length, text->capacity, SOURCE_TAKEN};
  *text = (Buffer){0};
}

typedef struct Input {
  Source *source;
  Text name;
  int descriptor;
  bool may_map;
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
  if (!input->may_map && length >= LARGE_SOURCE) memory_prefer_huge_pages();
  char *mapped =
      input->may_map && length >= SMALLEST_MAPPED ? mapped_file_open(input->descriptor, length, SOURCE_PADDING) : NULL;
  if (mapped) {
    *source = (Source){mapped, length, length + SOURCE_PADDING, SOURCE_MAPPED};
    return;
  }
  reserve(source, length ? length + 1 : FIRST_STREAM_CAPACITY);
  read_to_end(input);
  memset(source->bytes + source->length, 0, SOURCE_PADDING);
}

void source_load(Source *source, Text name, const char *path, bool may_map) {
  bool is_standard = strcmp(path, "-") == 0;
  Input input = {source, name, is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC), may_map && !is_standard};
  if (input.descriptor < 0) fail_to_read(name);
  Error error;
  bool succeeded = guarded(load_input, &input, &error);
  if (!is_standard) close(input.descriptor);
  if (!succeeded) fail_again(&error);
}

void source_check(const Source *source, Text name) {
  if (source->storage == SOURCE_MAPPED && mapped_file_has_changed())
    fail(ERROR_INPUT, "%.*s: error: it changed while it was being read", PATH_ARGS(name));
}

void source_detach(Source *source, Text name) {
  if (source->storage != SOURCE_MAPPED) return;
  char *copy = mmap(NULL, source->capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (copy == MAP_FAILED) fail_out_of_memory();
  memcpy(copy, source->bytes, source->length);
  if (mremap(copy, source->capacity, source->capacity, MREMAP_MAYMOVE | MREMAP_FIXED, source->bytes) == MAP_FAILED) {
    munmap(copy, source->capacity);
    fail_out_of_memory();
  }
  source_check(source, name);
  mapped_file_close();
  source->storage = SOURCE_DETACHED;
}

void source_free(Source *source) {
  if (source->storage == SOURCE_MAPPED) mapped_file_close();
  if (source->storage == SOURCE_TAKEN)
    memory_give_back(source->bytes, source->capacity);
  else
    munmap(source->bytes, source->capacity);
  *source = (Source){0};
}
