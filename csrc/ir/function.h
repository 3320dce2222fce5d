// Functions, their blocks and the edges between blocks.
#pragma once

#include "ir/body_memory.h"
#include "ir/constant_uses.h"
#include "ir/global.h"
#include "ir/inst.h"
#include "ir/intrinsic.h"
#include "ir/recycler.h"
#include "support/map.h"

// One end of an edge: the block at the far end, and this edge's index in that block's opposite list.
typedef struct Edge {
  Block *block;
  uint32_t index;
} Edge;

#define UNREACHABLE_ORDER UINT32_MAX

struct Block {
  LOCAL_FIELDS
  Function *function; // NULL once erased.
  Block *previous, *next;
  Inst *first, *last;
  Edge *preds; // One for each edge, so a block may be here twice. Operand i of each phi belongs to preds[i].
  Edge *succs; // The terminator's targets, in the order that opcode.h gives.
  uint32_t pred_count, pred_capacity, succ_count, succ_capacity;
  DebugRecord *trailing_records; // Waiting for the next instruction to be appended.
  bool is_address_taken;         // A blockaddress names it, so it is never erased or merged away.
  bool has_stale_positions;

  // Valid after `dominators_ensure`, until the edges change.
  uint32_t order;               // Its index in the function's reverse postorder, or UNREACHABLE_ORDER.
  uint32_t depth;               // In the dominator tree; 0 for the entry.
  uint32_t enter, leave;        // It dominates the blocks whose preorder number `enter` is in [enter, leave).
  Block *dominator;             // The immediate one; NULL for the entry and for unreachable blocks.
  Block *first_child, *sibling; // In reverse postorder.
};

// The memory of one thread in one module.
typedef struct Worker {
  _Alignas(64) Arena nodes; // Lives as long as the module.
  Arena scratch;            // Mark it and release it.
  uint32_t job;
  bool gives_pages; // Alike in all of a module's workers; see body_memory.h.
  Recycler recycler;
  BodyPage *free_pages;
} Worker;

// A definition has blocks, and a declaration has none.
struct Function {
  GLOBAL_FIELDS
  AttributeList attributes;
  uint16_t convention;
  Intrinsic intrinsic;
  bool is_intrinsic;       // Its name starts with "llvm.", whether or not the table has it.
  _Atomic uint8_t library; // A cache for analysis/library.h.
  Value *personality, *prefix_data, *prologue_data;
  // Its body is yet to be read, or is already `printed`, so its blocks are for no other thread to look at.
  bool has_text_body;
  bool is_implicit; // An intrinsic that the text calls without a declaration.
  atomic_bool is_printed;
  Text printed;   // The whole definition as the writer lists it, from when its blocks are gone until it is spooled.
  Text collector; // The quoted name after "gc", or empty.

  Argument *arguments; // Of a definition: `value_type->count` of them.
  Block *entry, *last_block;
  uint32_t block_count;
  uint32_t value_id_limit, block_id_limit; // Sizes for side tables indexed by id.
  Worker *worker; // Whose memory its edits use. A thread sets this before it edits or analyses.
  bool has_debug_records;

  uint64_t cfg_version; // Rises whenever a block or an edge changes.
  uint64_t dominators_version;
  Block **order; // The reachable blocks in reverse postorder; see `dominators_ensure`.
  uint32_t order_count, order_capacity;

  struct NameTable *names; // Built on first need.
  ConstantUses constant_uses;
  BodyPages pages;
};

// Any thread may ask, even while another moves the body.
static inline bool function_is_defined(const Function *function) {
  return function->has_text_body || __atomic_load_n(&function->entry, __ATOMIC_RELAXED);
}
static inline uint32_t function_argument_count(const Function *function) {
  return (uint32_t)function->value_type->count;
}
static inline bool function_has(const Function *function, AttributeKind kind) {
  return attributes_have(function->attributes.function, kind);
}
// Whether LLVM has yet to add the calls that -finstrument-functions asks for, so that it does more than its body shows.
static inline bool function_awaits_hooks(const Function *function) {
  return attributes_find_named(function->attributes.function, TEXT("\"instrument-function-entry\"")) ||
         attributes_find_named(function->attributes.function, TEXT("\"instrument-function-exit\""));
}
static inline Arena *function_arena(const Function *function) { return &function->worker->nodes; }
static inline Arena *function_scratch(const Function *function) { return &function->worker->scratch; }
static inline Function *function_of(const Inst *inst) { return inst->block->function; }

// Room for an instruction, a block, or their operands or edges; `size` is a multiple of 8. See body_memory.h.
static inline void *body_alloc(Function *function, size_t size) {
  if (LIKELY(!function->worker->gives_pages)) return arena_alloc(function_arena(function), size);
  if (size > (size_t)(function->pages.end - function->pages.next)) return body_page_alloc(function, size);
  function->pages.next += size;
  return function->pages.next - size;
}

// Gives a declaration its arguments, so that it can be given blocks.
void function_create_arguments(Function *function);
// Erases every block, which leaves a declaration.
void function_erase_body(Function *function);

// Drops every pointer to a body whose memory is about to be released.
void function_forget_body(Function *function);

// Whether an access to address zero in that address space may be valid.
bool null_is_valid(const Function *function, uint32_t address_space);

// A block that has an id and no place yet.
Block *block_create(Function *function);
// Places a new block before `before`, or last if that is NULL.
void block_insert(Block *block, Block *before);
void block_move(Block *block, Block *before);
// Erases a block and its instructions, whose remaining uses become poison. Only the block itself may branch to it.
void block_erase(Block *block);
// Erases all its instructions likewise, and so its outgoing edges.
void block_clear(Block *block);

// NULL while the block is being built.
static inline Inst *block_terminator(const Block *block) {
  return block->last && inst_is(block->last, IS_TERMINATOR) ? block->last : NULL;
}

static inline Block *predecessor(const Block *block, uint32_t index) { return block->preds[index].block; }
static inline Block *successor(const Block *block, uint32_t index) { return block->succs[index].block; }

// NULL if the block has nothing else.
Inst *block_first_non_phi(const Block *block);
// The first instruction that other code may precede, after the phis and a pad. NULL in a catchswitch's block.
Inst *block_insertion_point(const Block *block);
bool block_is_pad(const Block *block);

// Adds a last successor to `from` and a last predecessor to `to`, whose phis get poison for it. Returns the index in
// `to->preds`.
uint32_t edge_add(Block *from, Block *to);
// Removes a successor and the phi operands for it. On both sides the last edge moves into the gap.
void edge_remove(Block *from, uint32_t index);
// Points a successor at another block, as if by removing and adding. Returns the index in `to->preds`.
uint32_t edge_redirect(Block *from, uint32_t index, Block *to);
// Exchanges two successors; the phis are not affected.
void edge_swap(Block *from, uint32_t a, uint32_t b);
// Hands all edges that leave `from` to `to`, which has none; the phis are not affected.
void edges_transfer(Block *from, Block *to);

// Where a use happens: for a phi's, the predecessor that it belongs to.
static inline Block *use_block(const Use *use) {
  return use->user->opcode == OP_PHI ? predecessor(use->user->block, use_index(use)) : use->user->block;
}

enum { CACHED_VALUES = 1 << 14, SWEEP_DISTANCE = 4096, SWEEP_BYTES = 512, CACHE_LINE = 64 };

// For a walk forwards (1) or backwards (-1). A huge function does not fit in the cache. It lies mostly in the order of
// its text, but with gaps where instructions were erased, and those defeat the processor's own prefetching.
PREFETCHER void sweep_ahead(const Inst *inst, ptrdiff_t direction) {
  if (LIKELY(inst->id < CACHED_VALUES)) return;
  for (ptrdiff_t at = 0; at < SWEEP_BYTES; at += CACHE_LINE)
    __builtin_prefetch((const char *)inst + direction * (SWEEP_DISTANCE + at));
}

// A body may erase the current item, but not the one after it, and does not see what it adds directly after it.
#define FOR_EACH_BLOCK(block, function) \
  for (Block *block = (function)->entry, *next_##block; block && (next_##block = block->next, true); \
       block = next_##block)
#define FOR_EACH_INST(inst, block) \
  for (Inst *inst = (block)->first, *next_##inst; inst && (sweep_ahead(inst, 1), next_##inst = inst->next, true); \
       inst = next_##inst)
#define FOR_EACH_PHI(phi, block) \
  for (Inst *phi = (block)->first, *next_##phi; phi && phi->opcode == OP_PHI && (next_##phi = phi->next, true); \
       phi = next_##phi)
