// Variables, aliases and functions: what has an address in a module. Workers only read them.
#pragma once

#include "ir/metadata.h"

#define LINKAGES(X) \
  X(EXTERNAL, "external") \
  X(PRIVATE, "private") \
  X(INTERNAL, "internal") \
  X(AVAILABLE_EXTERNALLY, "available_externally") \
  X(LINKONCE, "linkonce") \
  X(LINKONCE_ODR, "linkonce_odr") \
  X(WEAK, "weak") \
  X(WEAK_ODR, "weak_odr") \
  X(COMMON, "common") \
  X(APPENDING, "appending") \
  X(EXTERN_WEAK, "extern_weak")

typedef enum __attribute__((packed)) Linkage {
#define X(identifier, spelling) LINKAGE_##identifier,
  LINKAGES(X)
#undef X
      LINKAGE_COUNT
} Linkage;

extern const char *const linkage_spellings[LINKAGE_COUNT];

typedef enum __attribute__((packed)) UnnamedAddress {
  ADDRESS_MATTERS,
  ADDRESS_LOCALLY_UNNAMED,
  ADDRESS_UNNAMED
} UnnamedAddress;

// `type` is the pointer, and `value_type` what it points to. `spelling` is "@name" as the writer prints it, and `name`
// is unquoted, or empty for "@3". The texts from `visibility` on are carried for the writer, and are empty if absent.
#define GLOBAL_FIELDS \
  IS_A_VALUE; \
  Global *previous, *next; \
  Text name, spelling; \
  const Type *value_type; \
  Value *initializer; /* A variable's, if it is defined here; an alias's target; an ifunc's resolver. */ \
  const Attachments *attachments; \
  Linkage linkage; \
  UnnamedAddress unnamed_address; \
  bool is_constant, is_dso_local, is_externally_initialized; \
  bool is_erased; \
  bool is_pinned; /* Text that is carried unread, such as metadata, names it, so it must stay. */ \
  bool has_align; \
  uint8_t align_log2; \
  _Atomic uint8_t requested_align_log2; \
  Text visibility;   /* "hidden", "protected dllexport" */ \
  Text thread_local; /* "thread_local(initialexec)" */ \
  Text section;      /* Quoted. */ \
  Text comdat;       /* "$name", also where the text leaves the name out. */ \
  Text trailer;      /* The rest: partition, code model, sanitizer words, a variable's attributes. */

struct Global {
  GLOBAL_FIELDS
};

static inline bool global_is_local(const Global *global) {
  return global->linkage == LINKAGE_PRIVATE || global->linkage == LINKAGE_INTERNAL;
}

bool global_is_defined(const Global *global);
// Whether the linker or loader may put something that behaves differently in its place.
bool global_is_interposable(const Global *global);
// Whether this very definition is the one that runs, rather than an equivalent that was optimized otherwise.
bool global_is_exact(const Global *global);
// Whether it is a variable or function that has storage, and so is not at address zero.
bool global_is_placed(const Global *global);
// What a constant variable is sure to hold, or NULL.
Value *global_constant_contents(const Global *global);

// The alignment that its address is known to have.
uint8_t global_known_align_log2(const Global *global);
bool global_can_raise_alignment(const Global *global);
// Any thread may ask. It takes effect at `module_apply_requests`, so that no worker sees another's request.
void global_request_alignment(Global *global, uint8_t align_log2);

enum { MOST_HELD_CONSTANTS = 3 };

// Gives the places of the constants that a global holds outside its body, and their count. A place may hold NULL.
uint32_t held_constants(Global *global, Value **places[MOST_HELD_CONSTANTS]);
