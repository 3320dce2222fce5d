// What the attributes of two functions say about putting one's code into the other.
#pragma once

#include "ir/function.h"

// Whether the callee's code means the same, and can be compiled, in the caller.
bool attributes_allow_inlining(const Function *caller, const Function *callee);
// Whether both are compiled for exactly the same processor features, and so pass vectors alike.
bool have_same_features(const Function *caller, const Function *callee);
// Gives the caller the protections that the callee asks for, and takes away the licences that it does not give.
void merge_inlined_attributes(Function *caller, const Function *callee);
