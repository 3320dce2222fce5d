/* The parts of C that give unusual IR: unions, bit fields, varargs, setjmp, computed goto, atomics, vectors, asm. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int lanes __attribute__((vector_size(16)));
struct header { unsigned kind : 3, size : 13; signed delta : 7; char tag[5]; };
struct point { float x, y; double weight; };
struct node { struct node *next; long value; };
union word { uint64_t whole; uint32_t halves[2]; unsigned char bytes[8]; double real; };

static _Thread_local int calls;
static atomic_int tickets;
static jmp_buf escape;
static const char *const names[] = {"zero", "one", "two \"quoted\"\n"};
int weak_setting __attribute__((weak)) = 4;

static struct point midpoint(struct point a, struct point b) {
  struct point middle = {(a.x + b.x) / 2, (a.y + b.y) / 2, a.weight * b.weight};
  return middle;
}

static long sum(int count, ...) {
  va_list rest;
  long total = 0;
  va_start(rest, count);
  while (count--) total += va_arg(rest, long);
  va_end(rest);
  return total;
}

static int run(const unsigned char *code) {
  static void *const steps[] = {&&halt, &&twice, &&next};
  int result = 1;
  goto *steps[*code++];
twice:
  result *= 2;
  goto *steps[*code++];
next:
  result += 1;
  goto *steps[*code++];
halt:
  return result;
}

static void give_up(int depth) {
  calls++;
  if (depth == 0) longjmp(escape, 7);
  give_up(depth - 1);
}

static unsigned classify(unsigned n, unsigned scale) {
  unsigned score = 0;
  switch (n % 7) {
  case 0: score += n * scale; /* falls through */
  case 1:
  case 2: score ^= n / 8; break;
  case 5: return n << 3 | n >> 29;
  default: score = n > 20 && scale != 3 ? n - 20 : 20 - n;
  }
  return score + n * scale;
}

static long triangle(int n) {
  long row[n];
  for (int i = 0; i < n; i++) row[i] = i ? row[i - 1] + i : 0;
  return row[n - 1];
}

int main(int argc, char **argv) {
  struct header header = {5, 4097, -9, "abcd"}, copy = header;
  copy.size += argc;
  copy.delta *= 3;
  printf("%u %u %d %s\n", copy.kind, copy.size, copy.delta, copy.tag);

  union word word = {0x0102030405060708};
  word.bytes[argc] = 0xff;
  word.halves[1] ^= word.halves[0];
  union word pi = {.real = 3.14159};
  printf("%llx %x\n", (unsigned long long)word.whole, pi.halves[1]);

  struct point middle = midpoint((struct point){1, 2, 0.5}, (struct point){3, argc, 8});
  printf("%g %g %g %.6Lg %g\n", middle.x, middle.y, middle.weight, 1.0L / (argc + 2), sqrt(fabs(-middle.weight)));

  lanes a = {1, 2, 3, argc}, b = a * a + 7;
  b[2] = a[3] - b[0];
  unsigned __int128 wide = (unsigned __int128)word.whole * word.whole;
  printf("%d %d %llx\n", b[2], b[3], (unsigned long long)(wide >> 64));

  struct node *list = NULL;
  unsigned total = 0;
  for (unsigned i = 0; i < 50; i++) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){list, classify(i, argc + 2)};
    list = node;
    atomic_fetch_add(&tickets, i);
  }
  while (list) {
    struct node *done = list;
    total = total * 31 + list->value;
    list = list->next;
    free(done);
  }
  int expected = 1225, product, opaque = 11;
  __asm__ volatile("" : "+r"(opaque));
  printf("%u %d %d\n", total, atomic_compare_exchange_strong(&tickets, &expected, 1), opaque);
  printf("%d %d\n", __builtin_mul_overflow(total, 77777, &product), __builtin_popcount(total));

  volatile int attempts = 0;
  if (setjmp(escape) == 0) {
    attempts++;
    give_up(3);
  }
  printf("%d %d %ld %ld\n", attempts, calls, sum(3, 1L, 20L, 300L), triangle(argc + 9));
  printf("%d %zu %s", run((const unsigned char *)"\1\2\1\1"), strlen(names[argc]) + weak_setting, names[2]);
  return argv[0] == NULL;
}
