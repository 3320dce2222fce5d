// Writes a module as a sequence of batches. Each thread formats a batch into its own buffer and waits for its turn at
// the sink, so the bytes are the same for any number of threads.
#include "support/mapped_file.h"
#include "support/output_file.h"
#include "text/spool.h"

// A batch is about this many instructions, so that its text stays in the cache.
enum {
  BATCH_WEIGHT = 4096,
  BYTES_PER_WEIGHT = 48,
  BATCH_BYTES = BATCH_WEIGHT * BYTES_PER_WEIGHT,
  LINE_WEIGHT = 3,
  NODES_PER_BATCH = BATCH_WEIGHT / LINE_WEIGHT,
  LEAST_SHARED_BATCHES = 6
};

typedef struct Job {
  _Alignas(64) Printer printer;
  Buffer buffer;
} Job;

// The batches of globals come first, then one of attribute groups and named metadata, then those of numbered metadata.
typedef struct Writer {
  Module *module;
  const ModuleText *text;
  Outlet outlet;
  uint32_t wanted_jobs, job_count;
  bool has_written_head;
  Job *jobs;
  Arena arena;
  VECTOR(const Global *) globals;
  VECTOR(uint32_t) batch_ends; // In `globals`.
  atomic_uint turn;
  atomic_bool has_failed;
} Writer;

static bool is_written(const Writer *writer, const Global *global) {
  // LLVM declares these itself, and may give one name several types.
  return writer->module->llvm_version < FIRST_WITH_IMPLICIT_INTRINSICS || global->kind != VALUE_FUNCTION ||
         !((const Function *)global)->is_implicit;
}

static size_t weight_of(const Global *global) {
  const Function *function = as_function(&global->value);
  if (!function) return LINE_WEIGHT;
  return LINE_WEIGHT +
         (function->printed.length ? function->printed.length / BYTES_PER_WEIGHT : function->value_id_limit);
}

static void plan_batches(Writer *writer, GlobalCursor cursor) {
  uint64_t weight = 0;
  for (const Global *global; (global = cursor_take(&cursor));) {
    if (!is_written(writer, global)) continue;
    PUSH(&writer->arena, &writer->globals, global);
    weight += weight_of(global);
    if (weight < BATCH_WEIGHT) continue;
    PUSH(&writer->arena, &writer->batch_ends, writer->globals.count);
    weight = 0;
  }
  PUSH(&writer->arena, &writer->batch_ends, writer->globals.count);
}

static void put_globals(Printer *printer, Writer *writer, size_t batch) {
  const Global *const *globals = writer->globals.items;
  if (batch == 0 && !writer->has_written_head) put_preamble(&writer->outlet, printer);
  for (uint32_t index = batch ? writer->batch_ends.items[batch - 1] : 0; index < writer->batch_ends.items[batch];
       index++)
    put_listed_global(printer, index ? globals[index - 1] : NULL, globals[index]);
}

static void put_nodes(Printer *printer, size_t batch) {
  size_t first = batch * NODES_PER_BATCH;
  put_numbered_metadata(printer, first, MIN(first + NODES_PER_BATCH, printer->module->metadata.count));
}

static uint32_t debug_call_kinds(const Writer *writer) {
  uint32_t kinds = writer->text->debug_call_kinds;
  for (uint32_t job = 0; job < writer->job_count; job++) kinds |= writer->jobs[job].printer.debug_call_kinds;
  return kinds;
}

typedef struct Batch {
  Writer *writer;
  Job *job;
  size_t index;
} Batch;

// False if another batch has failed.
static bool await_turn(Writer *writer, size_t index) {
  for (unsigned turn; (turn = writer->turn) != index && !writer->has_failed;) await_change(&writer->turn, turn);
  return !writer->has_failed;
}

static void format_and_flush(void *state) {
  const Batch *batch = state;
  Writer *writer = batch->writer;
  Printer *printer = &batch->job->printer;
  size_t middle = writer->batch_ends.count;
  // Growing to this size step by step would touch twice the memory.
  if (middle > 1) buffer_reserve(printer->out, 2 * (size_t)BATCH_BYTES);
  if (batch->index < middle) put_globals(printer, writer, batch->index);
  if (batch->index > middle) put_nodes(printer, batch->index - middle - 1);
  if (!await_turn(writer, batch->index)) return;
  // Only now have all functions been written.
  if (batch->index == middle) {
    put_debug_declarations(printer, debug_call_kinds(writer));
    put_groups_and_named_metadata(&writer->outlet, printer);
  }
  outlet_flush(&writer->outlet, printer);
}

static void write_batch(void *state, uint32_t job, size_t index) {
  Writer *writer = state;
  Error error;
  bool succeeded = guarded(format_and_flush, &(Batch){writer, &writer->jobs[job], index}, &error);
  if (!succeeded) writer->has_failed = true;
  change_and_wake(&writer->turn, 1);
  if (!succeeded) fail_again(&error);
}

static void add_job(Writer *writer) {
  Job *job = &writer->jobs[writer->job_count++];
  Module *module = writer->module;
  *job = (Job){.printer = {.out = &job->buffer, .module = module, .has_debug_calls = module->has_debug_intrinsics}};
}

// Sends what a stream has spooled, unless the sink has taken the draft itself. Gives the place to go on from.
static GlobalCursor write_spooled(Writer *writer) {
  const Spool *spool = writer->text->spool;
  if (!spool || !spool->has_head) return cursor_at_start(writer->module);
  if (draft_file_is_open(&spool->draft)) {
    write_head(&writer->outlet, &writer->jobs[0].printer);
    draft_file_replay(&spool->draft, spool->head_length, writer->outlet.sink);
  }
  writer->has_written_head = true;
  writer->outlet.has_started = spool->outlet.has_started;
  GlobalCursor cursor = spool->unwritten;
  // Passes may have added declarations since the spool came to the end of the list.
  if (!cursor.function) cursor.function = spool->last_written->next;
  return cursor;
}

static void write_batches(void *state) {
  Writer *writer = state;
  add_job(writer);
  plan_batches(writer, write_spooled(writer));
  size_t count =
      writer->batch_ends.count + 1 + (writer->module->metadata.count + NODES_PER_BATCH - 1) / NODES_PER_BATCH;
  uint32_t jobs = writer->wanted_jobs ? writer->wanted_jobs : MAX_JOBS;
  // A stream's threads were asked for with its whole job in mind, of which little may be left.
  if (!writer->wanted_jobs || writer->text->spool) jobs = MIN(jobs, jobs_for(count, LEAST_SHARED_BATCHES));
  while (writer->job_count < MIN(jobs, (uint32_t)MAX_JOBS)) add_job(writer);
  parallel_for(writer->job_count, count, write_batch, writer);
  put_lines(&writer->outlet, &writer->jobs[0].printer, &writer->text->summaries);
  outlet_flush(&writer->outlet, &writer->jobs[0].printer);
}

static void write_module(Module *module, uint32_t jobs, Sink sink) {
  Job all_jobs[MAX_JOBS];
  Writer writer = {
      .module = module, .text = module_text(module), .outlet = {.sink = sink}, .wanted_jobs = jobs, .jobs = all_jobs};
  Error error;
  bool succeeded = guarded(write_batches, &writer, &error);
  for (uint32_t job = 0; job < writer.job_count; job++) {
    printer_free(&all_jobs[job].printer);
    buffer_free(&all_jobs[job].buffer);
  }
  arena_free(&writer.arena);
  if (!succeeded) fail_again(&error);
}

static void append_piece(void *buffer, Text piece) { buffer_add(buffer, piece); }

void write_buffer(Module *module, uint32_t jobs, Buffer *out) {
  size_t length = module_text(module)->source.length;
  buffer_reserve(out, length + length / 8); // Growing step by step would touch twice the memory.
  write_module(module, jobs, (Sink){append_piece, out});
}

typedef struct FileJob {
  Module *module;
  uint32_t jobs;
} FileJob;

static void produce_module(void *state, Sink sink) {
  const FileJob *job = state;
  write_module(job->module, job->jobs, sink);
  source_check(&job->module->text->source, job->module->name);
}

void write_file(Module *module, uint32_t jobs, const char *path) {
  ModuleText *text = module_text(module);
  if (text->source.storage == SOURCE_MAPPED && mapped_file_is_at(path)) source_detach(&text->source, module->name);
  DraftFile *beginning = text->spool && !text->spool->is_head_stale ? &text->spool->draft : NULL;
  output_file_create((Output){path, module->name.bytes, beginning, produce_module, &(FileJob){module, jobs}});
}

void drop_early_output(Module *module) {
  Spool *spool = module_text(module)->spool;
  if (spool) draft_file_close(&spool->draft);
}
