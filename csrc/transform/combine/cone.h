// Private to instcombine: the small graph of related operations below an instruction. A transform that can tell what
// the whole graph computes may replace it by anything cheaper, whatever its shape.
#pragma once

#include "transform/combine/combiner.h"

enum { MAX_CONE_SIZE = 16, MAX_CONE_LEAVES = 4, MAX_CONE_INPUTS = 3 };

typedef struct ConeNode {
  Value *value;
  uint8_t inputs[MAX_CONE_INPUTS]; // Earlier nodes.
  uint8_t input_count;             // 0 for a leaf or a constant.
  uint8_t uses;                    // By other nodes.
  uint16_t reads;                  // One bit for each leaf that it depends on.
  bool rereads;                    // It reads some leaf twice, and so could see an undef differ from itself.
  bool is_spared;                  // It stays if the root goes.
} ConeNode;

// Each node comes after its inputs, so the root is last.
typedef struct Cone {
  ConeNode nodes[MAX_CONE_SIZE];
  uint8_t leaves[MAX_CONE_SIZE]; // The nodes that are neither operations nor constants.
  uint32_t count, leaf_count;
  uint32_t cost;    // The instructions that go with the root, itself included.
  bool is_cut;      // A deeper cone would have more operations.
  bool has_repeats; // Some value that is not a constant is used twice.
} Cone;

// Looks `depth` operations down, through those that `belongs` accepts. False if that is too much.
bool cone_collect(Cone *cone, Inst *root, uint32_t depth, bool (*belongs)(const Inst *inst));
// The instructions that would stay after all, if a replacement used that node.
uint32_t cone_kept_by(const Cone *cone, uint32_t node);

static inline bool cone_is_leaf(const ConeNode *node) { return !node->input_count && !is_constant(node->value); }
