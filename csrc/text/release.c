// Which LLVM a release of clang or rustc is built on.
#include "text/outline.h"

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
