#include "support/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "support/bits.h"
#include "support/error.h"

// One fault on a huge page costs far less than 512 on small ones, and faults are much of a short run.
#ifdef MOONPASS_SANITIZE
#define HUGE_FROM SIZE_MAX
#else
#define HUGE_FROM HUGE_PAGE
#endif

static atomic_long requests_until_failure = -1;

void memory_fail_after(long successes) { requests_until_failure = successes; }

size_t memory_round_up(size_t size) { return size >= HUGE_FROM ? align_up(size, HUGE_PAGE) : size; }

static void *map_huge(size_t size) {
  char *mapped = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return NULL;
  size_t lead = -(uintptr_t)mapped & (HUGE_PAGE - 1);
  if (lead) munmap(mapped, lead);
  munmap(mapped + lead + size, HUGE_PAGE - lead);
#ifdef MADV_HUGEPAGE
  madvise(mapped + lead, size, MADV_HUGEPAGE);
#endif
  return mapped + lead;
}

void *memory_take(size_t size) {
  if (size > SIZE_MAX / 2 || (requests_until_failure >= 0 && requests_until_failure-- == 0)) fail_out_of_memory();
  void *block = size >= HUGE_FROM ? map_huge(memory_round_up(size)) : malloc(size ? size : 1);
  if (!block) fail_out_of_memory();
  return block;
}

void memory_give_back(void *block, size_t size) {
  if (block && size >= HUGE_FROM)
    munmap(block, memory_round_up(size));
  else
    free(block);
}
