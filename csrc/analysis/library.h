// The functions of the C and C++ libraries that moonpass knows by name and prototype, and what allocates and frees.
// A "nobuiltin" call, a caller with "no-builtins" or "no-builtin-NAME", and a local function are never the library's.
#pragma once

#include "ir/call.h"

enum {
  // The low bits are its MemoryEffects. All but the allocators of C++ return and never unwind.
  LIBRARY_NO_CAPTURE = 1 << 6, // Of any pointer argument.
  LIBRARY_ALLOCATES = 1 << 7,  // Its result is a new object or null.
  LIBRARY_FREES = 1 << 8,      // Its first argument.
  LIBRARY_MAY_THROW = 1 << 9,  // And then it never returns null.
  LIBRARY_POSIX = 1 << 10,     // These two are not ISO C, so on other systems the name is the program's to use.
  LIBRARY_GNU = 1 << 11,
  LIBRARY_SCANS = READS_ARGUMENTS | LIBRARY_NO_CAPTURE,
  LIBRARY_ALLOCATOR = ON_INACCESSIBLE | LIBRARY_ALLOCATES,
  LIBRARY_DEALLOCATOR = ON_INACCESSIBLE | ON_ARGUMENTS | LIBRARY_FREES | LIBRARY_NO_CAPTURE,
  LIBRARY_SETS_ERRNO = WRITES_OTHER,
};

// Identifier, name, prototype, traits. A prototype is the result, a colon and the parameters: v void, i int, z size_t,
// n any integer, p a pointer, and "." for more arguments. An f is a double, or a float or long double where the name
// has the suffix "f" or "l".
// clang-format off
#define LIBRARY_FUNCTIONS(X) \
  X(MALLOC, "malloc", "p:z", LIBRARY_ALLOCATOR) \
  X(CALLOC, "calloc", "p:zz", LIBRARY_ALLOCATOR) \
  X(ALIGNED_ALLOC, "aligned_alloc", "p:zz", LIBRARY_ALLOCATOR) \
  X(REALLOC, "realloc", "p:pz", LIBRARY_ALLOCATOR | ON_ARGUMENTS) \
  X(STRDUP, "strdup", "p:p", LIBRARY_ALLOCATOR | LIBRARY_SCANS) \
  X(FREE, "free", "v:p", LIBRARY_DEALLOCATOR) \
  X(NEW, "_Znwm", "p:z", ANY_EFFECT | LIBRARY_ALLOCATES | LIBRARY_MAY_THROW) \
  X(NEW_ARRAY, "_Znam", "p:z", ANY_EFFECT | LIBRARY_ALLOCATES | LIBRARY_MAY_THROW) \
  X(NEW_32, "_Znwj", "p:z", ANY_EFFECT | LIBRARY_ALLOCATES | LIBRARY_MAY_THROW) \
  X(NEW_ARRAY_32, "_Znaj", "p:z", ANY_EFFECT | LIBRARY_ALLOCATES | LIBRARY_MAY_THROW) \
  X(NEW_ALIGNED, "_ZnwmSt11align_val_t", "p:zz", ANY_EFFECT | LIBRARY_ALLOCATES | LIBRARY_MAY_THROW) \
  X(NEW_NOTHROW, "_ZnwmRKSt9nothrow_t", "p:zp", ANY_EFFECT | LIBRARY_ALLOCATES) \
  X(NEW_ARRAY_NOTHROW, "_ZnamRKSt9nothrow_t", "p:zp", ANY_EFFECT | LIBRARY_ALLOCATES) \
  X(DELETE, "_ZdlPv", "v:p", ANY_EFFECT | LIBRARY_DEALLOCATOR) \
  X(DELETE_ARRAY, "_ZdaPv", "v:p", ANY_EFFECT | LIBRARY_DEALLOCATOR) \
  X(DELETE_SIZED, "_ZdlPvm", "v:pz", ANY_EFFECT | LIBRARY_DEALLOCATOR) \
  X(DELETE_ARRAY_SIZED, "_ZdaPvm", "v:pz", ANY_EFFECT | LIBRARY_DEALLOCATOR) \
  X(DELETE_ALIGNED, "_ZdlPvSt11align_val_t", "v:pz", ANY_EFFECT | LIBRARY_DEALLOCATOR) \
  X(DELETE_SIZED_ALIGNED, "_ZdlPvmSt11align_val_t", "v:pzz", ANY_EFFECT | LIBRARY_DEALLOCATOR) \
  X(MEMCPY, "memcpy", "p:ppz", ON_ARGUMENTS) \
  X(MEMMOVE, "memmove", "p:ppz", ON_ARGUMENTS) \
  X(MEMPCPY, "mempcpy", "p:ppz", ON_ARGUMENTS | LIBRARY_GNU) \
  X(MEMSET, "memset", "p:piz", WRITES_ARGUMENTS) \
  X(BCOPY, "bcopy", "v:ppz", ON_ARGUMENTS | LIBRARY_NO_CAPTURE | LIBRARY_POSIX) \
  X(MEMCMP, "memcmp", "i:ppz", LIBRARY_SCANS) \
  X(BCMP, "bcmp", "i:ppz", LIBRARY_SCANS | LIBRARY_POSIX) \
  X(MEMCHR, "memchr", "p:piz", READS_ARGUMENTS) \
  X(MEMRCHR, "memrchr", "p:piz", READS_ARGUMENTS | LIBRARY_GNU) \
  X(STRLEN, "strlen", "z:p", LIBRARY_SCANS) \
  X(STRNLEN, "strnlen", "z:pz", LIBRARY_SCANS | LIBRARY_POSIX) \
  X(STRCMP, "strcmp", "i:pp", LIBRARY_SCANS) \
  X(STRNCMP, "strncmp", "i:ppz", LIBRARY_SCANS) \
  X(STRCHR, "strchr", "p:pi", READS_ARGUMENTS) \
  X(STRRCHR, "strrchr", "p:pi", READS_ARGUMENTS) \
  X(STRSTR, "strstr", "p:pp", READS_ARGUMENTS) \
  X(STRPBRK, "strpbrk", "p:pp", READS_ARGUMENTS) \
  X(STRSPN, "strspn", "z:pp", LIBRARY_SCANS) \
  X(STRCSPN, "strcspn", "z:pp", LIBRARY_SCANS) \
  X(STRCPY, "strcpy", "p:pp", ON_ARGUMENTS) \
  X(STPCPY, "stpcpy", "p:pp", ON_ARGUMENTS | LIBRARY_POSIX) \
  X(STRNCPY, "strncpy", "p:ppz", ON_ARGUMENTS) \
  X(STRCAT, "strcat", "p:pp", ON_ARGUMENTS) \
  X(STRNCAT, "strncat", "p:ppz", ON_ARGUMENTS) \
  X(MEMCPY_CHECKED, "__memcpy_chk", "p:ppzz", ANY_EFFECT) \
  X(MEMMOVE_CHECKED, "__memmove_chk", "p:ppzz", ANY_EFFECT) \
  X(MEMSET_CHECKED, "__memset_chk", "p:pizz", ANY_EFFECT) \
  X(PRINTF, "printf", "i:p.", ANY_EFFECT) \
  X(FPRINTF, "fprintf", "i:pp.", ANY_EFFECT) \
  X(SPRINTF, "sprintf", "i:pp.", ANY_EFFECT) \
  X(SNPRINTF, "snprintf", "i:pzp.", ANY_EFFECT) \
  X(PUTS, "puts", "i:p", ANY_EFFECT) \
  X(PUTCHAR, "putchar", "i:i", ANY_EFFECT) \
  X(FPUTS, "fputs", "i:pp", ANY_EFFECT) \
  X(FPUTC, "fputc", "i:ip", ANY_EFFECT) \
  X(FWRITE, "fwrite", "z:pzzp", ANY_EFFECT) \
  X(ABS, "abs", "i:i", 0) \
  X(LABS, "labs", "n:n", 0) \
  X(LLABS, "llabs", "n:n", 0) \
  X(FFS, "ffs", "i:i", LIBRARY_POSIX) \
  X(FFSL, "ffsl", "i:n", LIBRARY_GNU) \
  X(FFSLL, "ffsll", "i:n", LIBRARY_GNU) \
  X(ISDIGIT, "isdigit", "i:i", 0) \
  X(ISASCII, "isascii", "i:i", LIBRARY_POSIX) \
  X(TOASCII, "toascii", "i:i", LIBRARY_POSIX) \
  X(FABS, "fabs", "f:f", 0) \
  X(COPYSIGN, "copysign", "f:ff", 0) \
  X(FMIN, "fmin", "f:ff", 0) \
  X(FMAX, "fmax", "f:ff", 0) \
  X(FLOOR, "floor", "f:f", 0) \
  X(CEIL, "ceil", "f:f", 0) \
  X(TRUNC, "trunc", "f:f", 0) \
  X(RINT, "rint", "f:f", 0) \
  X(NEARBYINT, "nearbyint", "f:f", 0) \
  X(ROUND, "round", "f:f", 0) \
  X(ROUNDEVEN, "roundeven", "f:f", 0) \
  X(SQRT, "sqrt", "f:f", LIBRARY_SETS_ERRNO) \
  X(POW, "pow", "f:ff", LIBRARY_SETS_ERRNO) \
  X(EXP, "exp", "f:f", LIBRARY_SETS_ERRNO) \
  X(EXP2, "exp2", "f:f", LIBRARY_SETS_ERRNO) \
  X(LOG, "log", "f:f", LIBRARY_SETS_ERRNO) \
  X(LOG2, "log2", "f:f", LIBRARY_SETS_ERRNO) \
  X(LOG10, "log10", "f:f", LIBRARY_SETS_ERRNO) \
  X(SIN, "sin", "f:f", LIBRARY_SETS_ERRNO) \
  X(COS, "cos", "f:f", LIBRARY_SETS_ERRNO)
// clang-format on

typedef enum __attribute__((packed)) LibraryFunction {
  LIB_NONE,
#define X(identifier, name, prototype, traits) LIB_##identifier,
  LIBRARY_FUNCTIONS(X)
#undef X
      LIBRARY_COUNT
} LibraryFunction;

// Takes any value. LIB_NONE unless it is a direct call or invoke of one of them.
LibraryFunction library_call(const Value *value);
unsigned library_traits(LibraryFunction function);
// The declaration of a function that a call in `caller` may be rewritten to, or NULL. Any thread may ask.
Function *library_declaration(const Function *caller, LibraryFunction function, const Type *signature);

// These take any value, and go by the table and by the attributes "allockind", "allocsize" and "allocptr".
// Whether it is a call whose result is a new object or null, as malloc's and realloc's are.
bool is_allocation(const Value *value);
// Whether it is an allocation that has no other effect, and so may go if nothing needs the object.
bool is_removable_allocation(const Value *value);
// The bytes that a call allocates, if that is a constant.
bool allocation_size(const Value *value, uint64_t *size);
// What a load of `type` finds in a new allocation: undef, zero, or NULL if that is unknown.
Value *allocation_contents(const Value *value, const Type *type);
// The pointer that a call does nothing but free, or NULL.
Value *freed_pointer(const Value *value);
