local mp = require "moonpass"
local shell = require "spec.support.shell"

local RULES =
  "rule right: add %x, 0 => %x\nrule wrong: add %x, C => add nsw %x, C\nrule idle: sub %x, C if C u< 0 => 0\n"

describe("moonpass prove #unsanitized", function()
  local folder, path
  setup(function()
    folder = shell.folder()
    path = shell.write(folder / "my.rules", RULES)
  end)
  teardown(function() local _ <close> = folder end)

  local function prove(...) return shell.run { "moonpass", "prove", "--no-cache", ... } end

  it("exits 0 if every rule is proved", function()
    assert.are.same({ "right: proved (widths 1-8, 16, 32, 64; vectors of 2)\n1 of 1 rules proved\n", "", 0 },
      { prove(path, "--only", "right") })
  end)

  it("shows a counterexample, writes it as IR, and exits 1", function()
    local output, errors, status = prove(path, "-q", "--counterexamples", folder / "cases")
    assert.are.equal(1, status)
    assert.matches("^wrong: refuted: the result is poison where the pattern is not\n  C = i8 %S+\n  %%x = i8 %S+\n"
      .. "  the pattern gives i8 %S+\n  the result gives  i8 poison\n", output)
    assert.matches("1 of 3 rules proved, 1 refuted, 1 unknown\n$", output)
    assert.matches("my.rules:2:1: error: rule wrong is wrong: .*my.rules:3:1: error: rule idle can never fire", errors)
    assert.matches("add nsw", tostring(mp.read(folder / "cases/wrong.ll"):get "tgt"))
  end)

  it("proves the standard rules when given no file", function()
    local name = mp.rules.standard:names()[1]
    assert.matches("^" .. name .. ": proved %(widths? 4", (prove("--only", name, "--widths", "4")))
  end)

  it("fires rules instead if asked", function()
    local output, errors, status = prove(path, "--pairs", folder / "pairs")
    assert.matches("wrong: differed\n.*after:  returns [^\n]*poison.*idle: fired on no instance", output)
    assert.matches("rule wrong is wrong", errors)
    assert.are.equal(1, status)
    assert.matches("add nsw", shell.read(folder / "pairs/wrong.1.tgt.ll"))
  end)

  it("says how to install z3", function()
    local command = shell.output { "sh", "-c", "command -v moonpass" }:gsub("\n", "")
    local _, errors, status = shell.run { "env", "PATH=" .. folder.path, command, "prove", path }
    assert.matches("proofs need the z3 program.*apt%-get install z3", errors)
    assert.are.equal(1, status)
  end)
end)
