// The pass that simplifies the control-flow graph.
#pragma once

#include "transform/pass.h"

extern const Pass simplifycfg_pass;
