// The LLVM of each release of clang and rustc, and the data layout of each target.
#include "text/origin.h"

#include <fnmatch.h>

#include "ir/module.h"
#include "text/keywords.h"
#include "text/scan.h"

// The number after `prefix`, wherever in the text that stands, or 0.
static uint32_t number_after(Text text, Text prefix) {
  const char *found = text.length ? memmem(text.bytes, text.length, prefix.bytes, prefix.length) : NULL;
  uint32_t number = 0;
  if (!found) return 0;
  for (const char *at = found + prefix.length; at < text.bytes + text.length && is_digit(*at) && number < 1000; at++)
    number = number * 10 + (uint32_t)(*at - '0');
  return number;
}

static uint32_t version_of_rustc(uint32_t minor) {
  // The first 1.N with each LLVM after the oldest.
  static const uint8_t first_releases[NEWEST_LLVM - OLDEST_LLVM] = {70, 73, 78, 82, 87, 91, 95};
  uint32_t version = OLDEST_LLVM;
  while (version < NEWEST_LLVM && minor >= first_releases[version - OLDEST_LLVM]) version++;
  return version;
}

uint32_t llvm_version_of(Text identification) {
  uint32_t release = number_after(identification, TEXT("rustc version 1."));
  if (release) return version_of_rustc(release);
  // Apple's clang numbers its own releases, but each is built on an LLVM of at least that number.
  release = number_after(identification, TEXT("clang version "));
  return release ? MIN(MAX(release, (uint32_t)OLDEST_LLVM), (uint32_t)NEWEST_LLVM) : 0;
}

// The first row that matches wins. Only what decides sizes, alignments and byte order is listed.
static const struct {
  const char *architectures; // Shell patterns.
  const char *system;        // Anywhere in the triple.
  const char *layout;
} targets[] = {
#define X86_POINTERS "-p270:32:32-p271:32:32-p272:64:64"
#define GPU_VECTORS "-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
    {"x86_64* amd64", "x32", "e-p:32:32" X86_POINTERS "-i64:64-i128:128-f80:128-n8:16:32:64-S128"},
    {"x86_64* amd64", "", "e" X86_POINTERS "-i64:64-i128:128-f80:128-n8:16:32:64-S128"},
    {"i?86", "iamcu", "e-p:32:32" X86_POINTERS "-i64:32-f64:32-f128:32-n8:16:32-a:0:32-S32"},
    {"i?86", "windows-gnu", "e-p:32:32" X86_POINTERS "-i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32"},
    {"i?86", "-win", "e-p:32:32" X86_POINTERS "-i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32"},
    {"i?86", "apple", "e-p:32:32" X86_POINTERS "-i128:128-f64:32:64-f80:128-n8:16:32-S128"},
    {"i?86", "", "e-p:32:32" X86_POINTERS "-i128:128-f64:32:64-f80:32-n8:16:32-S128"},
    {"arm64_32 aarch64_32", "", "e-p:32:32" X86_POINTERS "-i64:64-i128:128-n32:64-S128"},
    {"aarch64_be", "", "E" X86_POINTERS "-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"},
    {"aarch64 arm64*", "apple", "e" X86_POINTERS "-i64:64-i128:128-n32:64-S128"},
    {"aarch64 arm64*", "-win", "e" X86_POINTERS "-i64:64-i128:128-n32:64-S128"},
    {"aarch64 arm64*", "", "e" X86_POINTERS "-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"},
    {"armeb* thumbeb* armv*eb thumbv*eb", "", "E-p:32:32-i64:64-v128:64:128-a:0:32-n32-S64"},
    {"armv7k thumbv7k", "apple", "e-p:32:32-i64:64-a:0:32-n32-S128"},
    {"arm* thumb*", "apple", "e-p:32:32-f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32"},
    {"arm* thumb*", "", "e-p:32:32-i64:64-v128:64:128-a:0:32-n32-S64"},
    {"riscv32 loongarch32", "", "e-p:32:32-i64:64-n32-S128"},
    {"riscv64 loongarch64 bpf bpfel", "", "e-i64:64-i128:128-n32:64-S128"},
    {"sparcv9 sparc64 bpfeb", "", "E-i64:64-i128:128-n32:64-S128"},
    {"sparc", "", "E-p:32:32-i64:64-i128:128-f128:64-n32-S64"},
    {"powerpc64le ppc64le", "", "e-i64:64-i128:128-n32:64"},
    {"powerpc64 ppc64", "aix", "E-i64:64-i128:128-n32:64-f64:32:64-S128"},
    {"powerpc64 ppc64", "", "E-i64:64-i128:128-n32:64"},
    {"powerpcle ppcle ppc32le", "", "e-p:32:32-i64:64-n32"},
    {"powerpc ppc ppc32", "aix", "E-p:32:32-i64:64-n32-f64:32:64"},
    {"powerpc ppc ppc32 lanai", "", "E-p:32:32-i64:64-n32"},
    {"mips64*el mipsisa64*el", "", "e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"},
    {"mips64* mipsisa64*", "", "E-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"},
    {"mips*el xtensa", "", "e-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"},
    {"mips*", "", "E-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"},
    {"s390x systemz", "", "E-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"},
    {"wasm32", "emscripten", "e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-f128:64-n32:64-S128-ni:1:10:20"},
    {"wasm32", "", "e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"},
    {"wasm64", "", "e-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"},
    {"nvptx", "", "e-p:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"},
    {"nvptx64", "", "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"},
    {"amdgcn", "",
     "e-p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64" GPU_VECTORS
     "-n32:64-S32-A5-G1-ni:7:8:9"},
    {"r600", "", "e-p:32:32-i64:64" GPU_VECTORS "-n32:64-S32-A5-G1"},
    {"spir spirv32*", "", "e-p:32:32-i64:64" GPU_VECTORS "-n8:16:32:64-G1"},
    {"spir*", "", "e-i64:64" GPU_VECTORS "-n8:16:32:64-G1"},
    {"dxil*", "", "e-p:32:32-i1:32-i64:64-n8:16:32:64-v48:16:16-v96:32:32-v192:64:64"},
    {"hexagon", "", "e-p:32:32-a:0-n16:32-i64:64"},
    {"avr", "", "e-P1-p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8"},
    {"msp430", "", "e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16"},
    {"m68k", "", "E-p:32:16:32-i32:16:32-n8:16:32-a:0:16-S16"},
    {"csky", "", "e-p:32:32-i64:32-f64:32-v64:32-v128:32-a:0:32-n32-S32"},
    {"ve", "", "e-i64:64-n32:64-S128-v128:64-v256:64-v512:64-v1024:64-v2048:64-v4096:64-v8192:64-v16384:64"},
    {"xcore arc", "", "e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32-n32"},
#undef X86_POINTERS
#undef GPU_VECTORS
};

static bool matches_any(const char *patterns, const char *architecture) {
  for (Text word; (word = take_word(&patterns)).length;) {
    char pattern[32] = {0};
    text_put(pattern, word);
    if (fnmatch(pattern, architecture, 0) == 0) return true;
  }
  return false;
}

Text layout_of_triple(Text triple) {
  char whole[128] = {0}, architecture[128] = {0};
  text_put(whole, (Text){triple.bytes, MIN(triple.length, sizeof whole - 1)});
  memcpy(architecture, whole, strcspn(whole, "-"));
  for (size_t row = 0; row < COUNT_OF(targets); row++)
    if (strstr(whole, targets[row].system) && matches_any(targets[row].architectures, architecture))
      return text_of(targets[row].layout);
  return TEXT("");
}
