// Value numbering and value-based partial redundancy elimination, after VanDrunen and Hosking.
// Without a "should_insert" hook the pass inserts no computation, and is plain GVN.
#pragma once

#include "transform/pass.h"

extern const Pass gvn_pre_pass;
