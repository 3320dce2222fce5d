// Peephole optimization: compiled rules, and the transforms that are not tree patterns, run to a fixed point.
#pragma once

#include "transform/pass.h"

extern const Pass instcombine_pass;
