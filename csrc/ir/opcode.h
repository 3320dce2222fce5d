// The one table of instructions, which drives the reader, writer, verifier, builder and rule compiler.
#pragma once

#include "support/base.h"

// Flags in the order that LLVM prints them: identifier, spelling, and the first LLVM that has the flag at all.
#define INST_FLAGS(X) \
  X(INBOUNDS, "inbounds", 0) \
  X(NUSW, "nusw", 19) \
  X(NUW, "nuw", 0) \
  X(NSW, "nsw", 0) \
  X(EXACT, "exact", 0) \
  X(DISJOINT, "disjoint", 18) \
  X(NNEG, "nneg", 18) \
  X(SAMESIGN, "samesign", 20) \
  X(REASSOC, "reassoc", 0) \
  X(NNAN, "nnan", 0) \
  X(NINF, "ninf", 0) \
  X(NSZ, "nsz", 0) \
  X(ARCP, "arcp", 0) \
  X(CONTRACT, "contract", 0) \
  X(AFN, "afn", 0)

enum {
#define X(identifier, spelling, since) FLAG_BIT_##identifier,
  INST_FLAGS(X)
#undef X
      FLAG_COUNT
};

// FLAG_INBOUNDS always comes with FLAG_NUSW, which it implies, so that `&` intersects two sets of promises.
typedef uint16_t Flags;
enum {
#define X(identifier, spelling, since) FLAG_##identifier = 1 << FLAG_BIT_##identifier,
  INST_FLAGS(X)
#undef X
      FLAGS_WRAP = FLAG_NUW | FLAG_NSW,
  FLAGS_INBOUNDS = FLAG_INBOUNDS | FLAG_NUSW,
  FLAGS_GEP = FLAGS_INBOUNDS | FLAG_NUW,
  FLAGS_FAST = FLAG_REASSOC | FLAG_NNAN | FLAG_NINF | FLAG_NSZ | FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN,
  FLAGS_POISON =
      FLAGS_WRAP | FLAGS_GEP | FLAG_EXACT | FLAG_DISJOINT | FLAG_NNEG | FLAG_SAMESIGN | FLAG_NNAN | FLAG_NINF,
};

enum {
  IS_TERMINATOR = 1 << 0,
  IS_BINARY = 1 << 1,
  IS_CAST = 1 << 2,
  IS_COMPARE = 1 << 3,
  IS_CALL = 1 << 4,
  IS_PAD = 1 << 5,  // Must be the first instruction after the phis.
  IS_PURE = 1 << 6, // The result depends on the operands alone, and nothing else happens. Division may still trap.
  IS_COMMUTATIVE = 1 << 7,
  IS_ASSOCIATIVE = 1 << 8,
  IS_DIVISION = 1 << 9, // Of integers.
  IS_SHIFT = 1 << 10,
  ON_FLOATS = 1 << 11,
  PURE_BINARY = IS_PURE | IS_BINARY,
  PURE_CAST = IS_PURE | IS_CAST,
  MONOID = PURE_BINARY | IS_COMMUTATIVE | IS_ASSOCIATIVE,
};

// Identifier, spelling, properties, allowed flags. Comments give the operands, and after "->" the successors.
#define OPCODES(X) \
  X(RET, "ret", IS_TERMINATOR, 0)                          /* [value] */ \
  X(BR, "br", IS_TERMINATOR, 0)                            /* -> target, or: condition -> true, false */ \
  X(SWITCH, "switch", IS_TERMINATOR, 0)                    /* value, case... -> default, target... */ \
  X(INDIRECTBR, "indirectbr", IS_TERMINATOR, 0)            /* address -> target... */ \
  X(INVOKE, "invoke", IS_TERMINATOR | IS_CALL, 0)          /* as call -> normal, unwind */ \
  X(CALLBR, "callbr", IS_TERMINATOR | IS_CALL, 0)          /* as call -> default, indirect... */ \
  X(RESUME, "resume", IS_TERMINATOR, 0)                    /* exception */ \
  X(CATCHSWITCH, "catchswitch", IS_TERMINATOR | IS_PAD, 0) /* parent -> handler..., [unwind] */ \
  X(CATCHRET, "catchret", IS_TERMINATOR, 0)                /* pad -> target */ \
  X(CLEANUPRET, "cleanupret", IS_TERMINATOR, 0)            /* pad -> [unwind] */ \
  X(UNREACHABLE, "unreachable", IS_TERMINATOR, 0) \
  X(FNEG, "fneg", IS_PURE | ON_FLOATS, FLAGS_FAST) \
  X(ADD, "add", MONOID, FLAGS_WRAP) \
  X(SUB, "sub", PURE_BINARY, FLAGS_WRAP) \
  X(MUL, "mul", MONOID, FLAGS_WRAP) \
  X(UDIV, "udiv", PURE_BINARY | IS_DIVISION, FLAG_EXACT) \
  X(SDIV, "sdiv", PURE_BINARY | IS_DIVISION, FLAG_EXACT) \
  X(UREM, "urem", PURE_BINARY | IS_DIVISION, 0) \
  X(SREM, "srem", PURE_BINARY | IS_DIVISION, 0) \
  X(SHL, "shl", PURE_BINARY | IS_SHIFT, FLAGS_WRAP) \
  X(LSHR, "lshr", PURE_BINARY | IS_SHIFT, FLAG_EXACT) \
  X(ASHR, "ashr", PURE_BINARY | IS_SHIFT, FLAG_EXACT) \
  X(AND, "and", MONOID, 0) \
  X(OR, "or", MONOID, FLAG_DISJOINT) \
  X(XOR, "xor", MONOID, 0) \
  X(FADD, "fadd", PURE_BINARY | ON_FLOATS | IS_COMMUTATIVE, FLAGS_FAST) \
  X(FSUB, "fsub", PURE_BINARY | ON_FLOATS, FLAGS_FAST) \
  X(FMUL, "fmul", PURE_BINARY | ON_FLOATS | IS_COMMUTATIVE, FLAGS_FAST) \
  X(FDIV, "fdiv", PURE_BINARY | ON_FLOATS, FLAGS_FAST) \
  X(FREM, "frem", PURE_BINARY | ON_FLOATS, FLAGS_FAST) \
  X(TRUNC, "trunc", PURE_CAST, FLAGS_WRAP) \
  X(ZEXT, "zext", PURE_CAST, FLAG_NNEG) \
  X(SEXT, "sext", PURE_CAST, 0) \
  X(FPTRUNC, "fptrunc", PURE_CAST | ON_FLOATS, FLAGS_FAST) \
  X(FPEXT, "fpext", PURE_CAST | ON_FLOATS, FLAGS_FAST) \
  X(FPTOUI, "fptoui", PURE_CAST | ON_FLOATS, 0) \
  X(FPTOSI, "fptosi", PURE_CAST | ON_FLOATS, 0) \
  X(UITOFP, "uitofp", PURE_CAST, FLAG_NNEG) \
  X(SITOFP, "sitofp", PURE_CAST, 0) \
  X(PTRTOINT, "ptrtoint", PURE_CAST, 0) \
  X(PTRTOADDR, "ptrtoaddr", PURE_CAST, 0) \
  X(INTTOPTR, "inttoptr", PURE_CAST, 0) \
  X(BITCAST, "bitcast", PURE_CAST, 0) \
  X(ADDRSPACECAST, "addrspacecast", PURE_CAST, 0) \
  X(ICMP, "icmp", IS_PURE | IS_COMPARE, FLAG_SAMESIGN) \
  X(FCMP, "fcmp", IS_PURE | IS_COMPARE | ON_FLOATS, FLAGS_FAST) \
  X(SELECT, "select", IS_PURE, FLAGS_FAST)        /* condition, if true, if false */ \
  X(FREEZE, "freeze", IS_PURE, 0)                 /* Two freezes may be merged, but one may not be copied. */ \
  X(GEP, "getelementptr", IS_PURE, FLAGS_GEP)     /* base, index... */ \
  X(EXTRACTELEMENT, "extractelement", IS_PURE, 0) /* vector, lane */ \
  X(INSERTELEMENT, "insertelement", IS_PURE, 0)   /* vector, element, lane */ \
  X(SHUFFLEVECTOR, "shufflevector", IS_PURE, 0)   /* first, second, constant mask */ \
  X(EXTRACTVALUE, "extractvalue", IS_PURE, 0)     /* aggregate, i32 constant... */ \
  X(INSERTVALUE, "insertvalue", IS_PURE, 0)       /* aggregate, element, i32 constant... */ \
  X(ALLOCA, "alloca", 0, 0)                       /* count, which is i32 1 where none is written */ \
  X(LOAD, "load", 0, 0)                           /* pointer */ \
  X(STORE, "store", 0, 0)                         /* value, pointer */ \
  X(FENCE, "fence", 0, 0) \
  X(CMPXCHG, "cmpxchg", 0, 0)            /* pointer, expected, new */ \
  X(ATOMICRMW, "atomicrmw", 0, 0)        /* pointer, value */ \
  X(PHI, "phi", 0, FLAGS_FAST)           /* one for each of the block's predecessors, in their order */ \
  X(CALL, "call", IS_CALL, FLAGS_FAST)   /* argument..., bundle operand..., callee */ \
  X(VA_ARG, "va_arg", 0, 0)              /* list */ \
  X(LANDINGPAD, "landingpad", IS_PAD, 0) /* clause...; one of array type is a filter */ \
  X(CATCHPAD, "catchpad", IS_PAD, 0)     /* catchswitch, argument... */ \
  X(CLEANUPPAD, "cleanuppad", IS_PAD, 0) /* parent, argument... */

typedef enum __attribute__((packed)) Opcode {
  OP_NONE, // Of every value that is not an instruction.
#define X(identifier, spelling, properties, flags) OP_##identifier,
  OPCODES(X)
#undef X
      OPCODE_COUNT
} Opcode;

typedef struct OpcodeInfo {
  const char *spelling;
  uint16_t properties;
  Flags flags;
} OpcodeInfo;

extern const OpcodeInfo opcode_table[OPCODE_COUNT];

// Whether the opcode has any of the properties.
static inline bool opcode_is(Opcode opcode, unsigned properties) {
  return opcode_table[opcode].properties & properties;
}

// The flags that the given release of LLVM accepts on this opcode.
Flags opcode_flags_in(Opcode opcode, uint32_t llvm_version);

// A float predicate's bits say which outcomes make it true: equal 1, greater 2, less 4, unordered 8.
#define PREDICATES(X) \
  X(FCMP_FALSE, "false") \
  X(FCMP_OEQ, "oeq") \
  X(FCMP_OGT, "ogt") \
  X(FCMP_OGE, "oge") \
  X(FCMP_OLT, "olt") \
  X(FCMP_OLE, "ole") \
  X(FCMP_ONE, "one") \
  X(FCMP_ORD, "ord") \
  X(FCMP_UNO, "uno") \
  X(FCMP_UEQ, "ueq") \
  X(FCMP_UGT, "ugt") \
  X(FCMP_UGE, "uge") \
  X(FCMP_ULT, "ult") \
  X(FCMP_ULE, "ule") \
  X(FCMP_UNE, "une") \
  X(FCMP_TRUE, "true") \
  X(ICMP_EQ, "eq") \
  X(ICMP_NE, "ne") \
  X(ICMP_UGT, "ugt") \
  X(ICMP_UGE, "uge") \
  X(ICMP_ULT, "ult") \
  X(ICMP_ULE, "ule") \
  X(ICMP_SGT, "sgt") \
  X(ICMP_SGE, "sge") \
  X(ICMP_SLT, "slt") \
  X(ICMP_SLE, "sle")

typedef enum __attribute__((packed)) Predicate {
#define X(identifier, spelling) identifier,
  PREDICATES(X)
#undef X
      PREDICATE_COUNT
} Predicate;

static inline bool predicate_is_int(Predicate predicate) { return predicate >= ICMP_EQ; }
static inline bool predicate_is_equality(Predicate predicate) { return predicate == ICMP_EQ || predicate == ICMP_NE; }
static inline bool predicate_is_signed(Predicate predicate) { return predicate >= ICMP_SGT; }
// The predicate that gives the same result with the operands exchanged.
Predicate predicate_swapped(Predicate predicate);
// The predicate that gives the opposite result.
Predicate predicate_inverted(Predicate predicate);

#define ORDERINGS(X) \
  X(NOT_ATOMIC, "") \
  X(UNORDERED, "unordered") \
  X(MONOTONIC, "monotonic") \
  X(ACQUIRE, "acquire") \
  X(RELEASE, "release") \
  X(ACQ_REL, "acq_rel") \
  X(SEQ_CST, "seq_cst")

typedef enum __attribute__((packed)) Ordering {
#define X(identifier, spelling) ORDER_##identifier,
  ORDERINGS(X)
#undef X
      ORDERING_COUNT
} Ordering;

#define RMW_OPERATIONS(X) \
  X(XCHG, "xchg") \
  X(ADD, "add") \
  X(SUB, "sub") \
  X(AND, "and") \
  X(NAND, "nand") \
  X(OR, "or") \
  X(XOR, "xor") \
  X(MAX, "max") \
  X(MIN, "min") \
  X(UMAX, "umax") \
  X(UMIN, "umin") \
  X(UINC_WRAP, "uinc_wrap") \
  X(UDEC_WRAP, "udec_wrap") \
  X(USUB_COND, "usub_cond") \
  X(USUB_SAT, "usub_sat") \
  X(FADD, "fadd") \
  X(FSUB, "fsub") \
  X(FMAX, "fmax") \
  X(FMIN, "fmin") \
  X(FMAXIMUM, "fmaximum") \
  X(FMINIMUM, "fminimum")

// Those from RMW_FADD on take floats.
typedef enum __attribute__((packed)) RmwOperation {
#define X(identifier, spelling) RMW_##identifier,
  RMW_OPERATIONS(X)
#undef X
      RMW_COUNT
} RmwOperation;

extern const char *const flag_spellings[FLAG_COUNT];
extern const char *const predicate_spellings[PREDICATE_COUNT];
extern const char *const ordering_spellings[ORDERING_COUNT];
extern const char *const rmw_spellings[RMW_COUNT];
