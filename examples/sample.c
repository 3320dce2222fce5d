// The program that the manual's examples start from. sample.ll is the same as IR.
#include <stdio.h>

struct point {
  int x, y;
};

int last_bonus;

int distance(int x, int y, int scaled) {
  struct point p = {x, y};
  int bonus = 0;
  if (scaled) last_bonus = bonus = (p.x + p.y) * 8;
  return (p.x + p.y) + bonus;
}

int main(void) {
  int total = 0;
  for (int i = 0; i < 10; i++) total += distance(i, 3, i & 1);
  printf("%d\n", total);
  return 0;
}
