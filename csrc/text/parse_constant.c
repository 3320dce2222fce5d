// Constants and constant expressions. Every global exists by the time one is read, so none is a forward reference.
#include "ir/fold.h"
#include "text/grammar.h"

void wrong_type(Parser *parser, Text spelling, const Type *actual, const Type *wanted) {
  parse_error(parser, spelling.bytes, "'%.*s' has type %.*s, but %.*s is expected", TEXT_ARGS(spelling),
              TEXT_ARGS(actual->spelling), TEXT_ARGS(wanted->spelling));
}

static _Noreturn void unsuitable(Parser *parser, const char *at, const Type *type) {
  parser->at = at;
  expected(parser, arena_format(&parser->scratch, "a value of type %.*s", TEXT_ARGS(type->spelling)).bytes);
}

Global *find_global(Parser *parser, Text spelling) {
  Global *global = module_find(parser->module, spelling);
  return global ? global : module_find(parser->module, canonical_spelling(parser, &parser->scratch, spelling));
}

static Global *parse_global_reference(Parser *parser) {
  if (*parser->at != '@') expected(parser, "the name of a global");
  Text spelling = parse_spelling(parser);
  Global *global = find_global(parser, spelling);
  if (!global) parse_error(parser, spelling.bytes, "'%.*s' is not defined", TEXT_ARGS(spelling));
  if (parser->metadata_depth) PUSH(&parser->arena, &parser->pinned, &global->value);
  return global;
}

Flags parse_flags(Parser *parser, Opcode opcode) {
  Flags flags = 0, allowed = opcode_table[opcode].flags;
  if (!allowed) return 0;
  // The commonest flags, and an integer type, need no lookup.
  if (opcode == OP_GEP && accept_word(parser, "inbounds")) flags = FLAGS_INBOUNDS;
  if ((allowed & FLAG_NUW) && accept_word(parser, "nuw")) flags |= FLAG_NUW;
  if (is_digit(parser->at[1])) return flags;
  for (const Keyword *flag; (flag = accept_keyword(parser, WORD_FLAG)); flags |= flag->value)
    if (flag->value & ~allowed)
      parse_error(parser, parser->token_end - flag->length, "%s cannot be '%s'", opcode_table[opcode].spelling,
                  flag->spelling);
  return flags;
}

Predicate parse_predicate(Parser *parser, Opcode opcode) {
  const Keyword *word = peek_keyword(parser);
  Predicate predicate = word->kind == WORD_PREDICATE ? (Predicate)word->value : PREDICATE_COUNT;
  if (opcode == OP_ICMP && predicate >= FCMP_UGT && predicate <= FCMP_ULE) predicate += ICMP_UGT - FCMP_UGT;
  if (predicate == PREDICATE_COUNT || predicate_is_int(predicate) != (opcode == OP_ICMP))
    expected(parser, opcode == OP_ICMP ? "a predicate such as 'eq'" : "a predicate such as 'oeq'");
  advance(parser, parser->at + word->length);
  return predicate;
}

const Type *checked_operation_type(Parser *parser, const char *at, const Operation *operation) {
  const char *problem = "";
  parser->blame = at;
  const Type *type = operation_type(operation, &problem);
  if (!type) parse_error(parser, at, "%s", problem);
  return type;
}

Value *parse_typed_constant(Parser *parser) { return parse_constant(parser, parse_type(parser)); }

static void push_typed_constant(Parser *parser) {
  Value *constant = parse_typed_constant(parser);
  PUSH(&parser->arena, &parser->values, constant);
}

// Takes the values above `base` as its parts.
static Value *pop_compound(Parser *parser, uint32_t base, ValueKind kind, const Type *type, CompoundConstant model) {
  model.kind = kind;
  model.type = type;
  model.parts = parser->values.items + base;
  model.count = parser->values.count - base;
  parser->values.count = base;
  return const_compound(&model);
}

static bool starts_number(char byte) { return is_digit(byte) || byte == '-' || byte == '+'; }

// An array of nothing but numbers, without making a constant of each. NULL, and no move, for any other.
static Value *accept_number_array(Parser *parser, const Type *type) {
  const char *start = parser->at;
  const Type *element = type->element;
  if (!type_is_data_element(element) || type->count - 1 >= parser->source.length / 4) return NULL;
  size_t size = element->store_size;
  char *bytes = arena_alloc(&parser->scratch, type->count * size), *out = bytes, *end = bytes + type->count * size;
  for (char before = '['; out < end && accept_char(parser, before); before = ',') {
    if (*parser->at == ']' || parse_type(parser) != element || !starts_number(*parser->at)) break;
    uint64_t bits = (uint64_t)(type_is_int(element) ? parse_int_bits(parser) : parse_float_bits(parser, element));
    for (size_t byte = 0; byte < size; byte++) *out++ = (char)(bits >> byte * 8);
  }
  if (out == end && accept_char(parser, ']')) return const_data(type, text_between(bytes, end));
  advance(parser, start);
  return NULL;
}

static Value *parse_aggregate(Parser *parser, const Type *type) {
  const char *start = parser->at;
  bool is_struct = type->kind == TYPE_STRUCT, is_array = type->kind == TYPE_ARRAY;
  if (is_struct && type->is_packed && !accept_char(parser, '<')) unsuitable(parser, start, type);
  const char *brackets = is_struct ? "{}" : is_array ? "[]" : "<>";
  if (*parser->at != brackets[0] || type->is_opaque || !(is_struct || is_array || type_is_fixed_vector(type)))
    unsuitable(parser, start, type);
  Value *numbers = is_array ? accept_number_array(parser, type) : NULL;
  if (numbers) return numbers;
  uint32_t base = parser->values.count;
  uint64_t count = 0;
  for (bool more = open_list(parser, brackets[0], brackets[1]); more; more = continue_list(parser, brackets[1])) {
    const char *at = parser->at;
    if (count == type->count) parse_error(parser, at, "too many elements for %.*s", TEXT_ARGS(type->spelling));
    push_typed_constant(parser);
    const Type *actual = LAST(&parser->values)->type, *wanted = type_part(type, count++);
    if (actual != wanted) wrong_type(parser, text_between(at, parser->token_end), actual, wanted);
  }
  if (count < type->count) parse_error(parser, start, "too few elements for %.*s", TEXT_ARGS(type->spelling));
  if (is_struct && type->is_packed) expect_char(parser, '>');
  parser->values.count = base;
  if (!count) return is_array ? type->poison : const_zero(type);
  return const_aggregate(type, parser->values.items + base);
}

static Value *parse_byte_string(Parser *parser) {
  advance(parser, parser->at + 1);
  Text bytes = unquote(&parser->scratch, parse_string(parser));
  return const_data(type_array(type_int(parser->module, 8), bytes.length), bytes);
}

static Value *parse_block_address(Parser *parser) {
  expect_char(parser, '(');
  const char *at = parser->at;
  Function *function = as_function(&parse_global_reference(parser)->value);
  if (!function) parse_error(parser, at, "a blockaddress needs a function");
  expect_char(parser, ',');
  if (*parser->at != '%') expected(parser, "the name of a block");
  Text label = parse_spelling(parser);
  expect_char(parser, ')');
  Value *address = &const_block_address(function, canonical_spelling(parser, &parser->scratch, label))->value;
  PUSH(&parser->arena, &parser->block_addresses, (Mention){label.bytes, label.bytes + label.length, address});
  return address;
}

static Value *parse_wrapped_global(Parser *parser, Text word) {
  const char *at = parser->at;
  Global *global = parse_global_reference(parser);
  if (*word.bytes == 'd' && global->value_type->kind != TYPE_FUNCTION)
    parse_error(parser, at, "dso_local_equivalent needs a function");
  PUSH(&parser->arena, &parser->values, &global->value);
  return pop_compound(parser, parser->values.count - 1, VALUE_SPELLED, global->type,
                      (CompoundConstant){.spelling = word});
}

// A pointer, an i32 key, and optionally an i64 discriminator and two more pointers.
static Value *parse_signed_pointer(Parser *parser) {
  static const uint32_t widths[] = {0, 32, 64, 0, 0};
  uint32_t base = parser->values.count, count = 0;
  const char *start = parser->at;
  for (bool more = open_list(parser, '(', ')'); more; more = continue_list(parser, ')'), count++) {
    const char *at = parser->at;
    push_typed_constant(parser);
    const Value *part = LAST(&parser->values);
    if (count == COUNT_OF(widths) ||
        !(widths[count] ? part->kind == VALUE_INT && part->type->bits == widths[count] : type_is_pointer(part->type)))
      parse_error(parser, at, "ptrauth takes a pointer, an i32 key, an i64 discriminator and then pointers");
  }
  if (count < 2) parse_error(parser, start, "ptrauth needs a pointer and a key");
  return pop_compound(parser, base, VALUE_SPELLED, parser->values.items[base]->type,
                      (CompoundConstant){.spelling = TEXT("ptrauth")});
}

static Value *parse_splat(Parser *parser, const char *at, const Type *type) {
  if (!type_is_vector(type)) unsuitable(parser, at, type);
  expect_char(parser, '(');
  at = parser->at;
  Value *lane = parse_typed_constant(parser);
  if (lane->type != type->element) wrong_type(parser, text_between(at, parser->token_end), lane->type, type->element);
  expect_char(parser, ')');
  return const_splat(type, lane);
}

// Since LLVM 19.
static Text parse_offset_range(Parser *parser) {
  const char *at = parser->at;
  if (!accept_word(parser, "inrange")) return TEXT("");
  expect_char(parser, '(');
  int64_t low = (int64_t)parse_int_bits(parser);
  expect_char(parser, ',');
  int64_t high = (int64_t)parse_int_bits(parser);
  expect_char(parser, ')');
  if (low >= high) parse_error(parser, at, "an inrange must end after it starts");
  return arena_format(&parser->scratch, "inrange(%lld, %lld)", (long long)low, (long long)high);
}

// 0 for any number from one up.
static uint32_t expression_arity(Parser *parser, const char *at, Opcode opcode) {
  if (opcode == OP_GEP) return 0;
  if (opcode == OP_FNEG || opcode_is(opcode, IS_CAST)) return 1;
  if (opcode == OP_EXTRACTELEMENT || opcode_is(opcode, IS_BINARY | IS_COMPARE)) return 2;
  if (opcode == OP_SELECT || opcode == OP_INSERTELEMENT || opcode == OP_SHUFFLEVECTOR) return 3;
  parse_error(parser, at, "%s is not a constant expression", opcode_table[opcode].spelling);
}

// LLVM folds these as it reads, so they may stand where only a number can, such as a case or a struct's index.
static bool is_number_in_disguise(const Operation *operation) {
  Opcode opcode = operation->opcode;
  const Value *first = operation->operands[0], *last = operation->operands[operation->count - 1];
  return (opcode == OP_ADD || opcode == OP_SUB || opcode == OP_XOR || opcode == OP_TRUNC) && !operation->flags &&
         first->kind == VALUE_INT && last->kind == VALUE_INT;
}

// What an expression is only another spelling of: a number, a cast between typed pointers, or the splat of older
// releases.
static Value *plainer_form(const Operation *operation) {
  Value *first = operation->operands[0];
  if (is_number_in_disguise(operation)) return fold_operation(operation);
  if (operation->opcode == OP_PTRTOINT && is_zero(first)) return const_zero(operation->type);
  if (operation->opcode == OP_BITCAST && first->type == operation->type) return first;
  const CompoundConstant *insert = as_compound(first, VALUE_EXPRESSION);
  if (operation->opcode == OP_SHUFFLEVECTOR && is_zero(operation->operands[2]) && insert &&
      insert->operation == OP_INSERTELEMENT && is_zero(insert->parts[2]))
    return const_splat(operation->type, insert->parts[1]);
  return NULL;
}

static Value *parse_expression(Parser *parser, const char *at, Opcode opcode) {
  uint32_t arity = expression_arity(parser, at, opcode), base = parser->values.count;
  Operation operation = {.opcode = opcode, .flags = parse_flags(parser, opcode)};
  if (opcode_is(opcode, IS_COMPARE)) operation.predicate = parse_predicate(parser, opcode);
  Text range = opcode == OP_GEP ? parse_offset_range(parser) : TEXT("");
  expect_char(parser, '(');
  if (opcode == OP_GEP) {
    operation.source_type = parse_type(parser);
    expect_char(parser, ',');
  }
  do {
    // Before LLVM 19 the word marked one operand, whose position is kept after it.
    if (opcode == OP_GEP && operation.count && !range.length && accept_word(parser, "inrange"))
      range = arena_format(&parser->scratch, "inrange %u", operation.count);
    push_typed_constant(parser);
  } while (++operation.count != arity && accept_char(parser, ','));
  if (operation.count < arity) expected_token(parser, TEXT(","));
  if (opcode_is(opcode, IS_CAST)) {
    expect_word(parser, "to");
    operation.type = parse_type(parser);
  }
  expect_char(parser, ')');

  operation.operands = parser->values.items + base;
  operation.type = checked_operation_type(parser, at, &operation);
  Value *plain = plainer_form(&operation);
  if (plain) {
    parser->values.count = base;
    return plain;
  }
  CompoundConstant model = {
      .operation = opcode, .predicate = operation.predicate, .source_type = operation.source_type, .spelling = range};
  model.flags = operation.flags;
  return pop_compound(parser, base, VALUE_EXPRESSION, operation.type, model);
}

static bool has_constants(const Type *type) {
  return type->kind >= TYPE_TOKEN && type->kind != TYPE_FUNCTION && !type->is_opaque;
}

// The result may have another type than the one that is wanted.
static Value *parse_word_constant(Parser *parser, const Type *type) {
  const char *at = parser->at;
  if (type_is_pointer(type) && accept_word(parser, "null")) return const_zero(type);
  if (accept_word(parser, "true")) return const_bool(parser->module, true);
  if (accept_word(parser, "false")) return const_bool(parser->module, false);
  if (has_constants(type)) {
    if (accept_word(parser, "undef")) return type->undef;
    if (accept_word(parser, "poison")) return type->poison;
    if (accept_word(parser, "zeroinitializer")) return const_zero(type);
  }
  if (type->kind == TYPE_TOKEN && accept_word(parser, "none")) return const_zero(type);
  if (is_at_text(parser, "c\"") || is_at_word(parser, "c")) return parse_byte_string(parser);
  if (accept_word(parser, "splat")) return parse_splat(parser, at, type);
  const Keyword *opcode = accept_keyword(parser, WORD_OPCODE);
  if (opcode) return parse_expression(parser, at, (Opcode)opcode->value);
  if (accept_word(parser, "blockaddress")) return parse_block_address(parser);
  if (accept_word(parser, "dso_local_equivalent")) return parse_wrapped_global(parser, TEXT("dso_local_equivalent"));
  if (accept_word(parser, "no_cfi")) return parse_wrapped_global(parser, TEXT("no_cfi"));
  if (accept_word(parser, "ptrauth")) return parse_signed_pointer(parser);
  if (type_is_int(type) && (is_at_text(parser, "u0x") || is_at_text(parser, "s0x")))
    return parse_int_literal(parser, type);
  unsuitable(parser, at, type);
}

static bool opens_aggregate(char byte) { return byte == '{' || byte == '[' || byte == '<'; }

Value *parse_constant(Parser *parser, const Type *type) {
  const char *at = parser->at;
  if (starts_number(*at)) {
    if (type_is_int(type)) return parse_int_literal(parser, type);
    if (type_is_float(type)) return const_float_bits(type, parse_float_bits(parser, type));
    unsuitable(parser, at, type);
  }
  Value *constant;
  if (*at == '@') {
    constant = &parse_global_reference(parser)->value;
  } else {
    if (*at == '%') parse_error(parser, at, "only a constant can stand here");
    enter_nesting(parser);
    constant = opens_aggregate(*at) ? parse_aggregate(parser, type) : parse_word_constant(parser, type);
    leave_nesting(parser);
  }
  if (constant->type != type) wrong_type(parser, text_between(at, parser->token_end), constant->type, type);
  return constant;
}

// Whether more of the constant follows the word that starts here.
static bool is_at_constant_prefix(const Parser *parser) {
  static const char *const words[] = {"c", "splat", "blockaddress", "dso_local_equivalent", "no_cfi", "ptrauth"};
  for (size_t index = 0; index < COUNT_OF(words); index++)
    if (*parser->at == *words[index] && is_at_word(parser, words[index])) return true;
  return peek_keyword(parser)->kind == WORD_OPCODE;
}

void skip_constant(Parser *parser) {
  if (is_at_constant_prefix(parser)) {
    while (is_letter(*parser->at)) {
      bool has_arguments = is_at_word(parser, "inrange");
      advance(parser, scan_name(parser->at));
      if (has_arguments && *parser->at == '(') skip_brackets(parser);
    }
  }
  const char *at = parser->at;
  if (*at == '(' || opens_aggregate(*at)) {
    skip_brackets(parser);
  } else if (*at == '"') {
    parse_string(parser);
  } else if (*at == '@' || *at == '%') {
    parse_spelling(parser);
  } else {
    if (!starts_number(*at) && !is_letter(*at)) expected(parser, "a constant");
    const char *end = scan_name(at + 1);
    advance(parser, *end == '+' ? scan_name(end + 1) : end);
  }
}

Value *parse_or_skip_constant(Parser *parser, const Type *type) {
  if (!parser->is_scanning) return parse_constant(parser, type);
  skip_constant(parser);
  return type->undef;
}
