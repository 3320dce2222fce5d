// The passes that change the shape of loops.
#pragma once

#include "transform/pass.h"

// Moves a loop's test from its top to its bottom, behind a copy that guards the entry.
extern const Pass loop_rotate_pass;
// The same for use within another pass. Returns how many loops it rotated.
uint64_t rotate_loops(Function *function, Arena *scratch, Hook *should_rotate);
extern const RecordType rotation_record;
// Replaces a loop whose trip count is a small constant by that many copies of its body.
extern const Pass loop_unroll_pass;
// Removes loops that must end and whose work nothing uses.
extern const Pass loop_delete_pass;
