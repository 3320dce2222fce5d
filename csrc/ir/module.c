#include "ir/module.h"

#include <stdlib.h>

#include "ir/constant.h"
#include "ir/name.h"
#include "support/bits.h"
#include "support/hash.h"
#include "support/memory.h"

// The workers ask for more alignment than the heap gives, so the module sits inside a larger block.
enum { MODULE_BLOCK = sizeof(Module) + _Alignof(Module) };

static void create_common_parts(void *state) {
  Module *module = state;
  module->name = arena_copy_text(module_arena(module), module->name);
  data_layout_parse(module_arena(module), TEXT(""), &module->layout);
  for (int kind = 0; kind < TYPE_INT; kind++) module->simple_types[kind] = type_simple(module, (TypeKind)kind);
  for (uint32_t bits = 8; bits <= CACHED_INT_WIDTHS; bits *= 2) module->int_types[bits] = type_int(module, bits);
  module->bool_type = module->int_types[1] = type_int(module, 1);
  module->pointer_type = type_pointer(module, 0);
  module->void_type = module->simple_types[TYPE_VOID];
  for (uint32_t truth = 0; truth < 2; truth++) module->bools[truth] = const_int(module->bool_type, truth);
}

Module *module_create(Text name) {
  char *block = memory_take(MODULE_BLOCK);
  Module *module = (Module *)(block + (-(uintptr_t)block & (_Alignof(Module) - 1)));
  *module =
      (Module){.block = block, .shared.lock = PTHREAD_MUTEX_INITIALIZER, .name = name, .llvm_version = NEWEST_LLVM};
  for (uint32_t job = 0; job < MAX_JOBS; job++) module->workers[job].job = job;
  Error error;
  if (guarded(create_common_parts, module, &error)) return module;
  module_destroy(module);
  fail_again(&error);
}

void module_destroy(Module *module) {
  if (module->text && module->free_text) module->free_text(module->text);
  for (uint32_t job = 0; job < MAX_JOBS; job++) {
    arena_free(&module->workers[job].nodes);
    arena_free(&module->workers[job].scratch);
  }
  arena_free(&module->shared.arena);
  pthread_mutex_destroy(&module->shared.lock);
  memory_give_back(module->block, MODULE_BLOCK);
}

size_t module_size(const Module *module) {
  size_t size = MODULE_BLOCK + module->shared.arena.reserved;
  for (uint32_t job = 0; job < MAX_JOBS; job++)
    size += module->workers[job].nodes.reserved + module->workers[job].scratch.reserved;
  return size;
}

const char *module_set_layout(Module *module, Text spelling) {
  Arena *arena = module_arena(module);
  DataLayout layout;
  const char *problem = data_layout_parse(arena, arena_copy_text(arena, spelling), &layout);
  if (problem) return problem;
  module->layout = layout;
  types_lay_out(module);
  return NULL;
}

Global *module_find(const Module *module, Text spelling) { return text_map_get(&module->symbols, spelling); }

static Global *allocate_global(Module *module, Arena *arena, ValueKind kind, Text name, Text spelling) {
  Global *global = arena_zeroed(arena, kind == VALUE_FUNCTION ? sizeof(Function) : sizeof(Global));
  global->kind = kind;
  global->type = module->pointer_type;
  global->name = name;
  global->spelling = spelling;
  Function *function = as_function(&global->value);
  if (function) {
    function->worker = &module->workers[0];
    function->cfg_version = 1;
    function->is_intrinsic = text_starts_with(name, TEXT("llvm."));
  }
  return global;
}

Global *global_create(Module *module, ValueKind kind, Text name, Text spelling) {
  Global *global = allocate_global(module, module_arena(module), kind, name, spelling);
  global->id = module->global_id_limit++;
  return global;
}

static GlobalList *list_of(Module *module, const Global *global) {
  return global->kind == VALUE_FUNCTION ? &module->functions : &module->variables;
}

static void identify(Function *function) {
  if (function && function->is_intrinsic)
    function->intrinsic = intrinsic_identify(function->name, function->value_type);
}

void module_expect_globals(Module *module, size_t count) {
  text_map_reserve(module_arena(module), &module->symbols, count);
}

bool module_add(Module *module, Global *global) {
  void **slot = text_map_slot(module_arena(module), &module->symbols, global->spelling);
  if (*slot) return false;
  *slot = global;
  GlobalList *list = list_of(module, global);
  global->is_erased = false;
  global->next = NULL;
  global->previous = list->last;
  *(list->last ? &list->last->next : &list->first) = global;
  list->last = global;
  identify(as_function(&global->value));
  return true;
}

void module_remove(Module *module, Global *global) {
  *text_map_slot(module_arena(module), &module->symbols, global->spelling) = NULL;
  GlobalList *list = list_of(module, global);
  *(global->previous ? &global->previous->next : &list->first) = global->next;
  *(global->next ? &global->next->previous : &list->last) = global->previous;
  global->is_erased = true;
}

typedef struct Request {
  Module *module;
  Text name;
  const Type *signature, *pointer;
} Request;

static Request request_for(Module *module, Text name, const Type *signature) {
  return (Request){module, name, signature, type_pointer(module, module->layout.program_address_space)};
}

static Function *create_declaration(Arena *arena, const Request *request) {
  Text name = arena_copy_text(arena, request->name);
  Function *function =
      (Function *)allocate_global(request->module, arena, VALUE_FUNCTION, name, name_spelling(arena, '@', name));
  function->type = request->pointer;
  function->value_type = request->signature;
  identify(function);
  return function;
}

static bool list_declaration(Module *module, Function *function) {
  function->id = module->global_id_limit++;
  return module_add(module, (Global *)function);
}

Function *module_declare_function(Module *module, Text name, const Type *signature) {
  Request request = request_for(module, name, signature);
  Function *function = create_declaration(module_arena(module), &request);
  return list_declaration(module, function) ? function : NULL;
}

static bool request_matches(const void *object, const void *key) {
  const Function *function = object;
  const Request *request = key;
  return function->value_type == request->signature && text_equal(function->name, request->name);
}

static void *create_requested(Arena *arena, const void *key) {
  const Request *request = key;
  Function *function = create_declaration(arena, request);
  PUSH(arena, &request->module->requested_functions, function);
  return function;
}

Function *module_request_function(Module *module, Text name, const Type *signature) {
  char spelling[256] = "@";
  if (name.length >= sizeof spelling || name_needs_quotes(name)) return NULL;
  text_put(spelling + 1, name);
  Global *listed = module_find(module, (Text){spelling, name.length + 1});
  if (listed) return listed->value_type == signature ? as_function(&listed->value) : NULL;
  Request request = request_for(module, name, signature);
  return intern(&module->shared, &module->requests, hash_text(name), request_matches, create_requested, &request);
}

static int compare_requested(const void *a, const void *b) {
  const Function *first = *(Function *const *)a, *second = *(Function *const *)b;
  int order = text_compare(first->name, second->name);
  return order ? order : text_compare(first->value_type->spelling, second->value_type->spelling);
}

static void list_requested_functions(Module *module) {
  Function **functions = module->requested_functions.items;
  uint32_t count = module->requested_functions.count;
  if (count == 0) return;
  module->requested_functions.count = 0;
  module->requests = (InternTable){.count = 0};
  qsort(functions, count, sizeof(Function *), compare_requested);
  // One that was asked for with two types is listed once: a call carries its own type, and the name is the same.
  for (uint32_t i = 0; i < count; i++) list_declaration(module, functions[i]);
}

// What a code generator gives a variable that states no alignment, and what accesses to it may have relied on.
static uint8_t unstated_align_log2(const Type *type) {
  enum { LARGE_ALIGN_LOG2 = 4 };
  bool is_large = type->alloc_size > 1U << LARGE_ALIGN_LOG2;
  return MAX(type->preferred_align_log2, is_large ? LARGE_ALIGN_LOG2 : 0);
}

void module_apply_requests(Module *module) {
  list_requested_functions(module);
  if (!atomic_exchange(&module->has_alignment_requests, false)) return;
  FOR_EACH_GLOBAL(global, module->variables) {
    uint8_t requested = atomic_exchange(&global->requested_align_log2, 0);
    if (requested <= global_known_align_log2(global)) continue;
    global->align_log2 = global->has_align ? requested : MAX(requested, unstated_align_log2(global->value_type));
    global->has_align = true;
  }
}
