local mp = require "moonpass"
local shell = require "spec.support.shell"

local function problem(text, options)
  local loaded, message = pcall(mp.rules.parse, text, options)
  assert(not loaded, "it was accepted")
  return message
end

describe("an error in a rule", function()
  it("names the file, line and column, and shows the line", function()
    assert.equal("mine.rules:3:23: error: unknown value '%z'; did you mean '%x'?\n  add %x, 0 => sub 0, %z\n"
      .. (" "):rep(22) .. "^",
      problem("; first\nrule a:\n  add %x, 0 => sub 0, %z", { name = "mine.rules" }))
  end)

  it("keeps its place with CRLF, a BOM and tabs", function()
    assert.equal("rules:2:13: error: expected '=>', found '='\n\tadd %x, 10 = %x\n\t           ^",
      problem "\239\187\191rule a:\r\n\tadd %x, 10 = %x\r\n")
  end)

  local mistakes = {
    { "add %x, 0 => %x", "1:1: error: expected 'rule', found 'add'" },
    { "rule a add %x, 0 => %x", "1:8: error: expected ':', found 'add'" },
    { "rule a: add %x, => %x", "1:17: error: expected an operand, found '=>'" },
    { "rule a: add (mul %x, 2, %y => %x", "expected ')', found '=>'" },
    { "rule a: add %x, 0 =>\n\n", "1:21: error: expected a result, found the end of the text" },
    { "rule a: %x => %x", "expected an instruction to match" },
    { "rule a: addd %x, 0 => %x", "1:9: error: unknown opcode 'addd'; did you mean 'add'?" },
    { "rule a: call @llvm.smaz(%x, %y) => %x", "did you mean '@llvm.smax'?" },
    { "rule a: add %x => %x", "add takes 2 operands, not 1" },
    { "rule a: and nsw %x, 0 => 0", "1:13: error: and cannot have the flag 'nsw'" },
    { "rule a: add nws %x, 0 => %x", "unknown flag 'nws'" },
    { "rule a: add %x, %y => add nsw? %y, %x", "no instruction on the left is marked 'nsw?'" },
    { "rule a: add nsw[true] %x, 0 => %x", "only a flag of the result can have a condition" },
    { "rule a: icmp olt %x, %y => true", "unknown icmp predicate or flag 'olt'" },
    { "rule a: icmp %x, %y => true", "expected a predicate after 'icmp'" },
    { "rule a: add x, 0 => x", "a value is written %x, and a constant X" },
    { "rule a: add %x, C => add %x, K", "unknown name 'K'" },
    { "rule a: add %x, C if pow3(C) => %x", "unknown function 'pow3'; did you mean 'pow2'?" },
    { "rule a: add %x, C if pow2(C, 1) => %x", "pow2 takes 1 argument, not 2" },
    { "rule a: add %x, %y if pow2(%y) => %x", "1:23: error: in pow2: expected a constant, found the value %y" },
    { "rule a: add %x, C if C == 0 && true => %x", "conditions are written with 'and', 'or' and 'not'" },
    { "rule a: add %x, 0 => %x if true", "a guard comes before '=>'" },
    { "rule a: add %x, 0 -> %x", "expected '=>', found '-'" },
    { "rule a: call @llvm.fabs(fneg %x) => %x", "an instruction as an operand needs parentheses" },
    { "rule a: load %p => 0", "a rule is a tree of pure operations, so it has no load" },
    { "rule a: add %x, 0 => %a = %x  %r = add %a, %a", "only the last line can be a plain value" },
    { "rule a: add i8 %x, 0 => i16 0", "expected i8, found i16" },
    { "rule a: add i8 %x, 0x0000000000000100 => %x", "expected i8, found an integer of at least 9 bits" },
    { "rule a: fadd %x, 0x7FF8000000000000 => %x", "a literal cannot be a NaN" },
    { "rule a: add %x, C if C => %x", "expected a condition, found a constant" },
    { "rule a: add %x, C if C < 3 => %x", "u< or s<" },
    { "rule a: add %x, C => add %x, (C >> 1)", "u>> or s>>" },
    { "rule a: add %x, %y => fadd %x, %y", "the types cannot agree: expected a float, found an integer" },
    { "rule a: add i8 %x, i16 %y => %x", "expected i8, found i16" },
    { "rule a: add i8 %x, 300 => %x", "expected i8, found an integer of at least 9 bits" },
    { "rule a: zext %x => %x", "a type would have to be narrower than itself" },
    { "rule a: zext i16 %x to i8 => 0", "i16 is not narrower than i8" },
    { "rule a: add %x, 1 => zext (trunc %x)", "nothing says what type this has" },
    { "rule a: %r = add %x, 1 => sub %r, 0", "the result cannot use %r" },
    { "rule a: %a = add %x, 1  %r = sub %x, 1 => %x", "the last instruction does not use %a" },
    { "rule a for OP in add, and: OP nsw %x, 0 => %x", "and cannot have the flag 'nsw' (with OP = and)" },
    { "rule a for (A, B) in add, sub: A %x, 0 => %x", "each member of this family needs 2 parts" },
    { "family duals = (and, or)  rule a for (A, B) in dual: A %x, 0 => %x", "did you mean 'duals'?" },
    { "rule a: add %x, 0 => %x\nrule a: sub %x, 0 => %x", "2:1: error: a is already defined" },
    { "define f(C) = f(C)\nrule a: add %x, C if f(C) => %x", "f is defined in terms of itself" },
    { "pragma per_lanes", "did you mean 'per_lane'?" },
    { "rule a: add %x, C if lua.p(C) => %x", "lua.p is not defined" },
    { "rule a: add %x, " .. ("9"):rep(40) .. " => %x", "at most 128 bits" },
    { "rule a: add %x, " .. ("("):rep(500) .. "1", "parentheses are open" },
    { "rule a: add %x, " .. ("~"):rep(50000) .. "1 => %x", "error: " },
    { "rule a: add %x, C if C" .. (" + C"):rep(20000) .. " == 0 => %x", "error: " },
    { "rule a: " .. ("fneg ("):rep(40) .. "fneg %x" .. (")"):rep(40) .. " => %x", "at most 32 values" },
  }
  for _, mistake in ipairs(mistakes) do
    it("is found in " .. mistake[1]:sub(1, 60), function()
      assert.matches(mistake[2], problem(mistake[1]), 1, true)
    end)
  end

  it("says why a file cannot be read", function()
    local folder <close> = shell.folder()
    assert.error_matches(function() mp.rules.read(folder / "none.rules") end, "none.rules: error: No such file")
    assert.error_matches(function() mp.rules.read(folder.path) end, "error: Is a directory")
  end)
end)

describe("a hidden rule", function()
  local hidden = {
    { "add %x, %y => %x", "add nsw (mul %a, %b), 3 => %a" },
    { "add %x, C => %x", "add 3, %y => %y" },
    { "icmp ult %x, 4 => true", "icmp ugt 4, (add %x, 1) => false" },
    { "icmp P %x, %x => true", "icmp eq i8 %y, %y => false" },
    { "mul %x, C if pow2(C) => %x", "mul %y, K if K != 4 and pow2(K) => %y" },
  }
  for _, pair in ipairs(hidden) do
    it("is refused: " .. pair[2], function()
      assert.matches("rules:2:1: error: rule b can never fire: rule a, on line 1,",
        problem(("rule a: %s\nrule b: %s"):format(pair[1], pair[2])), 1, true)
    end)
  end

  local visible = {
    { "add nsw %x, %y => %x", "add %x, 3 => %x" },
    { "add %x, %x => %x", "add %x, %y => %x" },
    { "add i8 %x, %y => %x", "add %x, 3 => %x" },
    { "sub %x, 1 => %x", "sub 1, %x => %x" },
    { "add %x, C if pow2(C) => %x", "add %x, 3 => %x" },
    { "zext (trunc T %x) to T => %x", "zext (trunc %x) => 0" },
    { "trunc (zext %x) => zext %x", "trunc (zext %x) => trunc %x" },
  }
  for _, pair in ipairs(visible) do
    it("is not suspected of " .. pair[2] .. " after " .. pair[1], function()
      assert.equal(2, #mp.rules.parse(("rule a: %s\nrule b: %s"):format(pair[1], pair[2])))
    end)
  end
end)
