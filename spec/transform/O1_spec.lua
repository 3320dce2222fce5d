local ir = require "spec.support.ir"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local PROGRAM = [[
  extern "C" int printf(const char *, ...);
  struct Wide { long parts[6]; };
  struct Guard { int *total; ~Guard() { *total += 1; } };
  template <class Step> static void repeat(int count, Step step) { for (int i = 0; i < count; i++) step(i); }
  static long sum(Wide wide) { long total = 0; repeat(6, [&](int i) { total += wide.parts[i]++; }); return total; }
  __attribute__((nodebug)) static int checked(int n) { if (__builtin_expect(n > 40, 0)) throw n; return n; }
  static int days(int month) {
    switch (month) { case 1: return 28; case 3: case 5: return 30; case 7: return 29; default: return 31; }
  }
  int main(int count, char **) {
    Wide wide = {{1, 2, 3, 4, 5, count}};
    int total = 0;
    for (volatile int state = count;; state = state + 1) { int s = state; if (s == 2) continue; if (s == 5) break; }
    try { repeat(100, [&](int i) { Guard guard{&total}; total += checked(i) + days(i % 9) + sum(wide); }); }
    catch (int n) { printf("%d %d\n", n, total); }
  }]]

local function compile(compiler, ...)
  local command = { compiler, "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-xc++", "-", "-o-", ... }
  return shell.output(command, PROGRAM)
end

local function instructions(text)
  local stripped = shell.output({ "opt-22", "-S", "-strip-debug" }, text)
  return (ir.body(stripped, "main"):gsub(", ![%w.]+ !%d+", ""):gsub(" #%d+", ""))
end

describe("O1", function()
  it("reuses erased nodes only where no script can hold them, to the same effect", function()
    local text, seen = compile "clang-22", {}
    local function noting(candidate)
      for inst in candidate.caller:instructions() do
        seen[inst] = seen[inst] or { caller = candidate.caller, is_alloca = inst.opcode == "alloca" }
      end
      return mp.passes.inline.defaults.should_inline(candidate)
    end
    local function optimized(inline)
      return (ir.optimize(mp.bottom_up { "sroa", inline, "simplifycfg,sroa,instcombine" }, text))
    end
    assert.are.equal(optimized "inline", optimized(mp.passes.inline { should_inline = noting }))
    local erased = 0
    for inst, was in pairs(seen) do
      erased = erased + (inst.is_erased and 1 or 0)
      assert.is_true(inst.is_erased or inst.func == was.caller and (inst.opcode == "alloca") == was.is_alloca)
    end
    assert.is_true(erased > 20)
  end)

  it("flattens a program of small abstractions, which then does the same #unsanitized", function()
    local text = compile "clang-22"
    local optimized = ir.optimize("O1", text)
    assert.are.equal(ir.execute(text), (ir.execute(optimized)))
    assert.are.equal(1, ir.count(optimized, "\ndefine "))
    assert.are.equal(1, ir.count(optimized, " alloca "))
  end)

  for _, compiler in ipairs { "clang-22", "clang-15" } do
    it("gives " .. compiler .. " the same instructions with -g, and valid debug information #unsanitized", function()
      local plain, debugged = ir.optimize("O1", compile(compiler)), ir.optimize("O1", compile(compiler, "-g"))
      assert.are.equal(instructions(plain), instructions(debugged))
      assert.matches("inlinedAt", debugged)
      local _, complaints, status = shell.run({ compiler, "-w", "-c", "-xir", "-", "-o", "/dev/null" }, debugged)
      assert.are.same({ "", 0 }, { complaints, status })
      assert.are.equal("", (select(2, shell.run({ "opt-22", "-disable-output" }, debugged))))
    end)
  end

  it("leaves an optnone function alone, and says so once", function()
    local text = [[
      declare i1 @llvm.expect.i1(i1, i1)
      define internal i1 @g(i1 %unused) { ret i1 true }
      define i1 @f() noinline optnone {
        %slot = alloca i1
        %r = call i1 @g(i1 true)
        %e = call i1 @llvm.expect.i1(i1 %r, i1 true)
        ret i1 %e
      }]]
    local output, notices = shell.run({ "moonpass", "opt", "-p", "O1", "-" }, text)
    assert.are.equal(ir.body(tostring(mp.parse(text)), "f"), ir.body(output, "f"))
    assert.are.equal(1, ir.count(notices, "\n"))
    assert.matches("disable%-O0%-optnone", notices)
  end)

  it("keeps the metadata that gives an unknown intrinsic its meaning", function()
    local field = [[call ptr @llvm.preserve.union.access.index.p0.p0(ptr %p, i32 1), !llvm.preserve.access.index !0]]
    local text = ([[
      declare ptr @llvm.preserve.union.access.index.p0.p0(ptr, i32 immarg) memory(none) nounwind willreturn
      define void @f(ptr %p, i1 %c) {
        br i1 %c, label %left, label %right
      left:
        %a = FIELD
        store volatile i8 1, ptr %a
        %b = FIELD
        store volatile i8 2, ptr %b
        ret void
      right:
        %d = FIELD
        store volatile i16 3, ptr %d
        ret void
      }
      !0 = !{}]]):gsub("FIELD", { FIELD = field })
    assert.are.equal(3, ir.count(ir.optimize("O1", text), "!llvm%.preserve%.access%.index"))
  end)
end)
