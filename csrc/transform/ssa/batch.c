// Blocks are taken in the preorder of the dominator tree, where what a block dominates is an interval. Phis are sought
// only below the writes that dominate a read, which keeps a nest of loops linear, and planned only when one is read.
#include "transform/ssa/batch.h"

#include <stdlib.h>

#include "ir/dominators.h"

// A block that gives the variable a value: by its last write, or by a phi.
typedef struct SsaSite {
  Block *block;
  Value *value;    // NULL for a phi that is not yet planned.
  bool heads_read; // It is the nearest write that dominates a read in another block.
} SsaSite;

// From `start` up to the next span the variable is as `site` left it. Block n starts at 2n and ends at 2n + 1.
typedef struct SsaSpan {
  uint32_t start, site;
} SsaSpan;

// Site 0 stands above the entry, and gives undef.
enum { UNWRITTEN_SITE, FEW_ACCESSES = 12, DIGIT_BITS = 6, RADIX = 1 << DIGIT_BITS };

typedef struct SortKey {
  uint32_t enter, index;
} SortKey;

static Arena *arena_of(const SsaBatch *batch) { return batch->web.arena; }

SsaBatch ssa_batch(Function *function, Arena *arena) {
  dominators_ensure(function);
  return (SsaBatch){.web = {.function = function, .arena = arena}};
}

static bool access_precedes(const SsaAccess *a, const SsaAccess *b) {
  if (a->block != b->block) return a->block->enter < b->block->enter;
  if (a->place != b->place) return !b->place || (a->place && inst_comes_before(a->place, b->place));
  return a->place ? !a->written && b->written : a->written && !b->written;
}

static int compare_accesses(const void *a, const void *b) { return access_precedes(b, a) - access_precedes(a, b); }

// A stable radix sort, by preorder, of items that start with a pointer to their block.
static void sort_by_block(Arena *arena, void *items, uint32_t count, size_t size) {
  ArenaMark mark = arena_mark(arena);
  SortKey *keys = UNSET_ARRAY(arena, SortKey, count), *sorted = UNSET_ARRAY(arena, SortKey, count);
  const char *old = arena_copy(arena, items, array_bytes(count, size));
  uint32_t all_bits = 0;
  for (uint32_t index = 0; index < count; index++) {
    keys[index] = (SortKey){(*(Block *const *)(old + index * size))->enter, index};
    all_bits |= keys[index].enter;
  }
  for (uint32_t shift = 0; shift < 32 && all_bits >> shift; shift += DIGIT_BITS) {
    uint32_t starts[RADIX + 1] = {0};
    for (uint32_t index = 0; index < count; index++) starts[(keys[index].enter >> shift) % RADIX + 1]++;
    for (uint32_t digit = 1; digit < RADIX; digit++) starts[digit] += starts[digit - 1];
    for (uint32_t index = 0; index < count; index++)
      sorted[starts[(keys[index].enter >> shift) % RADIX]++] = keys[index];
    SortKey *spare = keys;
    keys = sorted;
    sorted = spare;
  }
  for (uint32_t index = 0; index < count; index++)
    memcpy((char *)items + index * size, old + keys[index].index * size, size);
  arena_release(arena, mark);
}

// Gives up past a linear number of moves.
static bool sort_by_insertion(SsaAccess *accesses, uint32_t count) {
  uint64_t moves_left = (uint64_t)count * FEW_ACCESSES;
  for (uint32_t next = 1; next < count; next++) {
    SsaAccess access = accesses[next];
    uint32_t at = next;
    for (; at > 0 && access_precedes(&access, &accesses[at - 1]); at--) accesses[at] = accesses[at - 1];
    accesses[at] = access;
    if (next - at > moves_left) return false;
    moves_left -= next - at;
  }
  return true;
}

// They mostly come in order, at least within each block.
static void sort_accesses(Arena *arena, SsaAccess *accesses, uint32_t count) {
  if (sort_by_insertion(accesses, count)) return;
  sort_by_block(arena, accesses, count, sizeof *accesses);
  if (!sort_by_insertion(accesses, count)) qsort(accesses, count, sizeof *accesses, compare_accesses);
}

static uint32_t drop_unreachable(const Type *type, SsaAccess *accesses, uint32_t count) {
  uint32_t kept = 0;
  for (uint32_t index = 0; index < count; index++) {
    if (block_is_reachable(accesses[index].block))
      accesses[kept++] = accesses[index];
    else if (!accesses[index].written)
      *accesses[index].answer = type->poison;
  }
  return kept;
}

// Answers each read with the nearest write that dominates it, and lists those that a phi may yet come between.
static void find_sites(SsaBatch *batch, const SsaAccess *access, const SsaAccess *end) {
  while (access < end) {
    Block *block = access->block;
    while (batch->open.count > 1 && !block_dominates(batch->sites.items[LAST(&batch->open)].block, block))
      batch->open.count--;
    SsaSite *above = &batch->sites.items[LAST(&batch->open)];
    Value *written = NULL;
    for (; access < end && access->block == block; access++) {
      if (access->written) {
        written = access->written;
      } else if (written) {
        *access->answer = written;
      } else {
        *access->answer = above->value;
        above->heads_read = true;
        PUSH(arena_of(batch), &batch->reads, access);
      }
    }
    if (!written) continue;
    PUSH(arena_of(batch), &batch->open, batch->sites.count);
    PUSH(arena_of(batch), &batch->sites, (SsaSite){.block = block, .value = written});
  }
}

// Every path to a read passes the write that heads it, so only the writes and joins below that one matter.
static void find_joins(SsaBatch *batch) {
  for (uint32_t index = 0; index < batch->sites.count;) {
    const SsaSite *head = &batch->sites.items[index++];
    if (!head->heads_read) continue;
    batch->writers.count = 0;
    for (; index < batch->sites.count; index++) {
      Block *writer = batch->sites.items[index].block;
      if (head->block && !block_dominates(head->block, writer)) break;
      if (writer->dominator) PUSH(arena_of(batch), &batch->writers, writer);
    }
    if (!batch->writers.count) continue;
    if (!batch->frontiers) batch->frontiers = frontiers_compute(batch->web.function, arena_of(batch));
    frontiers_iterate(batch->frontiers, batch->writers.items, batch->writers.count,
                      head->block ? head->block->depth + 1 : 0, &batch->joins);
  }
}

static void close_sites_before(SsaBatch *batch, uint32_t position) {
  while (batch->open.count > 1) {
    uint32_t end = 2 * batch->sites.items[LAST(&batch->open)].block->leave;
    if (end > position) return;
    batch->open.count--;
    PUSH(arena_of(batch), &batch->spans, (SsaSpan){end, LAST(&batch->open)});
  }
}

static void open_site(SsaBatch *batch, uint32_t site, uint32_t position) {
  close_sites_before(batch, position);
  PUSH(arena_of(batch), &batch->open, site);
  PUSH(arena_of(batch), &batch->spans, (SsaSpan){position, site});
}

static void find_spans(SsaBatch *batch) {
  if (batch->joins.count > 1) sort_by_block(arena_of(batch), batch->joins.items, batch->joins.count, sizeof(Block *));
  batch->open.count = 1;
  batch->spans.count = 0;
  PUSH(arena_of(batch), &batch->spans, (SsaSpan){0, UNWRITTEN_SITE});
  uint32_t write = 1, write_limit = batch->sites.count;
  for (uint32_t index = 0; index <= batch->joins.count; index++) {
    Block *join = index < batch->joins.count ? batch->joins.items[index] : NULL;
    for (; write < write_limit && (!join || batch->sites.items[write].block->enter < join->enter); write++)
      open_site(batch, write, 2 * batch->sites.items[write].block->enter + 1);
    if (!join) break;
    PUSH(arena_of(batch), &batch->sites, (SsaSite){.block = join});
    open_site(batch, batch->sites.count - 1, 2 * join->enter);
  }
  close_sites_before(batch, UINT32_MAX);
}

static Value *value_at(SsaBatch *batch, uint32_t position, const Type *type, Text name) {
  const SsaSpan *span = batch->spans.items;
  for (uint32_t count = batch->spans.count; count > 1; count -= count / 2)
    if (span[count / 2].start <= position) span += count / 2;
  SsaSite *site = &batch->sites.items[span->site];
  if (!site->value) site->value = &phi_web_plan(&batch->web, site->block, type, name)->value;
  return site->value;
}

void ssa_batch_solve(SsaBatch *batch, const Type *type, Text name, SsaAccess *accesses, uint32_t count) {
  count = drop_unreachable(type, accesses, count);
  sort_accesses(arena_of(batch), accesses, count);
  batch->sites.count = batch->open.count = batch->reads.count = batch->joins.count = 0;
  PUSH(arena_of(batch), &batch->sites, (SsaSite){.value = type->undef});
  PUSH(arena_of(batch), &batch->open, UNWRITTEN_SITE);
  find_sites(batch, accesses, accesses + count);
  if (!batch->reads.count) return;
  find_joins(batch);
  if (!batch->joins.count) return;

  find_spans(batch);
  uint32_t next_plan = batch->web.plans.count;
  for (uint32_t index = 0; index < batch->reads.count; index++) {
    const SsaAccess *read = batch->reads.items[index];
    *read->answer = value_at(batch, 2 * read->block->enter, type, name);
  }
  for (; next_plan < batch->web.plans.count; next_plan++) {
    PlannedPhi *plan = batch->web.plans.items[next_plan];
    for (uint32_t index = 0; index < plan->block->pred_count; index++) {
      const Block *from = predecessor(plan->block, index);
      plan->operands[index] = block_is_reachable(from) ? value_at(batch, 2 * from->enter + 1, type, name) : NULL;
    }
  }
}

void ssa_batch_settle(SsaBatch *batch, bool reuses_phis) {
  phi_web_absorb_undef(&batch->web);
  phi_web_drop_redundant(&batch->web);
  if (reuses_phis) phi_web_reuse_existing(&batch->web);
}
