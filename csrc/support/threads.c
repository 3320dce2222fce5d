#include "support/threads.h"

#include <limits.h>
#include <linux/futex.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "support/error.h"

// As much as a main thread usually has, so that what one thread can do, all can.
enum { STACK_BYTES = 8 << 20 };
enum { WAKEFUL_NANOSECONDS = 1000000 };

uint32_t available_jobs(void) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  return (uint32_t)MIN(CPU_COUNT(&allowed), MAX_JOBS);
}

// Each further thread costs the same to start and saves less, so their number goes with the root of the work.
uint32_t jobs_for(uint64_t work, uint64_t least_shared) {
  return work < least_shared ? 1 : MIN((uint32_t)(2 * sqrt((double)work / (double)least_shared)), available_jobs());
}

typedef struct Loop {
  Work *work;
  void *state;
  size_t count;
  atomic_size_t next;
  pthread_mutex_t lock; // Guards the two below.
  size_t failed_index;
  Error error;
} Loop;

typedef struct Member {
  _Alignas(64) Crew *crew;
  uint32_t job;
  Loop *loop;
  size_t index;
  pthread_t thread;
} Member;

struct Crew {
  Member members[MAX_JOBS]; // The first is the caller.
  uint32_t jobs, member_count;
  cpu_set_t processors; // Those that the caller may use.
  _Atomic(Loop *) loop; // NULL once it has no index left.
  atomic_uint calls;    // Rises with each loop, and at the dismissal.
  atomic_uint busy;     // The helpers that may have seen `loop`.
  atomic_bool is_dismissed;
};

// A processor that has gone to sleep is slow to wake, and the wait is usually short.
void await_change(atomic_uint *word, unsigned seen) {
  for (uint64_t bedtime = nanoseconds_now() + WAKEFUL_NANOSECONDS; atomic_load(word) == seen;) {
    if (nanoseconds_now() < bedtime)
      sched_yield();
    else
      syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, NULL);
  }
}

void take_lock(pthread_mutex_t *lock) {
  if (pthread_mutex_trylock(lock) == 0) return;
  for (uint64_t bedtime = nanoseconds_now() + WAKEFUL_NANOSECONDS; nanoseconds_now() < bedtime; sched_yield())
    if (pthread_mutex_trylock(lock) == 0) return;
  pthread_mutex_lock(lock);
}

void change_and_wake(atomic_uint *word, int step) {
  atomic_fetch_add(word, (unsigned)step);
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void take_work(void *state) {
  Member *member = state;
  Loop *loop = member->loop;
  if (member->job == 0) loop->work(loop->state, 0, member->index = 0);
  while ((member->index = atomic_fetch_add_explicit(&loop->next, 1, memory_order_relaxed)) < loop->count)
    loop->work(loop->state, member->job, member->index);
}

// Every index below a failed one has been handed out already, so the lowest failure is always seen.
static void take_part(Member *member, Loop *loop) {
  member->loop = loop;
  Error error;
  if (guarded(take_work, member, &error)) return;
  loop->next = loop->count;
  pthread_mutex_lock(&loop->lock);
  if (member->index < loop->failed_index) {
    loop->failed_index = member->index;
    loop->error = error;
  }
  pthread_mutex_unlock(&loop->lock);
}

static void *run_helper(void *state) {
  Member *member = state;
  Crew *crew = member->crew;
  sched_setaffinity(0, sizeof(cpu_set_t), &crew->processors);
  for (unsigned calls = crew->calls; !crew->is_dismissed; calls = crew->calls) {
    crew->busy++;
    Loop *loop = crew->loop;
    if (loop) take_part(member, loop);
    change_and_wake(&crew->busy, -1);
    await_change(&crew->calls, calls);
  }
  return NULL;
}

// Left to itself, Linux often queues a new thread behind its busy parent for a whole tick, which is much of a run. So
// each starts on another processor, and is then free to move.
static void start_helpers(Crew *crew, size_t wanted) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  if (crew->member_count == 1) sched_getaffinity(0, sizeof(cpu_set_t), &crew->processors);
  cpu_set_t others = crew->processors;
  CPU_CLR(sched_getcpu(), &others);
  if (CPU_COUNT(&others)) pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
  for (; crew->member_count < wanted; crew->member_count++) {
    Member *member = &crew->members[crew->member_count];
    *member = (Member){.crew = crew, .job = crew->member_count};
    if (pthread_create(&member->thread, &attributes, run_helper, member) != 0) break;
  }
  pthread_attr_destroy(&attributes);
}

static void dismiss_helpers(Crew *crew) {
  if (crew->member_count == 1) return;
  crew->is_dismissed = true;
  change_and_wake(&crew->calls, 1);
  uint64_t bedtime = nanoseconds_now() + WAKEFUL_NANOSECONDS;
  for (uint32_t job = 1; job < crew->member_count; job++) {
    int is_busy;
    while ((is_busy = pthread_tryjoin_np(crew->members[job].thread, NULL)) && nanoseconds_now() < bedtime)
      sched_yield();
    if (is_busy) pthread_join(crew->members[job].thread, NULL);
  }
}

void crew_for(Crew *crew, size_t count, Work *work, void *state) {
  size_t wanted = MIN((size_t)crew->jobs, count);
  if (wanted <= 1) {
    for (size_t index = 0; index < count; index++) work(state, 0, index);
    return;
  }
  Loop loop = {.work = work,
               .state = state,
               .count = count,
               .next = 1,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .failed_index = count};
  crew->loop = &loop;
  change_and_wake(&crew->calls, 1);
  if (crew->member_count < wanted) start_helpers(crew, wanted);
  take_part(&crew->members[0], &loop);
  crew->loop = NULL;
  for (unsigned busy; (busy = crew->busy);) await_change(&crew->busy, busy);
  if (loop.failed_index < count) fail_again(&loop.error);
}

typedef struct Engagement {
  Crew *crew;
  void (*body)(Crew *crew, void *state);
  void *state;
} Engagement;

static void run_engagement(void *state) {
  const Engagement *engagement = state;
  engagement->body(engagement->crew, engagement->state);
}

void with_crew(uint32_t jobs, void (*body)(Crew *crew, void *state), void *state) {
  Crew crew = {.jobs = MIN(jobs, (uint32_t)MAX_JOBS), .member_count = 1};
  Error error;
  bool succeeded = guarded(run_engagement, &(Engagement){&crew, body, state}, &error);
  dismiss_helpers(&crew);
  if (!succeeded) fail_again(&error);
}

static void run_one_loop(Crew *crew, void *state) {
  const Loop *loop = state;
  crew_for(crew, loop->count, loop->work, loop->state);
}

void parallel_for(uint32_t jobs, size_t count, Work *work, void *state) {
  with_crew(jobs, run_one_loop, &(Loop){.work = work, .state = state, .count = count});
}

uint64_t nanoseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}
