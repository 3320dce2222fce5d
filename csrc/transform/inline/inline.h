// The passes that choose which calls to inline.
#pragma once

#include "transform/pass.h"

// Considers each direct call of the run's function, and the calls that inlining it brings in.
extern const Pass inline_pass;
// Considers the calls that are the last reference to a function which can then be removed. It works from callers down,
// so that the end of a long chain is copied once.
extern const Pass inline_last_calls_pass;
