local mp = require "moonpass"
local report = require "moonpass.rules.prover.report"
local rule_files = require "spec.support.rule_files"
local shell = require "spec.support.shell"

local function prove(text, options, functions)
  options = options or {}
  options.cache = options.cache or false
  return mp.rules.parse(text, { lua = functions }):prove(options)[1]
end

local WIDTHS = { 1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64 }

describe("the prover #unsanitized", function()
  it("proves right rules", function()
    for _, proof in ipairs(rule_files.right():prove { cache = false }) do
      assert.are.equal("proved", proof.status, report.proof(proof))
      assert.are.same(proof.name == "divide_twice" and { 16, 32, 64 } or {}, proof.open_widths, proof.name)
    end
  end)

  it("refutes wrong rules for the right reason, with a case that is valid IR", function()
    local proofs = mp.rules.combine(rule_files.wrong()):prove { cache = false }
    assert.is_true(#proofs >= 70)
    for _, proof in ipairs(proofs) do
      assert.are.equal("refuted", proof.status, report.proof(proof))
      assert.are.equal(proof.name:match "^%a+", proof.counterexample.kind, report.proof(proof))
      assert.is_truthy(mp.parse(proof.counterexample.ir):get "tgt")
    end
  end)

  it("gives a counterexample that the interpreter confirms", function()
    local example = prove "rule r: sdiv %x, C if pow2(C) and C s> 0 => ashr %x, log2(C)".counterexample
    local m, x = mp.parse(example.ir), example.inputs[1].value:match "^i8 (.*)"
    assert.are.same({ "C", "%x" }, { example.constants[1].name, example.inputs[1].name })
    assert.are.equal(example.before, "i8 " .. m:get "src":run(x))
    assert.are.equal(example.after, "i8 " .. m:get "tgt":run(x))
    assert.are_not.equal(example.before, example.after)
  end)

  it("refutes a rule that is wrong at only some large powers of two", function()
    for _, text in ipairs {
      "udiv %x, C if pow2(C) => lshr %x, (log2(C) & 63)",
      "urem %x, C if pow2(C) => and %x, (log2(C) == 63 and C s> 0 ? 0 : C - 1)",
      "mul %x, C if pow2(-C) => sub 0, (shl %x, (log2(-C) == 119 ? 1 : log2(-C)))",
      "mul %x, C if pow2(C + 1) and well_defined(%x) => sub (shl %x, (log2(C + 1) & 63)), %x",
      "udiv %x, (shl C, %n) if pow2(C) => lshr %x, (add %n, (log2(C) == 90 ? 0 : log2(C)))",
    } do
      local proof = prove("rule r: " .. text, { widths = { 8, 128 } })
      assert.are.equal("refuted", proof.status, text)
      assert.matches("^i128 ", proof.counterexample.inputs[1].value)
    end
  end)

  it("says what it covered", function()
    local proof = prove "rule r: xor %x, %x => 0"
    assert.are.same({ WIDTHS, { 2 } }, { proof.widths, proof.lanes })
    assert.are.equal("r: proved (widths 1-8, 16, 32, 64; vectors of 2)", report.proof(proof))
    assert.are.same({ 24 }, prove "rule r: xor i24 %x, %x => 0".widths)
    assert.are.same({ 3, 9 }, prove("rule r: xor %x, %x => 0", { widths = { 3, 9 } }).widths)
  end)

  it("takes a rule that cannot fire for an error, not for a proof", function()
    for _, guard in ipairs { "C u< 0", "known_zero(%x, 1) and known_one(%x, 1)",
      "width(%x) == 0 and C != 0 and C == 0" } do
      local proof = prove("rule r: add %x, C if " .. guard .. " => 0")
      assert.are.same({ "unknown", true, "its guard can never be true" },
        { proof.status, proof.never_fires, proof.reason })
    end
    assert.are.equal("it has no valid typing",
      prove "rule r: fpext (fpext (fpext double %x to A) to B) to D => 0.0".reason)
    assert.are.same({ "K = 0" }, prove "rule r for K in 0, 1: or %x, %x if K == 1 => %x".idle_members)
  end)

  it("looks at other widths if the usual ones never fire", function()
    assert.are.equal("refuted", prove "rule r: add %x, 1 if width(%x) == 24 => %x".status)
  end)

  it("does not call a time-out a proof", function()
    local proof = prove("rule r: urem (mul nuw i64 %x, %y), (mul nuw %y, %z) => mul (urem %x, %z), %y",
      { timeout = 0.3 })
    assert.are.same({ "unknown", "z3 ran out of time", { 64 } }, { proof.status, proof.reason, proof.open_widths })
  end)

  it("trusts no Lua", function()
    local functions = { yes = function() return true end }
    assert.are.equal("its result is built by Lua", prove("rule r: add %x, 0 => lua.yes(%x)", nil, functions).reason)
    assert.matches("assumes nothing about lua.yes",
      prove("rule r: add %x, C if lua.yes(C) => %x", nil, functions).reason)
  end)

  it("neither proves nor refutes what it cannot model", function()
    for text, reason in pairs {
      ["call @llvm.sin((fneg %x)) => call @llvm.cos(%x)"] = "which the prover does not know",
      ["fsub reassoc nsz (fadd reassoc nsz %x, %y), %y => %y"] = "whether reassoc allows that",
      ["fsub reassoc nsz (fadd %x, %y), %y => %x"] = "whether reassoc allows that",
      ["fsub reassoc nsz %x, C if C != C => %x"] = "whether reassoc allows that",
      ["fsub reassoc nsz %x, C if C + 1.0 == C => %x"] = "whether reassoc allows that",
      ["fadd x86_fp80 %x, -0.0 => %x"] = "z3 has no x86_fp80",
    } do
      local proof = prove("rule r: " .. text)
      assert.are.equal("unknown", proof.status, text)
      assert.matches(reason, proof.reason)
    end
  end)

  it("remembers a proof by what the rule means", function()
    local folder <close> = shell.folder()
    local function proof_of(body)
      return prove("define limit = " .. body .. " and %x, limit => %x", { cache = folder / "made/for it" })
    end
    local first = proof_of "-1\nrule first:"
    local again = proof_of "-1 ; the same\nrule renamed:"
    assert.is_true(first.seconds > 0)
    assert.are.same({ "proved", 0, WIDTHS }, { again.status, again.seconds, again.widths })
    assert.are.equal("refuted", proof_of "-2\nrule first:".status)
  end)

  it("checks its options", function()
    assert.error_matches(function() prove("rule r: add %x, 0 => %x", { timout = 1 }) end, "did you mean 'timeout'")
    assert.error_matches(function() prove("rule r: add %x, 0 => %x", { widths = {} }) end, "each width")
    assert.error_matches(function() prove("rule r: add %x, 0 => %x", { z3 = "false" }) end, "does not answer")
  end)
end)
