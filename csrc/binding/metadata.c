// Metadata that is attached to instructions and globals, and the source locations in it.
#include "text/metadata.h"

#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "binding/quoting.h"
#include "text/reader.h"

static const AttachmentName *check_attachment_name(lua_State *L, int index) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._";
  Text name = check_text(L, index);
  if (!name.length || strspn(name.bytes, letters) != name.length || (*name.bytes >= '0' && *name.bytes <= '9'))
    argument_error(L, index, "this is not the name of a kind of metadata, such as \"tbaa\"");
  return attachment_name(call_module(L), name);
}

static const Attachments **attachments_of(Value *holder) {
  return as_inst(holder) ? &as_inst(holder)->attachments : &as_global(holder)->attachments;
}

static Value *check_holder(lua_State *L) {
  Value *holder = check_value(L, 1);
  if (!as_inst(holder) && !is_global(holder)) argument_mismatch(L, 1, "instruction or global");
  return holder;
}

static int get_metadata(lua_State *L) {
  Value *holder = check_holder(L);
  const AttachmentName *name = check_attachment_name(L, 2);
  if (name->kind == MD_DBG && as_inst(holder)) return return_value(L, as_inst(holder)->location);
  const Attachments *list = *attachments_of(holder);
  for (uint32_t i = 0; list && i < list->count; i++)
    if (list->items[i].name == name) return return_value(L, list->items[i].node);
  return return_value(L, NULL);
}

// Strings and constants are metadata too, but cannot be attached.
static bool is_node(const Metadata *metadata) {
  return metadata->number != NO_NUMBER ||
         (text_starts_with(metadata->text, TEXT("!")) && !text_starts_with(metadata->text, TEXT("!\"")));
}

// NULL for nil.
static Metadata *check_node(lua_State *L, int index) {
  if (lua_isnil(L, index)) return NULL;
  Value *node = lua_type(L, index) == LUA_TSTRING ? &read_metadata(call_module(L), check_text(L, index))->value
                                                  : test_value(L, index);
  if (!node || node->kind != VALUE_METADATA || !is_node((Metadata *)node)) argument_mismatch(L, index, "metadata node");
  return (Metadata *)node;
}

Metadata *check_debug_location(lua_State *L, int index) {
  Metadata *node = check_node(L, index);
  if (node && !text_equal(metadata_class(node), TEXT("DILocation"))) argument_mismatch(L, index, "DILocation");
  return node;
}

static int set_metadata(lua_State *L) {
  Value *holder = check_holder(L);
  const AttachmentName *name = check_attachment_name(L, 2);
  if (holder->kind == VALUE_ALIAS) argument_error(L, 1, "an alias cannot have metadata");
  bool is_location = name->kind == MD_DBG && as_inst(holder);
  require_editable(L);
  Metadata *node = is_location ? check_debug_location(L, 3) : check_node(L, 3);
  begin_edit(L, owner_of(holder));
  if (is_location)
    as_inst(holder)->location = node;
  else
    *attachments_of(holder) = attachments_with(module_arena(call_module(L)), *attachments_of(holder), name, node);
  return 0;
}

static int make_metadata(lua_State *L) {
  Module *module = check_module(L, 1);
  require_editable(L);
  return return_value(L, read_metadata(module, check_text(L, 2)));
}

// A field of a node such as !DILocation(...): a node, an integer, a string or a word.
static int return_field(lua_State *L, const Metadata *node, Text name) {
  const Metadata *inner = node ? metadata_field_node(node, name) : NULL;
  if (inner || !node) return return_value(L, inner);
  return_unescaped(L, metadata_field(node, name));
  bool is_quoted = text_starts_with(metadata_field(node, name), TEXT("\""));
  if (!is_quoted && lua_isstring(L, -1) && lua_stringtonumber(L, lua_tostring(L, -1))) lua_remove(L, -2);
  return 1;
}

static int get_field(lua_State *L) {
  const Value *node = check_value(L, 1);
  if (node->kind != VALUE_METADATA) argument_mismatch(L, 1, "metadata node");
  return return_field(L, (const Metadata *)node, check_text(L, 2));
}

static void copy_field(lua_State *L, const char *key, const Metadata *node, const char *name) {
  return_field(L, node, text_of(name));
  lua_setfield(L, -2, key);
}

static int get_location(lua_State *L) {
  Value *holder = check_holder(L);
  const Metadata *node =
      as_inst(holder) ? as_inst(holder)->location : attachments_find(*attachments_of(holder), MD_DBG);
  if (!node) return 0;
  const Metadata *variable = metadata_field_node(node, TEXT("var"));
  if (variable) node = variable;
  const Metadata *scope = as_inst(holder) ? metadata_field_node(node, TEXT("scope")) : node;
  const Metadata *file = scope ? metadata_field_node(scope, TEXT("file")) : NULL;
  lua_createtable(L, 0, 4);
  copy_field(L, "line", node, "line");
  copy_field(L, "column", node, "column");
  copy_field(L, "file", file, "filename");
  copy_field(L, "directory", file, "directory");
  return 1;
}

void open_metadata(lua_State *L) {
  static const luaL_Reg methods[] = {{"metadata", get_metadata}, {"set_metadata", set_metadata}, {NULL, NULL}};
  static const Property properties[] = {{"location", get_location, NULL}, {NULL, NULL, NULL}};
  add_members(L, &instruction_class, methods, properties);
  add_members(L, &function_class, methods, properties);
  add_members(L, &global_class, methods, properties);
  add_members(L, &module_class, (const luaL_Reg[]){{"metadata", make_metadata}, {NULL, NULL}}, NULL);
  add_members(L, &constant_class, (const luaL_Reg[]){{"field", get_field}, {NULL, NULL}}, NULL);
}
