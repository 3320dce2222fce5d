// A field is converted when it is read, so that a hook pays only for what it looks at.
#include "binding/record.h"

#include "binding/arguments.h"
#include "binding/handle.h"

static const Class record_class;

static void prepare_fields(const RecordType *type, void *data) {
  void (*last)(void *record) = NULL; // Neighbours often share one.
  for (const Field *field = type->fields; field->name; last = field++->prepare)
    if (field->prepare && field->prepare != last) field->prepare(data);
}

static void push_field(lua_State *L, const Field *field, const void *data);

static void push_prepared_table(lua_State *L, const RecordType *type, const void *data) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  lua_newtable(L);
  for (const Field *field = type->fields; field->name; field++) {
    push_field(L, field, data);
    lua_setfield(L, -2, field->name);
  }
}

void push_record_table(lua_State *L, const RecordType *type, void *data) {
  prepare_fields(type, data);
  push_prepared_table(L, type, data);
}

static void push_records(lua_State *L, const RecordType *type, const FieldList *list) {
  lua_createtable(L, (int)list->count, 0);
  for (uint32_t i = 0; i < list->count; i++) {
    push_prepared_table(L, type, (const char *)list->items + i * type->size);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

static void push_field(lua_State *L, const Field *field, const void *data) {
  const void *place = (const char *)data + field->offset;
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
  context_enter(L, record->context);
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
    if (found->prepare && !record->is_copy) found->prepare(record->data);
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
  if (!record->is_copy) prepare_fields(record->type, record->data);
  push_prepared_table(L, record->type, record->data);
  return 2;
}

static int describe_record(lua_State *L) {
  const Record *record = check_object(L, 1, &record_class);
  lua_pushfstring(L, "%s record", record->type->name);
  return 1;
}

static int refuse_assignment(lua_State *L) { return luaL_error(L, "a record is read-only"); }

static const luaL_Reg record_methods[] = {
    {"__pairs", iterate_fields}, {"__tostring", describe_record}, {"__newindex", refuse_assignment}, {NULL, NULL}};

static const Class record_class = {.name = "record", .methods = record_methods, .index = get_field};

Record *push_record(lua_State *L, const RecordType *type) {
  // It is read only while its module is being optimized, so it need not pay for belonging to one.
  Binding *binding = binding_of(L);
  Context *context = binding->context;
  binding->context = NULL;
  Record *record = push_object(L, &record_class, sizeof *record);
  binding->context = context;
  *record = (Record){.type = type, .context = context};
  return record;
}

// The bytes of a field's items, if it is a list. An item has no lists of its own.
static size_t list_size(const Field *field, const void *data) {
  if (field->kind != FIELD_VALUES && field->kind != FIELD_RECORDS) return 0;
  const FieldList *list = (const FieldList *)((const char *)data + field->offset);
  return list->count * (field->kind == FIELD_VALUES ? sizeof(Value *) : field->element->size);
}

void push_record_copy(lua_State *L, const RecordType *type, void *data) {
  prepare_fields(type, data);
  size_t size = type->size;
  for (const Field *field = type->fields; field->name; field++) size += list_size(field, data);
  Record *record = push_object(L, &record_class, sizeof *record + size);
  char *copy = memcpy(record + 1, data, type->size), *end = copy + type->size;
  *record = (Record){type, call_context(L), copy, true};
  for (const Field *field = type->fields; field->name; field++) {
    size = list_size(field, data);
    if (size == 0) continue;
    FieldList *list = (FieldList *)(copy + field->offset);
    list->items = memcpy(end, list->items, size);
    end += size;
  }
}

void record_become_copy(lua_State *L, void *data) {
  Record *record = contents_of(to_header(L, -1));
  push_record_copy(L, record->type, data);
  *record = *(Record *)contents_of(to_header(L, -1));
  lua_setiuservalue(L, -2, USER_VALUE_FREE);
}
