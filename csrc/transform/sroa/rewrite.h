// Gives each partition an alloca of its own, and moves every access there.
#pragma once

#include "transform/sroa/queue.h"
#include "transform/sroa/slices.h"

// Whether splitting would change more than the alloca's name.
bool split_makes_progress(const Survey *survey);

// The survey must have typed partitions and nothing irregular. A partition without an obstacle can then be promoted,
// and a dead one gets no `storage`. Other allocas whose uses changed are queued. Only what stays in memory
// is named, unless `names_all`.
void split_alloca(Survey *survey, AllocaQueue *queue, bool names_all);

// Erases the accesses that the survey found dead. Returns whether there were any.
bool erase_dead_accesses(Survey *survey, AllocaQueue *queue);
