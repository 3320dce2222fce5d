// A field is converted when it is read, so that a hook pays only for what it looks at.
#include "binding/record.h"

#include "binding/arguments.h"
#include "binding/handle.h"

static const Class record_class;

static void push_field(lua_State *L, const Field *field, void *data);

void push_record_table(lua_State *L, const RecordType *type, void *data) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  lua_newtable(L);
  for (const Field *field = type->fields; field->name; field++) {
    push_field(L, field, data);
    lua_setfield(L, -2, field->name);
  }
}

static void push_records(lua_State *L, const RecordType *type, const FieldList *list) {
  lua_createtable(L, (int)list->count, 0);
  for (uint32_t i = 0; i < list->count; i++) {
    push_record_table(L, type, (char *)list->items + i * type->size);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

static void push_field(lua_State *L, const Field *field, void *data) {
  if (field->prepare) field->prepare(data);
  const void *place = (char *)data + field->offset;
  const FieldList *list = place;
  switch (field->kind) {
  case FIELD_BOOL: lua_pushboolean(L, *(const bool *)place); break;
  case FIELD_INT: lua_pushinteger(L, *(const int64_t *)place); break;
  case FIELD_NUMBER: lua_pushnumber(L, *(const double *)place); break;
  case FIELD_STRING: lua_pushstring(L, *(const char *const *)place); break;
  case FIELD_VALUE: push_value(L, *(Value *const *)place); break;
  case FIELD_TYPE: push_type(L, *(const Type *const *)place); break;
  case FIELD_VALUES: push_values(L, list->items, list->count); break;
  case FIELD_RECORDS: push_records(L, field->element, list); break;
  }
}

static Record *check_record(lua_State *L) {
  Record *record = check_object(L, 1, &record_class);
  if (!record->data) luaL_error(L, "this record has expired: it can be read only until its hook returns");
  record->context->binding->context = record->context;
  return record;
}

static const Field *find_field(const RecordType *type, const char *name) {
  for (const Field *field = type->fields; field->name; field++)
    if (field->name[0] == name[0] && strcmp(field->name, name) == 0) return field;
  return NULL;
}

static int get_any_field(lua_State *L) {
  const Record *record = check_record(L);
  const char *name = check_text(L, 2).bytes;
  const Field *found = find_field(record->type, name);
  if (found) {
    push_field(L, found, record->data);
    return 1;
  }
  lua_newtable(L);
  for (const Field *field = record->type->fields; field->name; field++) {
    lua_pushboolean(L, true);
    lua_setfield(L, -2, field->name);
  }
  unknown_name(L, "field", name);
}

// A number that is ready cannot fail, so it needs no trap. That is all that most policies read.
static int get_field(lua_State *L) {
  const Record *record = (const Record *)((const ObjectHeader *)lua_touserdata(L, 1) + 1);
  const char *name = lua_tostring(L, 2);
  const Field *field = name && record->data ? find_field(record->type, name) : NULL;
  if (!field || field->prepare || field->kind > FIELD_NUMBER) return call_with_trap(L, get_any_field);
  push_field(L, field, record->data);
  return 1;
}

static int next_field(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 2);
  return lua_next(L, 1) ? 2 : 0;
}

static int iterate_fields(lua_State *L) {
  const Record *record = check_record(L);
  lua_pushcfunction(L, next_field);
  push_record_table(L, record->type, record->data);
  return 2;
}

static int describe_record(lua_State *L) {
  const Record *record = check_object(L, 1, &record_class);
  lua_pushfstring(L, "%s record", record->type->name);
  return 1;
}

static const luaL_Reg record_methods[] = {{"__pairs", iterate_fields}, {"__tostring", describe_record}, {NULL, NULL}};

static const Class record_class = {.name = "record", .methods = record_methods, .index = get_field};

Record *push_record(lua_State *L, const RecordType *type) {
  // It is read only while its module is being optimized, so it need not pay for belonging to one.
  Binding *binding = binding_of(L);
  Context *context = binding->context;
  binding->context = NULL;
  Record *record = push_object(L, &record_class, sizeof *record);
  binding->context = context;
  *record = (Record){type, context, NULL};
  return record;
}
