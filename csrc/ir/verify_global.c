// The rules for globals and attributes. Declared in verify.h.
#include "ir/constant.h"
#include "ir/verify_private.h"

const char *attribute_problem(const Attribute *attribute, const Type *type) {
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

static const char *linkage_problem(const Global *global) {
  Linkage linkage = global->linkage;
  if (!global_is_defined(global)) {
    if (global->comdat.length) return "a declaration cannot be in a comdat";
    return linkage == LINKAGE_EXTERNAL || linkage == LINKAGE_EXTERN_WEAK
               ? NULL
               : "a declaration must be 'external' or 'extern_weak'";
  }
  if (linkage == LINKAGE_EXTERN_WEAK) return "a definition cannot be 'extern_weak'";
  if (global->kind != VALUE_VARIABLE && (linkage == LINKAGE_COMMON || linkage == LINKAGE_APPENDING))
    return "only a variable can be 'common' or 'appending'";
  if (linkage == LINKAGE_APPENDING && global->value_type->kind != TYPE_ARRAY) return "only an array can be 'appending'";
  if (linkage == LINKAGE_COMMON && (global->is_constant || global->comdat.length))
    return "a 'common' variable cannot be constant or in a comdat";
  return NULL;
}

static bool mentions(Text text, Text word) {
  return text.length && memmem(text.bytes, text.length, word.bytes, word.length);
}

static const char *visibility_problem(const Global *global) {
  Text words = global->visibility;
  if (!words.length) return NULL;
  if (global_is_local(global)) return "a private or internal symbol has no visibility or DLL storage";
  bool is_hidden = mentions(words, TEXT("hidden"));
  if (mentions(words, TEXT("dllimport")) && (global->is_dso_local || is_hidden || mentions(words, TEXT("protected"))))
    return "a dllimport symbol cannot be dso_local, hidden or protected";
  return is_hidden && mentions(words, TEXT("dllexport")) ? "a dllexport symbol cannot be hidden" : NULL;
}

static const char *function_problem(const Function *function) {
  const Type *signature = function->value_type;
  if (function_has(function, ATTR_BUILTIN)) return "only a call can be 'builtin'";
  if (function_has(function, ATTR_NO_INLINE) && function_has(function, ATTR_ALWAYS_INLINE))
    return "a function cannot be both 'noinline' and 'alwaysinline'";
  if (function->personality && !function_is_defined(function)) return "a declaration cannot have a personality";
  if (function->is_intrinsic) return function_is_defined(function) ? "an intrinsic cannot be defined" : NULL;
  if (signature->element->kind == TYPE_TOKEN) return "only an intrinsic can return a token";
  for (uint32_t index = 0; index < signature->count; index++) {
    if (signature->members[index]->kind <= TYPE_TOKEN) return "only an intrinsic can take a label, metadata or a token";
    if (attributes_have(parameter_attributes(&function->attributes, index), ATTR_IMMEDIATE))
      return "only an intrinsic's parameter can be 'immarg'";
  }
  return NULL;
}

static const char *variable_problem(const Global *variable) {
  const Type *type = variable->value_type;
  if (type->kind <= TYPE_TOKEN || type->kind == TYPE_FUNCTION || type->kind == TYPE_X86_AMX || type->is_scalable)
    return "a variable cannot have this type";
  return variable->initializer && !type->is_sized && type->kind != TYPE_TARGET
             ? "a variable with an initializer needs a sized type"
             : NULL;
}

static bool holds_intrinsic(const Global *global) {
  Value **places[MOST_HELD_CONSTANTS];
  for (uint32_t i = held_constants((Global *)global, places); i-- > 0;)
    if (*places[i] && const_names_intrinsic(*places[i])) return true;
  return false;
}

const char *global_problem(const Global *global) {
  if (holds_intrinsic(global)) return INTRINSIC_AS_VALUE;
  const char *problem = linkage_problem(global);
  if (!problem) problem = visibility_problem(global);
  if (problem) return problem;
  if (global->kind == VALUE_FUNCTION) return function_problem((const Function *)global);
  if (global->kind == VALUE_VARIABLE) return variable_problem(global);
  const Value *target = global->initializer;
  return is_global(target) || target->kind == VALUE_EXPRESSION ? NULL
                                                               : "an alias must stand for a global or an expression";
}
