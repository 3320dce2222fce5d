// What type-based and scoped metadata say about two accesses. A malformed node says nothing.
#pragma once

#include "analysis/alias.h"

// Whether accesses with these attachments, which may be NULL, never touch the same bytes.
bool tags_are_disjoint(Aliases *aliases, const Attachments *a, const Attachments *b);
// Whether the access's type is marked as never written.
bool tags_say_immutable(const Attachments *tags);
