// A module owns everything in it: types, constants, globals and the memory of its functions.
#pragma once

#include "ir/data_layout.h"
#include "ir/function.h"
#include "support/intern.h"
#include "support/threads.h"

enum { NEWEST_LLVM = 22, OLDEST_LLVM = 15, CACHED_INT_WIDTHS = 128 };

typedef struct GlobalList {
  Global *first, *last;
} GlobalList;

struct Module {
  Worker workers[MAX_JOBS]; // workers[0] is the calling thread's.
  SharedArena shared;
  Text name; // For messages: the file's.
  DataLayout layout;
  Text triple;               // Unquoted.
  uint32_t llvm_version;     // No pass may add anything that is newer than this release.
  bool has_debug_intrinsics; // Debug records are written as calls.
  bool had_typed_pointers;   // The input came from LLVM 14 or older.
  bool has_semantic_interposition;
  bool has_asynchronous_exceptions; // With /EHa, a C++ handler catches faults too.

  GlobalList variables; // With aliases and ifuncs, in the order of the text.
  GlobalList functions;
  uint32_t global_id_limit;

  // What the reader keeps for the writer alone, and how to free any of it that is not in an arena.
  struct ModuleText *text;
  void (*free_text)(struct ModuleText *text);

  const Type *simple_types[TYPE_INT];
  const Type *int_types[CACHED_INT_WIDTHS + 1]; // Only the common widths are filled in.
  const Type *bool_type, *pointer_type, *void_type;
  Value *bools[2];
  VECTOR(Type *) named_types; // In order of first mention.

  // Numbered metadata, in order of first mention.
  VECTOR(Metadata *) metadata;
  uint32_t metadata_limit; // Above every number.

  // Private to ir/.
  void *block;
  Type *all_types;
  size_t type_text_size;
  VECTOR(Metadata *) dense_metadata;
  Map sparse_metadata;
  InternTable types, constants, attribute_sets, inline_metadata, attachment_names, sync_scopes;
  TextMap symbols;
  InternTable requests;
  VECTOR(Function *) requested_functions;
  atomic_bool has_alignment_requests;
  atomic_bool uses_own_groups; // Some set is spelled with an attribute's `own_group`.
};

Module *module_create(Text name);
void module_destroy(Module *module);
// Bytes held by its arenas.
size_t module_size(const Module *module);

// For what is made on the calling thread while no worker runs.
static inline Arena *module_arena(Module *module) { return &module->workers[0].nodes; }

// Returns NULL, or what is wrong with the layout. Call it before there are instructions.
const char *module_set_layout(Module *module, Text spelling);

// By the spelling that `name_spelling` gives, or "@3". NULL if absent.
Global *module_find(const Module *module, Text spelling);

// These are not for workers. A new global has external linkage, no place in the lists and no symbol yet. `kind` is
// VALUE_FUNCTION for a Function. It borrows `name` and `spelling`.
Global *global_create(Module *module, ValueKind kind, Text name, Text spelling);
// Makes room for their symbols at once.
void module_expect_globals(Module *module, size_t count);
// Lists a global whose types are set, last. Returns false, and does nothing, if its spelling is taken.
bool module_add(Module *module, Global *global);
// Creates and lists a declaration. NULL if the name is taken.
Function *module_declare_function(Module *module, Text name, const Type *signature);
// Unlists a global that nothing refers to.
void module_remove(Module *module, Global *global);

// The function of that name, which is declared if need be; NULL if the name belongs to something of another type.
// Any thread may ask. A new declaration is listed at `module_apply_requests`.
Function *module_request_function(Module *module, Text name, const Type *signature);
// Applies what passes have asked for, in an order that does not depend on the threads.
void module_apply_requests(Module *module);

// A body may remove the current item.
#define FOR_EACH_GLOBAL(global, list) \
  for (Global *global = (list).first, *next_##global; global && (next_##global = global->next, true); \
       global = next_##global)
#define FOR_EACH_FUNCTION(function, module) \
  for (Function *function = (Function *)(module)->functions.first, *next_##function; \
       function && (next_##function = (Function *)function->next, true); function = next_##function)
