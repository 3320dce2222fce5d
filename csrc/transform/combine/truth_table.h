// Private to instcombine: building a function of up to four values from its truth table.
#pragma once

#include "transform/combine/cone.h"

// Bit n is the result where leaf i has the value of bit i of n.
typedef uint16_t TruthTable;

extern const TruthTable leaf_tables[MAX_CONE_LEAVES];

// A value that the result may be built from, and the instructions that using it keeps alive.
typedef struct Term {
  Value *value;
  TruthTable table;
  uint32_t cost;
} Term;

typedef struct Terms {
  Term items[MAX_CONE_SIZE];
  uint32_t count;
} Terms;

// NULL unless it takes fewer than `cost_limit` instructions.
Value *build_truth_table(Builder *builder, const Terms *terms, TruthTable table, const Type *type, uint32_t cost_limit);
