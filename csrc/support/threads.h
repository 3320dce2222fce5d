// Independent pieces of work on several threads.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "support/base.h"

enum { MAX_JOBS = 64 };

// The processors that this process may use, at most MAX_JOBS.
uint32_t available_jobs(void);

// How many threads repay an amount of work, given the least that repays two.
uint32_t jobs_for(uint64_t work, uint64_t least_shared);

typedef void Work(void *state, uint32_t job, size_t index);

// Calls `work` once for each index below `count`, handing them out in order. `job` is below `jobs` and names the
// thread; job 0 is the caller, which takes index 0. If calls fail, this fails with the error of the lowest index, as
// one thread would.
void parallel_for(uint32_t jobs, size_t count, Work *work, void *state);

// The same for several loops in a row, whose threads stay ready between them.
typedef struct Crew Crew;
void with_crew(uint32_t jobs, void (*body)(Crew *crew, void *state), void *state);
void crew_for(Crew *crew, size_t count, Work *work, void *state);

// One thread waits until another has added to a word.
void await_change(atomic_uint *word, unsigned seen);
void change_and_wake(atomic_uint *word, int step);

// A monotonic clock.
uint64_t nanoseconds_now(void);
// Like `await_change`, it stays awake through a short wait.
void take_lock(pthread_mutex_t *lock);
