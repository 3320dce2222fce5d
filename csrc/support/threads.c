#include "support/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

#include "support/error.h"

// As much as a main thread usually has, so that what one thread can do, all can.
enum { STACK_BYTES = 8 << 20 };
enum { WAKEFUL_NANOSECONDS = 1000000 };

uint32_t available_jobs(void) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  return (uint32_t)MIN(CPU_COUNT(&allowed), MAX_JOBS);
}

typedef struct Team {
  void (*work)(void *state, uint32_t job, size_t index);
  void *state;
  size_t count;
  cpu_set_t processors; // Those that the caller may use.
  atomic_size_t next;
  pthread_mutex_t lock; // Guards the two below.
  size_t failed_index;
  Error error;
} Team;

typedef struct Member {
  _Alignas(64) Team *team;
  uint32_t job;
  size_t index;
  pthread_t thread;
} Member;

static void take_work(void *state) {
  Member *member = state;
  Team *team = member->team;
  if (member->job == 0) team->work(team->state, 0, member->index = 0);
  while ((member->index = atomic_fetch_add_explicit(&team->next, 1, memory_order_relaxed)) < team->count)
    team->work(team->state, member->job, member->index);
}

// Every index below a failed one has been handed out already, so the lowest failure is always seen.
static void *run_member(void *state) {
  Member *member = state;
  Team *team = member->team;
  Error error;
  if (guarded(take_work, member, &error)) return NULL;
  team->next = team->count;
  pthread_mutex_lock(&team->lock);
  if (member->index < team->failed_index) {
    team->failed_index = member->index;
    team->error = error;
  }
  pthread_mutex_unlock(&team->lock);
  return NULL;
}

static void *run_helper(void *state) {
  const Member *member = state;
  sched_setaffinity(0, sizeof(cpu_set_t), &member->team->processors);
  return run_member(state);
}

// Left to itself, Linux often queues a new thread behind its busy parent for a whole tick, which is much of a run. So
// each starts on another processor, and is then free to move. Returns how many members there are, the caller included.
static uint32_t start_helpers(Team *team, Member *members, size_t wanted) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  sched_getaffinity(0, sizeof(cpu_set_t), &team->processors);
  cpu_set_t others = team->processors;
  CPU_CLR(sched_getcpu(), &others);
  if (CPU_COUNT(&others)) pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
  uint32_t started = 1;
  while (started < wanted && pthread_create(&members[started].thread, &attributes, run_helper, &members[started]) == 0)
    started++;
  pthread_attr_destroy(&attributes);
  return started;
}

// A processor that has gone to sleep is slow to wake, and the wait is usually short.
static void join_helpers(const Member *members, uint32_t count) {
  uint64_t bedtime = nanoseconds_now() + WAKEFUL_NANOSECONDS;
  for (uint32_t job = 1; job < count; job++) {
    int is_busy;
    while ((is_busy = pthread_tryjoin_np(members[job].thread, NULL)) && nanoseconds_now() < bedtime) sched_yield();
    if (is_busy) pthread_join(members[job].thread, NULL);
  }
}

void parallel_for(uint32_t jobs, size_t count, void (*work)(void *state, uint32_t job, size_t index), void *state) {
  size_t wanted = MIN(MIN(jobs, (size_t)MAX_JOBS), count);
  if (wanted <= 1) {
    for (size_t index = 0; index < count; index++) work(state, 0, index);
    return;
  }
  Team team = {.work = work,
               .state = state,
               .count = count,
               .next = 1,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .failed_index = count};
  Member members[MAX_JOBS];
  for (uint32_t job = 0; job < wanted; job++) members[job] = (Member){.team = &team, .job = job};
  uint32_t started = start_helpers(&team, members, wanted);
  run_member(&members[0]);
  join_helpers(members, started);
  if (team.failed_index < count) fail_again(&team.error);
}

uint64_t nanoseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}
