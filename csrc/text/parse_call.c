// Calls, invokes and callbrs. Calls that differ only in their operands share one CallSite.
#include "support/hash.h"
#include "text/body.h"

typedef VECTOR(Bundle) Bundles;

// A local that is wrapped as metadata is given as itself.
static Value *parse_argument(Parser *parser, const Type *type) {
  if (LIKELY(type->kind != TYPE_METADATA)) return parse_value(parser, type);
  const char *at = parser->at;
  if (!is_at_metadata(parser)) {
    const Type *wrapped = parse_type(parser);
    if (*parser->at == '%') return parse_local(parser, wrapped);
    advance(parser, at);
  }
  return &parse_metadata(parser)->value;
}

// Only a parameter's type tells the writer that a local is wrapped.
static void check_is_not_wrapped(Parser *parser, const char *at, const Type *type, const Value *value) {
  if (type->kind == TYPE_METADATA && value->kind != VALUE_METADATA)
    parse_error(parser, at, "a local can be passed as metadata only to a parameter of that type");
}

Value *parse_extra_operand(Parser *parser) {
  const char *at = parser->at;
  const Type *type = parse_type(parser);
  Value *value = parse_argument(parser, type);
  check_is_not_wrapped(parser, at, type, value);
  return value;
}

static Value *parse_inline_asm(Parser *parser, const char *start) {
  accept_word(parser, "sideeffect");
  accept_word(parser, "alignstack");
  accept_word(parser, "inteldialect");
  accept_word(parser, "unwind");
  parse_string(parser);
  expect_char(parser, ',');
  parse_string(parser);
  return const_inline_asm(parser->module, text_since(parser, &parser->scratch, start));
}

// The types and attributes of the arguments go on their stacks.
static void parse_arguments(Parser *parser, TailKind tail) {
  bool forwards_varargs = tail == TAIL_MUST && parser->body->function->value_type->is_vararg;
  for (bool more = open_list(parser, '(', ')'); more; more = continue_list(parser, ')')) {
    if (forwards_varargs && accept_ellipsis(parser)) {
      expect_char(parser, ')');
      return;
    }
    const Type *type = parse_type(parser);
    const AttributeSet *set = parse_attributes(parser, ON_PARAMETER);
    push_parsed_value(parser, parse_argument(parser, type));
    PUSH(&parser->arena, &parser->types, type);
    PUSH(&parser->arena, &parser->sets, set);
  }
  if (forwards_varargs && parser->types.count)
    parse_error(parser, parser->token_end - 1, "a musttail call in a function with '...' must end in '...'");
}

static void parse_bundles(Parser *parser, CallSite *site) {
  Bundles bundles = {0};
  expect_char(parser, '[');
  do {
    Bundle bundle = {.tag = parse_string(parser), .first = parser->values.count};
    for (bool more = open_list(parser, '(', ')'); more; more = continue_list(parser, ')'), bundle.count++)
      push_parsed_value(parser, parse_extra_operand(parser));
    PUSH(&parser->scratch, &bundles, bundle);
  } while (continue_list(parser, ']'));
  site->bundles = arena_copy(parser->lasting, bundles.items, bundles.count * sizeof(Bundle));
  site->bundle_count = bundles.count;
}

static bool has_parameters(const Type *signature, const Type *const *types, uint32_t count) {
  if (signature->count != count) return false;
  for (uint32_t index = 0; index < count; index++)
    if (signature->members[index] != types[index]) return false;
  return true;
}

// `written` is the type before the callee: the signature, or only its result.
static const Type *take_signature(Parser *parser, const char *at, const Type *written, const Value *callee) {
  const Type *const *types = parser->types.items;
  uint32_t count = parser->types.count;
  parser->types.count = 0;
  if (written->kind == TYPE_FUNCTION) {
    // The verifier cannot tell these apart, since a wrapped local is held as itself.
    for (uint32_t index = 0; index < MIN(count, written->count); index++)
      if ((types[index]->kind == TYPE_METADATA) != (written->members[index]->kind == TYPE_METADATA))
        parse_error(parser, at, "argument %u must have type %.*s", index + 1,
                    TEXT_ARGS(written->members[index]->spelling));
    for (uint64_t index = written->count; index < count; index++)
      check_is_not_wrapped(parser, at, types[index], parser->values.items[index]);
    return written;
  }
  const Type *own = callee && callee->kind == VALUE_FUNCTION ? as_function(callee)->value_type : NULL;
  if (own && own->element == written && !own->is_vararg && has_parameters(own, types, count)) return own;
  parser->blame = at;
  return type_function(written, types, count, false);
}

static bool sites_are_equal(const CallSite *a, const CallSite *b) {
  const AttributeList *one = &a->attributes, *other = &b->attributes;
  if (a->signature != b->signature || a->bundles != b->bundles || a->argument_count != b->argument_count ||
      a->convention != b->convention || a->tail != b->tail || one->function != other->function ||
      one->result != other->result || one->parameter_count != other->parameter_count)
    return false;
  for (uint32_t index = 0; index < one->parameter_count; index++)
    if (one->parameters[index] != other->parameters[index]) return false;
  return true;
}

const CallSite *take_call_site(Parser *parser, CallSite *site) {
  AttributeList *list = &site->attributes;
  list->parameters = parser->sets.items;
  list->parameter_count = parser->sets.count;
  parser->sets.count = 0;
  uint64_t hash = hash_pointer((uintptr_t)site->signature + site->tail, list->function) + (uintptr_t)list->result;
  for (uint32_t index = 0; index < list->parameter_count; index++) hash = hash_pointer(hash, list->parameters[index]);
  CallSite **shared = (CallSite **)map_slot(&parser->arena, &parser->shared_sites, hash);
  if (*shared && sites_are_equal(*shared, site)) return *shared;
  Arena *nodes = parser->lasting;
  list->parameters = arena_copy(nodes, (const void *)list->parameters, list->parameter_count * sizeof(AttributeSet *));
  return *shared = arena_copy(nodes, site, sizeof *site);
}

// NULL for an intrinsic that has no declaration.
static Value *find_callee(Parser *parser, Text spelling, const Type *pointer) {
  Global *global = find_global(parser, spelling);
  if (!global && !text_starts_with(spelled_name(parser, &parser->scratch, spelling), TEXT("llvm.")))
    parse_error(parser, spelling.bytes, "'%.*s' is not defined", TEXT_ARGS(spelling));
  if (global && global->type != pointer) wrong_type(parser, spelling, global->type, pointer);
  return global ? &global->value : NULL;
}

static Value *declare_intrinsic(Parser *parser, Text spelling, const Type *signature) {
  Function *function =
      module_request_function(parser->module, spelled_name(parser, &parser->scratch, spelling), signature);
  if (!function) parse_error(parser, spelling.bytes, "'%.*s' is not defined", TEXT_ARGS(spelling));
  PUSH(&parser->arena, &parser->undeclared, &function->value);
  return &function->value;
}

static void check_call_attributes(Parser *parser, const char *at, const Inst *call) {
  const CallSite *site = call->call;
  check_attributes_suit(parser, at, site->attributes.result, call->type);
  for (uint32_t index = 0; index < site->argument_count; index++)
    check_attributes_suit(parser, at, site->attributes.parameters[index], operand(call, index)->type);
}

static void parse_call_targets(Parser *parser, Opcode opcode) {
  expect_word(parser, "to");
  parse_target(parser);
  if (opcode == OP_CALLBR) {
    parse_target_list(parser);
  } else {
    expect_word(parser, "unwind");
    parse_target(parser);
  }
}

// LLVM 14 passes the labels of an "asm goto" as its last arguments. Later releases instead mark their constraints,
// which are the last before the clobbers, with a "!".
static Value *upgrade_asm_goto(Parser *parser, InlineAsm *assembly, CallSite *site) {
  uint32_t label_count = parser->body->targets.count - 1;
  const char *start = assembly->spelling.bytes, *end = start + assembly->spelling.length;
  const char *constraints = memrchr(start, '"', assembly->spelling.length - 1);
  if (label_count > site->argument_count || memchr(constraints, '!', (size_t)(end - constraints)))
    return &assembly->value;
  for (uint32_t index = site->argument_count - label_count; index < site->argument_count; index++)
    if (parser->values.items[index]->kind != VALUE_BLOCK_ADDRESS) return &assembly->value;

  VECTOR(const char *) starts = {0};
  for (const char *at = constraints; at < end - 1 && at[1] != '~'; at++)
    if (at == constraints || *at == ',') PUSH(&parser->scratch, &starts, at + 1);
  if (starts.count < label_count) return &assembly->value;
  TextVector parts = {0};
  for (uint32_t index = starts.count - label_count; index < starts.count; start = starts.items[index++]) {
    PUSH(&parser->scratch, &parts, text_between(start, starts.items[index]));
    PUSH(&parser->scratch, &parts, TEXT("!"));
  }
  PUSH(&parser->scratch, &parts, text_between(start, end));
  site->argument_count -= label_count;
  parser->values.count = parser->types.count = parser->sets.count = site->argument_count;
  return const_inline_asm(parser->module, join_texts(&parser->scratch, parts.items, parts.count));
}

Inst *parse_call(Parser *parser, Opcode opcode, TailKind tail) {
  Module *module = parser->module;
  CallSite site = {.tail = tail};
  Flags flags = 0;
  uint32_t address_space = module->layout.program_address_space;
  if (!is_at_word(parser, "void")) {
    KeywordKind first = peek_keyword(parser)->kind;
    if (first == WORD_FLAG) flags = parse_flags(parser, opcode);
    if (first != WORD_ATTRIBUTE) site.convention = parse_convention(parser);
    site.attributes.result = parse_attributes(parser, ON_RESULT);
    address_space = parse_address_space(parser, address_space);
  }
  const Type *written = parse_any_type(parser);
  const Type *pointer = address_space ? type_pointer(module, address_space) : module->pointer_type;
  const char *at = parser->at;
  Text spelling = {0};
  Value *callee;
  if (*at == '@') {
    spelling = parse_spelling(parser);
    if (opcode == OP_CALL && written == module->void_type && accept_debug_call(parser, spelling, &site)) return NULL;
    callee = find_callee(parser, spelling, pointer);
  } else {
    callee = accept_word(parser, "asm") ? parse_inline_asm(parser, at) : parse_value(parser, pointer);
  }

  parse_arguments(parser, tail);
  site.argument_count = parser->values.count;
  site.attributes.function = parse_attributes(parser, ON_FUNCTION);
  if (*parser->at == '[') parse_bundles(parser, &site);
  if (opcode != OP_CALL) parse_call_targets(parser, opcode);
  if (opcode == OP_CALLBR && callee && callee->kind == VALUE_INLINE_ASM && !site.bundle_count)
    callee = upgrade_asm_goto(parser, (InlineAsm *)callee, &site);
  site.signature = take_signature(parser, at, written, callee);
  push_parsed_value(parser, callee ? callee : declare_intrinsic(parser, spelling, site.signature));
  Inst *inst = take_inst(parser, opcode, site.signature->element);
  inst->flags = flags;
  inst->call = take_call_site(parser, &site);
  // A site that is shared has been checked, unless other types may stand for its "...".
  if (site.attributes.parameters == inst->call->attributes.parameters || site.signature->is_vararg)
    check_call_attributes(parser, at, inst);
  return inst;
}
