// The rules for globals and attributes that passes may rely on, beyond what the grammar enforces.
#include "text/outline.h"

static const char *attribute_problem(const Attribute *attribute, const Type *type) {
  switch (attribute->kind) {
  case ATTR_BY_VALUE:
  case ATTR_BY_REF:
  case ATTR_IN_ALLOCA:
  case ATTR_PREALLOCATED:
    if (!attribute->type->is_sized) return "needs a sized type";
    return type_is_pointer(type) ? NULL : "is only for pointers";
  case ATTR_ALIGN:
  case ATTR_DEAD_ON_RETURN:
  case ATTR_DEAD_ON_UNWIND:
  case ATTR_DEREFERENCEABLE:
  case ATTR_DEREFERENCEABLE_OR_NULL:
  case ATTR_ELEMENT_TYPE:
  case ATTR_NO_ALIAS:
  case ATTR_NO_CAPTURE:
  case ATTR_NON_NULL:
  case ATTR_READ_NONE:
  case ATTR_READ_ONLY:
  case ATTR_STRUCT_RETURN:
  case ATTR_SWIFT_ERROR:
  case ATTR_WRITABLE:
  case ATTR_WRITE_ONLY: return type_is_pointer(type->scalar) ? NULL : "is only for pointers";
  case ATTR_ALLOC_ALIGN:
  case ATTR_SIGN_EXTEND:
  case ATTR_ZERO_EXTEND: return type_is_int(type->scalar) ? NULL : "is only for integers";
  case ATTR_RANGE: return attribute->type == type->scalar ? NULL : "is for another type";
  case ATTR_NO_FP_CLASS: return type_is_float(type->scalar) || type_is_aggregate(type) ? NULL : "is only for floats";
  case ATTR_NO_UNDEF: return type_is_void(type) ? "needs a value" : NULL;
  default: return NULL;
  }
}

void check_attributes_suit(Parser *parser, const char *at, const AttributeSet *set, const Type *type) {
  for (uint32_t index = 0; set && index < set->count; index++) {
    const char *problem = attribute_problem(&set->items[index], type);
    if (problem)
      parse_error(parser, at, "'%.*s' on %.*s %s", TEXT_ARGS(set->items[index].spelling), TEXT_ARGS(type->spelling),
                  problem);
  }
}

static void require(Parser *parser, const Tail *tail, bool condition, const char *rule) {
  if (!condition) parse_error(parser, tail->name_at, "%s", rule);
}

static bool has_both(const AttributeSet *set, AttributeKind one, AttributeKind other) {
  return attributes_have(set, one) && attributes_have(set, other);
}

static void check_function(Parser *parser, const Tail *tail, const Function *function) {
  const Type *signature = function->value_type;
  const AttributeSet *set = function->attributes.function;
  require(parser, tail, !function->is_intrinsic || !tail->has_body, "an intrinsic cannot be defined");
  require(parser, tail, !attributes_have(set, ATTR_BUILTIN), "only a call can be 'builtin'");
  require(parser, tail, !has_both(set, ATTR_NO_INLINE, ATTR_ALWAYS_INLINE),
          "a function cannot be both 'noinline' and 'alwaysinline'");
  require(parser, tail, tail->has_body || !function->personality, "a declaration cannot have a personality");
  require(parser, tail, function->is_intrinsic || signature->element->kind != TYPE_TOKEN,
          "only an intrinsic can return a token");
  check_attributes_suit(parser, tail->name_at, function->attributes.result, signature->element);
  for (uint32_t index = 0; index < signature->count; index++) {
    const AttributeSet *own = function->attributes.parameters[index];
    const Type *type = signature->members[index];
    require(parser, tail, function->is_intrinsic || type->kind > TYPE_TOKEN,
            "only an intrinsic can take a label, metadata or a token");
    require(parser, tail, function->is_intrinsic || !attributes_have(own, ATTR_IMMEDIATE),
            "only an intrinsic's parameter can be 'immarg'");
    // LLVM replaces an intrinsic's attributes unseen, but a pass would believe a range.
    if (!function->is_intrinsic || attributes_have(own, ATTR_RANGE))
      check_attributes_suit(parser, tail->name_at, own, type);
  }
}

static void check_variable(Parser *parser, const Tail *tail, const Global *variable) {
  const Type *type = variable->value_type;
  require(parser, tail, !type->is_scalable, "a variable cannot have a scalable type");
  require(parser, tail, !variable->initializer || type->is_sized || type->kind == TYPE_TARGET,
          "a variable with an initializer needs a sized type");
  require(parser, tail, variable->linkage != LINKAGE_APPENDING || type->kind == TYPE_ARRAY,
          "only an array can be 'appending'");
  require(parser, tail, variable->linkage != LINKAGE_COMMON || (!variable->is_constant && !variable->comdat.length),
          "a 'common' variable cannot be constant or in a comdat");
}

// The global at the bottom of an alias's casts and offsets, or NULL.
static Global *aliased_global(const Global *alias) {
  const Value *value = alias->initializer;
  while (value->kind == VALUE_EXPRESSION) value = ((const CompoundConstant *)value)->parts[0];
  return as_global(value);
}

// `walks` holds for each alias the walk that reached it first, so each is followed once.
static void check_alias(Parser *parser, const Tail *tail, Map *walks) {
  const Global *global = tail->global;
  require(parser, tail, is_global(global->initializer) || global->initializer->kind == VALUE_EXPRESSION,
          "an alias must stand for a global or an expression");
  for (; global && global->kind == VALUE_ALIAS; global = aliased_global(global)) {
    void **walk = map_slot(&parser->scratch, walks, global->id);
    require(parser, tail, *walk != tail, "aliases cannot form a cycle");
    if (*walk) return;
    *walk = (void *)tail;
  }
}

void check_globals(Parser *parser, const Outline *outline) {
  Map walks = {0};
  for (uint32_t index = 0; index < outline->tails.count; index++) {
    const Tail *tail = &outline->tails.items[index];
    const Global *global = tail->global;
    require(parser, tail, !global->comdat.length || tail->has_body || global->initializer,
            "a declaration cannot be in a comdat");
    if (global->kind == VALUE_FUNCTION) check_function(parser, tail, (const Function *)global);
    if (global->kind == VALUE_VARIABLE) check_variable(parser, tail, global);
    if (global->kind == VALUE_ALIAS) check_alias(parser, tail, &walks);
  }
}
