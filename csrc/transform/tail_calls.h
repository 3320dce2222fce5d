// The pass that marks calls as "tail", so that the code generator may jump to a callee instead of calling it.
#pragma once

#include "transform/pass.h"

extern const Pass tail_calls_pass;
