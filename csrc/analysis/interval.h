// The range of a result, from those of its operands. A result may be anything where it would be poison.
#pragma once

#include "analysis/range.h"

// Any integer binary operation.
Range range_binary(Opcode opcode, Flags flags, Range a, Range b);
// Truncates or extends.
Range range_resized(Range range, uint32_t width, bool is_signed);
// An abs, ctpop, ctlz or cttz. `is_strict` is the flag that makes the awkward input poison.
Range range_unary_intrinsic(Intrinsic intrinsic, Range a, bool is_strict);
// A minimum, a maximum or a saturating sum or difference.
Range range_binary_intrinsic(Intrinsic intrinsic, Range a, Range b);
// Of an add, sub, mul or shl.
Truth range_overflow(Opcode opcode, bool is_signed, Range a, Range b);
