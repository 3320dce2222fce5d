#include "ir/opcode.h"

const OpcodeInfo opcode_table[OPCODE_COUNT] = {{"", 0, 0},
#define X(identifier, spelling, properties, flags) {spelling, properties, flags},
                                               OPCODES(X)
#undef X
};

#define X(identifier, spelling, since) spelling,
const char *const flag_spellings[FLAG_COUNT] = {INST_FLAGS(X)};
#undef X

#define X(identifier, spelling) spelling,
const char *const predicate_spellings[PREDICATE_COUNT] = {PREDICATES(X)};
const char *const ordering_spellings[ORDERING_COUNT] = {ORDERINGS(X)};
const char *const rmw_spellings[RMW_COUNT] = {RMW_OPERATIONS(X)};
#undef X

Flags opcode_flags_in(Opcode opcode, uint32_t llvm_version) {
  // Some flags reached these opcodes later than their first.
  if (llvm_version < 19 && opcode == OP_GEP) return FLAGS_INBOUNDS;
  if (llvm_version < 19 && (opcode == OP_TRUNC || opcode == OP_UITOFP)) return 0;
  if (llvm_version < 20 && (opcode == OP_FPTRUNC || opcode == OP_FPEXT)) return 0;
  Flags flags = opcode_table[opcode].flags;
#define X(identifier, spelling, since) \
  if ((int)llvm_version < (since)) flags &= (Flags)~FLAG_##identifier;
  INST_FLAGS(X)
#undef X
  return flags;
}

// The ordered integer predicates come in fours: greater, greater or equal, less, less or equal.
Predicate predicate_swapped(Predicate predicate) {
  if (!predicate_is_int(predicate))
    return (Predicate)((predicate & FCMP_UEQ) | (predicate & FCMP_OGT) << 1 | (predicate & FCMP_OLT) >> 1);
  return predicate_is_equality(predicate) ? predicate : (Predicate)(ICMP_UGT + ((predicate - ICMP_UGT) ^ 2));
}

Predicate predicate_inverted(Predicate predicate) {
  if (!predicate_is_int(predicate)) return (Predicate)(predicate ^ FCMP_TRUE);
  if (predicate_is_equality(predicate)) return predicate == ICMP_EQ ? ICMP_NE : ICMP_EQ;
  return (Predicate)(ICMP_UGT + ((predicate - ICMP_UGT) ^ 3));
}
