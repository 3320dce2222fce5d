local ir = require "spec.support.ir"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local SAMPLE = "examples/sample.ll"
local sample = shell.read(SAMPLE)

local function opt(words, input)
  return shell.run({ "moonpass", "opt", table.unpack(words) }, input)
end

describe("moonpass opt", function()
  it("runs the default pipeline from a file or standard input, to a file or standard output", function()
    local folder <close> = shell.folder()
    local expected = ir.optimize("sroa,instcombine,gvn-pre", sample)
    assert.same({ expected, "", 0 }, { opt { SAMPLE } })
    assert.same({ "", "", 0 }, { opt({ "-", "-j", "2", "-o", folder / "out.ll" }, sample) })
    assert.equal(expected, shell.read(folder / "out.ll"))
  end)

  it("takes options in each usual spelling", function()
    local expected = ir.optimize("sroa", sample)
    for _, words in ipairs {
      { "-p", "sroa" }, { "-psroa", "-j1" }, { "--passes=sroa", "--verify-each", "--" }, { "-passes=sroa" },
      { "-p", "dce", "-p", "sroa" }, { "-p", "dce", "-p", "sroa", "--" },
    } do
      words[#words + 1] = SAMPLE
      assert.same({ expected, "", 0 }, { opt(words) })
    end
    assert.equal(tostring(mp.parse(sample)), (opt { "-p", "", SAMPLE }))
  end)

  it("runs a script's pipeline, and a script's passes by name", function()
    local folder <close> = shell.folder()
    local script = shell.write(folder / "mine.lua", [[
      local mp = require "moonpass"
      mp.define_pass("mark", { description = "Mark it.", defaults = { with = "cold" }, run = function(f, options)
        f:add_attribute(options.with)
      end })
      return mp.pipeline { "mark" }
    ]])
    assert.matches("cold", (opt { "-s", script, SAMPLE }))
    assert.matches("minsize", (opt { "-l", script, "-p", "mark<with=minsize>", SAMPLE }))
    assert.matches("\nmark +Mark it.\n +options: with=cold\n.*\nsroa ", (opt { "-l", script, "--list-passes" }))
  end)

  it("lets a script require its neighbours, and names the place of its errors", function()
    local folder <close> = shell.folder()
    shell.write(folder / "passes.lua", 'return { "sroa" }')
    local script = shell.write(folder / "mine.lua", 'return require "moonpass".pipeline(require "passes")')
    assert.same({ ir.optimize("sroa", sample), "", 0 }, { opt { "-s", script, SAMPLE } })
    for source, expected in pairs {
      ['return function()\n  error "no"\nend'] = "mine.lua:2: error: no\n$",
      ['return { "sora" }'] = "mine.lua: error: unknown pass 'sora'",
    } do
      local _, errors, status = opt { "-s", shell.write(script, source), SAMPLE }
      assert.matches(expected, errors)
      assert.equal(1, status)
    end
  end)

  it("traces the rules that fire, and writes the report to standard output", function()
    local output, errors = opt { "--trace-rules", "--json", "-", "-o", "/dev/null", SAMPLE }
    assert.matches("mul_pow2 in @distance:\n%- [^\n]* mul [^\n]*\n%+ [^\n]* shl ", errors)
    assert.matches('^{.*"instcombine"', output)
  end)

  it("tries a user's rules first", function()
    local folder <close> = shell.folder()
    local rules = shell.write(folder / "mine.rules", "rule mine: mul %x, 8 => udiv %x, 77\n")
    assert.matches("udiv i32 %S+ 77", (opt { "-r", rules, SAMPLE }))
    assert.equal("", (select(2, opt { "-r", rules, SAMPLE })))
    assert.matches("rules of %-r were not used", (select(2, opt { "-r", rules, "-p", "sroa", SAMPLE })))
  end)

  it("takes the LLVM version from the command line", function()
    local input = "define <2 x i8> @f() {\n  ret <2 x i8> <i8 1, i8 1>\n}\n"
    assert.matches("splat", (opt({ "-" }, input)))
    assert.matches("<i8 1, i8 1>", (opt({ "--llvm-version", "15", "-" }, input)))
  end)

  it("diagnoses bad input with status 1, and leaves the output as it was", function()
    local folder <close> = shell.folder()
    local bad, out = shell.write(folder / "bad.ll", "define i32 @f() {\n  ret i32 %x\n}\n"), folder / "out.ll"
    shell.write(out, "old")
    local output, errors, status = opt { bad, "-o", out }
    assert.same({ "", 1, "old" }, { output, status, shell.read(out) })
    assert.equal(bad .. ":2:11: error: ", errors:sub(1, #bad + 14))
  end)

  it("diagnoses bad usage with status 1", function()
    for expected, words in pairs {
      ["^moonpass: error: unknown pass 'sora'; did you mean 'sroa'%?\n$"] = { "-p", "sora", SAMPLE },
      ["Did you mean '%-%-stats'"] = { "--stat", SAMPLE },
      ["whole number"] = { "-j", "many", SAMPLE },
      ["^moonpass: error: cost_limit: %-1 is negative"] = { "-p", "inline<cost_limit=-1>", SAMPLE },
      ["^moonpass: error: %-%-llvm%-version must"] = { "--llvm-version", "3", SAMPLE },
      ["the one preset is '%-p O1'"] = { "-O2", SAMPLE },
      ["bracket at column 9 is not closed"] = { "-p", "fixpoint(sroa", SAMPLE },
      ["for C or C%+%+, run: clang"] = { "examples/sample.c" },
      ["pipeline.lua: error: usage: lua5.4"] = { "-s", "examples/pipeline.lua", SAMPLE },
      ["no input file"] = {},
      ["absent.ll"] = { "absent.ll" },
      ["cannot open absent.lua"] = { "-s", "absent.lua", SAMPLE },
      ["must return a pipeline"] = { "-s", "/dev/null", SAMPLE },
      ["either %-p or %-s"] = { "-p", "sroa", "-s", "/dev/null", SAMPLE },
      ["No space left"] = { SAMPLE, "-o", "/dev/full" },
    } do
      local output, errors, status = opt(words)
      assert.same({ "", 1 }, { output, status })
      assert.matches(expected, errors)
    end
  end)

  it("gives one line of notice for typed pointers", function()
    local output, errors, status = opt({ "-" }, "declare void @f(i32*)\n")
    assert.matches("@f%(ptr%)", output)
    assert.matches("^[^\n]*clang 15 or later\n$", errors)
    assert.equal(0, status)
  end)

  it("reports on standard error, and as JSON", function()
    local folder <close> = shell.folder()
    local function errors(...)
      return (select(2, opt { "-p", "sroa,dce", SAMPLE, ... }))
    end
    assert.matches("^pass +runs +changed  counters\nsroa +2 +2  %S+=%d", errors "--stats")
    assert.matches("\nsroa +[%d.]+ +2 +2\n.*total", errors "--time")
    assert.matches("^; %*%*%* dce on @distance %*%*%*\ndefine", errors("--print-after", "dce"))
    local changes = errors "--print-changed"
    assert.matches("^; %*%*%* sroa on @distance %*%*%*\n@@ .*\n%-  %%p = alloca", changes)
    assert.is_nil(changes:find "dce on")
    assert.equal("", errors("--json", folder / "report.json"))
    assert.matches('^{"changed": true, .*{"name": "dce", ', shell.read(folder / "report.json"))
  end)

  it("has help and a version", function()
    assert.equal("moonpass " .. mp.version .. "\n", shell.output { "moonpass", "--version" })
    assert.matches("opt +Optimize", shell.output { "moonpass", "--help" })
    assert.matches("%-%-print%-changed", shell.output { "moonpass", "opt", "--help" })
    assert.matches("%-%-print%-changed", shell.output { "moonpass", "help", "opt" })
    assert.matches("opt +Optimize", (select(2, shell.run { "moonpass" })))
  end)
end)
