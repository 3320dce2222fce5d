// The scout only guesses where bodies start, but from there it skips as the first pass would. A wrong guess is never
// asked for.
#include "text/scout.h"

enum { BYTES_PER_SIGHTING = 256, LEAD_BYTES = 32 << 10 };

static Sighting skip_unseen_body(Parser *parser) {
  const char *start = parser->at;
  parser->has_skipped_block_address = false;
  skip_brackets(parser);
  return (Sighting){start, parser->token_end, parser->has_skipped_block_address};
}

static void look_for_bodies(Parser *parser, void *state) {
  Scout *scout = state;
  Text source = parser->source;
  scout->capacity = (uint32_t)(source.length / BYTES_PER_SIGHTING);
  scout->sightings = UNSET_ARRAY(&parser->arena, Sighting, scout->capacity);
  for (uint32_t count = 0; count < scout->capacity;) {
    size_t from = (size_t)(parser->at - source.bytes),
           reached = atomic_load_explicit(&scout->reached, memory_order_relaxed);
    if (reached >= from) from = reached + LEAD_BYTES;
    if (from >= source.length) return;
    const char *limit = source.bytes + MIN(from + LEAD_BYTES, source.length), *open = source.bytes + from;
    while ((open = memchr(open, '{', (size_t)(limit - open))) && open[1] != '\n' && open[1] != '\r') open++;
    parser->at = open ? open : limit;
    if (!open) continue;
    scout->sightings[count++] = skip_unseen_body(parser);
    // An error would name that string, so the first pass has to meet it.
    if (parser->first_broken_string) return;
    atomic_store_explicit(&scout->count, count, memory_order_release);
  }
}

typedef struct Patrol {
  Scout *scout;
  Parser *parser;
} Patrol;

static void run_patrol(void *state) {
  const Patrol *patrol = state;
  parser_run(patrol->parser, patrol->parser->source.bytes, look_for_bodies, patrol->scout);
}

void scout_ahead(Scout *scout, Parser *parser) {
  Error error;
  parser->is_scanning = true;
  bool succeeded = guarded(run_patrol, &(Patrol){scout, parser}, &error);
  parser->is_scanning = false;
  parser->first_broken_string = NULL;
  if (!succeeded && error.kind != ERROR_INPUT) fail_again(&error);
}

void scout_recall(Scout *scout) { scout->reached = SIZE_MAX / 2; }

Sighting skip_body(Parser *parser, Scout *scout) {
  const char *start = parser->at;
  uint32_t count = atomic_load_explicit(&scout->count, memory_order_acquire);
  while (scout->passed < count && scout->sightings[scout->passed].start < start) scout->passed++;
  if (scout->passed == count || scout->sightings[scout->passed].start != start) {
    atomic_store_explicit(&scout->reached, (size_t)(start - parser->source.bytes), memory_order_relaxed);
    return skip_unseen_body(parser);
  }
  Sighting sighting = scout->sightings[scout->passed];
  advance(parser, sighting.end);
  return sighting;
}
