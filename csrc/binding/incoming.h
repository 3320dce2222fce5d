// Lets a script give a phi its values and its block its edges in either order. A phi's operands always line up with
// the edges, so a value that comes before its edge waits here, and an edge that comes before its value gets a stand-in.
// The stand-in prints as poison, and no function that has one is valid.
#pragma once

#include "binding/context.h"
#include "ir/verify.h"

// Gives a new phi a stand-in for each edge.
void incoming_start_phi(Inst *phi);
// Sets the value for every edge from `from`, now or when there is one.
void incoming_set(Context *context, Inst *phi, Block *from, Value *value);
// The value for `from`, given or waiting; NULL if there is none.
Value *incoming_get(Context *context, const Inst *phi, const Block *from);
// A new stand-in of the phi's type.
Value *incoming_stand_in(const Inst *phi);
bool incoming_is_stand_in(const Value *value);

// Fills in the phis at the end of a new edge.
void incoming_edge_added(Context *context, Block *from, uint32_t index);
// Keeps the values of an edge that is about to go, in case it is made again before the function is verified.
void incoming_edge_leaving(Context *context, Block *from, uint32_t index);
// Whether a phi is waiting to use this local.
bool incoming_is_awaited(Context *context, const Local *local);

// False if a phi has a stand-in, or a value for an edge that never came.
bool incoming_is_complete(const FunctionState *state, Problem *problem);
void incoming_forget(FunctionState *state);
