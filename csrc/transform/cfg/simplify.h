// The pass that simplifies the control-flow graph.
#pragma once

#include "transform/pass.h"

extern const Pass simplifycfg_pass;
extern const RecordType threading_record;

// One part of it, for other passes: where a phi's operand decides its block's branch, the edge goes straight on. The
// blocks that this empties or cuts off are removed, and no others. Returns how many edges it threaded.
uint64_t thread_through_phis(Function *function, Arena *scratch, Hook *should_thread);
