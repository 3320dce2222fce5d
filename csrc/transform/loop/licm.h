// The pass that moves loop-invariant work out of loops, and keeps in a register what a loop reads and writes in place.
#pragma once

#include "transform/pass.h"

extern const Pass licm_pass;
