// Private to ir/: sizes and alignments of one type.
#pragma once

#include "ir/type.h"

// Computes its depth, sizes, offsets and alignments from those of its parts.
void type_lay_out(Type *type);
