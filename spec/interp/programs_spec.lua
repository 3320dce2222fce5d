local ir = require "spec.support.ir"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local SOURCE = [[
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct node { struct node *next; int key : 5; unsigned rest : 11; double weight; };
static double total(int count, ...) {
  va_list list;
  double sum = 0;
  va_start(list, count);
  while (count--) sum += va_arg(list, int) * va_arg(list, double);
  va_end(list);
  return sum;
}
static void say(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vprintf(format, list);
  va_end(list);
}
static int twice(int x) { return 2 * x; }
int main(void) {
  struct node *head = NULL;
  int (*volatile step)(int) = twice;
  for (int i = 1; i < 6; i++) {
    int squares[i];
    struct node *node = malloc(sizeof *node);
    squares[i - 1] = i * i;
    node->next = head, node->key = -i, node->rest = step(squares[i - 1]), node->weight = i / 3.0;
    head = node;
  }
  for (struct node *next; head; head = next) {
    printf("%+4d|%-5u|%08.3f|%#llx|%c\n", head->key, head->rest, head->weight, -1ULL >> head->rest, 'a' - head->key);
    next = head->next;
    free(head);
  }
  char text[8];
  int length = snprintf(text, sizeof text, "%*s%.2s%hhd%%", 4, "ab", "cdef", 300);
  say("%d %s %zu %g\n", length, text, strlen(text), total(2, 3, 0.5, 4, 1e10));
  static void *const targets[] = {&&one, &&two};
  goto *targets[length & 1];
one:
  puts("even");
two:
  fputs(memcmp(text, "  ab", 4) ? "unlike\n" : "alike\n", stdout);
  exit(3);
}
]]

describe("a C program in the interpreter #unsanitized", function()
  for _, level in ipairs { "-O0", "-O2" } do
    it("prints what it prints when compiled with " .. level, function()
      local text = shell.output({ "clang-22", level, "-D__NO_INLINE__", "-S", "-emit-llvm", "-xc", "-", "-o-" }, SOURCE)
      local pieces = {}
      local outcome = mp.interpreter(mp.parse(text),
        { output = function(piece) table.insert(pieces, piece) end }):try "main"
      assert.are.equal("exited", outcome.status, outcome.text)
      assert.are.same({ ir.execute(text) }, { table.concat(pieces), outcome.exit_status })
    end)
  end
end)
