// Reads the function's Lua 5.4 bytecode. A parameter lives in one register, so it escapes only through an instruction
// that copies that register. Anything unclear counts as keeping.
#include "binding/escape.h"

enum {
  MOVE = 0,
  GET_UPVALUE = 9,
  SET_UPVALUE = 10,
  GET_UPVALUE_FIELD = 11,
  GET_TABLE = 12,
  GET_FIELD = 14,
  SET_UPVALUE_FIELD = 15,
  SET_TABLE = 16,
  SET_INDEX = 17,
  SET_FIELD = 18,
  GET_METHOD = 20,
  FIRST_FALLBACK = 46, // To a metamethod.
  LAST_FALLBACK = 48,
  JUMP = 56,
  EQUAL = 57,
  LESS = 58,
  LESS_OR_EQUAL = 59,
  TEST = 66,
  TEST_AND_SET = 67,
  CALL = 68,
  TAIL_CALL = 69,
  RETURN = 70,
  RETURN_ONE = 72,
  GET_VARARGS = 80,
};

enum { HEADER_SIZE = 32, JUMP_BIAS = (1 << 24) - 1, MAX_SEEN = 32, MAX_PATH = 8 };

typedef struct Instruction {
  uint8_t op, a, b, c;
  bool c_is_constant, is_target;
} Instruction;

typedef struct Prototype {
  uint32_t parameter_count;
  int64_t count;
  Instruction *code;
  Text *strings;                   // By the constant's index.
  bool is_captured[UINT8_MAX + 1]; // By register.
} Prototype;

typedef struct Search {
  lua_State *L;
  Caller *caller;
  Premises *premises;
  struct {
    const void *function;
    uint32_t parameter;
  } seen[MAX_SEEN];
  uint32_t seen_count;
} Search;

// A number's last byte has its top bit set.
static size_t read_number(const uint8_t **at) {
  size_t number = 0;
  do number = number << 7 | (**at & 127);
  while (*(*at)++ < 128);
  return number;
}

static void read_code(const uint8_t **at, Arena *arena, Prototype *prototype) {
  int64_t count = prototype->count = (int64_t)read_number(at);
  Instruction *code = prototype->code = NEW_ARRAY(arena, Instruction, count);
  for (int64_t position = 0; position < count; position++, *at += sizeof(uint32_t)) {
    uint32_t word;
    memcpy(&word, *at, sizeof word);
    code[position] =
        (Instruction){word & 127, word >> 7, word >> 16, word >> 24, word >> 15 & 1, code[position].is_target};
    int64_t target = position + 1 + (word >> 7) - JUMP_BIAS;
    if (code[position].op == JUMP && target >= 0 && target < count) code[target].is_target = true;
  }
}

static void read_constants(const uint8_t **at, Arena *arena, Prototype *prototype) {
  size_t count = read_number(at);
  prototype->strings = NEW_ARRAY(arena, Text, count);
  for (size_t index = 0; index < count; index++) {
    int type = *(*at)++ & 15;
    size_t size = type == LUA_TSTRING ? read_number(at) - 1 : type == LUA_TNUMBER ? sizeof(lua_Number) : 0;
    if (type == LUA_TSTRING) prototype->strings[index] = (Text){(const char *)*at, size};
    *at += size;
  }
}

// From a stripped dump. It recurses no deeper than Lua did to write that.
static Prototype *read_prototype(const uint8_t **at, Arena *arena, Prototype *outer) {
  Prototype *prototype = NEW(arena, Prototype);
  for (int skipped = 0; skipped < 3; skipped++) read_number(at); // The source, and its first and last lines.
  prototype->parameter_count = **at;
  *at += 3;
  read_code(at, arena, prototype);
  read_constants(at, arena, prototype);
  for (size_t upvalues = read_number(at); upvalues; upvalues--, *at += 3)
    if (outer && (*at)[0]) outer->is_captured[(*at)[1]] = true;
  for (size_t inner = read_number(at); inner; inner--) read_prototype(at, arena, prototype);
  *at += 4; // The empty lists of debug information.
  return prototype;
}

static int append_bytes(lua_State *L, const void *bytes, size_t size, void *buffer) {
  (void)L;
  buffer_add(buffer, (Text){bytes, size});
  return 0;
}

// Of the value at the top of the stack. NULL unless that is a function written in Lua.
static const Prototype *prototype_of(lua_State *L) {
  Buffer *dump = call_buffer(L);
  if (lua_dump(L, append_bytes, dump, true) != 0) return NULL;
  const uint8_t *at = (const uint8_t *)arena_copy_text(call_scratch(L), buffer_text(dump)).bytes + HEADER_SIZE;
  return read_prototype(&at, call_scratch(L), NULL);
}

// Whether it stores a register, or hands it to a metamethod or a caller.
static bool exposes(Instruction instruction, uint32_t held) {
  bool a = instruction.a == held, b = instruction.b == held, c = instruction.c == held && !instruction.c_is_constant;
  switch (instruction.op) {
  case SET_UPVALUE:
  case RETURN_ONE: return a;
  case RETURN: return a && instruction.b != 1;
  case GET_METHOD:
  case TEST_AND_SET: return b;
  case GET_TABLE:
  case SET_UPVALUE_FIELD:
  case SET_INDEX:
  case SET_FIELD: return c;
  case SET_TABLE: return b || c;
  case FIRST_FALLBACK:
  case EQUAL:
  case LESS:
  case LESS_OR_EQUAL: return a || b;
  default: return false;
  }
}

// The nearest instruction in one direction that may write a register up to `highest`, or NULL. Jumps, tests and the
// fallbacks to metamethods write none.
static const Instruction *nearest_write(const Prototype *prototype, const Instruction *from, int direction,
                                        uint32_t highest) {
  for (int64_t position = from - prototype->code + direction; position >= 0 && position < prototype->count;
       position += direction) {
    const Instruction *found = &prototype->code[position];
    bool only_reads =
        (found->op >= JUMP && found->op <= TEST) || (found->op >= FIRST_FALLBACK && found->op <= LAST_FALLBACK);
    if (found->a <= highest && !only_reads) return found;
  }
  return NULL;
}

// The stack ends with a holder, a name and a value, of which the value stays.
static bool add_premise(Search *search, int upvalue) {
  lua_State *L = search->L;
  Premises *premises = search->premises;
  Premise premise = {lua_topointer(L, -3), lua_topointer(L, -2), lua_topointer(L, -1), upvalue,
                     search->caller->kept_count + 1};
  bool is_known = false;
  for (const Premise *known = premises->items; known < premises->items + premises->count; known++)
    is_known |= known->holder == premise.holder && known->name == premise.name && known->upvalue == upvalue;
  if (!is_known) {
    if (premises->count == MAX_PREMISES) return false;
    premises->items[premises->count++] = premise;
    for (int index = -3; index < 0; index++) {
      lua_pushvalue(L, index);
      caller_keep(search->caller, L);
    }
  }
  lua_replace(L, -3);
  lua_pop(L, 1);
  return true;
}

// Each replaces the value at the top of the stack by what it holds.
static bool follow_upvalue(Search *search, int upvalue) {
  lua_pushboolean(search->L, false);
  return lua_getupvalue(search->L, -2, upvalue) && add_premise(search, upvalue);
}

static bool follow_field(Search *search, Text name) {
  lua_State *L = search->L;
  if (!lua_istable(L, -1)) return false;
  push_text(L, name);
  lua_pushvalue(L, -1);
  lua_rawget(L, -3);
  return add_premise(search, 0);
}

// Replaces the function at the top of the stack by what its code, up to `last`, has loaded into a register: an upvalue,
// or a path of fields from one.
static bool follow_path(Search *search, const Prototype *prototype, const Instruction *last, uint32_t loaded) {
  const Instruction *first = last;
  while (first > prototype->code && last - first < MAX_PATH && first->b == loaded &&
         (first->op == GET_FIELD || (first->op == GET_METHOD && first->c_is_constant)))
    first--;
  if ((first->op != GET_UPVALUE && first->op != GET_UPVALUE_FIELD) || !follow_upvalue(search, first->b + 1))
    return false;
  for (const Instruction *step = first; step <= last; step++) {
    if (step->a != loaded || step[1].is_target) return false;
    if (step->op != GET_UPVALUE && !follow_field(search, prototype->strings[step->c])) return false;
  }
  return true;
}

static bool may_keep(Search *search, uint32_t parameter);

// `copy` puts the value `skipped` registers past its own. That is safe only as an argument, and until a call is made,
// nothing writes to the registers of its function and its earlier arguments.
static bool copy_may_be_kept(Search *search, const Prototype *prototype, const Instruction *copy, uint32_t skipped) {
  const Instruction *call = nearest_write(prototype, copy, 1, copy->a);
  if (!call || (call->op != CALL && call->op != TAIL_CALL) || call->a == copy->a) return true;
  const Instruction *loading = nearest_write(prototype, copy, -1, call->a);
  int top = lua_gettop(search->L);
  luaL_checkstack(search->L, LUA_MINSTACK, NULL);
  lua_pushvalue(search->L, top);
  bool is_kept = !loading || !follow_path(search, prototype, loading, call->a) ||
                 may_keep(search, copy->a + skipped - call->a - 1);
  lua_settop(search->L, top);
  return is_kept;
}

// The function is at the top of the stack.
static bool may_keep(Search *search, uint32_t parameter) {
  const void *function = lua_topointer(search->L, -1);
  for (uint32_t index = 0; index < search->seen_count; index++)
    if (search->seen[index].function == function && search->seen[index].parameter == parameter) return false;
  const Prototype *prototype = prototype_of(search->L);
  if (!prototype || search->seen_count == MAX_SEEN) return true;
  search->seen[search->seen_count].function = function;
  search->seen[search->seen_count++].parameter = parameter;

  bool is_named = parameter < prototype->parameter_count;
  if (is_named && prototype->is_captured[parameter]) return true;
  uint32_t skipped = is_named ? 0 : parameter - prototype->parameter_count;
  for (const Instruction *at = prototype->code; at < prototype->code + prototype->count; at++) {
    bool copies = is_named ? at->op == MOVE && at->b == parameter : at->op == GET_VARARGS;
    if (copies ? copy_may_be_kept(search, prototype, at, skipped) : is_named && exposes(*at, parameter)) return true;
  }
  return false;
}

bool may_keep_argument(lua_State *L, int index, Caller *caller, Premises *premises) {
  lua_pushvalue(L, index);
  bool is_kept = may_keep(&(Search){L, caller, .premises = premises}, 0);
  lua_pop(L, 1);
  return is_kept;
}

bool premises_hold(const Premises *premises, const Caller *caller) {
  lua_State *L = caller->L;
  for (const Premise *premise = premises->items; premise < premises->items + premises->count; premise++) {
    lua_rawgeti(L, caller->kept, premise->key);
    if (premise->upvalue) {
      lua_getupvalue(L, -1, premise->upvalue);
    } else {
      lua_rawgeti(L, caller->kept, (lua_Integer)premise->key + 1);
      lua_rawget(L, -2);
    }
    const void *value = lua_topointer(L, -1);
    lua_pop(L, 2);
    if (value != premise->value) return false;
  }
  return true;
}
