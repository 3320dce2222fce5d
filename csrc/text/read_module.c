// Reads a whole module: the outline, then the tails of globals, then bodies and metadata on all threads, and last what
// depends on all of them. The result and any error are the same for any number of threads.
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ir/name.h"
#include "support/memory.h"
#include "text/metadata.h"
#include "text/origin.h"
#include "text/outline.h"
#include "text/phrases.h"
#include "text/reader.h"

enum {
  BYTES_PER_JOB = 256 << 10,
  NODES_PER_BATCH = 512,
  FIRST_STREAM_CAPACITY = 256 << 10,
  MAX_SOURCE_GIB = 4, // So that no count of anything in it overflows 32 bits.
};

typedef struct Reader {
  Module *module;
  Text source;
  ReadOptions options;
  Outline outline;
  uint32_t identified_version, parser_count;
  struct {
    _Alignas(64) Parser parser;
  } jobs[MAX_JOBS];
} Reader;

static void parse_tails(Parser *parser, void *state) {
  const Outline *outline = state;
  for (uint32_t index = 0; index < outline->tails.count; index++) {
    ArenaMark mark = arena_mark(&parser->scratch);
    parse_tail_again(parser, outline, &outline->tails.items[index]);
    arena_release(&parser->scratch, mark);
  }
  for (uint32_t index = 0; index < outline->use_orders.count; index++) {
    advance(parser, outline->use_orders.items[index]);
    parse_global_use_order(parser);
  }
}

typedef struct NodeBatch {
  const NodeSource *items;
  size_t count;
} NodeBatch;

static void parse_nodes(Parser *parser, void *state) {
  const NodeBatch *batch = state;
  for (size_t index = 0; index < batch->count; index++) {
    advance(parser, batch->items[index].at);
    parse_metadata_definition(parser, batch->items[index].node);
  }
}

// The bodies come first, and then the batches of metadata.
static void parse_part(void *state, uint32_t job, size_t index) {
  Reader *reader = state;
  Outline *outline = &reader->outline;
  Parser *parser = &reader->jobs[job].parser;
  if (index < outline->bodies.count) {
    parser_run(parser, outline->bodies.items[index].text.bytes, parse_body, &outline->bodies.items[index]);
    return;
  }
  size_t first = (index - outline->bodies.count) * NODES_PER_BATCH;
  NodeBatch batch = {outline->nodes.items + first, MIN(outline->nodes.count - first, (size_t)NODES_PER_BATCH)};
  parser_run(parser, batch.items->at, parse_nodes, &batch);
}

static void read_module_flag(Module *module, Metadata *flag) {
  uint128 value;
  if (text_equal(metadata_string(metadata_node_at(flag, 1)), TEXT("SemanticInterposition")))
    module->has_semantic_interposition = metadata_int_at(flag, 2, &value) && value;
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

// The blocks of a function by their spelling in the text.
static TextMap *index_labels(Parser *parser, const BodySource *body) {
  Arena *scratch = &parser->scratch;
  TextMap *labels = NEW(scratch, TextMap);
  const uint32_t *number = body->block_numbers;
  for (Block *block = body->function->entry; block; block = block->next, number++) {
    Text label =
        block->name ? name_spelling(scratch, '%', name_text(block->name)) : arena_format(scratch, "%%%u", *number);
    *text_map_slot(scratch, labels, label) = block;
  }
  return labels;
}

static void resolve_block_addresses(Parser *parser, Reader *reader) {
  Map bodies = {0}, labels = {0};
  const Mention *unresolved = NULL;
  for (uint32_t job = 0; job < reader->parser_count; job++) {
    const Mentions *mentions = &reader->jobs[job].parser.block_addresses;
    for (uint32_t index = 0; mentions->count && bodies.count < reader->outline.bodies.count; index++) {
      BodySource *body = &reader->outline.bodies.items[index];
      *map_slot(&parser->scratch, &bodies, body->function->id) = body;
    }
    for (uint32_t index = 0; index < mentions->count; index++) {
      const Mention *mention = &mentions->items[index];
      BlockAddress *address = (BlockAddress *)mention->value;
      const BodySource *body = map_get(&bodies, address->function->id);
      void **blocks = map_slot(&parser->scratch, &labels, address->function->id);
      if (body && !*blocks) *blocks = index_labels(parser, body);
      address->block = body ? text_map_get(*blocks, address->label) : NULL;
      if (address->block && address->block->previous)
        address->block->is_address_taken = true;
      else if (!unresolved || mention->at < unresolved->at)
        unresolved = mention;
    }
  }
  if (unresolved)
    parse_error(parser, unresolved->at, "a blockaddress needs a block of that function other than its entry");
}

static const char *earlier_of(const char *a, const char *b) { return a && (!b || a < b) ? a : b; }

static void finish_module(Parser *parser, void *state) {
  Reader *reader = state;
  Module *module = reader->module;
  for (uint32_t index = 0; index < reader->outline.named_metadata.count; index++) {
    advance(parser, reader->outline.named_metadata.items[index]);
    parse_named_metadata(parser, reader);
  }
  check_globals(parser, &reader->outline);
  resolve_block_addresses(parser, reader);
  const char *debug_call = NULL, *debug_record = NULL;
  for (uint32_t job = 0; job < reader->parser_count; job++) {
    Parser *other = &reader->jobs[job].parser;
    pin_mentioned_globals(other);
    module->had_typed_pointers |= other->typed_pointer_count > 0;
    debug_call = earlier_of(debug_call, other->first_debug_call);
    debug_record = earlier_of(debug_record, other->first_debug_record);
  }
  if (debug_call && debug_record)
    parse_error(parser, MAX(debug_call, debug_record), "a module cannot have both debug intrinsics and debug records");
  uint32_t version = reader->options.llvm_version ? reader->options.llvm_version : reader->identified_version;
  if (version) module->llvm_version = version;
  module->has_debug_intrinsics = debug_call || (!debug_record && module->llvm_version < FIRST_WITH_DEBUG_RECORDS);
  parser->text->first_implicit_id = module->global_id_limit;
  module_apply_requests(module);
  parser->text->implicit_id_limit = module->global_id_limit;
}

static void read_parts(void *state) {
  Reader *reader = state;
  Module *module = reader->module;
  Text source = reader->source;
  uint32_t jobs = reader->options.jobs;
  if (!jobs)
    jobs = source.length < 2 * BYTES_PER_JOB ? 1 : (uint32_t)MIN(available_jobs(), source.length / BYTES_PER_JOB);
  for (; reader->parser_count < MIN(jobs, (uint32_t)MAX_JOBS); reader->parser_count++) {
    Parser *parser = &reader->jobs[reader->parser_count].parser;
    parser_start(parser, module, source, module->name);
    parser->worker = &module->workers[reader->parser_count];
  }
  for (uint32_t job = 0; job < reader->parser_count; job++)
    reader->jobs[job].parser.phrases = NEW_ARRAY(&reader->jobs[job].parser.arena, Phrase, PHRASE_COUNT);
  Parser *first = &reader->jobs[0].parser;
  Outline *outline = &reader->outline;
  parser_run(first, source.bytes, parse_outline, outline);
  parser_run(first, source.bytes, parse_tails, outline);
  size_t batch_count = (outline->nodes.count + NODES_PER_BATCH - 1) / NODES_PER_BATCH;
  parallel_for(reader->parser_count, outline->bodies.count + batch_count, parse_part, reader);
  parser_run(first, source.bytes, finish_module, reader);
}

// The module's ModuleText holds `length` bytes of source.
static void read_source(Module *module, size_t length, ReadOptions options) {
  char *bytes = module->text->source;
  memset(bytes + length, 0, SOURCE_PADDING);
  Text source = {bytes, length};
  if (text_starts_with(source, TEXT("BC\xC0\xDE")) || text_starts_with(source, TEXT("\xDE\xC0\x17\x0B")))
    fail(ERROR_INPUT, "%.*s:1:1: error: this is LLVM bitcode; turn it into text with llvm-dis",
         PATH_ARGS(module->name));
  if (text_starts_with(source, TEXT("\xEF\xBB\xBF"))) source = text_after(source, 3);

  Reader reader;
  memset(&reader, 0, offsetof(Reader, jobs));
  reader.module = module;
  reader.source = source;
  reader.options = options;
  Error error;
  bool succeeded = guarded(read_parts, &reader, &error);
  for (uint32_t job = 0; job < reader.parser_count; job++) parser_free(&reader.jobs[job].parser);
  if (!succeeded) fail_again(&error);
}

// Makes room for `length` bytes of source and their padding, and keeps the first `kept`.
static void reserve_source(Module *module, size_t length, size_t kept) {
  if (length >> 30 >= MAX_SOURCE_GIB)
    fail(ERROR_INPUT, "%.*s: error: the input must be smaller than %d GiB", PATH_ARGS(module->name), MAX_SOURCE_GIB);
  ModuleText *text = module_text(module);
  size_t capacity = memory_round_up(length + SOURCE_PADDING);
  char *bytes = memory_take(capacity);
  text_put(bytes, (Text){text->source, kept});
  memory_give_back(text->source, text->source_capacity);
  text->source = bytes;
  text->source_capacity = capacity;
}

void read_text(Module *module, Text source, ReadOptions options) {
  reserve_source(module, source.length, 0);
  text_put(module->text->source, source);
  read_source(module, source.length, options);
}

typedef struct Input {
  Module *module;
  const char *path;
  int descriptor;
  size_t length;
} Input;

static _Noreturn void fail_to_read(const char *path) {
  fail(ERROR_INPUT, "%s: error: cannot read it: %s", path, strerror(errno));
}

// A copy rather than a mapping, so that the file may change or be replaced while the module lives.
static void load_input(void *state) {
  Input *input = state;
  struct stat status;
  bool has_size = fstat(input->descriptor, &status) == 0 && S_ISREG(status.st_mode);
  reserve_source(input->module, has_size ? (size_t)status.st_size + 1 : FIRST_STREAM_CAPACITY, 0);
  for (const ModuleText *text = input->module->text;;) {
    size_t room = text->source_capacity - SOURCE_PADDING - input->length;
    if (!room) {
      reserve_source(input->module, 2 * input->length, input->length);
      continue;
    }
    ssize_t count = read(input->descriptor, text->source + input->length, room);
    if (count == 0) return;
    if (count < 0 && errno != EINTR) fail_to_read(input->path);
    input->length += (size_t)MAX(count, 0);
  }
}

void read_file(Module *module, const char *path, ReadOptions options) {
  bool is_standard = strcmp(path, "-") == 0;
  Input input = {module, path, is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC), 0};
  if (input.descriptor < 0) fail_to_read(path);
  Error error;
  bool succeeded = guarded(load_input, &input, &error);
  if (!is_standard) close(input.descriptor);
  if (!succeeded) fail_again(&error);
  read_source(module, input.length, options);
}
