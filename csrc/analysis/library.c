// Recognising library functions. A declaration's answer is cached in it, and is the same whichever thread gets there.
#include "analysis/library.h"

#include "ir/constant.h"
#include "ir/module.h"

typedef struct LibraryInfo {
  Text name;
  const char *prototype;
  unsigned traits;
} LibraryInfo;

static const LibraryInfo library_table[LIBRARY_COUNT] = {{{"", 0}, "", ANY_EFFECT},
#define X(identifier, name, prototype, traits) {{name, sizeof(name) - 1}, prototype, traits},
                                                         LIBRARY_FUNCTIONS(X)
#undef X
};

unsigned library_traits(LibraryFunction function) { return library_table[function].traits; }

static bool type_fits(char letter, char suffix, const Type *type) {
  switch (letter) {
  case 'v': return type_is_void(type);
  case 'p': return type_is_pointer(type);
  case 'i': return type_is_int(type) && type->bits == 32;
  case 'z': return type_is_int(type) && type->bits == type->module->pointer_type->index_bits;
  case 'n': return type_is_int(type) && (type->bits == 32 || type->bits == 64);
  default:
    return suffix == 'l' ? type->kind >= TYPE_DOUBLE && type_is_float(type)
                         : type->kind == (suffix ? TYPE_FLOAT : TYPE_DOUBLE);
  }
}

static bool signature_fits(const char *prototype, char suffix, const Type *signature) {
  const char *parameters = prototype + 2;
  size_t count = strcspn(parameters, ".");
  if (signature->count != count || signature->is_vararg != (parameters[count] == '.')) return false;
  for (size_t index = 0; index < count; index++) {
    const Type *type = signature->members[index];
    if (parameters[index] == prototype[0] ? type != signature->element : !type_fits(parameters[index], suffix, type))
      return false;
  }
  return type_fits(prototype[0], suffix, signature->element);
}

static bool triple_has(const Module *module, const char *word) {
  return module->triple.length && memmem(module->triple.bytes, module->triple.length, word, strlen(word));
}

static bool target_provides(const Module *module, unsigned traits) {
  // A GPU's "printf" or "malloc" comes without the rest of the library.
  if (triple_has(module, "amdgcn") || triple_has(module, "nvptx")) return false;
  if (!(traits & (LIBRARY_POSIX | LIBRARY_GNU)) || triple_has(module, "-linux")) return true;
  return (traits & LIBRARY_POSIX) && (triple_has(module, "-apple-") || triple_has(module, "bsd"));
}

static LibraryFunction identify(const Function *function) {
  Text name = function->name;
  if (function->is_intrinsic || global_is_local((const Global *)function) || !name.length) return LIB_NONE;
  char last = name.bytes[name.length - 1];
  for (unsigned index = 1; index < LIBRARY_COUNT; index++) {
    const LibraryInfo *info = &library_table[index];
    bool has_suffix = name.length == info->name.length + 1 && info->prototype[0] == 'f' && (last == 'f' || last == 'l');
    if ((!has_suffix && name.length != info->name.length) || !text_starts_with(name, info->name)) continue;
    bool fits = signature_fits(info->prototype, has_suffix ? last : '\0', function->value_type);
    return fits && target_provides(module_of(&function->value), info->traits) ? (LibraryFunction)index : LIB_NONE;
  }
  return LIB_NONE;
}

static bool caller_forbids(const Function *caller, Text name) {
  const AttributeSet *set = caller->attributes.function;
  Text prefix = TEXT("\"no-builtin");
  for (uint32_t index = 0; set && index < set->count; index++) {
    if (!text_starts_with(set->items[index].spelling, prefix)) continue;
    Text rest = text_after(attribute_name(&set->items[index]), prefix.length);
    if (text_equal(rest, TEXT("s\"")) ||
        (rest.length == name.length + 2 && text_starts_with(text_after(rest, 1), name)))
      return true;
  }
  return false;
}

static bool is_not_builtin(const Inst *call) {
  return call_has(call, ATTR_NO_BUILTIN) && !attributes_have(call->call->attributes.function, ATTR_BUILTIN);
}

LibraryFunction library_call(const Value *value) {
  const Inst *call = as_call(value);
  Function *callee = call ? call_target(call) : NULL;
  if (!callee) return LIB_NONE;
  uint8_t cached = atomic_load_explicit(&callee->library, memory_order_relaxed);
  if (!cached) {
    cached = (uint8_t)(identify(callee) + 1);
    atomic_store_explicit(&callee->library, cached, memory_order_relaxed);
  }
  LibraryFunction function = (LibraryFunction)(cached - 1);
  if (!function || is_not_builtin(call) || call->call->convention != callee->convention) return LIB_NONE;
  return call->block && caller_forbids(function_of(call), callee->name) ? LIB_NONE : function;
}

Function *library_declaration(const Function *caller, LibraryFunction function, const Type *signature) {
  const LibraryInfo *info = &library_table[function];
  if (caller_forbids(caller, info->name) || !signature_fits(info->prototype, '\0', signature)) return NULL;
  Function *declaration = module_request_function(signature->module, info->name, signature);
  return declaration && declaration != caller && !global_is_local((Global *)declaration) ? declaration : NULL;
}

static const Attribute *call_attribute(const Inst *call, AttributeKind kind) {
  const Attribute *own = attributes_find(call->call->attributes.function, kind);
  return own || !call_target(call) ? own : attributes_find(call_target(call)->attributes.function, kind);
}

// Whether the call's "allockind" lists the word.
static bool has_allocation_kind(const Inst *call, Text word) {
  if (!call_has(call, ATTR_ALLOC_KIND)) return false;
  Text kinds = call_attribute(call, ATTR_ALLOC_KIND)->spelling;
  for (size_t at = 1; at < kinds.length; at++)
    if ((kinds.bytes[at - 1] == '"' || kinds.bytes[at - 1] == ',') && text_starts_with(text_after(kinds, at), word))
      return true;
  return false;
}

bool is_removable_allocation(const Value *value) {
  if (!as_call(value) || !type_is_pointer(value->type)) return false;
  LibraryFunction function = library_call(value);
  if (function) return function != LIB_REALLOC && (library_traits(function) & LIBRARY_ALLOCATES);
  return has_allocation_kind(as_call(value), TEXT("alloc"));
}

bool is_allocation(const Value *value) {
  if (!as_call(value) || !type_is_pointer(value->type)) return false;
  return is_removable_allocation(value) || library_call(value) == LIB_REALLOC ||
         has_allocation_kind(as_call(value), TEXT("realloc"));
}

// Multiplies `size` by a constant argument.
static bool scale_by_argument(const Inst *call, uint64_t index, uint64_t *size) {
  uint128 factor;
  return index < call_argument_count(call) && match_int(operand(call, (uint32_t)index), &factor) &&
         factor <= INT64_MAX && !__builtin_mul_overflow(*size, (uint64_t)factor, size) && *size <= INT64_MAX;
}

static bool size_by_attribute(const Inst *call, uint64_t *size) {
  if (!call_has(call, ATTR_ALLOC_SIZE)) return false;
  const Attribute *attribute = call_attribute(call, ATTR_ALLOC_SIZE);
  Text indices = attribute_argument(attribute);
  const char *comma = memchr(indices.bytes, ',', indices.length);
  if (!scale_by_argument(call, attribute->number, size)) return false;
  if (!comma) return true;
  uint64_t second = 0;
  for (const char *digit = comma + 1; digit < indices.bytes + indices.length; digit++)
    if (*digit >= '0' && *digit <= '9') second = second * 10 + (uint64_t)(*digit - '0');
  return scale_by_argument(call, second, size);
}

bool allocation_size(const Value *value, uint64_t *size) {
  const Inst *call = as_call(value);
  if (!call) return false;
  LibraryFunction function = library_call(value);
  *size = 1;
  if (!(library_traits(function) & LIBRARY_ALLOCATES) || function == LIB_STRDUP) return size_by_attribute(call, size);
  if (function == LIB_CALLOC && !scale_by_argument(call, 1, size)) return false;
  return scale_by_argument(call, function == LIB_REALLOC || function == LIB_ALIGNED_ALLOC, size);
}

Value *allocation_contents(const Value *value, const Type *type) {
  if (!is_removable_allocation(value)) return NULL;
  LibraryFunction function = library_call(value);
  if (function == LIB_CALLOC || has_allocation_kind(as_call(value), TEXT("zeroed"))) return const_zero(type);
  bool is_unwritten = function ? function != LIB_STRDUP : has_allocation_kind(as_call(value), TEXT("uninitialized"));
  return is_unwritten ? type->undef : NULL;
}

Value *freed_pointer(const Value *value) {
  const Inst *call = as_call(value);
  if (!call) return NULL;
  if (library_traits(library_call(value)) & LIBRARY_FREES) return operand(call, 0);
  if (!has_allocation_kind(call, TEXT("free"))) return NULL;
  for (uint32_t index = 0; index < call_argument_count(call); index++)
    if (call_argument_has(call, index, ATTR_ALLOC_POINTER)) return operand(call, index);
  return NULL;
}
