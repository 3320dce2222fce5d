// A front end copies a small struct as one integer. Where such a load and store span fields of other types, this
// copies the fields one by one instead, which spares shifts and masks and lets the other alloca be split alike.
#pragma once

#include "transform/sroa/queue.h"
#include "transform/sroa/slices.h"

// Returns whether it changed anything, after which the survey is stale.
bool presplit_copies(Survey *survey, AllocaQueue *queue);
