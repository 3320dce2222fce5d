// The pass that gives an internal function the constants that all its callers pass, and stops them computing the
// arguments that it does not use.
#pragma once

#include "transform/pass.h"

extern const Pass propagate_arguments_pass;
