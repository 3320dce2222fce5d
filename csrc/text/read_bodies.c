// The order in which bodies are read. A blockaddress ties two functions together, so those it concerns are read first
// and stay in memory. Any other body depends on no other, and in a stream lives only until it is printed.
#include "ir/name.h"
#include "text/read_module.h"
#include "text/spool.h"

// A batch's nodes take about four times its text, and should stay in the second-level cache.
enum { LARGE_SHARE = 64, BATCH_BYTES = 64 << 10, MOST_BATCHED_BODIES = 128 };

static void read_once(Parser *parser, BodySource *body) {
  if (!body->is_read) parser_run(parser, body->text.bytes, parse_body, body);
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

// `bodies` maps a function's id to its BodySource.
static void resolve_block_addresses(Parser *parser, void *bodies) {
  Map labels = {0};
  const Mention *unresolved = NULL;
  for (uint32_t index = 0; index < parser->block_addresses.count; index++) {
    const Mention *mention = &parser->block_addresses.items[index];
    BlockAddress *address = (BlockAddress *)mention->value;
    const BodySource *body = map_get(bodies, address->function->id);
    void **blocks = map_slot(&parser->scratch, &labels, address->function->id);
    if (body && !*blocks) *blocks = index_labels(parser, body);
    address->block = body ? text_map_get(*blocks, address->label) : NULL;
    if (address->block && address->block->previous)
      address->block->is_address_taken = true;
    else if (!unresolved || mention->at < unresolved->at)
      unresolved = mention;
  }
  if (unresolved)
    parse_error(parser, unresolved->at, "a blockaddress needs a block of that function other than its entry");
}

// Reads the bodies that have a blockaddress or that one names, and gives each such constant its block.
static void read_addressed_bodies(Reader *reader) {
  Parser *parser = &reader->jobs[0].parser;
  BodySource *first = reader->outline.bodies.items;
  uint32_t count = reader->outline.bodies.count;
  for (uint32_t index = 0; index < count; index++)
    if (first[index].has_block_address) read_once(parser, &first[index]);
  for (uint32_t job = 1; job < reader->job_count; job++)
    for (Mentions *others = &reader->jobs[job].parser.block_addresses; others->count;)
      PUSH(&parser->arena, &parser->block_addresses, POP(others));
  if (!parser->block_addresses.count) return;

  parser->text->has_block_addresses = true;
  Map bodies = {0};
  for (uint32_t index = 0; index < count; index++)
    *map_slot(&parser->arena, &bodies, first[index].function->id) = &first[index];
  for (uint32_t index = 0; index < parser->block_addresses.count; index++) {
    BodySource *body = map_get(&bodies, ((BlockAddress *)parser->block_addresses.items[index].value)->function->id);
    if (body) body->has_block_address = true;
  }
  for (uint32_t index = 0; index < count; index++)
    if (first[index].has_block_address) read_once(parser, &first[index]);
  parser_run(parser, reader->source.bytes, resolve_block_addresses, &bodies);
}

// Bodies go through each step together. Most are tiny, and singly each would find the step's code out of the cache.
typedef struct Batch {
  BodySource **bodies;
  uint32_t count;
} Batch;

typedef struct Turn {
  const BodyStream *stream;
  ReadJob *job;
  Batch batch;
} Turn;

static void read_batch(const Turn *turn) {
  for (uint32_t i = 0; i < turn->batch.count; i++) read_once(&turn->job->parser, turn->batch.bodies[i]);
}

static void transform(const Turn *turn) {
  Parser *parser = &turn->job->parser;
  Function *functions[MOST_BATCHED_BODIES];
  for (uint32_t i = 0; i < turn->batch.count; i++) {
    functions[i] = turn->batch.bodies[i]->function;
    functions[i]->worker = parser->worker;
  }
  turn->stream->transform(turn->stream->state, functions, turn->batch.count, parser->worker->job);
  for (uint32_t i = 0; i < turn->batch.count; i++) functions[i]->worker = &parser->module->workers[0];
}

static void print_batch(const Turn *turn) {
  ReadJob *job = turn->job;
  // A module has only one of the two forms, and a function without either gets none.
  job->printer.has_debug_calls = job->parser.first_debug_call;
  const BodySource *last = turn->batch.bodies[turn->batch.count - 1];
  // A large body is ahead of its turn, and would keep the shelf from being emptied.
  Arena *shelf = last->is_large ? NULL : spool_shelf(job->parser.text->spool, job->parser.worker->job, last->function);
  for (uint32_t i = 0; i < turn->batch.count; i++) {
    const BodySource *body = turn->batch.bodies[i];
    job->buffer.length = 0;
    buffer_reserve(&job->buffer, body->text.length); // Growing step by step would touch twice the memory.
    put_listed_global(&job->printer, NULL, (Global *)body->function);
    finish_output(&job->printer);
    body->function->printed = arena_copy_text(body->is_large ? job->parser.lasting : shelf, buffer_text(&job->buffer));
    atomic_store_explicit(&body->function->is_printed, true, memory_order_release);
  }
}

static void read_transform_and_print(void *state) {
  const Turn *turn = state;
  ReadJob *job = turn->job;
  // The three steps use the same scratch memory in turn.
  Arena *scratch = &job->parser.worker->scratch;
  arena_pass_spares(&job->printer.scratch, &job->parser.scratch);
  read_batch(turn);
  arena_pass_spares(&job->parser.scratch, scratch);
  transform(turn);
  arena_pass_spares(scratch, &job->printer.scratch);
  print_batch(turn);
}

static void exchange_nodes(ReadJob *job) {
  Arena own = job->parser.worker->nodes;
  job->parser.worker->nodes = job->spare_nodes;
  job->spare_nodes = own;
}

static void stream_batch(Turn *turn) {
  Parser *parser = &turn->job->parser;
  exchange_nodes(turn->job);
  parser->lasting = &turn->job->spare_nodes;
  ArenaMark mark = arena_mark(&parser->worker->nodes);
  Error error;
  bool succeeded = guarded(read_transform_and_print, turn, &error);
  for (uint32_t i = 0; i < turn->batch.count; i++) function_forget_body(turn->batch.bodies[i]->function);
  arena_release(&parser->worker->nodes, mark);
  exchange_nodes(turn->job);
  parser->lasting = &parser->worker->nodes;
  if (!succeeded) fail_again(&error);
  spool_advance(parser->text->spool);
}

typedef struct Schedule {
  Reader *reader;
  VECTOR(BodySource *) bodies;
  VECTOR(Batch) batches;
} Schedule;

static void take_batch(void *state, uint32_t job, size_t index) {
  const Schedule *schedule = state;
  Turn turn = {schedule->reader->options.stream, &schedule->reader->jobs[job], schedule->batches.items[index]};
  if (!turn.stream)
    read_batch(&turn);
  else if (turn.batch.bodies[0]->is_read)
    transform(&turn);
  else
    stream_batch(&turn);
}

// With several threads the last batches are smaller, so that all finish together.
static void form_batches(Arena *arena, Schedule *schedule) {
  size_t bytes = 0, left = 0, shares = 4 * (schedule->reader->job_count - 1) + 1;
  for (uint32_t index = 0; index < schedule->bodies.count; index++) left += schedule->bodies.items[index]->text.length;
  for (uint32_t index = 0; index < schedule->bodies.count; index++) {
    BodySource **body = &schedule->bodies.items[index];
    bytes += (*body)->text.length;
    size_t limit = shares == 1 ? BATCH_BYTES : MIN(left / shares + BATCH_BYTES / 16, (size_t)BATCH_BYTES);
    left -= (*body)->text.length;
    if (index == 0 || bytes > limit || LAST(&schedule->batches).count == MOST_BATCHED_BODIES) {
      PUSH(arena, &schedule->batches, (Batch){body, 0});
      bytes = (*body)->text.length;
    }
    LAST(&schedule->batches).count++;
  }
}

// Large bodies come first, from the largest down, so that none is left to run alone at the end.
static void take_bodies(Reader *reader, bool have_block_addresses) {
  Arena *arena = &reader->jobs[0].parser.arena;
  Schedule schedule = {.reader = reader};
  size_t large = reader->source.length / LARGE_SHARE;
  for (uint32_t index = 0; index < reader->outline.bodies.count; index++) {
    BodySource *body = &reader->outline.bodies.items[index];
    if (body->has_block_address != have_block_addresses) continue;
    body->is_large = reader->job_count > 1 && body->text.length > large;
    PUSH(arena, &schedule.bodies, body);
    if (!body->is_large) continue;
    BodySource **place = &LAST(&schedule.bodies);
    for (; place > schedule.bodies.items && place[-1]->text.length < body->text.length; place--) *place = place[-1];
    *place = body;
  }
  form_batches(arena, &schedule);
  crew_for(reader->crew, schedule.batches.count, take_batch, &schedule);
}

static void read_in_best_order(void *state) {
  Reader *reader = state;
  read_addressed_bodies(reader);
  if (reader->options.stream) spool_create(reader->module, reader->options.stream->output);
  // A pass may load a blockaddress from a constant into any body, so those blocks need their last numbers first.
  if (reader->options.stream) take_bodies(reader, true);
  take_bodies(reader, false);
  for (uint32_t index = 0; index < reader->outline.bodies.count; index++) {
    Function *function = reader->outline.bodies.items[index].function;
    function->has_text_body = function->is_printed;
  }
}

// Fails at the first faulty body in the text, if there is one.
static void read_rest_in_text_order(Reader *reader) {
  for (uint32_t index = 0; index < reader->outline.bodies.count; index++) {
    BodySource *body = &reader->outline.bodies.items[index];
    if (body->is_read) continue;
    function_forget_body(body->function);
    read_once(&reader->jobs[0].parser, body);
  }
}

void read_bodies(Reader *reader) {
  Error error;
  if (guarded(read_in_best_order, reader, &error)) return;
  if (error.kind == ERROR_INPUT) read_rest_in_text_order(reader);
  fail_again(&error);
}
