// Calls of the C library. Those in `known` have enough constant arguments to become plain code.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(expression) printf("%s: %ld\n", #expression, (long)(expression))
#define SIGN(order) ((order) < 0 ? -1 : (order) > 0)
#define PLACE(found, start) ((found) ? (const char *)(found) - (start) : -1)

static const struct {
  char first[2], second[4];
} pieces = {{'a', 'b'}, "cd"};

// The strings are variables, so that the front end leaves the calls alone.
void known(const char *text, size_t count, int flag) {
  const char *word = "banana", *other = "band", *empty = "", *joined = (const char *)&pieces;
  char buffer[16] = "zzzzzzzzzzzzzzz";
  SHOW(strlen(word + 2) + strlen(joined) + strlen(flag ? word : other));
  SHOW(strnlen(word, 3) + strnlen(word, count));
  SHOW(strlen(text) == 0);
  SHOW(SIGN(strcmp(word, other)) + 3 * SIGN(strncmp(word, other, 3)) + 9 * SIGN(strcmp(text, text)));
  SHOW(SIGN(strcmp(text, empty)) + 3 * SIGN(strncmp(word, text, 1)));
  SHOW(SIGN(memcmp(word, other, count)) + 3 * SIGN(memcmp(word, other, 3)) + 9 * SIGN(memcmp(text, word, 1)));
  SHOW(PLACE(memchr(word, 'n', 6), word) + 10 * PLACE(memchr(word, 'n', 2), word));
  SHOW(PLACE(memchr(word, 'n', count), word) + 10 * PLACE(memchr(text, 'b', 1), text));
  SHOW(PLACE(strchr(word, 'a'), word) + 10 * PLACE(strrchr(word, 'a'), word) + 100 * PLACE(strchr(word, 0), word));
  SHOW(PLACE(strstr(word, "nan"), word) + 10 * PLACE(strstr(word, other), word) + PLACE(strstr(text, empty), text));
  SHOW(strspn(word, "ab") + 10 * strcspn(word, "n") + 100 * strspn(text, empty));
  SHOW(PLACE(stpcpy(buffer, other), buffer));
  SHOW(strcat(strncpy(buffer, word, 2), empty)[2]);
  SHOW(sprintf(buffer, "%s", word) + snprintf(buffer + 8, 8, other) + snprintf(buffer, 0, word));
  fwrite(buffer, 1, sizeof buffer, stdout);
  fprintf(stdout, other);
  fputs("\n", stdout);
}

void unknown(const char *text, size_t count) {
  char *buffer = aligned_alloc(64, 64), *copy = strndup(text, count);
  SHOW((size_t)buffer % 64);
  memset(buffer, '.', 64);
  memcpy(buffer, text, strlen(text) + 1);
  strncat(strcat(buffer, copy), "-suffix", count);
  memmove(buffer + 1, buffer, strlen(buffer) + 1);
  puts(buffer);
  SHOW(PLACE(strstr(buffer, copy), buffer) + 10 * PLACE(memchr(buffer, '-', 20), buffer));
  SHOW(PLACE(strrchr(buffer, 'b'), buffer) + 10 * strspn(buffer, text) + 100 * strcspn(buffer, "-"));
  SHOW(atoi(" -12x") + labs(-(long)count) + 1000 * exp2(count) + 100 * log10(count + 1) + 100 * cos(count));
  free(copy);
  free(buffer);
}

int main(void) {
  const char *texts[] = {"", "b", "bandana", "\xff"};
  for (int index = 0; index < 4; index++) {
    known(texts[index], index + index / 2, index & 1);
    unknown(texts[index], index);
  }
  // Enough blocks that the interpreter forgets the freed ones.
  char *kept = strdup("kept");
  for (int round = 0; round < 3000; round++) free(strdup(kept));
  puts(kept);
  return 0;
}
