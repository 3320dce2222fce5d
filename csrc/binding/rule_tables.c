// Hands the core's tables and the bytecode's numbers to the rule compiler, so that each is written once.
#include "binding/rules.h"
#include "transform/combine/rules/program.h"

// A table from each name to its position.
static void set_numbering(lua_State *L, const char *table, const char *const *names, uint32_t first, uint32_t limit) {
  lua_createtable(L, 0, (int)(limit - first));
  for (uint32_t i = first; i < limit; i++) set_integer(L, names[i], i);
  lua_setfield(L, -2, table);
}

static void set_opcodes(lua_State *L) {
  lua_newtable(L);
  for (int opcode = OP_NONE + 1; opcode < OPCODE_COUNT; opcode++) {
    if (!opcode_is(opcode, IS_PURE) && opcode != OP_CALL) continue;
    lua_createtable(L, 0, 5);
    set_integer(L, "number", opcode);
    set_integer(L, "flags", opcode_table[opcode].flags);
    set_boolean(L, "is_binary", opcode_is(opcode, IS_BINARY));
    set_boolean(L, "is_commutative", opcode_is(opcode, IS_COMMUTATIVE | IS_COMPARE));
    set_boolean(L, "on_floats", opcode_is(opcode, ON_FLOATS));
    lua_setfield(L, -2, opcode_table[opcode].spelling);
  }
  lua_setfield(L, -2, "opcodes");
}

static void set_intrinsics(lua_State *L) {
  lua_newtable(L);
  for (int intrinsic = INTRINSIC_NONE; intrinsic < INTRINSIC_COUNT; intrinsic++) {
    if (!intrinsic_suits_rules(intrinsic)) continue;
    lua_createtable(L, 0, 5);
    set_integer(L, "number", intrinsic);
    lua_pushstring(L, intrinsic_table[intrinsic].signature);
    lua_setfield(L, -2, "signature");
    set_boolean(L, "is_lanewise", intrinsic_is(intrinsic, INTRINSIC_LANEWISE));
    set_boolean(L, "is_commutative", intrinsic_is(intrinsic, INTRINSIC_COMMUTATIVE));
    set_boolean(L, "on_floats", intrinsic_is(intrinsic, INTRINSIC_ON_FLOATS));
    lua_setfield(L, -2, intrinsic_table[intrinsic].name);
  }
  lua_setfield(L, -2, "intrinsics");
}

#define NUMBER(name) \
  { #name, name }

static void set_numbers(lua_State *L) {
  static const struct {
    const char *name;
    int number;
  } numbers[] = {
      NUMBER(MAX_STEPS),        NUMBER(MAX_COMMUTED_STEPS),   NUMBER(MAX_TERMS),     NUMBER(MAX_TYPE_VARIABLES),
      NUMBER(MAX_MAKES),        NUMBER(MAX_SCRIPT_ARGUMENTS), NUMBER(ABSENT),        NUMBER(CASE_COMPUTES_FLOATS),
      NUMBER(CASE_PER_LANE),    NUMBER(CASE_NO_GROWTH),       NUMBER(STEP_COMMUTES), NUMBER(STEP_IS_PAIR),
      NUMBER(STEP_FILLS_LANES), NUMBER(STEP_IS_KEPT),         NUMBER(MAY_BE_INT),    NUMBER(MAY_BE_FLOAT),
      NUMBER(MAY_BE_POINTER),   NUMBER(IN_HALFWORDS),         NUMBER(MAY_BE_SCALAR), NUMBER(MAY_BE_VECTOR)};
  for (size_t i = 0; i < COUNT_OF(numbers); i++) set_integer(L, numbers[i].name, numbers[i].number);
}

int push_rule_tables(lua_State *L) {
#define X(identifier) #identifier,
  static const char *const steps[] = {STEP_KINDS(X)}, *const makes[] = {MAKE_KINDS(X)};
#undef X
#define X(identifier, arguments) #identifier,
  static const char *const terms[] = {TERM_OPS(X)};
#undef X
#define X(identifier, spelling, bits) spelling,
  static const char *const types[] = {SIMPLE_TYPES(X)};
#undef X
  lua_newtable(L);
  set_opcodes(L);
  set_intrinsics(L);
  set_numbers(L);
  set_numbering(L, "flag_bits", flag_spellings, 0, FLAG_COUNT);
  set_numbering(L, "fcmp", predicate_spellings, FCMP_FALSE, ICMP_EQ);
  set_numbering(L, "icmp", predicate_spellings, ICMP_EQ, PREDICATE_COUNT);
  set_numbering(L, "floats", types, TYPE_HALF, TYPE_INT);
  set_numbering(L, "steps", steps, 0, STEP_KIND_COUNT);
  set_numbering(L, "makes", makes, 0, MAKE_KIND_COUNT);
  set_numbering(L, "terms", terms, 0, TERM_OP_COUNT);
  return 1;
}
