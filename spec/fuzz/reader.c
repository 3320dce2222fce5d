// A libFuzzer target: any bytes are either refused with a place, or give text that is read back to the same bytes.
#include <stdio.h>
#include <stdlib.h>

#include "text/reader.h"
#include "text/writer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

typedef struct Trip {
  Text input;
  const BodyStream *stream;
  Module *module;
  Buffer output;
} Trip;

static void collect(void *state, Text piece) { buffer_add(state, piece); }

static bool start(void *state, uint32_t jobs) {
  (void)state, (void)jobs;
  return true;
}

static void leave_alone(void *state, Function *const *functions, uint32_t count, uint32_t job) {
  (void)state, (void)functions, (void)count, (void)job;
}

static void read_and_write(void *state) {
  Trip *trip = state;
  trip->module = module_create(TEXT("in"));
  read_text(trip->module, trip->input, (ReadOptions){.jobs = 1, .stream = trip->stream});
  write_module(trip->module, 1, collect, &trip->output);
}

static bool travel(Trip *trip, Error *error) {
  bool succeeded = guarded(read_and_write, trip, error);
  if (trip->module) module_destroy(trip->module);
  return succeeded;
}

static void require(bool condition, const char *complaint) {
  if (condition) return;
  (void)fprintf(stderr, "%s\n", complaint);
  abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  Error error;
  Trip first = {.input = {(const char *)bytes, size}}, second = {.stream = &(BodyStream){start, leave_alone, NULL}};
  if (!travel(&first, &error)) {
    require(error.kind == ERROR_INPUT && strncmp(error.message, "in:", 3) == 0, error.message);
  } else {
    second.input = buffer_text(&first.output);
    require(travel(&second, &error), error.message);
    require(text_equal(second.input, buffer_text(&second.output)), "the second writing differs from the first");
  }
  buffer_free(&first.output);
  buffer_free(&second.output);
  return 0;
}
