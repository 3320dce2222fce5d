// Private to instcombine: reading shuffle masks and finding the scalar in a lane.
#pragma once

#include "transform/combine/combiner.h"

enum { MAX_LANES = 64, NO_LANE = -1 };

// One bit for each lane.
typedef uint64_t LaneSet;

// A fixed vector whose lanes fit a LaneSet.
static inline bool has_few_lanes(const Type *type) { return type_is_fixed_vector(type) && type->count <= MAX_LANES; }
static inline uint32_t lane_count(const Value *vector) { return (uint32_t)vector->type->count; }
static inline LaneSet all_lanes_of(const Value *vector) { return (LaneSet)low_bits(lane_count(vector)); }

// Fills in NO_LANE for poison. False unless the value is a shuffle whose input and result have few lanes.
bool read_mask(const Value *shuffle, int32_t mask[MAX_LANES]);
Value *mask_constant(Module *module, const int32_t *mask, uint32_t count);
// The lane of an insertelement or extractelement, if it is a constant that is in range for a vector of few lanes.
bool constant_lane(const Inst *inst, uint32_t *lane);
// The constant or existing scalar in a lane, or NULL.
Value *scalar_in_lane(Value *vector, uint32_t lane);
// The scalar that is in every lane that is not poison, or NULL.
Value *splat_scalar(Value *vector);

// One shuffle in the making, lane by lane, from two vectors of one type or from one and some constants.
// It starts as `{.type = result}`.
typedef struct Gather {
  const Type *type;
  Value *inputs[2];
  int32_t mask[MAX_LANES];
  Value *constants[MAX_LANES]; // By lane of the result.
  uint32_t constant_count;
} Gather;

// These are false if the lane does not fit. With `looks_through`, a shuffle stands for the lane that it takes.
bool gather_lane(Gather *gather, uint32_t lane, Value *vector, uint32_t taken, bool looks_through);
bool gather_constant(Gather *gather, uint32_t lane, Value *constant);
// NULL if the constants do not fit beside the input.
Value *gather_build(Combiner *combiner, Gather *gather);
