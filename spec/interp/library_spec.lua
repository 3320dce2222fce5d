-- The C library three ways: the system's, the interpreter's, and what instcombine knows of it.
local ir = require "spec.support.ir"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local function compile(flag)
  return shell.output { "clang-22", "-O2", "-Xclang", "-disable-llvm-passes", "-D__NO_INLINE__", "-w", flag, "-S",
    "-emit-llvm", "-o-", "spec/programs/library.c" }
end

describe("calls of the C library #unsanitized", function()
  local plain = compile "-fno-builtin"
  local expected = ir.execute(plain)

  it("do in the interpreter what they do in the system's", function()
    local pieces = {}
    mp.interpreter(mp.parse(plain), { output = function(piece) table.insert(pieces, piece) end }):run "main"
    assert.equal(expected, table.concat(pieces))
  end)

  it("become plain code where their arguments are known", function()
    local optimized = ir.optimize("sroa,fixpoint(instcombine,simplifycfg),sroa,instcombine", compile "-fbuiltin")
    local callees = {}
    for call in mp.parse(optimized):get "known":instructions "call" do
      callees[call.callee.name] = not call.intrinsic or nil
    end
    assert.same({ printf = true, fwrite = true, fputc = true }, callees)
    assert.equal(expected, (ir.execute(optimized)))
  end)
end)
