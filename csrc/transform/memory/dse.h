// The pass that erases writes which nothing can read.
#pragma once

#include "transform/pass.h"

extern const Pass dse_pass;
