// A handle is a header and a pointer. Nodes stay in memory as long as their module, so an erased one can still say so.
#include "binding/handle.h"

#include "binding/arguments.h"
#include "binding/incoming.h"
#include "text/reader.h"
#include "text/writer.h"
#include "transform/module/references.h"

typedef struct Handle {
  ObjectHeader header;
  void *target;
} Handle;

// They are relatives, so that `operand.opcode == "add"` needs no test before it.
const Class instruction_class = {
    .name = "instruction", .relatives = value_classes, .lists = "loop over ipairs(inst.operands) or inst:users()"};
const Class argument_class = {.name = "argument", .relatives = value_classes};
const Class block_class = {.name = "block", .relatives = value_classes, .lists = "loop over block:instructions()"};
const Class function_class = {.name = "function",
                              .relatives = value_classes,
                              .lists = "loop over f:blocks(), f:instructions() or ipairs(f.args)"};
const Class global_class = {.name = "global", .relatives = value_classes};
const Class constant_class = {.name = "constant", .relatives = value_classes};
const Class type_class = {.name = "type"};

const Class *const value_classes[VALUE_CLASS_COUNT + 1] = {&instruction_class, &block_class,    &constant_class,
                                                           &argument_class,    &function_class, &global_class};

static const Class *class_of(const Value *value) {
  switch (value->kind) {
  case VALUE_INST: return &instruction_class;
  case VALUE_ARGUMENT: return &argument_class;
  case VALUE_BLOCK: return &block_class;
  case VALUE_FUNCTION: return &function_class;
  default: return is_global(value) ? &global_class : &constant_class;
  }
}

static void push_handle(lua_State *L, const Class *class, const void *target) {
  const Binding *binding = binding_of(L);
  lua_rawgeti(L, LUA_REGISTRYINDEX, binding->cache);
  lua_rawgeti(L, -1, cache_key(target));
  const Handle *cached = lua_touserdata(L, -1);
  // Where bodies are streamed or moved, new nodes take the addresses of old ones.
  if (!cached || cached->header.class != class) {
    lua_pop(L, 1);
    Handle *handle = lua_newuserdatauv(L, sizeof *handle, USER_VALUE_MODULE);
    *handle = (Handle){{class, binding->context}, (void *)target};
    lua_rawgeti(L, -2, cache_key(binding->context->module));
    lua_setiuservalue(L, -2, USER_VALUE_MODULE);
    push_metatable(L, class);
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    lua_rawseti(L, -3, cache_key(target));
  }
  lua_replace(L, -2);
}

void push_value(lua_State *L, const Value *value) {
  if (!value)
    lua_pushnil(L);
  else
    push_handle(L, class_of(value), incoming_is_stand_in(value) ? value->type->poison : value);
}

void push_type(lua_State *L, const Type *type) {
  if (!type)
    lua_pushnil(L);
  else
    push_handle(L, &type_class, type);
}

void push_values(lua_State *L, const void *pointers, uint32_t count) {
  Value *const *values = pointers;
  lua_createtable(L, (int)count, 0);
  for (uint32_t i = 0; i < count; i++) {
    push_value(L, values[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

Function *owner_of(const Value *value) {
  switch (value->kind) {
  case VALUE_INST: return inst_is_erased((const Inst *)value) ? NULL : function_of((const Inst *)value);
  case VALUE_ARGUMENT: return ((const Argument *)value)->function;
  case VALUE_BLOCK: return ((const Block *)value)->function;
  default: return NULL;
  }
}

bool value_is_erased(const Value *value) {
  if (!is_local(value)) return is_global(value) && ((const Global *)value)->is_erased;
  const Function *function = owner_of(value);
  if (!function || function->is_erased) return true;
  const Argument *argument = as_argument(value);
  return argument && (!function->arguments || &function->arguments[argument->index] != argument);
}

Value *peek_value(lua_State *L, int index) {
  const Handle *handle = (Handle *)to_header(L, index);
  if (!handle) return NULL;
  for (size_t i = 0; i < VALUE_CLASS_COUNT; i++) {
    if (handle->header.class != value_classes[i]) continue;
    context_enter(L, handle->header.context);
    Value *value = handle->target;
    // A policy may have kept it from a function that another thread has now.
    if (UNLIKELY(handle->header.context->confined_to) && is_local(value) && owner_of(value))
      require_readable(L, owner_of(value));
    return value;
  }
  return NULL;
}

Value *test_value(lua_State *L, int index) {
  Value *value = peek_value(L, index);
  if (value && value_is_erased(value)) argument_error(L, index, "this %s has been erased", class_of(value)->name);
  return value;
}

static void *check_kinds(lua_State *L, int index, ValueKind first, ValueKind last, const char *expected) {
  Value *value = test_value(L, index);
  if (!value || value->kind < first || value->kind > last) argument_mismatch(L, index, expected);
  return value;
}

Value *check_value(lua_State *L, int index) { return check_kinds(L, index, VALUE_INST, VALUE_SPELLED, "value"); }

Inst *check_inst(lua_State *L, int index) { return check_kinds(L, index, VALUE_INST, VALUE_INST, "instruction"); }

Block *check_block(lua_State *L, int index) { return check_kinds(L, index, VALUE_BLOCK, VALUE_BLOCK, "block"); }

static void require_owner(lua_State *L, int index, const Value *local, const Function *function) {
  if (owner_of(local) == function) return;
  argument_error(L, index, "this %s belongs to %.*s, not to %.*s", class_of(local)->name,
                 TEXT_ARGS(owner_of(local)->spelling), TEXT_ARGS(function->spelling));
}

Inst *check_inst_in(lua_State *L, int index, const Function *function) {
  Inst *inst = check_inst(L, index);
  require_owner(L, index, &inst->value, function);
  return inst;
}

Block *check_block_in(lua_State *L, int index, const Function *function) {
  Block *block = check_block(L, index);
  require_owner(L, index, &block->value, function);
  return block;
}

Block *check_target(lua_State *L, int index, const Function *function) {
  Block *block = check_block_in(L, index, function);
  if (block == function->entry) argument_error(L, index, "nothing may branch to the entry block");
  return block;
}

Global *check_global(lua_State *L, int index) { return check_kinds(L, index, VALUE_FUNCTION, VALUE_IFUNC, "global"); }

Function *check_function(lua_State *L, int index) {
  return check_kinds(L, index, VALUE_FUNCTION, VALUE_FUNCTION, "function of a module");
}

Function *check_definition(lua_State *L, int index) {
  Function *function = check_function(L, index);
  require_readable(L, function);
  if (!function_is_defined(function)) argument_error(L, index, "%.*s has no body", TEXT_ARGS(function->spelling));
  return function;
}

// NULL if it is not a type's handle.
static const Type *test_type(lua_State *L, int index) {
  const Type *const *target = test_object(L, index, &type_class);
  return target ? *target : NULL;
}

const Type *check_type(lua_State *L, int index) {
  if (lua_type(L, index) == LUA_TSTRING && call_context(L)) return read_type(call_module(L), check_text(L, index));
  const Type *type = test_type(L, index);
  if (!type) argument_mismatch(L, index, "type");
  return type;
}

static Value *integer_constant(lua_State *L, int index, const Type *type) {
  uint32_t width = type_width(type);
  lua_Integer number = check_integer_in(L, index, LUA_MININTEGER, LUA_MAXINTEGER);
  // Both readings of the bits are accepted, as in IR: 255 and -1 are the same i8.
  if (width < 64 && (number < -(int128)sign_bit(width) || number > (int128)low_bits(width)))
    argument_error(L, index, "%lld does not fit in i%u", number, width);
  return const_signed(type, number);
}

static Value *float_constant(lua_State *L, int index, const Type *type) {
  double number = lua_tonumber(L, index);
  float narrow = (float)number;
  uint64_t bits;
  uint32_t narrow_bits;
  memcpy(&bits, &number, sizeof bits);
  memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
  if (type->scalar->kind == TYPE_DOUBLE) return const_float_bits(type, bits);
  if (type->scalar->kind == TYPE_FLOAT) return const_float_bits(type, narrow_bits);
  if (bits == 0) return const_zero(type);
  Text spelling = arena_format(call_scratch(L), "0x%016llX", (unsigned long long)bits);
  return const_float_bits(type, const_bits(read_constant(type->module, type->scalar, spelling)));
}

Value *limit_constant(Value *constant) {
  enum { MAX_SIZE = 1 << 24 };
  if (const_size(constant) > MAX_SIZE)
    fail(ERROR_INPUT, "a constant would be written with more parts than the limit of %d", MAX_SIZE);
  return constant;
}

static bool is_list_for(lua_State *L, int index, const Type *type) {
  return lua_istable(L, index) && type && (type_is_aggregate(type) || type_is_fixed_vector(type));
}

// A list may hold another many times over, so `made` has the constants so far, by type and then by table.
static Value *aggregate_constant(lua_State *L, int index, const Type *type, Map *made) {
  Arena *scratch = call_scratch(L);
  void **of_type = map_slot(scratch, made, (uintptr_t)type);
  Map *by_table = *of_type = *of_type ? *of_type : NEW(scratch, Map);
  Value *known = map_get(by_table, (uintptr_t)lua_topointer(L, index));
  if (known) return known;
  uint32_t count = check_list(L, index);
  if (count != type->count || type->is_opaque)
    argument_error(L, index, "%.*s does not have %u parts", TEXT_ARGS(type->spelling), count);
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  Value **parts = UNSET_ARRAY(scratch, Value *, count);
  for (uint32_t i = 0; i < count; i++) {
    const Type *part = type_part(type, i);
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    parts[i] =
        is_list_for(L, -1, part) ? aggregate_constant(L, lua_gettop(L), part, made) : check_operand(L, -1, NULL, part);
    lua_pop(L, 1);
  }
  Value *constant = limit_constant(const_aggregate(type, parts));
  *map_slot(scratch, by_table, (uintptr_t)lua_topointer(L, index)) = constant;
  return constant;
}

// Reading metadata adds to the module, and reading a block's address marks the block.
static Value *spelled_constant(lua_State *L, Text spelling, const Type *type) {
  bool is_metadata = type && type->kind == TYPE_METADATA;
  if ((is_metadata && call_context(L)->confined_to) || strstr(spelling.bytes, "blockaddress(")) require_editable(L);
  return is_metadata ? &read_metadata(type->module, spelling)->value : read_constant(call_module(L), type, spelling);
}

static Value *literal_constant(lua_State *L, int index, const Type *type) {
  int kind = lua_type(L, index);
  if (kind == LUA_TSTRING) return spelled_constant(L, check_text(L, index), type);
  if (kind == LUA_TBOOLEAN) {
    bool is_vector = type && type_is_bool(type->scalar);
    return const_int(is_vector ? type : call_module(L)->bool_type, (uint128)lua_toboolean(L, index));
  }
  if (is_list_for(L, index, type)) return aggregate_constant(L, lua_absindex(L, index), type, &(Map){0});
  if (kind != LUA_TNUMBER) argument_mismatch(L, index, "value");
  if (!type) argument_error(L, index, "this number has nothing to take its type from; write it as in \"i32 7\"");
  if (type_is_int(type->scalar)) return integer_constant(L, index, type);
  if (type_is_float(type->scalar)) return float_constant(L, index, type);
  argument_error(L, index, "expected %.*s, got a number", TEXT_ARGS(type->spelling));
}

static void note_if_erased(void *is_erased, Global *named) { *(bool *)is_erased |= named->is_erased; }

// A script can keep a constant after a global in it has gone.
static bool names_erased_global(Value *value) {
  bool is_erased = value->kind == VALUE_BLOCK_ADDRESS && value_is_erased(&((BlockAddress *)value)->block->value);
  if (!is_local(value)) visit_constant_references(value, note_if_erased, &is_erased);
  return is_erased;
}

Value *check_operand(lua_State *L, int index, const Function *function, const Type *type) {
  Value *value = test_value(L, index);
  if (!value) value = literal_constant(L, index, type);
  if (as_block(value)) argument_error(L, index, "a block cannot be an operand");
  if (type_is_void(value->type)) argument_error(L, index, "this instruction has no result");
  if (!function && !is_constant(value)) argument_mismatch(L, index, "constant");
  if (is_local(value)) require_owner(L, index, value, function);
  if (names_erased_global(value)) argument_error(L, index, "this constant refers to something that has been erased");
  if (type && value->type != type)
    argument_error(L, index, "expected %.*s, got %.*s", TEXT_ARGS(type->spelling), TEXT_ARGS(value->type->spelling));
  return value;
}

Value *check_operand_in(lua_State *L, int list, uint32_t position, const Function *function, const Type *type) {
  lua_rawgeti(L, list, (lua_Integer)position + 1);
  Value *value = check_operand(L, -1, function, type);
  lua_pop(L, 1);
  return value;
}

Value *check_computed(lua_State *L, int index, const Function *function, const Type *type) {
  Value *value = check_operand(L, index, function, type);
  if (!is_local(value) && !is_constant(value)) argument_error(L, index, "only a call can take metadata or assembly");
  return value;
}

const Type **check_types(lua_State *L, int list, uint32_t count) {
  const Type **types = UNSET_ARRAY(call_scratch(L), const Type *, count);
  for (uint32_t i = 0; i < count; i++) {
    lua_rawgeti(L, list, (lua_Integer)i + 1);
    types[i] = check_type(L, -1);
    lua_pop(L, 1);
  }
  return types;
}

void require_open_place(lua_State *L, const Block *block, const Inst *before) {
  if (!before && block_terminator(block))
    luaL_error(L, "nothing can follow a block's terminator; to add before it, use mp.builder(block.terminator)");
  if (before && (before->opcode == OP_PHI || inst_is(before, IS_PAD)))
    luaL_error(L, "only phis can come before a %s; see block.insertion_point", opcode_table[before->opcode].spelling);
}

Opcode check_opcode(lua_State *L, int index) {
  const char *spellings[OPCODE_COUNT] = {NULL};
  for (size_t i = OP_NONE + 1; i < OPCODE_COUNT; i++) spellings[i] = opcode_table[i].spelling;
  return (Opcode)check_choice(L, index, "opcode", spellings, OPCODE_COUNT);
}

Text check_local_name(lua_State *L, int index, const Type *type) {
  if (lua_isnoneornil(L, index)) return TEXT("");
  Text name = text_of(check_c_string(L, index));
  if (name.length && type && type_is_void(type))
    argument_error(L, index, "an instruction without a result has no name");
  return name;
}

// Numbering takes a walk of the function, so the last one is kept for as long as it holds.
const Numbering *numbering_of(lua_State *L, Function *function) {
  Context *context = call_context(L);
  uint64_t version = function_version(context, function);
  if (context->numbered != function || context->numbered_version != version) {
    context->numbered = NULL;
    arena_release(&context->numbering_arena, (ArenaMark){0});
    context->numbering = number_locals(&context->numbering_arena, function);
    context->numbered = function;
    context->numbered_version = version;
  }
  return &context->numbering;
}

static void push_written(lua_State *L, const Value *value,
                         void (*write)(Buffer *out, const Value *value, const Numbering *numbering)) {
  Buffer *buffer = call_buffer(L);
  write(buffer, value, is_local(value) ? numbering_of(L, owner_of(value)) : NULL);
  Text text = buffer_text(buffer);
  while (text.length && (*text.bytes == ' ' || *text.bytes == '\n')) text = text_after(text, 1);
  while (text.length && text.bytes[text.length - 1] == '\n') text.length--;
  push_text(L, text);
}

void push_definition(lua_State *L, const Value *value) {
  if (as_function(value)) require_readable(L, as_function(value));
  push_written(L, value, write_definition);
}

void push_reference(lua_State *L, const Value *value) { push_written(L, value, write_operand); }

int concatenate_as_text(lua_State *L) {
  for (int index = 1; index <= 2; index++) {
    const Type *type = test_type(L, index);
    const Value *value = test_value(L, index);
    if (value)
      push_definition(L, value);
    else
      push_text(L, type ? type->spelling : check_text(L, index));
  }
  lua_concat(L, 2);
  return 1;
}
