// The pass that lets data go straight to where a copy would have taken it.
#pragma once

#include "transform/pass.h"

extern const Pass memcpy_forward_pass;
