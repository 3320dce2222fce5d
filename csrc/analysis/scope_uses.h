// The noalias scopes that a function's instructions name. A scope says something, and so needs the marker at which it
// begins, only if one access is in it and another is apart from it.
#pragma once

#include "ir/function.h"

typedef struct ScopeUses {
  Map inside, apart; // Sets of scopes, and of the lists that they came from.
} ScopeUses;

ScopeUses scope_uses_find(const Function *function, Arena *arena);
bool scope_matters(const ScopeUses *uses, const Metadata *scope);

// The one scope that a call of llvm.experimental.noalias.scope.decl opens, or NULL.
Metadata *marked_scope(const Inst *marker);
// Whether such a call can be erased.
bool scope_marker_is_idle(const ScopeUses *uses, const Inst *marker);
