// Lets an allocator tell AddressSanitizer which of its bytes are in use. In any other build this does nothing.
#pragma once

#ifdef MOONPASS_SANITIZE
#include <sanitizer/asan_interface.h>
enum { IS_SANITIZED = 1 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
enum { IS_SANITIZED = 0 };
#endif
