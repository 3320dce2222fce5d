// The builder's methods for branches, calls and exceptions.
#include "binding/arguments.h"
#include "binding/draft.h"
#include "binding/handle.h"
#include "binding/quoting.h"
#include "ir/constant.h"

static int finish_void(Draft *draft, Value *const *operands, uint32_t count, int options) {
  draft_create(draft, call_module(draft->L)->void_type, operands, count);
  return draft_finish(draft, options);
}

static uint32_t optional_list(lua_State *L, int index) { return lua_isnoneornil(L, index) ? 0 : check_list(L, index); }

static int make_ret(lua_State *L) {
  Draft draft = draft_start(L, OP_RET);
  const Type *result = draft.function->value_type->element;
  if (lua_isnoneornil(L, 2)) return finish_void(&draft, NULL, 0, 3);
  return finish_void(&draft, (Value *[]){draft_operand(&draft, 2, result)}, 1, 3);
}

static int make_br(lua_State *L) {
  Draft draft = draft_start(L, OP_BR);
  draft_add_target(&draft, 2);
  return finish_void(&draft, NULL, 0, 3);
}

static int make_cond_br(lua_State *L) {
  Draft draft = draft_start(L, OP_BR);
  Value *condition = draft_operand(&draft, 2, call_module(L)->bool_type);
  draft_add_target(&draft, 3);
  draft_add_target(&draft, 4);
  return finish_void(&draft, &condition, 1, 5);
}

// switch(value, default [, cases])
static int make_switch(lua_State *L) {
  Draft draft = draft_start(L, OP_SWITCH);
  uint32_t count = optional_list(L, 4);
  Value **operands = UNSET_ARRAY(call_scratch(L), Value *, count + 1ULL);
  operands[0] = draft_operand(&draft, 2, NULL);
  draft_add_target(&draft, 3);
  for (uint32_t i = 0; i < count; i++) {
    push_pair(L, 4, i);
    operands[i + 1] = check_operand(L, -2, NULL, operands[0]->type);
    draft_add_target(&draft, -1);
    lua_pop(L, 2);
  }
  return finish_void(&draft, operands, count + 1, 5);
}

static int make_indirectbr(lua_State *L) {
  Draft draft = draft_start(L, OP_INDIRECTBR);
  Value *address = draft_operand(&draft, 2, NULL);
  draft_add_targets(&draft, 3);
  return finish_void(&draft, &address, 1, 4);
}

static int make_unreachable(lua_State *L) {
  Draft draft = draft_start(L, OP_UNREACHABLE);
  return finish_void(&draft, NULL, 0, 2);
}

static int make_resume(lua_State *L) {
  Draft draft = draft_start(L, OP_RESUME);
  return finish_void(&draft, (Value *[]){draft_operand(&draft, 2, NULL)}, 1, 3);
}

// Numbers after the fixed parameters are passed as C passes them.
static Value *call_argument(const Draft *draft, int list, uint32_t position, const Type *signature) {
  lua_State *L = draft->L;
  Module *module = signature->module;
  const Type *type = position < signature->count ? signature->members[position] : NULL;
  int kind = lua_rawgeti(L, list, (lua_Integer)position + 1);
  if (!type && kind == LUA_TNUMBER)
    type = lua_isinteger(L, -1) ? type_int(module, 32) : type_simple(module, TYPE_DOUBLE);
  if (type && type->kind == TYPE_METADATA && kind == LUA_TUSERDATA) type = NULL;
  Value *argument = draft_operand(draft, -1, type);
  lua_pop(L, 1);
  return argument;
}

// LLVM wants a location on every call in a function that has debug information.
static Metadata *location_without_line(const Draft *draft) {
  const Metadata *scope = attachments_find(draft->function->attachments, MD_DBG);
  if (!scope || scope->number == NO_NUMBER) return NULL;
  return metadata_inline(call_module(draft->L),
                         arena_format(call_scratch(draft->L), "!DILocation(line: 0, scope: !%u)", scope->number));
}

typedef VECTOR(Value *) Operands;

// The option `bundles` is a list of { tag =, operand... }, as a call's field of that name is.
static void add_bundles(const Draft *draft, int options, CallSite *site, Operands *operands) {
  lua_State *L = draft->L;
  int list = push_option(L, options, "bundles");
  if (!list) return;
  site->bundle_count = check_list(L, list);
  Bundle *bundles = UNSET_ARRAY(function_arena(draft->function), Bundle, site->bundle_count);
  site->bundles = bundles;
  for (uint32_t i = 0; i < site->bundle_count; i++, lua_settop(L, list)) {
    lua_rawgeti(L, list, (lua_Integer)i + 1);
    if (!push_option(L, list + 1, "tag")) argument_error(L, options, "a bundle is a list of operands with a 'tag'");
    Text tag = quoted(function_arena(draft->function), check_text(L, -1));
    bundles[i] = (Bundle){tag, operands->count, check_list(L, list + 1)};
    for (uint32_t at = 0; at < bundles[i].count; at++) {
      Value *value = check_operand_in(L, list + 1, at, draft->function, NULL);
      PUSH(call_scratch(L), operands, value);
    }
  }
}

// `operands` has the arguments.
static void create_call(Draft *draft, CallSite model, Operands operands, Value *callee, int options) {
  CallSite *site = NEW(function_arena(draft->function), CallSite);
  *site = model;
  site->argument_count = operands.count;
  add_bundles(draft, options, site, &operands);
  PUSH(call_scratch(draft->L), &operands, callee);
  draft_create(draft, site->signature->element, operands.items, operands.count)->call = site;
}

// The arguments are at index 3. A direct call takes its callee's convention, and the attributes that the ABI needs.
static int finish_call(Draft *draft, Value *callee, int options) {
  lua_State *L = draft->L;
  const Function *target = as_function(callee);
  const Type *signature = target ? target->value_type : NULL;
  if (push_option(L, options, "signature")) signature = check_type(L, -1);
  if (!signature || signature->kind != TYPE_FUNCTION)
    argument_error(L, 0, "an indirect call needs a function type as the option 'signature', such as \"i32 (ptr)\"");
  uint32_t count = optional_list(L, 3);
  if (count < signature->count || (count > signature->count && !signature->is_vararg))
    argument_error(L, 3, "expected %s%u arguments, got %u", signature->is_vararg ? "at least " : "",
                   (uint32_t)signature->count, count);
  Operands operands = {0};
  for (uint32_t i = 0; i < count; i++) {
    Value *argument = call_argument(draft, 3, i, signature);
    PUSH(call_scratch(L), &operands, argument);
  }
  CallSite site = {.signature = signature, .convention = target ? target->convention : 0};
  if (target && !target->is_intrinsic && target->value_type == signature) {
    site.attributes = target->attributes;
    site.attributes.function = NULL;
  }
  create_call(draft, site, operands, callee, options);
  if (!draft->builder->location) draft->inst->location = location_without_line(draft);
  return draft_finish_with(draft, options, (const char *const[]){"signature", "bundles", NULL});
}

// call(callee [, arguments] [, options])
static int make_call(lua_State *L) {
  lua_settop(L, 4);
  Draft draft = draft_start(L, OP_CALL);
  return finish_call(&draft, draft_operand(&draft, 2, NULL), 4);
}

// invoke(callee, arguments, normal, unwind)
static int make_invoke(lua_State *L) {
  lua_settop(L, 6);
  Draft draft = draft_start(L, OP_INVOKE);
  draft_add_target(&draft, 4);
  draft_add_target(&draft, 5);
  return finish_call(&draft, draft_operand(&draft, 2, NULL), 6);
}

// callbr(asm, arguments, default, indirect targets)
static int make_callbr(lua_State *L) {
  lua_settop(L, 6);
  Draft draft = draft_start(L, OP_CALLBR);
  Value *callee = draft_operand(&draft, 2, NULL);
  if (callee->kind != VALUE_INLINE_ASM) argument_mismatch(L, 2, "inline assembly");
  draft_add_target(&draft, 4);
  draft_add_targets(&draft, 5);
  return finish_call(&draft, callee, 6);
}

static Intrinsic check_intrinsic(lua_State *L, int index) {
  const char *names[INTRINSIC_COUNT] = {NULL};
  for (size_t i = INTRINSIC_NONE + 1; i < INTRINSIC_COUNT; i++) names[i] = intrinsic_table[i].name;
  Text name = check_text(L, index);
  push_text(L, text_starts_with(name, TEXT("llvm.")) ? text_after(name, strlen("llvm.")) : name);
  return (Intrinsic)check_choice(L, -1, "intrinsic", names, INTRINSIC_COUNT);
}

// intrinsic(name, arguments [, options]), with the option `type` for a result that the arguments do not determine.
// A plain number has the type of the first argument that is a handle.
static int make_intrinsic(lua_State *L) {
  lua_settop(L, 4);
  Draft draft = draft_start(L, OP_CALL);
  Intrinsic intrinsic = check_intrinsic(L, 2);
  uint32_t count = optional_list(L, 3);
  const Type **types = UNSET_ARRAY(call_scratch(L), const Type *, count), *number_type = NULL;
  Operands operands = {0};
  for (uint32_t i = 0; i < count && !number_type; i++, lua_pop(L, 1))
    if (lua_rawgeti(L, 3, (lua_Integer)i + 1) == LUA_TUSERDATA) number_type = check_value(L, -1)->type;
  for (uint32_t i = 0; i < count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, 3, (lua_Integer)i + 1);
    Value *argument = draft_operand_or_number(&draft, -1, number_type);
    PUSH(call_scratch(L), &operands, argument);
    types[i] = argument->type;
  }
  const Type *result = push_option(L, 4, "type") ? check_type(L, -1) : NULL;
  Function *callee = intrinsic_declaration_for(call_module(L), intrinsic, result, types, count);
  if (!draft.is_lent) module_apply_requests(call_module(L));
  if (!callee)
    return luaL_error(L, "LLVM %d has no llvm.%s for these types", (int)call_module(L)->llvm_version,
                      intrinsic_table[intrinsic].name);
  create_call(&draft, (CallSite){.signature = callee->value_type}, operands, &callee->value, 4);
  return draft_finish_with(&draft, 4, (const char *const[]){"type", "bundles", NULL});
}

// landingpad(type, clauses)
static int make_landingpad(lua_State *L) {
  Draft draft = draft_start(L, OP_LANDINGPAD);
  const Type *type = check_type(L, 2);
  if (!type->is_sized) argument_error(L, 2, "%.*s has no size", TEXT_ARGS(type->spelling));
  uint32_t count = optional_list(L, 3);
  Value **clauses = UNSET_ARRAY(call_scratch(L), Value *, count);
  for (uint32_t i = 0; i < count; i++) clauses[i] = check_operand_in(L, 3, i, NULL, NULL);
  draft_create(&draft, type, clauses, count);
  return draft_finish(&draft, 4);
}

// Nil is "none".
static Value *parent_pad(const Draft *draft) {
  const Type *token = type_simple(call_module(draft->L), TYPE_TOKEN);
  return lua_isnoneornil(draft->L, 2) ? const_zero(token) : draft_operand(draft, 2, token);
}

// catchpad(catchswitch, arguments) and cleanuppad(parent, arguments)
static int make_pad(lua_State *L, Opcode opcode) {
  Draft draft = draft_start(L, opcode);
  uint32_t count = optional_list(L, 3);
  Value **operands = UNSET_ARRAY(call_scratch(L), Value *, count + 1ULL);
  operands[0] = parent_pad(&draft);
  for (uint32_t i = 0; i < count; i++) operands[i + 1] = check_operand_in(L, 3, i, draft.function, NULL);
  draft_create(&draft, operands[0]->type, operands, count + 1);
  return draft_finish(&draft, 4);
}

static int make_catchpad(lua_State *L) { return make_pad(L, OP_CATCHPAD); }

static int make_cleanuppad(lua_State *L) { return make_pad(L, OP_CLEANUPPAD); }

// catchswitch(parent, handlers [, unwind])
static int make_catchswitch(lua_State *L) {
  Draft draft = draft_start(L, OP_CATCHSWITCH);
  Value *parent = parent_pad(&draft);
  draft_add_targets(&draft, 3);
  if (draft.targets.count == 0) argument_error(L, 3, "a catchswitch needs a handler");
  bool unwinds = !lua_isnoneornil(L, 4);
  if (unwinds) draft_add_target(&draft, 4);
  draft_create(&draft, parent->type, &parent, 1)->traits = unwinds ? TRAIT_UNWINDS : 0;
  return draft_finish(&draft, 5);
}

static int make_catchret(lua_State *L) {
  Draft draft = draft_start(L, OP_CATCHRET);
  draft_add_target(&draft, 3);
  return finish_void(&draft, (Value *[]){parent_pad(&draft)}, 1, 4);
}

static int make_cleanupret(lua_State *L) {
  Draft draft = draft_start(L, OP_CLEANUPRET);
  if (!lua_isnoneornil(L, 3)) draft_add_target(&draft, 3);
  return finish_void(&draft, (Value *[]){parent_pad(&draft)}, 1, 4);
}

void add_control_methods(lua_State *L) {
  static const luaL_Reg methods[] = {{"ret", make_ret},
                                     {"br", make_br},
                                     {"cond_br", make_cond_br},
                                     {"switch", make_switch},
                                     {"indirectbr", make_indirectbr},
                                     {"unreachable", make_unreachable},
                                     {"resume", make_resume},
                                     {"call", make_call},
                                     {"invoke", make_invoke},
                                     {"callbr", make_callbr},
                                     {"intrinsic", make_intrinsic},
                                     {"landingpad", make_landingpad},
                                     {"catchpad", make_catchpad},
                                     {"cleanuppad", make_cleanuppad},
                                     {"catchswitch", make_catchswitch},
                                     {"catchret", make_catchret},
                                     {"cleanupret", make_cleanupret},
                                     {NULL, NULL}};
  add_members(L, &builder_class, methods, NULL);
}
