// The pass that removes the functions, variables and declarations that nothing can reach.
#pragma once

#include "transform/pass.h"

extern const Pass global_dce_pass;
