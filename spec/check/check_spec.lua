local mp = require "moonpass"
local shell = require "spec.support.shell"

-- Wrong rules, each with instructions that it matches. They go into a function that does other things too.
local PLANTED = {
  { "add %x, %y => or %x, %y", "%r = add i32 %a, %b" },
  { "sub %x, %y => xor %x, %y", "%r = sub i32 %a, %b" },
  { "sdiv %x, C if pow2(C) => ashr %x, log2(C)", "%r = sdiv i32 %a, 4" },
  { "srem %x, C if pow2(C) => and %x, (C - 1)", "%r = srem i32 %a, 8" },
  { "udiv %x, 3 => lshr %x, 2", "%r = udiv i32 %a, 3" },
  { "lshr (shl %x, C), C => %x", "%s = shl i32 %a, 5; %r = lshr i32 %s, 5" },
  { "ashr %x, %n => lshr %x, %n", "%r = ashr i32 %a, %b" },
  { "udiv (mul %x, %y), %y => %x", "%m = mul i32 %a, %b; %r = udiv i32 %m, %b" },
  { "sext (trunc T %x to N) to T => %x", "%t = trunc i32 %a to i8; %r = sext i8 %t to i32" },
  { "icmp slt %x, %y => icmp ult %x, %y", "%c = icmp slt i32 %a, %b; %r = zext i1 %c to i32" },
  { "icmp ult %x, 1000 => icmp ult %x, 1001", "%c = icmp ult i32 %a, 1000; %r = zext i1 %c to i32" },
  { "icmp sgt (add %x, 1), %x => true", "%n = add i32 %a, 1; %c = icmp sgt i32 %n, %a; %r = zext i1 %c to i32" },
  { "urem %x, 10 => and %x, 9", "%r = urem i32 %a, 10" },
  { "xor %x, 8 => or disjoint %x, 8", "%r = xor i32 %a, 8" },
  { "select i1 %c, i1 %d, i1 false => and %c, %d",
    "%c = icmp ne i32 %a, 0; %n = shl i32 1, %b; %d = icmp ugt i32 %n, 9;"
    .. "%s = select i1 %c, i1 %d, i1 false; %r = zext i1 %s to i32" },
  { "lshr %x, %n => udiv %x, (shl 1, %n)", "%r = lshr i32 %a, %b" },
  { "call @llvm.smax(%x, %y) => call @llvm.umax(%x, %y)", "%r = call i32 @llvm.smax.i32(i32 %a, i32 %b)" },
  { "call @llvm.cttz(%x, false) => call @llvm.cttz(%x, true)", "%r = call i32 @llvm.cttz.i32(i32 %a, i1 false)" },
  { "fadd %x, 0.0 => %x", "%s = fadd float %real, 0.0; %r = bitcast float %s to i32" },
  { "fcmp oeq %x, %x => true", "%c = fcmp oeq float %real, %real; %r = zext i1 %c to i32" },
  { "fmul %x, 0.0 => 0.0", "%s = fmul float %real, 0.0; %r = bitcast float %s to i32" },
}

local AROUND = [[
declare void @effect(i32)
define i32 @unrelated(i32 %%x) {
  %%r = mul i32 %%x, 1
  ret i32 %%r
}
define i32 @f(i32 %%a, i32 %%b, float %%real, ptr %%p) {
  %%old = load i32, ptr %%p
  %%twice = mul i32 %%old, 2
  call void @effect(i32 %%twice)
  %s
  %%eight = mul i32 %%old, 8
  store i32 %%eight, ptr %%p
  ret i32 %%r
}
]]

local function module_with(instructions) return mp.parse(AROUND:format((instructions:gsub(";", "\n"))), "in.ll") end

local function each(opcode, change)
  return function(f)
    for inst in f:instructions(opcode) do change(inst) end
  end
end

local WRONG_PASSES = {
  drops_stores = each("store", function(inst) inst:erase() end),
  drops_calls = each("call", function(inst) inst:erase() end),
  invents_nuw = each("sub", function(inst) inst.nuw = true end),
  swaps_operands = each("sub", function(inst)
    local left = inst.left
    inst:set_operand(1, inst.right)
    inst:set_operand(2, left)
  end),
  forgets_loads = each("load", function(inst) inst:replace_with(0) end),
}

describe("checking a pipeline", function()
  for _, row in ipairs(PLANTED) do
    it("names the rule " .. row[1], function()
      local rules = mp.rules.parse("rule planted: " .. row[1], { name = "mine.rules" })
      local harmless = mp.rules.parse "rule mul_pow2: mul %x, C if pow2(C) => shl %x, log2(C)"
      assert.error_matches(function()
        mp.pipeline { "sroa", mp.passes.instcombine { rules = { rules, harmless } } }
          :run(module_with(row[2]), { check = { reduced = false } })
      end, "^in.ll: error: the pass instcombine changed what @f does, by the rule planted %(mine.rules:1%).*"
        .. "arguments: .*before: .*after: ")
    end)
  end

  for name, pass in pairs(WRONG_PASSES) do
    it("names the Lua pass that " .. name, function()
      assert.error_matches(function()
        mp.pipeline { "dce", mp.function_pass(pass, name) }:run(module_with "%r = sub i32 %a, %b",
          { check = { reduced = false } })
      end, "the pass " .. name .. " changed what @f does\n")
    end)
  end

  it("finds a built-in transform among the rule firings", function()
    -- instcombine takes this for the C library's function, and the interpreter runs its body.
    local text = AROUND:format "%n = mul i32 %a, 4 %m = call i32 @abs(i32 %n) %r = mul i32 %m, 2"
    local m = mp.parse(text .. "define i32 @abs(i32 %x) { ret i32 7 }")
    assert.error_matches(function() mp.pipeline "instcombine":run(m, { check = { reduced = false } }) end,
      "by a built%-in transform %(rewrite number %d+%)\n  %- %%m = call i32 @abs.*\n  %+ [^\n]*@llvm.abs")
  end)

  it("writes a small case on which the pass is still wrong", function()
    local folder <close> = shell.folder()
    local pipeline = mp.pipeline { WRONG_PASSES.swaps_operands }
    assert.error_matches(function()
      pipeline:run(module_with "%r = sub i32 %a, %b", { check = { reduced = folder / "small.ll" } })
    end, "a case of 2 instructions is in .*small.ll")
    assert.does_not_match("unrelated", shell.read(folder / "small.ll"))
    assert.error_matches(function() pipeline:run(mp.read(folder / "small.ll"), { check = { reduced = false } }) end,
      "changed")
  end)

  it("counts what it checked and what it could not, and changes no result", function()
    local text = tostring(module_with "%r = add i32 %a, 0") .. [[
      define i32 @opaque() {
        %x = call i32 asm "", "=r"()
        %r = add i32 %x, 0
        ret i32 %r
      }]]
    local checked, plain = mp.parse(text), mp.parse(text)
    local summary = mp.pipeline "O1":run(checked, { check = true }).check
    mp.pipeline "O1":run(plain)
    assert.are.equal(tostring(plain), tostring(checked))
    assert.is_true(summary.checked >= 2 and summary.runs > 100)
    assert.are.same({ ["inline assembly is not supported"] = summary.unchecked }, summary.reasons)
    assert.matches("^check: %d+ changed functions checked on %d+ inputs, %d+ not checked\n", tostring(summary))
  end)

  it("lets a pass rely on a callee's body, and catches one that is wrong about it", function()
    local function forward_over(body)
      local m = mp.parse(([[
        @g = global i32 0
        define void @callee() { %s ret void }
        define i32 @f() { store i32 0, ptr @g call void @callee() %%r = load i32, ptr @g ret i32 %%r }]]):format(body))
      return mp.pipeline { WRONG_PASSES.forgets_loads }:run(m, { check = { reduced = false } }).check
    end
    assert.are.equal(1, forward_over "".checked)
    assert.error_matches(function() forward_over "store i32 1, ptr @g" end, "changed what @f does")
  end)

  it("does not miss a call whose callee has gained attributes", function()
    local m = mp.parse [[
      define void @idle() { ret void }
      define void @f() { call void @idle() ret void }
      define void @endless() { call void @endless() ret void }]]
    local summary = mp.pipeline "infer-attributes":run(m, { check = { reduced = false } }).check
    assert.are.same({ 2, 1 }, { summary.checked, summary.unchecked })
  end)

  it("does not blame a later pass for what a module pass knew of the callers", function()
    local pieces = { "define internal i8 @inner(i8 %x) { %r = add i8 %x, 0 ret i8 %r }",
      "define i8 @outer() { %r = call i8 @inner(i8 3) ret i8 %r }" }
    for index = 1, 50 do
      pieces[#pieces + 1] = ("define void @f%d() { ret void }"):format(index)
    end
    local specialize = mp.module_pass(function(m) m:get "inner".args[1]:replace_with(3) end)
    local report = mp.pipeline { specialize, mp.bottom_up { "instcombine" } }
      :run(mp.parse(table.concat(pieces, "\n")), { check = { reduced = false } })
    assert.are.same({ 1, 1 }, { report.check.checked, report.check.unchecked })
  end)

  it("is --check on the command line, which writes no output after a mismatch #unsanitized", function()
    local folder <close> = shell.folder()
    shell.write(folder / "in.ll", tostring(module_with "%r = add i32 %a, %b"))
    shell.write(folder / "my.rules", "rule planted: add %x, %y => or %x, %y")
    local function opt(...)
      return select(2, shell.run { "env", "-C", folder.path, "moonpass", "opt", "--check", "in.ll", ... })
    end
    local errors, status = opt("-r", "my.rules", "-o", "out.ll")
    assert.matches("by the rule planted", errors)
    assert.are.same({ 1, "in.ll\nmoonpass-reduced.ll\nmy.rules\n" }, { status, shell.output { "ls", folder.path } })
    assert.matches("^check: 2 changed functions", (opt()))
  end)
end)
