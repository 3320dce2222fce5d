// What a function does with the bytes of one alloca. Surveying changes nothing, so a policy can still decline.
#pragma once

#include "ir/function.h"
#include "transform/sroa/reasons.h"

typedef enum __attribute__((packed)) SliceKind {
  SLICE_LOAD,
  SLICE_STORE,
  SLICE_FILL,     // memset
  SLICE_COPY_IN,  // The destination of a memcpy or memmove.
  SLICE_COPY_OUT, // Its source.
  SLICE_MERGE,    // An operand of a phi or select, through which those bytes may be accessed.
} SliceKind;

// One use of bytes [begin, end), which are within the alloca and not empty.
typedef struct Slice {
  uint64_t begin, end;
  Use *use;
  const Type *type; // Of a load or store; for an aggregate there is a slice for each leaf.
  uint32_t serial;  // In order of discovery.
  SliceKind kind;
  bool is_divisible;  // It could be done in pieces.
  bool is_splittable; // And the partitions may cut it; see partitions.h.
  bool is_volatile;
  bool is_clamped; // A load or store that runs past the alloca's end.
} Slice;

// Bytes that no unsplittable slice reaches out of. They can be an alloca of their own.
typedef struct Partition {
  uint64_t begin, end;
  const Type *type;
  Obstacle obstacle;   // Why it must stay in memory, if it must.
  bool is_dead;        // It is never read, and fits no register in which a debugger could see it.
  bool freezes_writes; // It joins values that the program keeps apart.
  Inst *storage;       // Its new alloca, during a rewrite.
} Partition;

typedef struct DerivedPointer {
  Inst *inst;
  uint64_t offset;
  Inst *variable_step; // The getelementptr that makes the offset unknown, if one does.
} DerivedPointer;

// A zeroed survey with an arena is ready, and can be used for one alloca after another.
typedef struct Survey {
  Arena *arena;
  Inst *alloca;
  uint64_t size;
  Obstacle obstacle; // Why it cannot be split. Then the rest is incomplete, unless `is_only_read`.
  bool is_only_read; // What prevents splitting only reads it, so the slices have every write.

  VECTOR(Slice) slices;            // By their beginning.
  VECTOR(Partition) partitions;    // In order, and disjoint; see partitions.h.
  VECTOR(DerivedPointer) pointers; // The alloca, and what is computed from it.
  InstVector markers;              // Of its lifetime.
  InstVector dead;                 // Accesses that do nothing, or cannot happen.
  VECTOR(Use *) idle;              // Assumptions, and operands of phis and selects through which nothing is accessed.
  InstVector irregular;            // To be replaced before splitting; see normalize.h.

  // Private.
  Map merges, copies;
  InstVector pending;
} Survey;

// Fills in all but the partitions. Returns whether the alloca can be split.
bool survey_alloca(Survey *survey, Inst *alloca);

static inline Inst *slice_inst(const Slice *slice) { return slice->use->user; }
static inline bool slice_is_typed(const Slice *slice) { return slice->kind <= SLICE_STORE; }
static inline bool slice_reads(const Slice *slice) {
  return slice->kind == SLICE_LOAD || slice->kind == SLICE_COPY_OUT;
}
static inline bool is_merge(const Value *value) { return value->opcode == OP_PHI || value->opcode == OP_SELECT; }
// A phi's or select's choices are its operands from this one on.
static inline uint32_t first_choice(const Inst *merge) { return merge->opcode == OP_SELECT; }
