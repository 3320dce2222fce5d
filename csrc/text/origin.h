// What a module's text implies about where it comes from and what it is for.
#pragma once

#include "support/base.h"

// The LLVM that an entry of !llvm.ident stands for, or 0.
uint32_t llvm_version_of(Text identification);

// The data layout that LLVM's tools assume for a triple when the text gives none. Empty for an unknown architecture.
Text layout_of_triple(Text triple);
