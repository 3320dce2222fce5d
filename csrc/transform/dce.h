// The pass that erases every instruction that no effect depends on.
#pragma once

#include "transform/pass.h"

extern const Pass dce_pass;
