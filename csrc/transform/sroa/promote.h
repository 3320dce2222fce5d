// Turns allocas that are only loaded and stored whole into SSA values. The work follows their accesses, not the size of
// the function, so it may be done many times over.
#pragma once

#include "transform/sroa/queue.h"
#include "transform/sroa/variables.h"
#include "transform/ssa/batch.h"

typedef struct Promotion {
  Inst *alloca;
  const Type *type; // Its `promotable_type`.
  const Name *name; // For its phis.
  uint32_t first_user, user_limit;
} Promotion;

typedef VECTOR(Promotion) PromotionVector;

typedef struct Promoter {
  Function *function;
  Arena *arena;
  uint64_t phi_count;

  // Private.
  SsaBatch batch;
  uint64_t cfg_version; // The batch's.
  Value **found;        // By id: what a load was found to read, which may be another such load.
  uint32_t found_limit;
  InstVector loads;
  InstVector users; // Of the promotions, newest first: a list of uses is slow to walk again in a huge function.
  VECTOR(SsaAccess) accesses;
  ResidenceVector residences;
  VECTOR(struct ShownPhis) shown;
} Promoter;

// The one type in which an alloca of the entry block is accessed, if it can be promoted. Otherwise NULL, and
// `*obstacle` is a use that prevents it, or the alloca itself.
const Type *promotable_type(const Inst *alloca, Inst **obstacle);

// Its type is NULL if it cannot be promoted. It holds until the alloca's uses change, or others are promoted.
Promotion promotion_of(Promoter *promoter, Inst *alloca);
// Promotes them, and empties the list. Allocas whose address they held are queued, if there is a queue.
void promote_together(Promoter *promoter, PromotionVector *ready, AllocaQueue *queue);

// Nothing else may edit the function between the first of these and the last.
void promotion_begin(Promoter *promoter);
// Replaces the loads among some accesses of one type, which include every write to that place. The stores stay.
void forward_stores(Promoter *promoter, Inst *const *accesses, uint32_t count);
void promotion_end(Promoter *promoter);

// Whether a use is in an operand bundle of llvm.assume, which only states a fact about it.
bool use_is_assumption(const Use *use);
// Forgets that fact.
void drop_assumption(Use *use);
