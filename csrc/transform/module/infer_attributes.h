// The pass that states what a function's body shows: which memory it touches, whether it unwinds, returns or frees,
// and what it does with its pointer parameters.
#pragma once

#include "transform/pass.h"

extern const Pass infer_attributes_pass;
