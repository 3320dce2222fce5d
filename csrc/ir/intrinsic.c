#include "ir/intrinsic.h"

#include <inttypes.h>
#include <stdio.h>

#include "ir/module.h"

const IntrinsicInfo intrinsic_table[INTRINSIC_COUNT] = {{"", "", 0, 0},
#define X(identifier, name, since, signature, traits) {name, signature, since, traits},
                                                        INTRINSICS(X)
#undef X
};

enum { MAX_PARAMETERS = 4, LIFETIME_LOST_ITS_SIZE = 22 };

// One of the forms in a signature: the result's code, a colon, and the parameters' codes.
static Text first_form(const char *signature) { return (Text){signature, strcspn(signature, "|")}; }

static Text last_form(const char *signature) {
  const char *bar = strchr(signature, '|');
  return text_of(bar ? bar + 1 : signature);
}

static bool is_overload(char code) { return code >= '0' && code < '0' + MAX_OVERLOADS; }
static bool is_immediate(char code) { return code >= 'A' && code <= 'Z'; }

static bool is_int_of(const Type *type, uint32_t bits) { return type_is_int(type) && type->bits == bits; }

static bool is_mask_for(const Type *mask, const Type *type) {
  return type_is_bool(mask->scalar) && types_have_same_lanes(mask, type);
}

// Makes no type, since it also runs under the module's lock.
static bool code_accepts(char code, const Type *type, const Type *const *overloads) {
  if (is_overload(code)) return type == overloads[code - '0'];
  const Type *first = overloads[0];
  switch (code | 0x20) {
  case 'v': return type_is_void(type);
  case 'b': return is_int_of(type, 1);
  case 'c': return is_int_of(type, 8);
  case 'i': return is_int_of(type, 32);
  case 'l': return is_int_of(type, 64);
  case 'm': return type->kind == TYPE_METADATA;
  case 'e': return type_is_vector(first) && type == first->element;
  case 'k': return is_mask_for(type, first);
  case 'o':
    return type->kind == TYPE_STRUCT && type->count == 2 && type->members[0] == first &&
           is_mask_for(type->members[1], first);
  default: return type_is_pointer(type);
  }
}

static const Type *type_for_code(Module *module, char code, const Type *const *overloads) {
  if (is_overload(code)) return overloads[code - '0'];
  switch (code | 0x20) {
  case 'v': return module->void_type;
  case 'b': return module->bool_type;
  case 'c': return module->int_types[8];
  case 'i': return module->int_types[32];
  case 'l': return module->int_types[64];
  case 'm': return module->simple_types[TYPE_METADATA];
  case 'e': return overloads[0]->scalar;
  case 'k': return type_of_comparison(overloads[0]);
  case 'o': return type_struct(module, (const Type *[]){overloads[0], type_of_comparison(overloads[0])}, 2, false);
  default: return module->pointer_type;
  }
}

static uint32_t overload_count(Text form) {
  uint32_t count = 0;
  for (size_t i = 0; i < form.length; i++)
    if (is_overload(form.bytes[i])) count = MAX(count, (uint32_t)(form.bytes[i] - '0') + 1);
  return count;
}

static bool find_overloads(Text form, const Type *result, const Type *const *parameters, uint64_t count,
                           const Type **overloads) {
  if (count != form.length - 2) return false;
  for (uint32_t i = 0; i < MAX_OVERLOADS; i++) overloads[i] = NULL;
  if (is_overload(form.bytes[0])) overloads[form.bytes[0] - '0'] = result;
  for (uint32_t i = 0; i < count; i++)
    if (is_overload(form.bytes[i + 2])) overloads[form.bytes[i + 2] - '0'] = parameters[i];
  for (uint32_t i = 0; i < overload_count(form); i++)
    if (!overloads[i]) return false;
  return true;
}

static bool second_overload_suits(Intrinsic intrinsic, const Type *first, const Type *second) {
  switch (intrinsic) {
  case INTRINSIC_SCMP:
  case INTRINSIC_UCMP:
    return type_is_int(second->scalar) && types_have_same_lanes(first, second) && type_width(first) > 1;
  case INTRINSIC_POWI: return type_is_int(second->scalar);
  case INTRINSIC_LDEXP:
  case INTRINSIC_PTRMASK: return type_is_int(second->scalar) && types_have_same_lanes(first, second);
  case INTRINSIC_FPTOSI_SAT:
  case INTRINSIC_FPTOUI_SAT: return type_is_float(second->scalar) && types_have_same_lanes(first, second);
  case INTRINSIC_VECTOR_INSERT:
  case INTRINSIC_VECTOR_EXTRACT: return type_is_vector(second) && second->scalar == first->scalar;
  case INTRINSIC_MEMSET:
  case INTRINSIC_MEMSET_INLINE: return type_is_int(second);
  default: return type_is_pointer(second);
  }
}

static bool first_overload_suits(Intrinsic intrinsic, const Type *type) {
  if (intrinsic == INTRINSIC_BSWAP && type_width(type) % 16 != 0) return false;
  if ((intrinsic == INTRINSIC_VSCALE || intrinsic == INTRINSIC_OBJECTSIZE) && type_is_vector(type)) return false;
  if (intrinsic_is(intrinsic, INTRINSIC_ON_INTS)) return type_is_int(type->scalar);
  if (intrinsic_is(intrinsic, INTRINSIC_ON_FLOATS)) return type_is_float(type->scalar);
  switch (intrinsic) {
  case INTRINSIC_IS_CONSTANT: return true;
  case INTRINSIC_VECTOR_REVERSE:
  case INTRINSIC_VECTOR_INSERT:
  case INTRINSIC_VECTOR_EXTRACT:
  case INTRINSIC_MASKED_LOAD:
  case INTRINSIC_MASKED_STORE: return type_is_vector(type);
  case INTRINSIC_PTRMASK: return type_is_pointer(type->scalar);
  default: return type_is_pointer(type);
  }
}

static bool overloads_suit(Intrinsic intrinsic, uint32_t count, const Type *const *overloads) {
  return (count < 1 || first_overload_suits(intrinsic, overloads[0])) &&
         (count < 2 || second_overload_suits(intrinsic, overloads[0], overloads[1])) &&
         (count < 3 || type_is_int(overloads[2]));
}

static bool form_accepts(Intrinsic intrinsic, Text form, const Type *signature) {
  const Type *overloads[MAX_OVERLOADS];
  if (signature->is_vararg ||
      !find_overloads(form, signature->element, signature->members, signature->count, overloads) ||
      !overloads_suit(intrinsic, overload_count(form), overloads))
    return false;
  for (uint32_t i = 0; i < signature->count; i++)
    if (!code_accepts(form.bytes[i + 2], signature->members[i], overloads)) return false;
  return code_accepts(form.bytes[0], signature->element, overloads);
}

// Each suffix of an overloaded name has a digit, which tells "memcpy.p0.p0.i64" from "memcpy.inline.p0.p0.i64".
static bool is_list_of_suffixes(Text rest) {
  bool has_digit = true;
  for (size_t i = 0; i < rest.length; i++) {
    if (rest.bytes[i] == '.' && !has_digit) return false;
    has_digit = rest.bytes[i] != '.' && (has_digit || (rest.bytes[i] >= '0' && rest.bytes[i] <= '9'));
  }
  return has_digit && (rest.length == 0 || rest.bytes[0] == '.');
}

Intrinsic intrinsic_identify(Text name, const Type *signature) {
  if (!text_starts_with(name, TEXT("llvm."))) return INTRINSIC_NONE;
  name = text_after(name, strlen("llvm."));
  for (Intrinsic intrinsic = 1; name.length && intrinsic < INTRINSIC_COUNT; intrinsic++) {
    const IntrinsicInfo *info = &intrinsic_table[intrinsic];
    if (info->name[0] != name.bytes[0] || !text_starts_with(name, text_of(info->name)) ||
        !is_list_of_suffixes(text_after(name, strlen(info->name))))
      continue;
    if (form_accepts(intrinsic, first_form(info->signature), signature) ||
        form_accepts(intrinsic, last_form(info->signature), signature))
      return intrinsic;
  }
  return INTRINSIC_NONE;
}

bool intrinsic_takes_immediate(const Function *function, uint32_t index) {
  const char *signature = intrinsic_table[function->intrinsic].signature;
  Text form = first_form(signature);
  if (form.length != function->value_type->count + 2) form = last_form(signature);
  return index + 2 < form.length && is_immediate(form.bytes[index + 2]);
}

// Both intrinsics with an older form changed in the same release.
static Text current_form(const Module *module, Intrinsic intrinsic) {
  const char *signature = intrinsic_table[intrinsic].signature;
  return module->llvm_version < LIFETIME_LOST_ITS_SIZE ? last_form(signature) : first_form(signature);
}

enum { MAX_SUFFIX = 48 };

static size_t write_suffix(char *out, const Type *type) {
  int length = snprintf(out, MAX_SUFFIX, ".");
  if (type_is_vector(type))
    length += snprintf(out + length, MAX_SUFFIX / 2, "%sv%" PRIu64, type->is_scalable ? "nx" : "", type->count);
  const Type *scalar = type->scalar;
  const char *prefix = type_is_int(scalar)              ? "i"
                       : type_is_pointer(scalar)        ? "p"
                       : scalar->kind == TYPE_BFLOAT    ? "bf"
                       : scalar->kind == TYPE_PPC_FP128 ? "ppcf"
                                                        : "f";
  uint32_t number = type_is_pointer(scalar) ? scalar->address_space : type_width(scalar);
  return (size_t)length + (size_t)snprintf(out + length, MAX_SUFFIX / 2, "%s%u", prefix, number);
}

static uint32_t suffix_count(const Module *module, Intrinsic intrinsic, Text form) {
  enum { STACK_BECAME_OVERLOADED = 18 };
  bool is_on_stack = intrinsic == INTRINSIC_STACK_SAVE || intrinsic == INTRINSIC_STACK_RESTORE;
  return is_on_stack && module->llvm_version < STACK_BECAME_OVERLOADED ? 0 : overload_count(form);
}

Function *intrinsic_declaration(Module *module, Intrinsic intrinsic, const Type *const *overloads) {
  const IntrinsicInfo *info = &intrinsic_table[intrinsic];
  Text form = current_form(module, intrinsic);
  if (module->llvm_version < info->since || !overloads_suit(intrinsic, overload_count(form), overloads)) return NULL;

  char name[64 + MAX_OVERLOADS * MAX_SUFFIX];
  size_t length = (size_t)(text_put(text_put(name, TEXT("llvm.")), text_of(info->name)) - name);
  for (uint32_t i = 0; i < suffix_count(module, intrinsic, form); i++) {
    if (!type_is_single_value(overloads[i])) return NULL;
    length += write_suffix(name + length, overloads[i]);
  }
  const Type *parameters[MAX_PARAMETERS];
  uint32_t count = (uint32_t)form.length - 2;
  for (uint32_t i = 0; i < count; i++) parameters[i] = type_for_code(module, form.bytes[i + 2], overloads);
  const Type *signature = type_function(type_for_code(module, form.bytes[0], overloads), parameters, count, false);
  if (!form_accepts(intrinsic, form, signature)) return NULL;
  return module_request_function(module, (Text){name, length}, signature);
}

Function *intrinsic_declaration_for(Module *module, Intrinsic intrinsic, const Type *result,
                                    const Type *const *arguments, uint32_t count) {
  const Type *overloads[MAX_OVERLOADS];
  if (!find_overloads(current_form(module, intrinsic), result, arguments, count, overloads)) return NULL;
  Function *function = intrinsic_declaration(module, intrinsic, overloads);
  if (!function || (result && function->value_type->element != result)) return NULL;
  for (uint32_t i = 0; i < count; i++)
    if (function->value_type->members[i] != arguments[i]) return NULL;
  return function;
}
