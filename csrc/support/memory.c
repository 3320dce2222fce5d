#include "support/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "support/bits.h"
#include "support/error.h"
#include "support/threads.h"

// One fault on a huge page costs far less than 512 on small ones, and faults are much of a short run. So a large block
// has huge pages of its own, and middling ones share a slab, which is one such page. Until much is needed, though,
// both have small pages: a virtual machine may have handed its free huge ones back to its host, and fetching one then
// takes as long as a whole short run.
#ifdef MOONPASS_SANITIZE
#define SHARES_SLAB_FROM SIZE_MAX
#define HUGE_FROM SIZE_MAX
#else
#define SHARES_SLAB_FROM (64 << 10)
#define HUGE_FROM (HUGE_PAGE / 2)
#endif

enum { LITTLE_MEMORY = 32 << 20, MOST_STOCKED = 4 };

typedef struct Slab {
  _Alignas(64) size_t used;
  size_t live_blocks;
} Slab;

static pthread_mutex_t slab_lock = PTHREAD_MUTEX_INITIALIZER;
static Slab *open_slab, *stock[MOST_STOCKED];
static size_t stock_count;
static atomic_size_t appetite; // What has been mapped so far.
static atomic_long requests_until_failure = -1;

void memory_fail_after(long successes) { requests_until_failure = successes; }

void memory_admit(size_t size) {
  if (size > SIZE_MAX / 4 || (requests_until_failure >= 0 && requests_until_failure-- == 0)) fail_out_of_memory();
}

void memory_prefer_huge_pages(void) { appetite = LITTLE_MEMORY; }

size_t memory_round_up(size_t size) { return size >= HUGE_FROM ? align_up(size, HUGE_PAGE) : size; }

static void *map_huge(size_t size) {
  char *mapped = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return NULL;
  size_t lead = -(uintptr_t)mapped & (HUGE_PAGE - 1);
  if (lead) munmap(mapped, lead);
  munmap(mapped + lead + size, HUGE_PAGE - lead);
  if (atomic_fetch_add(&appetite, size) + size > LITTLE_MEMORY) madvise(mapped + lead, size, MADV_HUGEPAGE);
  return mapped + lead;
}

// Linux keeps the huge pages of an earlier run at hand only for the processor that freed them, so other threads would
// more often have to fetch theirs.
void memory_stock_huge_pages(size_t size) {
  take_lock(&slab_lock);
  while (stock_count < MIN(size / HUGE_PAGE, (size_t)MOST_STOCKED)) {
    Slab *slab = map_huge(HUGE_PAGE);
    if (!slab) break;
    madvise(slab, HUGE_PAGE, MADV_HUGEPAGE);
    slab->used = sizeof(Slab); // The first write faults the page in.
    stock[stock_count++] = slab;
  }
  pthread_mutex_unlock(&slab_lock);
}

static void *take_from_slab(size_t size) {
  void *block = NULL;
  take_lock(&slab_lock);
  if (!open_slab || open_slab->used + size > HUGE_PAGE) {
    open_slab = stock_count ? stock[--stock_count] : map_huge(HUGE_PAGE);
    if (open_slab) open_slab->used = sizeof(Slab);
  }
  if (open_slab) {
    block = (char *)open_slab + open_slab->used;
    open_slab->used += align_up(size, _Alignof(Slab));
    open_slab->live_blocks++;
  }
  pthread_mutex_unlock(&slab_lock);
  return block;
}

// A slab goes with its last block, unless it is the open one, which starts again.
static void give_back_to_slab(char *block) {
  Slab *slab = (Slab *)(block - ((uintptr_t)block & (HUGE_PAGE - 1)));
  take_lock(&slab_lock);
  if (--slab->live_blocks == 0) {
    slab->used = sizeof(Slab);
    if (slab != open_slab) munmap(slab, HUGE_PAGE);
  }
  pthread_mutex_unlock(&slab_lock);
}

void *memory_take(size_t size) {
  memory_admit(size);
  void *block = size >= HUGE_FROM          ? map_huge(memory_round_up(size))
                : size >= SHARES_SLAB_FROM ? take_from_slab(size)
                                           : malloc(size ? size : 1);
  if (!block) fail_out_of_memory();
  return block;
}

void memory_give_back(void *block, size_t size) {
  if (!block || size < SHARES_SLAB_FROM)
    free(block);
  else if (size < HUGE_FROM)
    give_back_to_slab(block);
  else
    munmap(block, memory_round_up(size));
}
