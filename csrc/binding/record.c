// A field is converted when it is read, so that a hook pays only for what it looks at.
#include "binding/record.h"

#include "binding/arguments.h"
#include "binding/handle.h"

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

// Only a record's own metamethods call this, and no script can reach those.
static const Record *enter_record(lua_State *L) {
  const Record *record = lua_touserdata(L, 1);
  if (!record->data) luaL_error(L, "this record has expired: it can be read only until its hook returns");
  context_enter(L, record->header.context);
  return record;
}

static const Field *find_field(const RecordType *type, const char *name) {
  for (const Field *field = type->fields; field->name; field++)
    if (field->name[0] == name[0] && strcmp(field->name, name) == 0) return field;
  return NULL;
}

static int refuse_field(lua_State *L) {
  const Record *record = enter_record(L);
  const char *name = check_text(L, 2).bytes;
  lua_newtable(L);
  for (const Field *field = record->type->fields; field->name; field++) set_boolean(L, field->name, true);
  unknown_name(L, "field", name);
}

static int get_field(lua_State *L) {
  const Record *record = lua_touserdata(L, 1);
  const char *name = lua_tostring(L, 2);
  const Field *field = name && record->data ? find_field(record->type, name) : NULL;
  // A number or a string that is ready cannot fail, so it needs no trap. That is all that most policies read.
  if (field && field->kind <= FIELD_STRING && (!field->prepare || record->form == RECORD_WHOLE)) {
    push_field(L, field, record->data);
    return 1;
  }
  begin_index(L);
  if (!field) return refuse_field(L);
  void *data = enter_record(L)->data;
  if (field->prepare && record->form == RECORD_LENT) field->prepare(data);
  if (field->prepare && record->form == RECORD_PACKED) data = record->type->unpack(data, call_scratch(L));
  push_field(L, field, data);
  return 1;
}

static int next_field(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 2);
  return lua_next(L, 1) ? 2 : 0;
}

static int iterate_fields(lua_State *L) {
  const Record *record = enter_record(L);
  const RecordType *type = record->type;
  lua_pushcfunction(L, next_field);
  if (record->form == RECORD_LENT) prepare_fields(type, record->data);
  push_prepared_table(L, type,
                      record->form == RECORD_PACKED ? type->unpack(record->data, call_scratch(L)) : record->data);
  return 2;
}

static int describe_record(lua_State *L) {
  const Record *record = lua_touserdata(L, 1);
  lua_pushfstring(L, "%s record", record->type->name);
  return 1;
}

static int refuse_assignment(lua_State *L) { return luaL_error(L, "a record is read-only"); }

static const luaL_Reg record_methods[] = {
    {"__pairs", iterate_fields}, {"__tostring", describe_record}, {"__newindex", refuse_assignment}, {NULL, NULL}};

static const Class record_class = {.name = "record", .methods = record_methods, .index = get_field};

Record *push_record(lua_State *L, const RecordType *type) {
  Record *record = lua_newuserdatauv(L, sizeof *record, USER_VALUE_MODULE);
  *record = (Record){{&record_class, call_context(L)}, type, NULL, RECORD_LENT};
  push_module(L);
  lua_setiuservalue(L, -2, USER_VALUE_MODULE);
  push_metatable(L, &record_class);
  lua_setmetatable(L, -2);
  return record;
}

// The bytes of a field's items, if it is a list. An item has no lists of its own.
static size_t list_size(const Field *field, const void *data) {
  if (field->kind != FIELD_VALUES && field->kind != FIELD_RECORDS) return 0;
  const FieldList *list = (const FieldList *)((const char *)data + field->offset);
  return list->count * (field->kind == FIELD_VALUES ? sizeof(Value *) : field->element->size);
}

// Returns its data, which the caller fills.
static void *replace_by_blank(lua_State *L, const Record *model, RecordForm form, size_t size) {
  Record *record = lua_newuserdatauv(L, sizeof *record + size, USER_VALUE_MODULE);
  *record = (Record){model->header, model->type, record + 1, form};
  lua_getmetatable(L, -2);
  lua_setmetatable(L, -2);
  lua_pushvalue(L, -2); // The model keeps the module alive.
  lua_setiuservalue(L, -2, USER_VALUE_MODULE);
  lua_replace(L, -2);
  return record->data;
}

void replace_by_record_copy(lua_State *L, void *data) {
  const Record *model = lua_touserdata(L, -1);
  const RecordType *type = model->type;
  _Alignas(max_align_t) char packed[PACKED_RECORD_LIMIT];
  size_t size = type->pack ? type->pack(data, packed) : 0;
  if (size) {
    memcpy(replace_by_blank(L, model, RECORD_PACKED, size), packed, size);
    return;
  }
  prepare_fields(type, data);
  for (const Field *field = type->fields; field->name; field++) size += list_size(field, data);
  char *copy = memcpy(replace_by_blank(L, model, RECORD_WHOLE, type->size + size), data, type->size);
  char *next = copy + type->size, *end = next + size;
  for (const Field *field = type->fields; next < end; field++) {
    size = list_size(field, data);
    if (size == 0) continue;
    FieldList *list = (FieldList *)(copy + field->offset);
    list->items = memcpy(next, list->items, size);
    next += size;
  }
}

void record_become_copy(lua_State *L, void *data) {
  Record *record = lua_touserdata(L, -1);
  lua_pushvalue(L, -1);
  replace_by_record_copy(L, data);
  const Record *copy = lua_touserdata(L, -1);
  push_module(L);
  lua_setiuservalue(L, -2, USER_VALUE_MODULE);
  lua_setiuservalue(L, -2, USER_VALUE_MODULE); // Now the copy keeps the module alive, and the record the copy.
  *record = *copy;
}
