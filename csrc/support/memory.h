// The only source of heap memory, so that large blocks get huge pages and a test can fail each request in turn.
#pragma once

#include "support/base.h"

enum { HUGE_PAGE = 2 << 20 };

// Rounds a request up to the size that `memory_take` would reserve anyway.
size_t memory_round_up(size_t size);

// A hint that much will soon be taken.
void memory_prefer_huge_pages(void);
// Has about that much ready in huge pages, for threads that the caller is about to start.
void memory_stock_huge_pages(size_t size);

// Uninitialised; fails with ERROR_MEMORY.
void *memory_take(size_t size);

// `size` is the one it was taken with. NULL is allowed.
void memory_give_back(void *block, size_t size);

// Counts a request, and fails with ERROR_MEMORY if it is absurdly large or the one that a test has chosen.
void memory_admit(size_t size);

// Makes the request after `successes` more fail, once. A negative count turns this off.
void memory_fail_after(long successes);
