#include "ir/global.h"

#include "ir/module.h"

const char *const linkage_spellings[LINKAGE_COUNT] = {
#define X(identifier, spelling) spelling,
    LINKAGES(X)
#undef X
};

bool global_is_defined(const Global *global) {
  const Function *function = as_function(&global->value);
  return function ? function_is_defined(function) : global->initializer != NULL;
}

bool global_is_interposable(const Global *global) {
  switch (global->linkage) {
  case LINKAGE_LINKONCE:
  case LINKAGE_WEAK:
  case LINKAGE_COMMON:
  case LINKAGE_EXTERN_WEAK: return true;
  default:
    return module_of(&global->value)->has_semantic_interposition && !global->is_dso_local && !global_is_local(global);
  }
}

bool global_is_exact(const Global *global) {
  return global_is_defined(global) && !global_is_interposable(global) &&
         (global->linkage == LINKAGE_EXTERNAL || global_is_local(global));
}

bool global_is_placed(const Global *global) {
  return (global->kind == VALUE_VARIABLE || global->kind == VALUE_FUNCTION) && global->linkage != LINKAGE_EXTERN_WEAK &&
         !attachments_find(global->attachments, MD_ABSOLUTE_SYMBOL);
}

Value *global_constant_contents(const Global *global) {
  bool is_sure = global->kind == VALUE_VARIABLE && global->is_constant && !global->is_externally_initialized &&
                 global->linkage != LINKAGE_APPENDING && !global_is_interposable(global);
  return is_sure ? global->initializer : NULL;
}

uint8_t global_known_align_log2(const Global *global) {
  // Some targets keep a mode in the low bits of a function's address.
  if (global->kind != VALUE_VARIABLE) return 0;
  if (global->has_align) return global->align_log2;
  return global->value_type->is_sized ? global->value_type->align_log2 : 0;
}

// An executable may hold its own copy of a shared library's variable, at the alignment that it was linked with.
bool global_can_raise_alignment(const Global *global) {
  return global->kind == VALUE_VARIABLE && global_is_exact(global) &&
         (global->is_dso_local || global_is_local(global)) && !global->section.length && !global->thread_local.length &&
         !global->trailer.length;
}

void global_request_alignment(Global *global, uint8_t align_log2) {
  uint8_t requested = global->requested_align_log2;
  while (requested < align_log2 &&
         !atomic_compare_exchange_weak(&global->requested_align_log2, &requested, align_log2)) {
  }
  module_of(&global->value)->has_alignment_requests = true;
}

uint32_t held_constants(Global *global, Value **places[MOST_HELD_CONSTANTS]) {
  Function *function = as_function(&global->value);
  places[0] = function ? &function->personality : &global->initializer;
  if (!function) return 1;
  places[1] = &function->prefix_data;
  places[2] = &function->prologue_data;
  return MOST_HELD_CONSTANTS;
}
