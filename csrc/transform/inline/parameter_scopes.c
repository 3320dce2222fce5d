// A noalias parameter promises that, during the call, its memory is reached only through pointers based on it. Once the
// call is gone, a scope says the same: the accesses that are sure to be based on the parameter are in it, and those
// that are sure not to be are marked as apart from it.
#include "analysis/alias.h"
#include "ir/effects.h"
#include "ir/module.h"
#include "text/metadata.h"
#include "transform/inline/inlined_metadata.h"

enum { MAX_LISTED_SCOPES = 16, MAX_SCOPED_PARAMETERS = 8 }; // Lists would otherwise grow with the depth of inlining.

typedef enum Relation { RELATION_UNKNOWN, RELATION_BASED, RELATION_APART } Relation;

static Relation relation_of_pointer(Aliases *aliases, const Value *pointer, const Value *parameter) {
  if (!type_is_pointer(pointer->type)) return RELATION_UNKNOWN;
  const Value *object = underlying_object(pointer);
  if (object == parameter) return RELATION_BASED;
  if (object->kind == VALUE_ARGUMENT || is_global(object) || object->opcode == OP_ALLOCA) return RELATION_APART;
  return object->opcode == OP_LOAD && !object_escapes(aliases, parameter) ? RELATION_APART : RELATION_UNKNOWN;
}

static Relation relation_of(Aliases *aliases, const Inst *inst, const Value *parameter) {
  if (inst->opcode == OP_LOAD || inst->opcode == OP_STORE)
    return access_is_simple(inst) ? relation_of_pointer(aliases, access_pointer(inst), parameter) : RELATION_UNKNOWN;
  if (inst->opcode != OP_CALL || !(call_effects(inst) & ~ON_INACCESSIBLE) || is_lifetime_marker(inst))
    return RELATION_UNKNOWN;
  if ((call_effects(inst) & ON_OTHER) && object_escapes(aliases, parameter)) return RELATION_UNKNOWN;
  for (uint32_t index = 0; index + 1 < inst->operand_count; index++) {
    const Value *argument = operand(inst, index);
    if (type_is_int(argument->type) || type_is_float(argument->type)) continue;
    if (relation_of_pointer(aliases, argument, parameter) != RELATION_APART) return RELATION_UNKNOWN;
  }
  return RELATION_APART;
}

// Whether the scope would tell some write apart from another access, in a way that the caller's view does not.
static bool is_worth_a_scope(Aliases *aliases, const Value *parameter) {
  bool accesses[3] = {false}, writes[3] = {false};
  FOR_EACH_BLOCK(block, aliases->function) {
    FOR_EACH_INST(inst, block) {
      Relation relation = relation_of(aliases, inst, parameter);
      accesses[relation] = true;
      writes[relation] |= relation && inst_may_write(inst);
    }
  }
  return (writes[RELATION_BASED] && accesses[RELATION_APART]) || (accesses[RELATION_BASED] && writes[RELATION_APART]);
}

static Metadata *list_with(Module *module, Arena *arena, Metadata *list, const Metadata *scope) {
  Text text = metadata_reference(arena, scope);
  for (uint32_t index = 0; list && index < metadata_operands(list)->count; index++) {
    const Metadata *member = metadata_node_at(list, index);
    Text reference = member ? metadata_reference(arena, member) : TEXT("null");
    text = arena_format(arena, "%.*s, %.*s", (int)text.length, text.bytes, (int)reference.length, reference.bytes);
  }
  return metadata_inline(module, arena_format(arena, "!{%.*s}", (int)text.length, text.bytes));
}

static void add_to_list(Inst *copy, MetadataKind kind, const Metadata *scope, Arena *arena) {
  Module *module = module_of(&copy->value);
  Metadata *list = inst_metadata(copy, kind);
  if (list && metadata_operands(list)->count >= MAX_LISTED_SCOPES) return;
  copy->attachments = attachments_with(function_arena(function_of(copy)), copy->attachments,
                                       attachment_name_of(module, kind), list_with(module, arena, list, scope));
}

static void add_scope(Inst *call, Aliases *aliases, const Value *parameter, const ValueMap *map) {
  Module *module = module_of(&call->value);
  Arena *arena = map->arena;
  Text domain = metadata_reference(arena, metadata_self_named(module, arena, TEXT("")));
  const Metadata *scope = metadata_self_named(module, arena, arena_format(arena, ", %.*s", TEXT_ARGS(domain)));
  if (!open_scope(call, scope, arena)) return;
  FOR_EACH_BLOCK(block, aliases->function) {
    FOR_EACH_INST(inst, block) {
      Relation relation = relation_of(aliases, inst, parameter);
      if (relation)
        add_to_list(as_inst(value_map_get(map, &inst->value)),
                    relation == RELATION_BASED ? MD_ALIAS_SCOPE : MD_NO_ALIAS, scope, arena);
    }
  }
}

void add_parameter_scopes(Inst *call, const ValueMap *map) {
  Function *callee = call_target(call);
  Aliases aliases = {.function = callee, .arena = map->arena};
  for (uint32_t index = 0; index < MIN(function_argument_count(callee), MAX_SCOPED_PARAMETERS); index++) {
    const Argument *parameter = &callee->arguments[index];
    if (!parameter->uses || !attributes_have(parameter_attributes(&callee->attributes, index), ATTR_NO_ALIAS)) continue;
    // The caller sees for itself what may point into its own variable.
    if (underlying_object(value_map_get(map, (Value *)&parameter->value))->opcode == OP_ALLOCA) continue;
    if (is_worth_a_scope(&aliases, &parameter->value)) add_scope(call, &aliases, &parameter->value, map);
  }
}
