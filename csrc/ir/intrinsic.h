// The intrinsics that moonpass understands. Any other is an ordinary call, of which only its attributes are known.
#pragma once

#include "ir/attribute.h"

enum {
  // The low bits are its MemoryEffects. All of them return, and none unwinds or synchronizes.
  INTRINSIC_SPECULATABLE = 1 << 6,
  INTRINSIC_LANEWISE = 1 << 7,    // On vectors it works lane by lane, and poison in an operand gives poison.
  INTRINSIC_COMMUTATIVE = 1 << 8, // In its first two arguments.
  INTRINSIC_ON_INTS = 1 << 9,     // Overload 0 is an integer or a vector of them.
  INTRINSIC_ON_FLOATS = 1 << 10,
  INTRINSIC_NO_CAPTURE = 1 << 11, // Of any pointer argument.
  INT_MATH = INTRINSIC_SPECULATABLE | INTRINSIC_LANEWISE | INTRINSIC_ON_INTS,
  FLOAT_MATH = INTRINSIC_SPECULATABLE | INTRINSIC_LANEWISE | INTRINSIC_ON_FLOATS,
  INT_SYMMETRIC = INT_MATH | INTRINSIC_COMMUTATIVE,
  FLOAT_SYMMETRIC = FLOAT_MATH | INTRINSIC_COMMUTATIVE,
  INT_REDUCTION = INTRINSIC_SPECULATABLE | INTRINSIC_ON_INTS,
  ON_POINTEES = ON_ARGUMENTS | INTRINSIC_NO_CAPTURE,
};

// Identifier, name after "llvm.", first LLVM that has it, signature, traits.
//
// A signature is the result, a colon and the parameters, with "|" before an older form. Digits are the overloaded
// types, in the order of the name's suffixes. Otherwise: v void, b i1, c i8, i i32, l i64, p ptr, m metadata,
// e overload 0's element, k a mask for overload 0, o a struct of overload 0 and its mask, n the empty struct or ptr.
// A capital is the same type, and must be a constant.
#define INTRINSICS(X) \
  X(ABS, "abs", 0, "0:0B", INT_MATH) \
  X(SMAX, "smax", 0, "0:00", INT_SYMMETRIC) \
  X(SMIN, "smin", 0, "0:00", INT_SYMMETRIC) \
  X(UMAX, "umax", 0, "0:00", INT_SYMMETRIC) \
  X(UMIN, "umin", 0, "0:00", INT_SYMMETRIC) \
  X(SCMP, "scmp", 19, "0:11", INT_MATH) \
  X(UCMP, "ucmp", 19, "0:11", INT_MATH) \
  X(BSWAP, "bswap", 0, "0:0", INT_MATH) \
  X(BITREVERSE, "bitreverse", 0, "0:0", INT_MATH) \
  X(CTPOP, "ctpop", 0, "0:0", INT_MATH) \
  X(CTLZ, "ctlz", 0, "0:0B", INT_MATH) \
  X(CTTZ, "cttz", 0, "0:0B", INT_MATH) \
  X(FSHL, "fshl", 0, "0:000", INT_MATH) \
  X(FSHR, "fshr", 0, "0:000", INT_MATH) \
  X(SADD_SAT, "sadd.sat", 0, "0:00", INT_SYMMETRIC) \
  X(UADD_SAT, "uadd.sat", 0, "0:00", INT_SYMMETRIC) \
  X(SSUB_SAT, "ssub.sat", 0, "0:00", INT_MATH) \
  X(USUB_SAT, "usub.sat", 0, "0:00", INT_MATH) \
  X(SSHL_SAT, "sshl.sat", 0, "0:00", INT_MATH) \
  X(USHL_SAT, "ushl.sat", 0, "0:00", INT_MATH) \
  X(SADD_OVERFLOW, "sadd.with.overflow", 0, "o:00", INT_SYMMETRIC) \
  X(UADD_OVERFLOW, "uadd.with.overflow", 0, "o:00", INT_SYMMETRIC) \
  X(SSUB_OVERFLOW, "ssub.with.overflow", 0, "o:00", INT_MATH) \
  X(USUB_OVERFLOW, "usub.with.overflow", 0, "o:00", INT_MATH) \
  X(SMUL_OVERFLOW, "smul.with.overflow", 0, "o:00", INT_SYMMETRIC) \
  X(UMUL_OVERFLOW, "umul.with.overflow", 0, "o:00", INT_SYMMETRIC) \
  X(FABS, "fabs", 0, "0:0", FLOAT_MATH) \
  X(COPYSIGN, "copysign", 0, "0:00", FLOAT_MATH) \
  X(SQRT, "sqrt", 0, "0:0", FLOAT_MATH) \
  X(FMA, "fma", 0, "0:000", FLOAT_SYMMETRIC) \
  X(FMULADD, "fmuladd", 0, "0:000", FLOAT_SYMMETRIC) \
  X(MINNUM, "minnum", 0, "0:00", FLOAT_SYMMETRIC) \
  X(MAXNUM, "maxnum", 0, "0:00", FLOAT_SYMMETRIC) \
  X(MINIMUM, "minimum", 0, "0:00", FLOAT_SYMMETRIC) \
  X(MAXIMUM, "maximum", 0, "0:00", FLOAT_SYMMETRIC) \
  X(MINIMUMNUM, "minimumnum", 20, "0:00", FLOAT_SYMMETRIC) \
  X(MAXIMUMNUM, "maximumnum", 20, "0:00", FLOAT_SYMMETRIC) \
  X(FLOOR, "floor", 0, "0:0", FLOAT_MATH) \
  X(CEIL, "ceil", 0, "0:0", FLOAT_MATH) \
  X(TRUNC, "trunc", 0, "0:0", FLOAT_MATH) \
  X(RINT, "rint", 0, "0:0", FLOAT_MATH) \
  X(NEARBYINT, "nearbyint", 0, "0:0", FLOAT_MATH) \
  X(ROUND, "round", 0, "0:0", FLOAT_MATH) \
  X(ROUNDEVEN, "roundeven", 0, "0:0", FLOAT_MATH) \
  X(CANONICALIZE, "canonicalize", 0, "0:0", FLOAT_MATH) \
  X(POW, "pow", 0, "0:00", FLOAT_MATH) \
  X(POWI, "powi", 0, "0:01", FLOAT_MATH) \
  X(LDEXP, "ldexp", 17, "0:01", FLOAT_MATH) \
  X(EXP, "exp", 0, "0:0", FLOAT_MATH) \
  X(EXP2, "exp2", 0, "0:0", FLOAT_MATH) \
  X(EXP10, "exp10", 18, "0:0", FLOAT_MATH) \
  X(LOG, "log", 0, "0:0", FLOAT_MATH) \
  X(LOG2, "log2", 0, "0:0", FLOAT_MATH) \
  X(LOG10, "log10", 0, "0:0", FLOAT_MATH) \
  X(SIN, "sin", 0, "0:0", FLOAT_MATH) \
  X(COS, "cos", 0, "0:0", FLOAT_MATH) \
  X(IS_FPCLASS, "is.fpclass", 15, "k:0I", FLOAT_MATH) \
  X(FPTOSI_SAT, "fptosi.sat", 0, "0:1", INT_MATH) \
  X(FPTOUI_SAT, "fptoui.sat", 0, "0:1", INT_MATH) \
  X(REDUCE_ADD, "vector.reduce.add", 0, "e:0", INT_REDUCTION) \
  X(REDUCE_MUL, "vector.reduce.mul", 0, "e:0", INT_REDUCTION) \
  X(REDUCE_AND, "vector.reduce.and", 0, "e:0", INT_REDUCTION) \
  X(REDUCE_OR, "vector.reduce.or", 0, "e:0", INT_REDUCTION) \
  X(REDUCE_XOR, "vector.reduce.xor", 0, "e:0", INT_REDUCTION) \
  X(REDUCE_SMAX, "vector.reduce.smax", 0, "e:0", INT_REDUCTION) \
  X(REDUCE_SMIN, "vector.reduce.smin", 0, "e:0", INT_REDUCTION) \
  X(REDUCE_UMAX, "vector.reduce.umax", 0, "e:0", INT_REDUCTION) \
  X(REDUCE_UMIN, "vector.reduce.umin", 0, "e:0", INT_REDUCTION) \
  X(VECTOR_REVERSE, "vector.reverse", 19, "0:0", INTRINSIC_SPECULATABLE) \
  X(VECTOR_INSERT, "vector.insert", 15, "0:01L", INTRINSIC_SPECULATABLE) \
  X(VECTOR_EXTRACT, "vector.extract", 15, "0:1L", INTRINSIC_SPECULATABLE) \
  X(VSCALE, "vscale", 0, "0:", INTRINSIC_SPECULATABLE | INTRINSIC_ON_INTS) \
  X(PTRMASK, "ptrmask", 0, "0:01", INTRINSIC_SPECULATABLE | INTRINSIC_LANEWISE) \
  X(EXPECT, "expect", 0, "0:00", INTRINSIC_ON_INTS) \
  X(IS_CONSTANT, "is.constant", 0, "b:0", 0) \
  X(OBJECTSIZE, "objectsize", 0, "0:1BBB", INTRINSIC_SPECULATABLE | INTRINSIC_ON_INTS | INTRINSIC_NO_CAPTURE) \
  X(THREADLOCAL_ADDRESS, "threadlocal.address", 16, "0:0", INTRINSIC_SPECULATABLE) \
  X(LAUNDER_GROUP, "launder.invariant.group", 0, "0:0", ON_INACCESSIBLE) \
  X(STRIP_GROUP, "strip.invariant.group", 0, "0:0", INTRINSIC_SPECULATABLE) \
  X(MEMCPY, "memcpy", 0, "v:012B", ON_POINTEES) \
  X(MEMCPY_INLINE, "memcpy.inline", 0, "v:012B", ON_POINTEES) \
  X(MEMMOVE, "memmove", 0, "v:012B", ON_POINTEES) \
  X(MEMSET, "memset", 0, "v:0c1B", WRITES_ARGUMENTS | INTRINSIC_NO_CAPTURE) \
  X(MEMSET_INLINE, "memset.inline", 15, "v:0c1B", WRITES_ARGUMENTS | INTRINSIC_NO_CAPTURE) \
  X(MASKED_LOAD, "masked.load", 0, "0:1k0|0:1Ik0", READS_ARGUMENTS | INTRINSIC_NO_CAPTURE) \
  X(MASKED_STORE, "masked.store", 0, "v:01k|v:01Ik", WRITES_ARGUMENTS) \
  X(LIFETIME_START, "lifetime.start", 0, "v:0|v:L0", ON_POINTEES) \
  X(LIFETIME_END, "lifetime.end", 0, "v:0|v:L0", ON_POINTEES) \
  X(INVARIANT_START, "invariant.start", 0, "n:L0", ON_POINTEES) \
  X(INVARIANT_END, "invariant.end", 0, "v:nL0", ON_POINTEES) \
  X(ASSUME, "assume", 0, "v:b", ON_INACCESSIBLE | INTRINSIC_NO_CAPTURE) \
  X(SCOPE_DECLARATION, "experimental.noalias.scope.decl", 0, "v:m", ON_INACCESSIBLE) \
  X(SIDE_EFFECT, "sideeffect", 0, "v:", ON_INACCESSIBLE) \
  X(DO_NOTHING, "donothing", 0, "v:", 0) \
  X(STACK_SAVE, "stacksave", 0, "0:", ANY_EFFECT) \
  X(STACK_RESTORE, "stackrestore", 0, "v:0", ANY_EFFECT) \
  X(INIT_TRAMPOLINE, "init.trampoline", 0, "v:ppp", ON_ARGUMENTS) \
  X(ADJUST_TRAMPOLINE, "adjust.trampoline", 0, "p:p", READS_ARGUMENTS)

typedef enum __attribute__((packed)) Intrinsic {
  INTRINSIC_NONE,
#define X(identifier, name, since, signature, traits) INTRINSIC_##identifier,
  INTRINSICS(X)
#undef X
      INTRINSIC_COUNT
} Intrinsic;

enum { MAX_OVERLOADS = 3 };

typedef struct IntrinsicInfo {
  const char *name, *signature;
  uint8_t since;
  uint16_t traits;
} IntrinsicInfo;

extern const IntrinsicInfo intrinsic_table[INTRINSIC_COUNT];

static inline bool intrinsic_is(Intrinsic intrinsic, unsigned traits) {
  return intrinsic_table[intrinsic].traits & traits;
}

static inline bool intrinsic_copies_memory(Intrinsic intrinsic) {
  return intrinsic >= INTRINSIC_MEMCPY && intrinsic <= INTRINSIC_MEMMOVE;
}
static inline bool intrinsic_sets_memory(Intrinsic intrinsic) {
  return intrinsic == INTRINSIC_MEMSET || intrinsic == INTRINSIC_MEMSET_INLINE;
}

// What a function of this name and type is. A known name with another signature is INTRINSIC_NONE.
Intrinsic intrinsic_identify(Text name, const Type *signature);
// Whether that argument of a known intrinsic must be a constant.
bool intrinsic_takes_immediate(const Function *function, uint32_t index);

// The declaration with these overloaded types, in the form of the module's LLVM. Any thread may ask. NULL if that LLVM
// lacks it, if the types do not suit it, or if the module uses the name for something else.
Function *intrinsic_declaration(Module *module, Intrinsic intrinsic, const Type *const *overloads);
// Likewise, with the overloads taken from a call's types. `result` may be NULL if the arguments determine it.
Function *intrinsic_declaration_for(Module *module, Intrinsic intrinsic, const Type *result,
                                    const Type *const *arguments, uint32_t count);
