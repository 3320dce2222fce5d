// The scout only guesses where bodies and metadata nodes start, but from there it skips as the first pass would. A
// wrong guess is never asked for.
#include "text/scout.h"

enum { BYTES_PER_SIGHTING = 64, LEAD_BYTES = 32 << 10, REPORT_BYTES = 4 << 10 };

static uint32_t offset_of(const Parser *parser, const char *at) { return (uint32_t)(at - parser->source.bytes); }

static Sighting skip_unseen(Parser *parser) {
  uint32_t start = offset_of(parser, parser->at);
  parser->has_skipped_block_address = false;
  skip_brackets(parser);
  return (Sighting){start, offset_of(parser, parser->token_end), parser->has_skipped_block_address};
}

// The brace that ends a line, unless the next line defines a node. NULL if there is none before `limit`.
static const char *guess_opening(const char *at, const char *limit) {
  const char *line_end = *at == '!' ? at - 1 : memchr(at, '\n', (size_t)(limit - at));
  if (line_end && line_end[1] == '!' && is_digit(line_end[2])) {
    for (at = line_end + 1; at < limit; at++)
      if (*at == '(' || *at == '{') return at;
    return NULL;
  }
  while ((at = memchr(at, '{', (size_t)(limit - at))) && at[1] != '\n' && at[1] != '\r') at++;
  return at;
}

static void look_ahead(Parser *parser, void *state) {
  Scout *scout = state;
  Text source = parser->source;
  scout->capacity = (uint32_t)(source.length / BYTES_PER_SIGHTING);
  scout->sightings = UNSET_ARRAY(&parser->arena, Sighting, scout->capacity);
  for (uint32_t count = 0; count < scout->capacity;) {
    size_t from = offset_of(parser, parser->at), reached = atomic_load_explicit(&scout->reached, memory_order_relaxed);
    if (reached >= from) from = reached + LEAD_BYTES;
    if (from >= source.length) return;
    const char *limit = source.bytes + MIN(from + LEAD_BYTES, source.length);
    const char *open = guess_opening(source.bytes + from, limit);
    parser->at = open ? open : limit;
    if (!open) continue;
    scout->sightings[count++] = skip_unseen(parser);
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
  parser_run(patrol->parser, patrol->parser->source.bytes, look_ahead, patrol->scout);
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

// NULL if there is none at that place.
static const Sighting *find_sighting(Scout *scout, uint32_t start) {
  for (;; scout->passed++) {
    // Each look at the scout's own count takes its cache line away.
    if (scout->passed == scout->known_count)
      scout->known_count = atomic_load_explicit(&scout->count, memory_order_acquire);
    if (scout->passed == scout->known_count) return NULL;
    const Sighting *sighting = &scout->sightings[scout->passed];
    if (sighting->start >= start) return sighting->start == start ? sighting : NULL;
  }
}

bool skip_scouted(Parser *parser, Scout *scout) {
  uint32_t start = offset_of(parser, parser->at);
  const Sighting *sighting = find_sighting(scout, start);
  if (sighting) {
    advance(parser, parser->source.bytes + sighting->end);
    return sighting->has_block_address;
  }
  if (start / REPORT_BYTES != scout->reported / REPORT_BYTES)
    atomic_store_explicit(&scout->reached, scout->reported = start, memory_order_relaxed);
  return skip_unseen(parser).has_block_address;
}
