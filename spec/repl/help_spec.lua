local mp = require "moonpass"
local names_of = require "moonpass.names"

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

  it("knows every public name", function()
    local unknown = {}
    for _, object in ipairs { mp, mp.rules, m, f, f.entry, f.args[1], f:value "r", f.type, mp.builder(f.entry) } do
      for name in pairs(names_of(object)) do
        local is_known, text = pcall(mp.help, name)
        unknown[#unknown + 1] = not (is_known and text:find "\n  %S") and name or nil
      end
    end
    assert.same({}, unknown)
  end)

  it("suggests the nearest name", function()
    assert.error_matches(function() mp.help "replace_wiht" end, "replace_with")
  end)
end)
