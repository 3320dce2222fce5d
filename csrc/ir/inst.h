// Instructions. Under a pass or a script a node never moves (see body_memory.h), and stays readable after it is erased,
// when its `block` is NULL.
#pragma once

#include "ir/attribute.h"
#include "ir/metadata.h"

typedef enum __attribute__((packed)) TailKind { TAIL_NONE, TAIL_MAY, TAIL_MUST, TAIL_NEVER } TailKind;

typedef struct Bundle {
  Text tag;              // Quoted, as in the text.
  uint32_t first, count; // Its operands among the call's.
} Bundle;

// All of a call but its operands. Immutable, so calls may share one.
typedef struct CallSite {
  const Type *signature;
  AttributeList attributes;
  const Bundle *bundles;
  uint32_t bundle_count, argument_count;
  uint16_t convention; // LLVM's number for it; 0 is C.
  TailKind tail;
} CallSite;

enum {
  TRAIT_VOLATILE = 1 << 0,
  TRAIT_WEAK = 1 << 1,        // cmpxchg
  TRAIT_IN_ALLOCA = 1 << 2,   // alloca
  TRAIT_SWIFT_ERROR = 1 << 3, // alloca
  TRAIT_CLEANUP = 1 << 4,     // landingpad
  TRAIT_UNWINDS = 1 << 5,     // catchswitch: its last successor is where it unwinds to
};

// A field that the opcode does not use is zero.
struct Inst {
  LOCAL_FIELDS
  Inst *previous, *next;
  Block *block;
  Use *operands;
  uint32_t operand_count;
  union {
    uint32_t operand_capacity; // Of a phi or a switch.
    struct {
      Ordering ordering, failure_ordering;
      RmwOperation rmw;
    };
  };
  Predicate predicate;
  uint8_t align_log2; // Of an alloca or a memory access; always known, since the reader fills in the default.
  uint8_t traits;
  union {
    const Type *source_type; // What a getelementptr indexes, or an alloca allocates.
    const CallSite *call;
    const Name *sync_scope; // Of an atomic, unquoted and interned by `sync_scope_named`; NULL is the system's.
  };
  uint64_t position; // Private to `inst_comes_before`.
  Metadata *location;
  const Attachments *attachments;
  DebugRecord *records; // The last of the debug records before it.
};

// A detached instruction whose operands are empty until they are set.
Inst *inst_create(Function *function, Opcode opcode, const Type *type, uint32_t operand_count);
// A detached, unnamed copy for `function` with the same operands, and without debug records or edges.
Inst *inst_clone(Function *function, const Inst *inst);

// Places a detached instruction before `before` and its debug records, or at the block's end if that is NULL.
void inst_insert(Inst *inst, Block *block, Inst *before);
// Moves one that is neither a phi nor a terminator. Its debug records stay behind.
void inst_move(Inst *inst, Block *block, Inst *before);
// Erases an instruction that has no uses but its own. A terminator's edges go with it. `next` and `previous` keep
// their values, so a walk can find its way back to the block.
void inst_erase(Inst *inst);
// Replaces its uses, passes on its name, and erases it.
void inst_replace(Inst *inst, Value *replacement);

// Of two instructions in one block. Constant time, amortized.
bool inst_comes_before(const Inst *a, const Inst *b);

// For a phi or a switch. Removal moves the last operand into the gap.
void inst_append_operand(Function *function, Inst *inst, Value *value);
void inst_remove_operand(Inst *inst, uint32_t index);

const Name *sync_scope_named(Module *module, Text name);

static inline Value *operand(const Inst *inst, uint32_t index) { return inst->operands[index].value; }
static inline void set_operand(Inst *inst, uint32_t index, Value *value) { use_set(&inst->operands[index], value); }
static inline uint32_t use_index(const Use *use) { return (uint32_t)(use - use->user->operands); }

static inline bool inst_is(const Inst *inst, unsigned properties) { return opcode_is(inst->opcode, properties); }
static inline bool inst_is_erased(const Inst *inst) { return !inst->block; }
static inline bool inst_is_volatile(const Inst *inst) { return inst->traits & TRAIT_VOLATILE; }
static inline Metadata *inst_metadata(const Inst *inst, MetadataKind kind) {
  return attachments_find(inst->attachments, kind);
}

// These four take a load, store, cmpxchg or atomicrmw.
static inline uint32_t access_pointer_index(const Inst *access) { return access->opcode == OP_STORE; }
static inline Value *access_pointer(const Inst *access) { return operand(access, access_pointer_index(access)); }
static inline const Type *access_type(const Inst *access) {
  return access->opcode == OP_LOAD ? access->type : operand(access, access->opcode != OP_STORE)->type;
}
static inline bool access_is_simple(const Inst *access) {
  return !inst_is_volatile(access) && access->ordering == ORDER_NOT_ATOMIC;
}

// The bytes that an alloca reserves, if that is a constant.
bool alloca_size(const Inst *alloca, uint64_t *size);
// Whether it is in the entry block with a constant count, and so lives as long as the call.
bool alloca_is_static(const Inst *alloca);
