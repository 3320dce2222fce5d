// Reports where the text breaks a rule for globals and attributes.
#include "ir/verify.h"
#include "text/outline.h"

void check_attributes_suit(Parser *parser, const char *at, const AttributeSet *set, const Type *type) {
  for (uint32_t index = 0; set && index < set->count; index++) {
    const char *problem = attribute_problem(&set->items[index], type);
    if (problem)
      parse_error(parser, at, "'%.*s' on %.*s %s", TEXT_ARGS(set->items[index].spelling), TEXT_ARGS(type->spelling),
                  problem);
  }
}

static void check_signature(Parser *parser, const char *at, const Function *function) {
  const Type *signature = function->value_type;
  check_attributes_suit(parser, at, function->attributes.result, signature->element);
  for (uint32_t index = 0; index < signature->count; index++) {
    const AttributeSet *set = function->attributes.parameters[index];
    // LLVM replaces an intrinsic's attributes unseen, but a pass would believe a range.
    if (!function->is_intrinsic || attributes_have(set, ATTR_RANGE))
      check_attributes_suit(parser, at, set, signature->members[index]);
  }
}

// The global at the bottom of an alias's casts and offsets, or NULL.
static Global *aliased_global(const Global *alias) {
  const Value *value = alias->initializer;
  while (value->kind == VALUE_EXPRESSION) value = ((const CompoundConstant *)value)->parts[0];
  return as_global(value);
}

// `walks` holds for each alias the walk that reached it first, so each is followed once.
static void check_alias_ends(Parser *parser, const Tail *tail, Map *walks) {
  for (const Global *global = tail->global; global && global->kind == VALUE_ALIAS; global = aliased_global(global)) {
    void **walk = map_slot(&parser->scratch, walks, global->id);
    if (*walk == tail) parse_error(parser, tail->name_at, "aliases cannot form a cycle");
    if (*walk) return;
    *walk = (void *)tail;
  }
}

void check_globals(Parser *parser, const Outline *outline) {
  Map walks = {0};
  for (uint32_t index = 0; index < outline->tails.count; index++) {
    const Tail *tail = &outline->tails.items[index];
    const char *problem = global_problem(tail->global);
    if (problem) parse_error(parser, tail->name_at, "%s", problem);
    if (tail->global->kind == VALUE_FUNCTION) check_signature(parser, tail->name_at, (const Function *)tail->global);
    check_alias_ends(parser, tail, &walks);
  }
}
