// The compiled form of rules, as lua/moonpass/rules/compiler.lua writes it. It is all bytes, so it is read in place.
//
// A program is a sequence of rules. A rule is the length of its name, the name, a count of cases in two bytes, and the
// cases. A case is a CaseHeader and then the arrays that it counts, in that order. Numbers are little-endian.
// Validation ensures that each index is in range and refers backwards. Types are checked as the code runs.
#pragma once

#include "ir/intrinsic.h"
#include "ir/opcode.h"

enum {
  MAX_STEPS = 32,
  MAX_COMMUTED_STEPS = 10,
  MAX_TYPE_VARIABLES = 32,
  MAX_TERMS = 256 - MAX_STEPS,
  MAX_MAKES = 32,
  MAX_RULE_OPERANDS = 3,
  MAX_SCRIPT_ARGUMENTS = 16,
  LITERAL_BYTES = 16,
  ABSENT = 255,
};

enum { CASE_PER_LANE = 1 << 0, CASE_NO_GROWTH = 1 << 1, CASE_COMPUTES_FLOATS = 1 << 2 };

// A reference to a value is a step's index, or MAX_STEPS plus that of a make (in a result) or a term (in a term).
typedef struct CaseHeader {
  uint8_t steps, elements, shapes, terms, literals, conditions, makes, flag_rules;
  uint8_t result; // A reference; ABSENT for a pattern alone.
  uint8_t traits;
} CaseHeader;

#define STEP_KINDS(X) X(VALUE) X(SAME) X(CONSTANT) X(LITERAL) X(UNDEF) X(POISON) X(NULL) X(INST) X(SPLAT)

typedef enum StepKind {
#define X(identifier) STEP_##identifier,
  STEP_KINDS(X)
#undef X
      STEP_KIND_COUNT
} StepKind;

enum {
  STEP_COMMUTES = 1 << 0,
  STEP_IS_PAIR = 1 << 1,
  STEP_FILLS_LANES = 1 << 2, // A constant's undefined lanes may be filled in, since no user of it outlives the root.
  STEP_IS_KEPT = 1 << 3,     // The result uses it.
};

// One value of the pattern, in preorder. The first is the root.
typedef struct Step {
  uint8_t kind, opcode;
  // An intrinsic; an extractvalue's member; the step of a SAME; the term of a LITERAL.
  uint8_t detail;
  uint8_t parent, operand;
  uint8_t element, shape, traits;
  uint8_t flags[2];
  uint8_t predicates[2]; // Those that a comparison may have; see `step_allows`.
} Step;

_Static_assert(ICMP_EQ == 16, "the predicates of each sort start at bit 0");
static inline bool step_allows(const Step *step, Predicate predicate) {
  return step->predicates[predicate / 8 % 2] >> predicate % 8 & 1;
}

enum { MAY_BE_INT = 1 << 0, MAY_BE_FLOAT = 1 << 1, MAY_BE_POINTER = 1 << 2, IN_HALFWORDS = 1 << 3 };
enum { MAY_BE_ANYTHING = MAY_BE_INT | MAY_BE_FLOAT | MAY_BE_POINTER };

typedef struct Element {
  uint8_t classes, min_width;
  uint8_t float_kind; // The TypeKind of a pinned float, or 0.
  uint8_t width[2];   // Of a pinned integer, or 0.
} Element;

enum { MAY_BE_SCALAR = 1 << 0, MAY_BE_VECTOR = 1 << 1 };

typedef struct Shape {
  uint8_t forms;
  uint8_t lanes[2]; // If pinned, or 0.
} Shape;

// Identifier and arguments: e an earlier term, v a reference to a value, n a step, t an element, s a shape, l a pooled
// literal, a an earlier argument or ABSENT, # any byte. lua/moonpass/rules/builtins.lua says what they compute.
#define TERM_OPS(X) \
  X(SMALL, "####") /* A signed number, a truth or a predicate. */ \
  X(WIDE, "l")     /* An integer. */ \
  X(REAL, "l")     /* The bits of a double. */ \
  X(CONSTANT, "n") /* Its current lane. */ \
  X(HAS, "n#")     /* The flag's bit number. */ \
  X(LUA, "a#")     /* The last argument, and the function. */ \
  X(PASS_VALUE, "an") \
  X(PASS_NUMBER, "ae") \
  X(PASS_BOOL, "ae") \
  X(PASS_PREDICATE, "ae") \
  X(PASS_TYPE, "ats") \
  X(PREDICATE_OF, "n") \
  X(NOT, "e") \
  X(AND, "ee") \
  X(OR, "ee") \
  X(CHOOSE, "eee") \
  X(IS_VECTOR, "s") \
  X(WIDTH, "t") \
  X(PRECISION, "t") \
  X(LEGAL_WIDTH, "t") \
  X(SHRINKS, "") \
  X(COMPARE, "eee") \
  X(SWAPPED, "e") \
  X(INVERTED, "e") \
  X(OUTCOMES, "e") \
  X(IS_SIGNED, "e") \
  X(FCMP_WITH, "e") \
  X(ICMP_WITH, "ee") \
  X(SAME_PREDICATE, "ee") \
  X(ADD, "ee") /* On integers, from here. */ \
  X(SUB, "ee") \
  X(MUL, "ee") \
  X(UDIV, "ee") \
  X(SDIV, "ee") \
  X(UREM, "ee") \
  X(SREM, "ee") \
  X(SHL, "ee") \
  X(LSHR, "ee") \
  X(ASHR, "ee") \
  X(BIT_AND, "ee") \
  X(BIT_OR, "ee") \
  X(BIT_XOR, "ee") \
  X(CTPOP, "e") \
  X(CTLZ, "e") \
  X(CTTZ, "e") \
  X(BITREVERSE, "e") \
  X(BSWAP, "e") \
  X(ZEXT, "e") \
  X(SEXT, "e") \
  X(SADD_OVERFLOWS, "ee") \
  X(UADD_OVERFLOWS, "ee") \
  X(SSUB_OVERFLOWS, "ee") \
  X(USUB_OVERFLOWS, "ee") \
  X(SMUL_OVERFLOWS, "ee") \
  X(UMUL_OVERFLOWS, "ee") \
  X(SITOFP, "e") \
  X(UITOFP, "e") \
  X(FADD, "ee") /* On floats, from here. */ \
  X(FSUB, "ee") \
  X(FMUL, "ee") \
  X(FDIV, "ee") \
  X(FNEG, "e") \
  X(FABS, "e") \
  X(FPCAST, "e") \
  X(FPTOSI, "e") \
  X(FPTOUI, "e") \
  X(FLOAT_CLASS, "e") \
  X(ONE_USE, "n") /* On values, from here. */ \
  X(IS_CONSTANT, "n") \
  X(ZERO_BITS, "n") \
  X(ONE_BITS, "n") \
  X(SIGN_BITS, "n") \
  X(UNSIGNED_LOW, "n") \
  X(UNSIGNED_HIGH, "n") \
  X(SIGNED_LOW, "n") \
  X(SIGNED_HIGH, "n") \
  X(POSSIBLE_CLASSES, "n") \
  X(NON_ZERO, "n") \
  X(KNOWN_POW2, "n") \
  X(KNOWN_POW2_OR_ZERO, "n") \
  X(NOT_POISON, "n") \
  X(NOT_UNDEF, "n") \
  X(IMPLIES_POISON, "nv") \
  X(IMPLIES, "neve") \
  X(KNOWN, "env") \
  X(NO_COMMON_BITS, "nv") \
  X(NEVER_SADD_OVERFLOWS, "nv") \
  X(NEVER_UADD_OVERFLOWS, "nv") \
  X(NEVER_SSUB_OVERFLOWS, "nv") \
  X(NEVER_USUB_OVERFLOWS, "nv") \
  X(NEVER_SMUL_OVERFLOWS, "nv") \
  X(NEVER_UMUL_OVERFLOWS, "nv")

typedef enum TermOp {
#define X(identifier, arguments) TERM_##identifier,
  TERM_OPS(X)
#undef X
      TERM_OP_COUNT
} TermOp;

typedef struct Term {
  uint8_t op;
  uint8_t element; // Of a number; otherwise ABSENT.
  uint8_t arguments[4];
} Term;

#define MAKE_KINDS(X) \
  X(CONSTANT) \
  X(UNDEF) \
  X(POISON) \
  X(NULL) \
  X(LUA) \
  X(INST) \
  X(ZEXT_OR_TRUNC) \
  X(SEXT_OR_TRUNC) \
  X(SPLAT) \
  X(PAIR)

typedef enum MakeKind {
#define X(identifier) MAKE_##identifier,
  MAKE_KINDS(X)
#undef X
      MAKE_KIND_COUNT
} MakeKind;

// One new value of the result, after those that it uses.
typedef struct Make {
  uint8_t kind, opcode;
  uint8_t detail; // An intrinsic; an extractvalue's member; the term of a constant, a predicate or a Lua call.
  uint8_t element, shape, is_pair;
  uint8_t operands[MAX_RULE_OPERANDS]; // References, then ABSENT.
} Make;

// Gives a make those of some flags that each of some steps has, if a condition holds.
typedef struct FlagRule {
  uint8_t make;
  uint8_t condition; // A term, or ABSENT.
  uint8_t flags[2], steps[4];
} FlagRule;

typedef struct Case {
  const CaseHeader *header;
  const Step *steps;
  const Element *elements;
  const Shape *shapes;
  const Term *terms;
  const uint8_t *literals, *conditions;
  const Make *makes;
  const FlagRule *flag_rules;
} Case;

static inline uint32_t read_two(const uint8_t *bytes) { return bytes[0] | (uint32_t)bytes[1] << 8; }
static inline uint32_t read_four(const uint8_t *bytes) { return read_two(bytes) | read_two(bytes + 2) << 16; }

static inline const Step *case_steps(const CaseHeader *header) { return (const Step *)(header + 1); }

static inline size_t case_size(const CaseHeader *header) {
  return sizeof *header + header->steps * sizeof(Step) + header->elements * sizeof(Element) +
         header->shapes * sizeof(Shape) + header->terms * sizeof(Term) + header->literals * (size_t)LITERAL_BYTES +
         header->conditions + header->makes * sizeof(Make) + header->flag_rules * sizeof(FlagRule);
}

static inline Case case_at(const CaseHeader *header) {
  Case code = {.header = header, .steps = case_steps(header)};
  code.elements = (const Element *)(code.steps + header->steps);
  code.shapes = (const Shape *)(code.elements + header->elements);
  code.terms = (const Term *)(code.shapes + header->shapes);
  code.literals = (const uint8_t *)(code.terms + header->terms);
  code.conditions = code.literals + header->literals * (size_t)LITERAL_BYTES;
  code.makes = (const Make *)(code.conditions + header->conditions);
  code.flag_rules = (const FlagRule *)(code.makes + header->makes);
  return code;
}

// The bits of a SMALL, WIDE or REAL.
static inline uint128 literal_bits(const Case *code, const Term *term) {
  if (term->op == TERM_SMALL) return (uint128)(int128)(int32_t)read_four(term->arguments);
  const uint8_t *bytes = code->literals + term->arguments[0] * (size_t)LITERAL_BYTES;
  uint128 bits = 0;
  for (int i = LITERAL_BYTES; i-- > 0;) bits = bits << 8 | bytes[i];
  return bits;
}

// Whether a rule may match and make this intrinsic.
static inline bool intrinsic_suits_rules(Intrinsic intrinsic) {
  const char *signature = intrinsic_table[intrinsic].signature;
  return intrinsic != INTRINSIC_NONE && intrinsic_is(intrinsic, INTRINSIC_SPECULATABLE) &&
         (intrinsic_is(intrinsic, INTRINSIC_LANEWISE) || signature[0] == 'e' || intrinsic == INTRINSIC_VECTOR_REVERSE);
}

// Whether a case, all of whose bytes are there, is safe to run.
bool case_is_valid(const CaseHeader *header);
