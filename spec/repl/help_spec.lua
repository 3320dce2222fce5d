local mp = require "moonpass"

describe("help", function()
  local m = mp.parse "define i8 @f(i8 %x) {\n  %r = add i8 %x, 1\n  ret i8 %r\n}"
  local f = m:get "f"

  it("describes a function, in Lua or in C, with its parameters", function()
    assert.matches("^mp%.read%(path, options%)\n  Reads and verifies.*path string", mp.help(mp.read))
    assert.matches("^mp%.builder%(place%)", mp.help(mp.builder))
    assert.matches("^Value:replace_with%(other%)", mp.help(f.args[1].replace_with))
    assert.matches("^mp%.rules%.parse%(text", mp.help(mp.rules.parse))
  end)

  it("describes a pass and an object", function()
    assert.matches("the pass sroa.*should_split", mp.help "sroa")
    assert.equal(mp.help "gvn-pre", mp.help(mp.passes.gvn_pre))
    assert.matches("^Function: .*:blocks%(%).*%.name", mp.help(f))
    assert.matches("^Instruction: ", mp.help(f:value "r"))
    assert.matches("^RuleSet: .*:prove", mp.help(mp.rules.standard))
  end)

  it("describes an analysis, a hook's record and what the top level offers", function()
    assert.matches("^Dominators: .*:frontier%(block%)", mp.help(f:dominators()))
    assert.matches("^Loops:innermost%(block%)", mp.help(f:loops().innermost))
    assert.matches("^mp: .*%.fixpoint%(", mp.help())
    assert.matches("^The passes:.*\n  gvn%-pre +Removes", mp.help(mp.passes))
    assert.matches("max_trips = 32\n +No loop", mp.help "loop-unroll")
    local text
    mp.passes.sroa { should_split = function(record) text = mp.help(record) end }:run(mp.read "examples/sample.ll")
    assert.matches("^AllocaRecord: ", text)
  end)

  it("suggests the nearest name", function()
    assert.error_matches(function() mp.help "replace_wiht" end, "replace_with")
  end)
end)
