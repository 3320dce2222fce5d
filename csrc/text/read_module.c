// Reads a whole module: the outline, the tails of globals, the metadata, the bodies, and last what depends on all of
// them. The result and any error are the same for any number of threads.
#include "text/read_module.h"

#include "support/memory.h"
#include "text/metadata.h"
#include "text/origin.h"
#include "text/phrases.h"
#include "text/spool.h"

enum {
  LEAST_SHARED_BYTES = 96 << 10,
  LEAST_SHARED_STREAM_BYTES = 48 << 10,
  TAILS_PER_BATCH = 128,
  NODES_PER_BATCH = 512
};

// Some of the outline's tails, or of the numbered metadata.
typedef struct Portion {
  const Outline *outline;
  size_t first, limit;
} Portion;

static size_t batch_count(size_t count, size_t per_batch) { return (count + per_batch - 1) / per_batch; }

static Portion portion_of(const Outline *outline, size_t count, size_t per_batch, size_t batch) {
  return (Portion){outline, batch * per_batch, MIN((batch + 1) * per_batch, count)};
}

static void parse_tails(Parser *parser, void *state) {
  const Portion *portion = state;
  for (size_t index = portion->first; index < portion->limit; index++) {
    ArenaMark mark = arena_mark(&parser->scratch);
    parse_tail_again(parser, portion->outline, &portion->outline->tails.items[index]);
    arena_release(&parser->scratch, mark);
  }
}

static void parse_tail_batch(void *state, uint32_t job, size_t index) {
  Reader *reader = state;
  const Outline *outline = &reader->outline;
  Portion portion = portion_of(outline, outline->tails.count, TAILS_PER_BATCH, index);
  parser_run(&reader->jobs[job].parser, reader->source.bytes, parse_tails, &portion);
}

static void check_globals_and_use_orders(Parser *parser, void *state) {
  const Outline *outline = state;
  check_globals(parser, outline);
  for (uint32_t index = 0; index < outline->use_orders.count; index++) {
    advance(parser, outline->use_orders.items[index]);
    parse_global_use_order(parser);
  }
}

static void parse_nodes(Parser *parser, void *state) {
  const Portion *portion = state;
  for (size_t index = portion->first; index < portion->limit; index++) {
    Metadata *node = parser->module->metadata.items[index];
    advance(parser, node->text.bytes);
    parse_metadata_definition(parser, node);
  }
}

static void check_globals_or_parse_nodes(void *state, uint32_t job, size_t index) {
  Reader *reader = state;
  Outline *outline = &reader->outline;
  Parser *parser = &reader->jobs[job].parser;
  if (index == 0) {
    parser_run(parser, reader->source.bytes, check_globals_and_use_orders, outline);
    return;
  }
  Portion portion = portion_of(outline, reader->module->metadata.count, NODES_PER_BATCH, index - 1);
  parser_run(parser, reader->source.bytes, parse_nodes, &portion);
}

static void read_module_flag(Module *module, Metadata *flag) {
  uint128 value;
  Text name = metadata_string(metadata_node_at(flag, 1));
  if (text_equal(name, TEXT("SemanticInterposition")))
    module->has_semantic_interposition = metadata_int_at(flag, 2, &value) && value;
  if (text_equal(name, TEXT("eh-asynch"))) module->has_asynchronous_exceptions = true;
}

// A module linked from several compilers' output needs the newest of them.
static void read_identification(Reader *reader, Metadata *node) {
  uint32_t version = llvm_version_of(metadata_string(metadata_node_at(node, 0)));
  reader->identified_version = MAX(reader->identified_version, version);
}

static void parse_named_metadata(Parser *parser, Reader *reader) {
  const char *start = parser->at;
  Text name = parse_metadata_name(parser);
  expect_char(parser, '=');
  expect_char(parser, '!');
  for (bool more = open_list(parser, '{', '}'); more; more = continue_list(parser, '}')) {
    Metadata *node = parse_metadata_node(parser);
    if (text_equal(name, TEXT("!llvm.ident"))) read_identification(reader, node);
    if (text_equal(name, TEXT("!llvm.module.flags"))) read_module_flag(parser->module, node);
  }
  carry_line(parser, &parser->text->named_metadata, start);
}

static void parse_all_named_metadata(Parser *parser, void *state) {
  Reader *reader = state;
  for (uint32_t index = 0; index < reader->outline.named_metadata.count; index++) {
    advance(parser, reader->outline.named_metadata.items[index]);
    parse_named_metadata(parser, reader);
  }
  uint32_t version = reader->options.llvm_version ? reader->options.llvm_version : reader->identified_version;
  if (version) reader->module->llvm_version = version;
}

// The intrinsics that the text calls without a declaration come before those that a stream's passes have asked for.
static void list_requested_functions(Module *module) {
  const Global *last_read = module->functions.last;
  module_apply_requests(module);
  const Global *last_listed = module->functions.last;
  for (Global *next = last_read ? last_read->next : NULL; next;) {
    Global *global = next;
    next = global == last_listed ? NULL : global->next;
    if (((Function *)global)->is_implicit) continue;
    module_remove(module, global);
    module_add(module, global);
  }
}

static const char *earlier_of(const char *a, const char *b) { return a && (!b || a < b) ? a : b; }

static void apply_findings(Parser *parser, void *state) {
  Reader *reader = state;
  Module *module = reader->module;
  const char *debug_call = NULL, *debug_record = NULL;
  for (uint32_t job = 0; job < reader->job_count; job++) {
    Parser *other = &reader->jobs[job].parser;
    pin_mentioned_globals(other);
    while (other->undeclared.count) as_function(POP(&other->undeclared))->is_implicit = true;
    module->had_typed_pointers |= other->typed_pointer_count > 0;
    parser->text->debug_call_kinds |= reader->jobs[job].printer.debug_call_kinds;
    debug_call = earlier_of(debug_call, other->first_debug_call);
    debug_record = earlier_of(debug_record, other->first_debug_record);
  }
  if (debug_call && debug_record)
    parse_error(parser, MAX(debug_call, debug_record), "a module cannot have both debug intrinsics and debug records");
  module->has_debug_intrinsics = debug_call || (!debug_record && module->llvm_version < FIRST_WITH_DEBUG_RECORDS);
  if (parser->text->spool) parser->text->spool->is_head_stale = module->has_alignment_requests;
  list_requested_functions(module);
}

static void start_jobs(Reader *reader) {
  Module *module = reader->module;
  size_t jobs = reader->options.jobs, length = reader->source.length;
  if (!jobs) jobs = jobs_for(length, reader->options.stream ? LEAST_SHARED_STREAM_BYTES : LEAST_SHARED_BYTES);
  if (jobs == 1 && length >= LARGE_SOURCE) memory_prefer_huge_pages();
  if (jobs > 1 && length >= LARGE_SOURCE / 2) memory_stock_huge_pages(length + 2 * (size_t)HUGE_PAGE);
  while (reader->job_count < MIN(jobs, (size_t)MAX_JOBS)) {
    ReadJob *job = &reader->jobs[reader->job_count];
    *job = (ReadJob){.printer = {.out = &job->buffer, .module = module}};
    Worker *worker = &module->workers[reader->job_count++];
    parser_start(&job->parser, module, worker, reader->source, module->name);
    job->parser.phrases = NEW_ARRAY(&job->parser.arena, Phrase, PHRASE_COUNT);
  }
}

static void start_stream(Reader *reader) {
  const BodyStream *stream = reader->options.stream;
  if (stream && !stream->start(stream->state, reader->job_count)) reader->options.stream = NULL;
}

// The calling thread starts the stream and then scouts, while another makes the first pass.
static void take_first_step(void *state, uint32_t job, size_t index) {
  (void)job;
  Reader *reader = state;
  Outline *outline = &reader->outline;
  if (index == 0) {
    start_stream(reader);
    if (reader->job_count > 1) scout_ahead(&outline->scout, &reader->jobs[1].parser);
    const BodyStream *stream = reader->options.stream;
    for (uint32_t other = 1; stream && other < reader->job_count && !reader->is_outlined; other++)
      stream->prepare(stream->state, other);
    return;
  }
  parser_run(&reader->jobs[0].parser, reader->source.bytes, parse_outline, outline);
  scout_recall(&outline->scout);
  reader->is_outlined = true;
}

static void read_parts(Crew *crew, void *state) {
  Reader *reader = state;
  reader->crew = crew;
  Parser *first = &reader->jobs[0].parser;
  const Outline *outline = &reader->outline;
  const char *start = reader->source.bytes;
  crew_for(crew, 2, take_first_step, reader);
  if (!reader->options.stream) source_detach(&reader->module->text->source, reader->module->name);
  crew_for(crew, batch_count(outline->tails.count, TAILS_PER_BATCH), parse_tail_batch, reader);
  crew_for(crew, 1 + batch_count(reader->module->metadata.count, NODES_PER_BATCH), check_globals_or_parse_nodes,
           reader);
  parser_run(first, start, parse_all_named_metadata, reader);
  read_bodies(reader);
  parser_run(first, start, apply_findings, reader);
}

static void start_and_read(void *state) {
  Reader *reader = state;
  start_jobs(reader);
  with_crew(reader->job_count, read_parts, reader);
}

static void read_source(Module *module, ReadOptions options) {
  Text source = {module->text->source.bytes, module->text->source.length};
  if (text_starts_with(source, TEXT("BC\xC0\xDE")) || text_starts_with(source, TEXT("\xDE\xC0\x17\x0B")))
    fail(ERROR_INPUT, "%.*s:1:1: error: this is LLVM bitcode; turn it into text with llvm-dis",
         PATH_ARGS(module->name));
  if (text_starts_with(source, TEXT("\xEF\xBB\xBF"))) source = text_after(source, 3);

  ReadJob jobs[MAX_JOBS];
  Reader reader = {.module = module, .source = source, .options = options, .jobs = jobs};
  Error error;
  bool succeeded = guarded(start_and_read, &reader, &error);
  for (uint32_t job = 0; job < reader.job_count; job++) {
    parser_free(&jobs[job].parser);
    arena_free(&jobs[job].spare_nodes);
    buffer_free(&jobs[job].buffer);
    printer_free(&jobs[job].printer);
  }
  if (!succeeded && module->text->spool) spool_free(module->text->spool);
  source_check(&module->text->source, module->name);
  if (!succeeded) fail_again(&error);
}

void read_text(Module *module, Text source, ReadOptions options) {
  source_copy(&module_text(module)->source, module->name, source);
  read_source(module, options);
}

void read_buffer(Module *module, Buffer *source, ReadOptions options) {
  source_take(&module_text(module)->source, module->name, source);
  read_source(module, options);
}

void read_file(Module *module, const char *path, ReadOptions options) {
  source_load(&module_text(module)->source, module->name, path, options.stream);
  read_source(module, options);
}
