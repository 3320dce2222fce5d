// A setting that does not suit the opcode reads as nil. Assigning one is verified, and undone if that fails.
#include "binding/setting.h"

#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "ir/effects.h"
#include "ir/name.h"
#include "ir/verify.h"
#include "text/reader.h"

typedef struct Setting Setting;

// One assignment in progress. The new value is at `index`.
typedef struct Change {
  const Setting *setting;
  Function *function;
  Inst *inst;
  int index;
} Change;

struct Setting {
  Property property;
  bool (*suits)(const Inst *inst);
  int (*get)(lua_State *L, const Inst *inst, const Setting *setting);
  void (*set)(lua_State *L, const Change *change);
  uint16_t bits; // Of a flag or a trait.
};

static bool is_any(const Inst *inst) { return inst->opcode != OP_NONE; }
static bool is_compare(const Inst *inst) { return inst_is(inst, IS_COMPARE); }
static bool is_call(const Inst *inst) { return inst_is(inst, IS_CALL); }
static bool is_plain_call(const Inst *inst) { return inst->opcode == OP_CALL; }
static bool is_cmpxchg(const Inst *inst) { return inst->opcode == OP_CMPXCHG; }
static bool is_atomicrmw(const Inst *inst) { return inst->opcode == OP_ATOMICRMW; }
static bool is_landingpad(const Inst *inst) { return inst->opcode == OP_LANDINGPAD; }
static bool is_access(const Inst *inst) {
  return inst->opcode == OP_LOAD || inst->opcode == OP_STORE || is_cmpxchg(inst) || is_atomicrmw(inst);
}
static bool is_aligned(const Inst *inst) { return is_access(inst) || inst->opcode == OP_ALLOCA; }
static bool is_ordered(const Inst *inst) { return is_access(inst) || inst->opcode == OP_FENCE; }

Predicate check_predicate(lua_State *L, int index, Opcode opcode) {
  uint32_t first = opcode == OP_ICMP ? ICMP_EQ : 0, end = opcode == OP_ICMP ? PREDICATE_COUNT : ICMP_EQ;
  return (Predicate)(first + check_choice(L, index, "predicate", predicate_spellings + first, end - first));
}

Ordering check_ordering(lua_State *L, int index) {
  if (lua_isnil(L, index)) return ORDER_NOT_ATOMIC;
  return (Ordering)check_choice(L, index, "ordering", ordering_spellings, ORDERING_COUNT);
}

RmwOperation check_rmw_operation(lua_State *L, int index) {
  return (RmwOperation)check_choice(L, index, "atomicrmw operation", rmw_spellings, RMW_COUNT);
}

int return_convention(lua_State *L, uint16_t convention) {
  Buffer *buffer = call_buffer(L);
  write_convention(buffer, convention);
  return convention ? return_text(L, buffer_text(buffer)) : return_string(L, "ccc");
}

static int get_flag(lua_State *L, const Inst *inst, const Setting *setting) {
  return return_boolean(L, (inst->flags & setting->bits) == setting->bits);
}

// "inbounds" implies "nusw", so they come and go together.
static void set_flag(lua_State *L, const Change *change) {
  Inst *inst = change->inst;
  Flags flags = change->setting->bits;
  const char *name = change->setting->property.name, *opcode = opcode_table[inst->opcode].spelling;
  if (!check_boolean(L, change->index)) {
    inst->flags &= (Flags) ~(flags & FLAGS_INBOUNDS ? FLAGS_INBOUNDS : flags);
    return;
  }
  if (flags & ~opcode_table[inst->opcode].flags) luaL_error(L, "%s cannot be '%s'", opcode, name);
  uint32_t version = inst->type->module->llvm_version;
  if (flags & ~opcode_flags_in(inst->opcode, version) || (flags == FLAG_NUSW && !(inst_allowed_flags(inst) & FLAG_NUW)))
    luaL_error(L, "LLVM %d has no '%s %s'", (int)version, opcode, name);
  inst->flags |= flags & FLAG_INBOUNDS ? FLAGS_INBOUNDS : flags;
}

static int get_trait(lua_State *L, const Inst *inst, const Setting *setting) {
  return return_boolean(L, inst->traits & setting->bits);
}

static void set_trait(lua_State *L, const Change *change) {
  uint8_t others = change->inst->traits & (uint8_t)~change->setting->bits;
  change->inst->traits = check_boolean(L, change->index) ? others | (uint8_t)change->setting->bits : others;
}

// The settings that are neither flags nor traits.
enum { ALIGN, PREDICATE, ORDERING, FAILURE_ORDERING, OPERATION, SYNC_SCOPE, TAIL, CONVENTION };

static int get_other(lua_State *L, const Inst *inst, const Setting *setting) {
  switch (setting->bits) {
  case ALIGN: return return_integer(L, (uint64_t)1 << inst->align_log2);
  case PREDICATE: return return_string(L, predicate_spellings[inst->predicate]);
  case ORDERING: return return_text(L, text_of(ordering_spellings[inst->ordering]));
  case FAILURE_ORDERING: return return_string(L, ordering_spellings[inst->failure_ordering]);
  case OPERATION: return return_string(L, rmw_spellings[inst->rmw]);
  case SYNC_SCOPE: return return_text(L, name_text(inst->sync_scope));
  case TAIL: return return_text(L, text_of(tail_spellings[inst->call->tail]));
  default: return return_convention(L, inst->call->convention);
  }
}

static TailKind check_tail(lua_State *L, int index) {
  if (lua_isnil(L, index) || lua_isboolean(L, index)) return lua_toboolean(L, index) ? TAIL_MAY : TAIL_NONE;
  return (TailKind)check_choice(L, index, "kind of tail call", tail_spellings, COUNT_OF(tail_spellings));
}

static void set_other(lua_State *L, const Change *change) {
  Inst *inst = change->inst;
  Module *module = inst->type->module;
  int index = change->index;
  switch (change->setting->bits) {
  case ALIGN: inst->align_log2 = check_alignment(L, index); break;
  case PREDICATE: inst->predicate = check_predicate(L, index, inst->opcode); break;
  case ORDERING: inst->ordering = check_ordering(L, index); break;
  case FAILURE_ORDERING: inst->failure_ordering = check_ordering(L, index); break;
  case OPERATION: inst->rmw = check_rmw_operation(L, index); break;
  case SYNC_SCOPE: inst->sync_scope = sync_scope_named(module, optional_text(L, index)); break;
  case TAIL: call_edit_site(change->function, inst)->tail = check_tail(L, index); break;
  default: call_edit_site(change->function, inst)->convention = read_convention(module, check_text(L, index));
  }
}

static int get_setting(lua_State *L) {
  const Setting *setting = property_in_use(L);
  const Inst *inst = check_inst(L, 1);
  return setting->suits(inst) ? setting->get(L, inst, setting) : 0;
}

static void apply(lua_State *L, const Change *change) {
  if (!change->setting->suits(change->inst))
    luaL_error(L, "%s has no '%s'", opcode_table[change->inst->opcode].spelling, change->setting->property.name);
  change->setting->set(L, change);
}

static int set_setting(lua_State *L) {
  const Setting *setting = property_in_use(L);
  Inst *inst = check_inst(L, 1);
  const Inst before = *inst;
  begin_edit(L, function_of(inst));
  apply(L, &(Change){setting, function_of(inst), inst, 3});
  Problem problem;
  if (verify_inst(function_of(inst), inst, &problem)) return 0;
  *inst = before;
  return luaL_error(L, "%s", problem.message);
}

static const Setting settings[] = {
    {{"align", get_setting, set_setting}, is_aligned, get_other, set_other, ALIGN},
#define X(identifier, spelling, since) \
  {{spelling, get_setting, set_setting}, is_any, get_flag, set_flag, FLAG_##identifier},
    INST_FLAGS(X)
#undef X
        {{"fast", get_setting, set_setting}, is_any, get_flag, set_flag, FLAGS_FAST},
    {{"volatile", get_setting, set_setting}, is_access, get_trait, set_trait, TRAIT_VOLATILE},
    {{"weak", get_setting, set_setting}, is_cmpxchg, get_trait, set_trait, TRAIT_WEAK},
    {{"cleanup", get_setting, set_setting}, is_landingpad, get_trait, set_trait, TRAIT_CLEANUP},
    {{"predicate", get_setting, set_setting}, is_compare, get_other, set_other, PREDICATE},
    {{"ordering", get_setting, set_setting}, is_ordered, get_other, set_other, ORDERING},
    {{"failure_ordering", get_setting, set_setting}, is_cmpxchg, get_other, set_other, FAILURE_ORDERING},
    {{"operation", get_setting, set_setting}, is_atomicrmw, get_other, set_other, OPERATION},
    {{"sync_scope", get_setting, set_setting}, is_ordered, get_other, set_other, SYNC_SCOPE},
    {{"tail", get_setting, set_setting}, is_plain_call, get_other, set_other, TAIL},
    {{"convention", get_setting, set_setting}, is_call, get_other, set_other, CONVENTION},
};

void setting_apply(lua_State *L, Function *function, Inst *inst, const char *name, int index) {
  for (const Setting *setting = settings; setting < settings + COUNT_OF(settings); setting++) {
    if (strcmp(setting->property.name, name) != 0) continue;
    apply(L, &(Change){setting, function, inst, index});
    return;
  }
  const char *names[COUNT_OF(settings) + 1] = {"name"};
  for (size_t i = 0; i < COUNT_OF(settings); i++) names[i + 1] = settings[i].property.name;
  lua_pushstring(L, name);
  check_choice(L, -1, "option", names, COUNT_OF(names));
}

// A table from each flag that it has to true, which also serves as options for the builder.
static int get_flags(lua_State *L) {
  Flags flags = check_inst(L, 1)->flags;
  if (flags & FLAG_INBOUNDS) flags &= (Flags)~FLAG_NUSW;
  lua_newtable(L);
  for (uint32_t bit = 0; bit < FLAG_COUNT; bit++) {
    if (!(flags >> bit & 1)) continue;
    lua_pushboolean(L, true);
    lua_setfield(L, -2, flag_spellings[bit]);
  }
  return 1;
}

void open_settings(lua_State *L) {
  static const Property flags = {"flags", get_flags, NULL};
  add_property(L, &instruction_class, &flags);
  for (size_t i = 0; i < COUNT_OF(settings); i++) add_property(L, &instruction_class, &settings[i].property);
}
