// Attributes of functions, of their arguments and results, and of calls.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "ir/call.h"
#include "ir/verify.h"
#include "text/reader.h"

enum { OF_FUNCTION = -2, OF_RESULT = -1 };

// One set in the list of a function or of a call.
typedef struct Place {
  Function *function; // That has the list, or the call.
  Inst *call;
  int64_t position; // OF_FUNCTION, OF_RESULT or a parameter's index.
} Place;

// The holder is at index 1. At `where` is nothing, "result" or an argument's number.
static Place check_place(lua_State *L, int where) {
  Value *holder = check_value(L, 1);
  const Argument *argument = as_argument(holder);
  if (argument) return (Place){argument->function, NULL, argument->index};
  Place place = {as_function(holder), as_call(holder), OF_FUNCTION};
  if (place.call) place.function = function_of(place.call);
  if (!place.function) argument_mismatch(L, 1, "function, argument or call");
  if (lua_type(L, where) == LUA_TSTRING) {
    check_choice(L, where, "place for an attribute", (const char *const[]){"result"}, 1);
    place.position = OF_RESULT;
  } else if (!lua_isnoneornil(L, where)) {
    uint32_t count = place.call ? call_argument_count(place.call) : function_argument_count(place.function);
    place.position = check_position(L, where, count);
  }
  return place;
}

static const AttributeSet *set_in(const AttributeList *list, int64_t position) {
  if (position == OF_FUNCTION) return list->function;
  return position == OF_RESULT ? list->result : parameter_attributes(list, (uint32_t)position);
}

static const AttributeSet *set_at(Place place) {
  return set_in(place.call ? &place.call->call->attributes : &place.function->attributes, place.position);
}

static void replace_set(lua_State *L, Place place, const AttributeSet *set) {
  begin_edit(L, place.call ? place.function : NULL);
  AttributeList *list =
      place.call ? &call_edit_site(place.function, place.call)->attributes : &place.function->attributes;
  if (place.position == OF_FUNCTION)
    list->function = set;
  else if (place.position == OF_RESULT)
    list->result = set;
  else
    *list = attribute_list_with(module_arena(call_module(L)), *list, (uint32_t)place.position, set);
}

// A string attribute's key may be given with or without its quotes.
static const Attribute *find_attribute(lua_State *L, const AttributeSet *set) {
  Text name = check_text(L, 2);
  const Attribute *attribute = attributes_find_named(set, name);
  if (attribute || !set) return attribute;
  return attributes_find_named(set, arena_format(call_scratch(L), "\"%s\"", name.bytes));
}

// Of a call, what it or its callee states.
static const Attribute *find_stated(lua_State *L) {
  Place place = check_place(L, 3);
  const Attribute *attribute = find_attribute(L, set_at(place));
  const Function *callee = place.call ? call_target(place.call) : NULL;
  return attribute || !callee ? attribute : find_attribute(L, set_in(&callee->attributes, place.position));
}

static int has_attribute(lua_State *L) { return return_boolean(L, find_stated(L)); }

static int get_attribute(lua_State *L) {
  const Attribute *attribute = find_stated(L);
  if (!attribute) return return_string(L, NULL);
  if (attribute->kind == ATTR_ALIGN || attribute->kind == ATTR_DEREFERENCEABLE ||
      attribute->kind == ATTR_DEREFERENCEABLE_OR_NULL)
    return return_integer(L, attribute->number);
  Text argument = attribute_argument(attribute);
  return argument.length ? return_text(L, argument) : return_boolean(L, true);
}

static int list_attributes(lua_State *L) {
  const AttributeSet *set = set_at(check_place(L, 2));
  lua_newtable(L);
  for (uint32_t i = 0; set && i < set->count; i++) {
    push_text(L, set->items[i].spelling);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

// Of a result or a parameter.
static const Type *type_at(Place place) {
  const Type *signature = place.function->value_type;
  if (place.position == OF_RESULT) return place.call ? place.call->type : signature->element;
  return place.call ? operand(place.call, (uint32_t)place.position)->type : signature->members[place.position];
}

static void require_suitable(lua_State *L, const Attribute *attribute, const Type *type) {
  const char *problem = attribute_problem(attribute, type);
  if (problem)
    argument_error(L, 2, "'%.*s' on %.*s %s", TEXT_ARGS(attribute->spelling), TEXT_ARGS(type->spelling), problem);
}

static int add_attribute(lua_State *L) {
  Place place = check_place(L, 3);
  require_editable(L);
  AttributePlace kind = place.position >= 0 ? ON_PARAMETER : place.position == OF_RESULT ? ON_RESULT : ON_FUNCTION;
  const AttributeSet *added = read_attributes(call_module(L), check_text(L, 2), kind);
  const AttributeSet *set = set_at(place);
  for (uint32_t i = 0; added && i < added->count; i++) {
    if (place.position != OF_FUNCTION) require_suitable(L, &added->items[i], type_at(place));
    set = attributes_with(call_module(L), set, added->items[i]);
  }
  replace_set(L, place, set);
  return 0;
}

static bool is_other(const Attribute *attribute, const void *removed) { return attribute != removed; }

static int remove_attribute(lua_State *L) {
  Place place = check_place(L, 3);
  require_editable(L);
  const Attribute *removed = find_attribute(L, set_at(place));
  if (removed) replace_set(L, place, attributes_filter(call_module(L), set_at(place), is_other, removed));
  return return_boolean(L, removed);
}

void open_attributes(lua_State *L) {
  static const luaL_Reg methods[] = {{"has_attribute", has_attribute},       {"attribute", get_attribute},
                                     {"attributes", list_attributes},        {"add_attribute", add_attribute},
                                     {"remove_attribute", remove_attribute}, {NULL, NULL}};
  add_members(L, &function_class, methods, NULL);
  add_members(L, &argument_class, methods, NULL);
  add_members(L, &instruction_class, methods, NULL);
}
