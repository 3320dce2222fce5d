local ir = require "spec.support.ir"
local lists = require "spec.support.lists"
local shell = require "spec.support.shell"

local function optimize(passes, source)
  local command = { "clang-22", "-g", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-xc", "-", "-o-" }
  return (ir.optimize("sroa," .. passes, shell.output(command, "void use(int), mark(void);\n" .. source)))
end

-- The value that the first record of a variable gives it.
local function shown(text, name)
  local node = text:match('(!%d+) = !DILocalVariable%(name: "' .. name .. '"')
  return assert(text:match("#dbg_value%(i32 ([^,]+), " .. node .. ","))
end

local function used(text)
  return lists.matches(text, "call void @use%(i32 noundef ([^)]+)%)")
end

describe("a variable whose value comes from a copied block", function()
  for _, pass in ipairs { "loop-rotate", "gvn-pre" } do
    it("shows what the code uses, after " .. pass, function()
      local text = optimize(pass, [[
        void f(int n) {
          int i = 0;
          for (; i < n; i++) { int inside = i; use(inside); }
          int after = i;
          use(after);
        }]])
      assert.equal(2, ir.count(text, " = icmp "))
      assert.same(used(text), { shown(text, "inside"), shown(text, "after") })
    end)
  end

  it("shows nothing where only a new phi could give it", function()
    local text = optimize("gvn-pre", "void f(int n) { int i = 0; for (; i < n; i++) use(i); int after = i; mark(); }")
    assert.equal(1, ir.count(text, " = phi "))
    assert.equal("poison", shown(text, "after"))
  end)

  it("shows what the code uses, after an edge is threaded", function()
    local text = optimize("gvn", [[
      void f(int a, int b, int c) {
        int value = 7;
        _Bool goes = 1;
        if (a) { mark(); value = b; goes = c > 0; }
        if (goes) { int seen = value; use(seen); }
      }]])
    assert.same(used(text), { shown(text, "seen") })
  end)
end)
