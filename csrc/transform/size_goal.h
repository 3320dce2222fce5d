// Whether a function asks for small code, which the policies of the passes that copy code are told.
#pragma once

#include "ir/function.h"

static inline bool function_optimizes_size(const Function *function) {
  return function_has(function, ATTR_OPT_SIZE) || function_has(function, ATTR_MIN_SIZE);
}
