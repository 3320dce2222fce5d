// Changes to the control-flow graph that come before the numbering. None makes any path longer.
#pragma once

#include "transform/gvn/state.h"

// Leaves no unreachable block. Returns whether it changed the function.
bool tidy_blocks(PassRun *run, bool may_rotate);
