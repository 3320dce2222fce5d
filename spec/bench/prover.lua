-- The time to prove a rule, and the interpreter beside LLVM's.
local mp = require "moonpass"
local shell = require "spec.support.shell"

local SIEVE = [[
static char composite[200000];
static int sieve(void) {
  int count = 0;
  for (int i = 2; i < 200000; i++)
    if (!composite[i] && ++count)
      for (int j = 2 * i; j < 200000; j += i) composite[j] = 1;
  return count;
}
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
int main(void) { return sieve() != 17984 || fibonacci(24) != 46368; }
]]

local function time_proofs(bench)
  local row, count = bench.table("Proving every tenth standard rule, one z3",
    { "rules", "median s", "90% s", "all s" }), 0
  local sample = mp.rules.standard:filter(function()
    count = count + 1
    return count % 10 == 0
  end)
  local times, total = {}, 0.0
  for index, proof in ipairs(sample:prove { cache = false, jobs = 1 }) do
    times[index], total = proof.seconds, total + proof.seconds
  end
  table.sort(times)
  row("all widths, no cache", #times, times[(#times + 1) // 2], times[#times * 9 // 10], total)
  local idle = shell.write(bench.folder .. "/empty.smt2", "(declare-const x (_ BitVec 8))(check-sat)")
  row("baseline: z3 on an empty question", "", bench.commands { { "z3", idle } }.seconds)
end

local function time_interpreter(bench)
  local row = bench.table("Interpreting a sieve and a recursion", { "ms", "lli ms", "faster" })
  for _, level in ipairs { "-O0", "-O1" } do
    local path = bench.file("sieve" .. level .. ".ll", function(path)
      shell.output({ "clang-22", level, "-S", "-emit-llvm", "-xc", "-", "-o", path }, SIEVE)
    end)
    local ours, theirs =
      bench.commands({ { "moonpass", "run", path, "main" }, { "lli-22", "-force-interpreter", path } }, 3)
    row("clang " .. level, ours.seconds * 1e3, theirs.seconds * 1e3, theirs.seconds / ours.seconds)
  end
end

return function(bench)
  time_proofs(bench)
  time_interpreter(bench)
end
