// Writes a module as a sequence of batches. Each thread formats a batch into its own buffer and waits for its turn at
// the sink, so the bytes are the same for any number of threads. Globals keep the order of the text, since numbered
// ones must.
#include "support/mapped_file.h"
#include "support/output_file.h"
#include "text/printer.h"

// A batch is about this many instructions, so that its text stays in the cache.
enum {
  BATCH_WEIGHT = 4096,
  BYTES_PER_WEIGHT = 48,
  BATCH_BYTES = BATCH_WEIGHT * BYTES_PER_WEIGHT,
  LINE_WEIGHT = 3,
  NODES_PER_BATCH = BATCH_WEIGHT / LINE_WEIGHT,
  BATCHES_PER_JOB = 8
};

typedef struct Job {
  _Alignas(64) Printer printer;
  Buffer buffer;
} Job;

// The batches of globals come first, then one of attribute groups and named metadata, then those of numbered metadata.
typedef struct Writer {
  Module *module;
  const ModuleText *text;
  void (*sink)(void *state, Text piece);
  void *state;
  uint32_t wanted_jobs, job_count;
  bool has_started;
  Job *jobs;
  Arena arena;
  VECTOR(const Global *) globals;
  VECTOR(uint32_t) batch_ends; // In `globals`.

  pthread_mutex_t lock; // Guards the two below.
  pthread_cond_t turn_changed;
  size_t turn;
  bool has_failed;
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

static void plan_batches(Writer *writer) {
  const Global *variable = writer->module->variables.first, *function = writer->module->functions.first;
  uint64_t weight = 0;
  while (variable || function) {
    const Global **next = variable && (!function || variable->id < function->id) ? &variable : &function;
    const Global *global = *next;
    *next = global->next;
    if (!is_written(writer, global)) continue;
    PUSH(&writer->arena, &writer->globals, global);
    weight += weight_of(global);
    if (weight < BATCH_WEIGHT) continue;
    PUSH(&writer->arena, &writer->batch_ends, writer->globals.count);
    weight = 0;
  }
  PUSH(&writer->arena, &writer->batch_ends, writer->globals.count);
}

// Each section starts with an empty line, which the first of them does not need.
static void flush(Writer *writer, Printer *printer) {
  finish_output(printer);
  Text piece = buffer_text(printer->out);
  printer->out->length = 0;
  if (!writer->has_started && text_starts_with(piece, TEXT("\n"))) piece = text_after(piece, 1);
  if (!piece.length) return;
  writer->has_started = true;
  writer->sink(writer->state, piece);
}

// Only for the thread whose turn it is.
static void flush_if_full(Writer *writer, Printer *printer) {
  if (printer->at && printer->at - printer->out->bytes > BATCH_BYTES) flush(writer, printer);
}

static void put_lines(Writer *writer, Printer *printer, const TextVector *lines) {
  if (lines->count) put_char(printer, '\n');
  for (uint32_t index = 0; index < lines->count; index++) {
    put_text(printer, lines->items[index]);
    put_char(printer, '\n');
    flush_if_full(writer, printer);
  }
}

static void put_target_property(Printer *printer, Text start, Text value) {
  if (!value.length) return;
  put_text(printer, start);
  put_quoted(printer, value);
  put_char(printer, '\n');
}

static void put_type_definition(Printer *printer, Text spelling, const Type *type) {
  put_text(printer, spelling);
  PUT(printer, " = type ");
  if (!text_equal(spelling, type->spelling)) {
    put_type(printer, type);
  } else if (type->is_opaque) {
    PUT(printer, "opaque");
  } else {
    put_string(printer, type->is_packed ? "<{" : "{");
    for (uint64_t index = 0; index < type->count; index++) {
      put_text(printer, index ? TEXT(", ") : TEXT(" "));
      put_type(printer, type->members[index]);
    }
    if (type->count) put_char(printer, ' ');
    put_string(printer, type->is_packed ? "}>" : "}");
  }
  put_char(printer, '\n');
}

static void put_preamble(Writer *writer, Printer *printer) {
  const ModuleText *text = writer->text;
  const Module *module = printer->module;
  if (text->source_name.length) {
    PUT(printer, "source_filename = ");
    put_text(printer, text->source_name);
    put_char(printer, '\n');
  }
  if (has_written_layout(module, text))
    put_target_property(printer, TEXT("target datalayout = "), module->layout.spelling);
  put_target_property(printer, TEXT("target triple = "), module->triple);
  put_lines(writer, printer, &text->assembly);
  if (text->types.count || module->named_types.count) put_char(printer, '\n');
  for (uint32_t index = 0; index < text->types.count; index++)
    put_type_definition(printer, text->types.items[index]->spelling, text->types.items[index]->type);
  for (uint32_t index = text->read_struct_count; index < module->named_types.count; index++)
    put_type_definition(printer, module->named_types.items[index]->spelling, module->named_types.items[index]);
  put_lines(writer, printer, &text->comdats);
}

static void put_globals(Printer *printer, Writer *writer, size_t batch) {
  const Global *const *globals = writer->globals.items;
  if (batch == 0) put_preamble(writer, printer);
  for (uint32_t index = batch ? writer->batch_ends.items[batch - 1] : 0; index < writer->batch_ends.items[batch];
       index++) {
    if (index == 0 || globals[index]->kind == VALUE_FUNCTION || globals[index - 1]->kind == VALUE_FUNCTION)
      put_char(printer, '\n');
    put_global(printer, globals[index]);
    put_char(printer, '\n');
  }
}

// Inside a group the two alignments are written with "=".
static void put_group_member(Printer *printer, Text spelling) {
  if (text_starts_with(spelling, TEXT("align "))) {
    PUT(printer, "align=");
    spelling = text_after(spelling, strlen("align "));
  } else if (text_starts_with(spelling, TEXT("alignstack("))) {
    PUT(printer, "alignstack=");
    spelling = text_after(spelling, strlen("alignstack("));
    spelling.length--;
  }
  put_word(printer, spelling);
}

static void put_groups(Printer *printer, const AttributeGroups *groups) {
  for (uint32_t index = 0; index < groups->count; index++) {
    const AttributeGroup *group = groups->items[index];
    PUT(printer, "attributes ");
    put_text(printer, group->spelling);
    PUT(printer, " = { ");
    for (uint32_t item = 0; item < group->items.count; item++)
      put_group_member(printer, group->items.items[item].spelling);
    PUT(printer, "}\n");
  }
}

static void put_groups_and_named_metadata(Writer *writer, Printer *printer) {
  const ModuleText *text = writer->text;
  if (text->groups.count) put_char(printer, '\n');
  put_groups(printer, &text->groups);
  if (printer->module->uses_own_groups) put_groups(printer, &text->own_groups);
  put_lines(writer, printer, &text->named_metadata);
  if (printer->module->metadata.count) put_char(printer, '\n');
}

static void put_nodes(Printer *printer, size_t batch) {
  const Module *module = printer->module;
  size_t first = batch * NODES_PER_BATCH, limit = MIN(first + NODES_PER_BATCH, module->metadata.count);
  for (size_t index = first; index < limit; index++) {
    const Metadata *node = module->metadata.items[index];
    put_metadata(printer, node);
    PUT(printer, " = ");
    put_metadata_text(printer, node);
    put_char(printer, '\n');
  }
}

// A pass may have made a kind of debug record whose intrinsic the input did not declare.
static void put_debug_declarations(Printer *printer, const Writer *writer) {
  uint32_t kinds = writer->text->debug_call_kinds;
  for (uint32_t job = 0; job < writer->job_count; job++) kinds |= writer->jobs[job].printer.debug_call_kinds;
  for (; kinds; kinds &= kinds - 1) {
    DebugRecordKind kind = (DebugRecordKind)__builtin_ctz(kinds);
    Text spelling = arena_format(&printer->scratch, "@llvm.dbg.%s", debug_record_spellings[kind]);
    if (module_find(writer->module, spelling)) continue;
    PUT(printer, "\ndeclare void ");
    put_text(printer, spelling);
    PUT(printer, "(metadata");
    for (uint32_t index = 1; index < debug_intrinsic_arity(kind); index++) PUT(printer, ", metadata");
    PUT(printer, ")\n");
  }
}

typedef struct Batch {
  Writer *writer;
  Job *job;
  size_t index;
} Batch;

// False if another batch has failed.
static bool await_turn(Writer *writer, size_t index) {
  pthread_mutex_lock(&writer->lock);
  while (writer->turn != index && !writer->has_failed) pthread_cond_wait(&writer->turn_changed, &writer->lock);
  bool has_failed = writer->has_failed;
  pthread_mutex_unlock(&writer->lock);
  return !has_failed;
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
    put_debug_declarations(printer, writer);
    put_groups_and_named_metadata(writer, printer);
  }
  flush(writer, printer);
}

static void write_batch(void *state, uint32_t job, size_t index) {
  Writer *writer = state;
  Error error;
  bool succeeded = guarded(format_and_flush, &(Batch){writer, &writer->jobs[job], index}, &error);
  pthread_mutex_lock(&writer->lock);
  writer->turn++;
  writer->has_failed |= !succeeded;
  pthread_cond_broadcast(&writer->turn_changed);
  pthread_mutex_unlock(&writer->lock);
  if (!succeeded) fail_again(&error);
}

static void write_batches(void *state) {
  Writer *writer = state;
  Module *module = writer->module;
  plan_batches(writer);
  size_t count = writer->batch_ends.count + 1 + (module->metadata.count + NODES_PER_BATCH - 1) / NODES_PER_BATCH;
  size_t jobs = writer->wanted_jobs ? writer->wanted_jobs : MIN(available_jobs(), count / BATCHES_PER_JOB);
  for (jobs = MIN(MAX(jobs, 1U), (size_t)MAX_JOBS); writer->job_count < jobs; writer->job_count++) {
    Job *job = &writer->jobs[writer->job_count];
    *job = (Job){.printer = {.out = &job->buffer, .module = module, .has_debug_calls = module->has_debug_intrinsics}};
  }
  parallel_for(writer->job_count, count, write_batch, writer);
  put_lines(writer, &writer->jobs[0].printer, &writer->text->summaries);
  flush(writer, &writer->jobs[0].printer);
}

void write_module(Module *module, uint32_t jobs, void (*sink)(void *state, Text piece), void *state) {
  Job all_jobs[MAX_JOBS];
  Writer writer = {.module = module,
                   .text = module_text(module),
                   .sink = sink,
                   .state = state,
                   .wanted_jobs = jobs,
                   .jobs = all_jobs,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .turn_changed = PTHREAD_COND_INITIALIZER};
  Error error;
  bool succeeded = guarded(write_batches, &writer, &error);
  for (uint32_t job = 0; job < writer.job_count; job++) {
    printer_free(&all_jobs[job].printer);
    buffer_free(&all_jobs[job].buffer);
  }
  arena_free(&writer.arena);
  if (!succeeded) fail_again(&error);
}

typedef struct FileJob {
  Module *module;
  uint32_t jobs;
} FileJob;

static void produce_module(void *state, OutputFile *file) {
  const FileJob *job = state;
  write_module(job->module, job->jobs, output_file_append, file);
  source_check(&job->module->text->source, job->module->name);
}

void write_file(Module *module, uint32_t jobs, const char *path) {
  Source *source = &module_text(module)->source;
  if (source->storage == SOURCE_MAPPED && mapped_file_is_at(path)) source_detach(source, module->name);
  output_file_create(path, module->name.bytes, produce_module, &(FileJob){module, jobs});
}
