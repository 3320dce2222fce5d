// The classes of a floating-point value, by a bounded walk over its operands.
#include "analysis/float_class.h"

#include "analysis/poison.h"
#include "analysis/query.h"

enum { IS_EQUAL = 1, IS_GREATER = 2, IS_LESS = 4, IS_UNORDERED = 8 };
enum { CLASS_BELOW_ZERO = CLASS_NEGATIVE & ~CLASS_ZERO, FIRST_ORDERED_CLASS = 2, LAST_CLASS = 9 };

unsigned classes_negated(unsigned classes) {
  unsigned result = classes & CLASS_NAN;
  for (unsigned bit = FIRST_ORDERED_CLASS; bit <= LAST_CLASS; bit++)
    if (classes >> bit & 1) result |= 1U << (FIRST_ORDERED_CLASS + LAST_CLASS - bit);
  return result;
}

static unsigned either_sign(unsigned classes) { return classes | classes_negated(classes); }
static unsigned magnitudes(unsigned classes) { return either_sign(classes) & ~CLASS_NEGATIVE; }

static bool keeps_subnormals_at(const Inst *inst) {
  return inst && inst->block && function_keeps_subnormals(function_of(inst));
}

// What arithmetic at `inst` may take the classes for.
static unsigned as_seen_by(const Inst *inst, unsigned classes) {
  return (classes & CLASS_SUBNORMAL) && !keeps_subnormals_at(inst) ? classes | CLASS_ZERO : classes;
}

static unsigned outcomes_of(unsigned a, unsigned b) {
  unsigned outcomes = (a | b) & CLASS_NAN ? IS_UNORDERED : 0;
  a = (a & ~CLASS_NAN & ~CLASS_ZERO) | (a & CLASS_ZERO ? CLASS_POSITIVE_ZERO : 0);
  b = (b & ~CLASS_NAN & ~CLASS_ZERO) | (b & CLASS_ZERO ? CLASS_POSITIVE_ZERO : 0);
  if (!a || !b) return outcomes;
  if (a & b) outcomes |= IS_EQUAL;
  if (a & b & (CLASS_NORMAL | CLASS_SUBNORMAL)) outcomes |= IS_GREATER | IS_LESS;
  if (bit_length(a) > trailing_zeros(b, 32) + 1) outcomes |= IS_GREATER;
  return bit_length(b) > trailing_zeros(a, 32) + 1 ? outcomes | IS_LESS : outcomes;
}

unsigned float_classes_excluded_by(const AttributeSet *set) {
  static const struct {
    const char *word;
    unsigned classes;
  } words[] = {{"all", CLASS_ANY},
               {"nan", CLASS_NAN},
               {"snan", CLASS_SIGNALING_NAN},
               {"qnan", CLASS_QUIET_NAN},
               {"inf", CLASS_INFINITY},
               {"ninf", CLASS_NEGATIVE_INFINITY},
               {"pinf", CLASS_POSITIVE_INFINITY},
               {"norm", CLASS_NORMAL},
               {"nnorm", CLASS_NEGATIVE_NORMAL},
               {"pnorm", CLASS_POSITIVE_NORMAL},
               {"sub", CLASS_SUBNORMAL},
               {"nsub", CLASS_NEGATIVE_SUBNORMAL},
               {"psub", CLASS_POSITIVE_SUBNORMAL},
               {"zero", CLASS_ZERO},
               {"nzero", CLASS_NEGATIVE_ZERO},
               {"pzero", CLASS_POSITIVE_ZERO}};
  if (!attributes_have(set, ATTR_NO_FP_CLASS)) return 0;
  unsigned classes = 0;
  for (Text rest = attribute_argument(attributes_find(set, ATTR_NO_FP_CLASS)); rest.length;) {
    const char *space = memchr(rest.bytes, ' ', rest.length);
    Text word = {rest.bytes, space ? (size_t)(space - rest.bytes) : rest.length};
    for (size_t index = 0; index < COUNT_OF(words); index++)
      if (text_equal(word, text_of(words[index].word))) classes |= words[index].classes;
    rest = text_after(rest, word.length + (space != NULL));
  }
  return classes;
}

static unsigned walk_classes(const Value *value, Query query);

static unsigned input_classes(const Inst *inst, uint32_t index, Query query) {
  unsigned classes = as_seen_by(inst, walk_classes(operand(inst, index), query));
  if (inst->flags & FLAG_NNAN) classes &= ~CLASS_NAN;
  if (inst->flags & FLAG_NINF) classes &= ~CLASS_INFINITY;
  return (inst->flags & FLAG_NSZ) && (classes & CLASS_ZERO) ? classes | CLASS_ZERO : classes;
}

static unsigned nan_if(bool is_possible) { return is_possible ? CLASS_NAN : 0; }

static unsigned classes_of_sum(unsigned a, unsigned b) {
  unsigned result = CLASS_POSITIVE_ZERO | (a & b & CLASS_NEGATIVE_ZERO);
  if ((a | b) & CLASS_BELOW_ZERO) result |= CLASS_BELOW_ZERO;
  if ((a | b) & CLASS_POSITIVE) result |= CLASS_POSITIVE;
  return result | nan_if(((a | b) & CLASS_NAN) || (a & classes_negated(b) & CLASS_INFINITY));
}

static unsigned signs_of_product(unsigned a, unsigned b) {
  bool may_agree = ((a & CLASS_POSITIVE) && (b & CLASS_POSITIVE)) || ((a & CLASS_NEGATIVE) && (b & CLASS_NEGATIVE));
  bool may_differ = ((a & CLASS_POSITIVE) && (b & CLASS_NEGATIVE)) || ((a & CLASS_NEGATIVE) && (b & CLASS_POSITIVE));
  return (may_agree ? CLASS_POSITIVE : 0) | (may_differ ? CLASS_NEGATIVE : 0);
}

static unsigned classes_of_arithmetic(const Inst *inst, Query query) {
  unsigned a = input_classes(inst, 0, query), b = input_classes(inst, 1, query), nan = nan_if((a | b) & CLASS_NAN);
  switch (inst->opcode) {
  case OP_FADD: return classes_of_sum(a, b);
  case OP_FSUB: return classes_of_sum(a, classes_negated(b));
  case OP_FMUL:
    if (operand(inst, 0) == operand(inst, 1) && !(inst->flags & FLAG_NSZ) && is_never_undef(operand(inst, 0), query.at))
      return CLASS_POSITIVE | nan;
    return signs_of_product(a, b) | nan |
           nan_if(((a & CLASS_ZERO) && (b & CLASS_INFINITY)) || ((a & CLASS_INFINITY) && (b & CLASS_ZERO)));
  case OP_FDIV:
    return signs_of_product(a, b) | nan |
           nan_if(((a & CLASS_ZERO) && (b & CLASS_ZERO)) || ((a & CLASS_INFINITY) && (b & CLASS_INFINITY)));
  default:
    return (signs_of_product(a, CLASS_POSITIVE) & ~CLASS_INFINITY) | nan |
           nan_if((a & CLASS_INFINITY) || (b & CLASS_ZERO));
  }
}

static unsigned classes_of_conversion(const Inst *cast, Query query) {
  const Value *source = operand(cast, 0);
  uint32_t largest_exponent = cast->type->scalar->kind == TYPE_HALF ? 15 : 127;
  unsigned result = CLASS_POSITIVE_ZERO | CLASS_NORMAL;
  KnownBits known = known_nothing(MAX_FOLDED_WIDTH);
  uint32_t bits = type_width(source->type);
  if (type_is_tracked(source->type)) known = walk_bits(source, query);
  if (bits - known_leading_zeros(known) > largest_exponent) result |= CLASS_INFINITY;
  if (known.one) result &= ~CLASS_ZERO;
  return cast->opcode == OP_UITOFP || known_non_negative(known) ? result & CLASS_POSITIVE : result;
}

// The result has its input's sign; `finite` are the classes that a finite number other than zero may become.
static unsigned keeping_sign(unsigned a, unsigned finite) {
  return (a & (CLASS_ZERO | CLASS_INFINITY)) | nan_if(a & CLASS_NAN) |
         (signs_of_product(a & (CLASS_NORMAL | CLASS_SUBNORMAL), CLASS_POSITIVE) & finite);
}

static unsigned classes_of_intrinsic(const Inst *call, Query query) {
  Intrinsic intrinsic = intrinsic_of(&call->value);
  if (!intrinsic_is(intrinsic, INTRINSIC_ON_FLOATS)) return CLASS_ANY;
  unsigned a = input_classes(call, 0, query), nan = nan_if(a & CLASS_NAN), below = nan_if(a & CLASS_BELOW_ZERO);
  if (intrinsic >= INTRINSIC_FLOOR && intrinsic <= INTRINSIC_ROUNDEVEN)
    return keeping_sign(a, CLASS_NORMAL | CLASS_ZERO);
  if (intrinsic >= INTRINSIC_EXP && intrinsic <= INTRINSIC_EXP10) return CLASS_POSITIVE | nan;
  if (intrinsic >= INTRINSIC_LOG && intrinsic <= INTRINSIC_LOG10) return (CLASS_ANY & ~CLASS_NAN) | nan | below;
  if (intrinsic >= INTRINSIC_MINNUM && intrinsic <= INTRINSIC_MAXIMUMNUM) {
    unsigned b = input_classes(call, 1, query), both = (a | b) | nan_if((a | b) & CLASS_NAN);
    bool skips_nan =
        intrinsic >= INTRINSIC_MINIMUMNUM || (intrinsic <= INTRINSIC_MAXNUM && !((a | b) & CLASS_SIGNALING_NAN));
    return skips_nan && !((a & CLASS_NAN) && (b & CLASS_NAN)) ? both & ~CLASS_NAN : both;
  }
  switch (intrinsic) {
  case INTRINSIC_FABS: return magnitudes(a);
  case INTRINSIC_COPYSIGN: {
    unsigned sign = input_classes(call, 1, query);
    return either_sign(a) & (CLASS_NAN | (sign & CLASS_NAN ? CLASS_ANY : signs_of_product(sign, CLASS_POSITIVE)));
  }
  case INTRINSIC_SQRT: return keeping_sign(a & ~CLASS_BELOW_ZERO, CLASS_NORMAL | CLASS_SUBNORMAL) | below;
  case INTRINSIC_CANONICALIZE: return a | nan;
  case INTRINSIC_LDEXP: return keeping_sign(a, CLASS_ANY);
  case INTRINSIC_SIN:
  case INTRINSIC_COS: return (CLASS_ANY & ~CLASS_NAN & ~CLASS_INFINITY) | nan | nan_if(a & CLASS_INFINITY);
  default: return CLASS_ANY;
  }
}

static unsigned classes_allowed_by(const Facts *facts, const Value *value, const Inst *at) {
  unsigned allowed = CLASS_ANY;
  for (uint32_t index = 0; index < facts->count; index++) {
    const Comparison *fact = &facts->items[index];
    if (fact->left != value) continue;
    unsigned other = as_seen_by(at, walk_classes(fact->right, (Query){NULL, MAX_QUERY_DEPTH, false}));
    for (unsigned one = 1; one < CLASS_ANY; one <<= 1) {
      unsigned outcomes = fact->right != value ? outcomes_of(as_seen_by(at, one), other)
                          : one & CLASS_NAN    ? IS_UNORDERED
                                               : IS_EQUAL;
      if (!(outcomes & fact->predicate)) allowed &= ~one;
    }
  }
  return allowed;
}

static unsigned classes_of_choices(const Inst *choice, Query query) {
  bool is_phi = choice->opcode == OP_PHI;
  unsigned classes = 0;
  if (is_phi && (choice->operand_count > MAX_PHI_OPERANDS || query.depth >= MAX_QUERY_DEPTH - 1)) return CLASS_ANY;
  for (uint32_t index = !is_phi; index < choice->operand_count && classes != CLASS_ANY; index++) {
    const Value *value = operand(choice, index);
    Facts facts;
    unsigned allowed = facts_of_choice(choice, index, &facts) ? classes_allowed_by(&facts, value, choice) : CLASS_ANY;
    classes |= allowed & walk_classes(value, is_phi ? query_through_phi(query, choice, index) : deeper(query));
  }
  return classes;
}

static unsigned classes_of_inst(const Inst *inst, Query query) {
  Query below = deeper(query);
  if (inst_is(inst, IS_BINARY)) return as_seen_by(inst, classes_of_arithmetic(inst, below));
  switch (inst->opcode) {
  case OP_FNEG: return classes_negated(walk_classes(operand(inst, 0), below));
  case OP_UITOFP:
  case OP_SITOFP: return classes_of_conversion(inst, below);
  case OP_FPEXT: return as_seen_by(inst, keeping_sign(input_classes(inst, 0, below), CLASS_NORMAL | CLASS_SUBNORMAL));
  case OP_FPTRUNC: return as_seen_by(inst, keeping_sign(input_classes(inst, 0, below), CLASS_ANY));
  case OP_SELECT:
  case OP_PHI: return classes_of_choices(inst, query);
  case OP_EXTRACTELEMENT: return walk_classes(operand(inst, 0), below);
  case OP_INSERTELEMENT:
  case OP_SHUFFLEVECTOR: return walk_classes(operand(inst, 0), below) | walk_classes(operand(inst, 1), below);
  case OP_CALL: return as_seen_by(inst, classes_of_intrinsic(inst, below));
  default: return CLASS_ANY;
  }
}

static unsigned classes_of_constant(const Value *value) {
  const CompoundConstant *vector = as_compound(value, VALUE_AGGREGATE);
  value = strip_splat(value);
  if (!vector)
    return value->kind == VALUE_FLOAT ? float_class(value->type, const_bits(value)) : is_poison(value) ? 0 : CLASS_ANY;
  unsigned classes = 0;
  for (uint32_t lane = 0; lane < vector->count; lane++) classes |= classes_of_constant(vector->parts[lane]);
  return classes;
}

static unsigned walk_classes(const Value *value, Query query) {
  if (is_constant(value)) return classes_of_constant(value);
  const Argument *argument = as_argument(value);
  const Inst *inst = query_enters(query, value), *call = as_call(value);
  unsigned classes = inst && value->type->scalar->kind != TYPE_PPC_FP128 ? classes_of_inst(inst, query) : CLASS_ANY;
  Facts facts;
  if ((value->flags & FLAG_NSZ) && (classes & CLASS_ZERO)) classes |= CLASS_ZERO;
  if (value->flags & FLAG_NNAN) classes &= ~CLASS_NAN;
  if (value->flags & FLAG_NINF) classes &= ~CLASS_INFINITY;
  if (argument)
    classes &= ~float_classes_excluded_by(parameter_attributes(&argument->function->attributes, argument->index));
  if (call) classes &= ~float_classes_excluded_by(call->call->attributes.result);
  if (call && call_target(call)) classes &= ~float_classes_excluded_by(call_target(call)->attributes.result);
  return facts_at(value, query, &facts) ? classes & classes_allowed_by(&facts, value, query.at) : classes;
}

unsigned known_float_classes(const Value *value, const Inst *at) {
  return type_is_float(value->type->scalar) ? walk_classes(value, query_at(at)) : CLASS_ANY;
}

unsigned known_float_outcomes(const Value *a, const Value *b, const Inst *at) {
  unsigned of_a = known_float_classes(a, at);
  if (a == b) return (of_a & CLASS_NAN ? IS_UNORDERED : 0) | IS_EQUAL;
  return outcomes_of(as_seen_by(at, of_a), as_seen_by(at, known_float_classes(b, at)));
}

bool match_class_test(const Value *condition, ClassTest *test) {
  const Inst *inst = as_inst(condition);
  uint128 mask;
  if (as_intrinsic(condition, INTRINSIC_IS_FPCLASS) && match_int(operand(inst, 1), &mask)) {
    *test = (ClassTest){operand(inst, 0), (unsigned)mask & CLASS_ANY};
  } else if (condition->opcode == OP_FCMP && operand(inst, 0)->type->scalar->kind != TYPE_PPC_FP128) {
    const Value *right = operand(inst, 1);
    unsigned other = strip_splat(right)->kind == VALUE_FLOAT ? classes_of_constant(right) : CLASS_ANY;
    *test = (ClassTest){operand(inst, 0), 0};
    for (unsigned one = 1; one < CLASS_ANY; one <<= 1) {
      unsigned outcomes = right != test->subject ? outcomes_of(as_seen_by(inst, one), as_seen_by(inst, other))
                          : one & CLASS_NAN      ? IS_UNORDERED
                                                 : IS_EQUAL;
      if ((outcomes & inst->predicate) && (outcomes & ~inst->predicate)) return false;
      if (outcomes & inst->predicate) test->classes |= one;
    }
  } else {
    return false;
  }
  if (as_intrinsic(test->subject, INTRINSIC_FABS))
    *test = (ClassTest){operand(as_inst(test->subject), 0), either_sign(test->classes & ~CLASS_NEGATIVE)};
  return true;
}
