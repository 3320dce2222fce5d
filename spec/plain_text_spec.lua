-- What a file's line ends, a name's bytes and the C locale must not change.
local mp = require "moonpass"
local samples = require "spec.text.samples"
local shell = require "spec.support.shell"

local RULES = [[
; A comment.
family pair = (and, or), (or, and)
rule absorb for (OP, DUAL) in pair:
  OP (DUAL %x, %y), %x => %x

rule halve:
  fdiv %x, 2.0 => fmul %x, 0.5 ; Exact.
]]

local VARIANTS = {
  CRLF = function(text) return (text:gsub("\n", "\r\n")) end,
  ["a byte order mark"] = function(text) return "\239\187\191" .. text end,
  tabs = function(text) return (text:gsub("\n +", "\n\t"):gsub(" = ", "\t=\t")) end,
  ["blank lines"] = function(text) return "\n" .. text:gsub("\n", " \n\n") end,
  ["no last newline"] = function(text) return (text:gsub("\n$", "")) end,
}

describe("the command gives the same output", function()
  local text = samples[3].text .. [[
define float @uses_rules(float %x) {
  %half = fdiv float %x, 2.0
  ret float %half
}
]]
  local function optimized(vary)
    local folder <close> = shell.folder()
    return shell.output({ "moonpass", "opt", "-r", shell.write(folder / "mine.rules", vary(RULES)), "-" }, vary(text))
  end

  for name, vary in pairs(VARIANTS) do
    it("for IR and rules with " .. name, function()
      local clean = optimized(tostring)
      assert.matches("fmul float %x, 5.000000e-01", clean, 1, true)
      assert.equal(clean, optimized(vary))
    end)
  end
end)

describe("a name of any bytes", function()
  local bytes = {}
  for byte = 1, 255 do bytes[byte] = string.char(byte) end
  local NAME = table.concat(bytes)
  local WORD = [[-a b'"$(touch made)`touch made`;\%s*]] .. "\n\255"

  local function module_with(name)
    local m = mp.module()
    local f = m:define(name, "i32", { "i32" })
    local at = mp.builder(f:add_block(name))
    local product = at:mul(f.args[1], 8)
    product.name = "v" .. name
    at:ret(product)
    return m
  end

  it("comes back from IR that LLVM has read", function()
    local m = module_with(NAME)
    mp.pipeline "O1":run(m)
    local f = mp.parse(shell.output({ "opt-22", "-S" }, tostring(m))):get(NAME)
    assert.equal(NAME, f.entry.name)
    assert.equal("shl", f:value("v" .. NAME).opcode)
  end)

  it("stays inside the labels of a graph", function()
    local dot = module_with(NAME):get(NAME):dot()
    local outside = dot:gsub("\\.", ""):gsub('"[^"]*"', '""')
    assert.equal('digraph "" {\n  node [shape=box, fontname=""];\n  b1 [label=""];\n}\n', outside)
    assert.not_matches("[\0-\9\11-\31\127-\255]", dot)
  end)

  it("stays inside the data of a page", function()
    local folder <close> = shell.folder()
    shell.output({ "moonpass", "opt", "--html", folder / "page.html", "-" }, tostring(module_with("</script>" .. NAME)))
    local data = shell.read(folder / "page.html"):match '<script id="data"[^>]*>(.-)</script>'
    assert.matches('^%[{"name":.*"pass":"instcombine".*}\n%]$', data)
    assert.not_matches("[<\0-\9\11-\31\127-\255]", data)
  end)

  it("is not taken for SMT", function()
    local text = "rule assert: add (sub %check.sat, %exit), %exit => %check.sat\nrule exit: add %true, Bool => %true"
    local results = mp.rules.parse(text, { name = '")(assert false)|' .. NAME }):prove { widths = { 4 }, cache = false }
    assert.same({ "proved", "refuted" }, { results[1].status, results[2].status })
  end)

  it("passes through command lines, as a file, a function and a compiler's argument", function()
    local folder <close> = shell.folder()
    local path = folder / WORD
    shell.write(path .. ".c", "int f(int x) { return x * FACTOR; }")
    shell.output { "moonpass", "cc", "--", "clang-22", "-O1", "-DFACTOR=('\"' - ' ')", "-S", "-emit-llvm",
      path .. ".c", "-o", path .. ".ll" }
    assert.equal("42\n", shell.output { "moonpass", "run", path .. ".ll", "f", "21" })
    module_with(WORD):write(path)
    shell.output { "moonpass", "opt", path, "-o", path }
    assert.equal("16\n", shell.output { "moonpass", "run", path, "@" .. WORD, "2" })
    assert.is_nil(io.open "made")
  end)
end)

describe("reading runs no code", function()
  it("from IR or rules that are Lua", function()
    local code = "_G.has_run = true"
    for _, text in ipairs { code, string.dump(assert(load(code))) } do
      assert.has_error(function() mp.parse(text) end)
      assert.has_error(function() mp.rules.parse(text) end)
    end
    mp.parse(('; %s\nmodule asm "%s"\nsource_filename = "]] %s --[["'):format(code, code, code))
    assert.is_nil(rawget(_G, "has_run"))
  end)

  it("that a rule names, and finds none outside the table that it is given", function()
    local functions = { p = function() error "it was called" end }
    assert.equal(1, #mp.rules.parse("rule a: add %x, C if lua.p(1) => %x", { lua = functions }))
    for _, name in ipairs { "os.exit", "print", "_G.load", "p.x" } do
      assert.error_matches(function()
        mp.rules.parse(("rule a: add %%x, C if lua.%s(1) => %%x"):format(name), { lua = functions })
      end, "unknown Lua function")
    end
  end)
end)

describe("the C locale in force", function()
  local SCRIPT = [=[
    assert(os.setlocale(arg[1]))
    io.stderr:write(("%.1f"):format(0.5), ("i"):upper(), tostring("a" < "B"))
    local mp = require "moonpass"
    local rules = mp.rules.parse [[
      rule halve: fdiv %x, 2.0 => fmul %x, 0.5
      rule wrong: fadd double %Zx, (fmul %a, C) if C == 1.25 and not is_vector(%a) => %Zx
    ]]
    local m = mp.parse [[
      @format = constant [9 x i8] c"%.2f %g\0A\00"
      declare i32 @printf(ptr, ...)
      define double @f(double %x) {
        %small = fmul double 1.25000000000000000000001e-30, 2.0
        %half = fdiv double %x, 2.0
        call i32 (ptr, ...) @printf(ptr @format, double %half, double %small)
        ret double %half
      }]]
    local report = mp.pipeline { mp.passes.instcombine { rules = rules } }:run(m)
    report.seconds = 0.0015
    for _, pass in ipairs(report.passes) do
      pass.seconds, pass.counters = 0.00025, { alpha = 1, Beta = 2 }
    end
    print(m, report, report:json())
    print(mp.interpreter(m):try("f", 3.5).text)
    for _, proof in ipairs(rules:prove { cache = false }) do
      print(require "moonpass.rules.prover.report".proof(proof))
    end
  ]=]

  -- Turkish has a decimal comma, its own order of letters, and a capital of "i" that is not "I".
  it("changes nothing in reading, rules, writing, reports, the interpreter or the prover", function()
    local folder <close> = shell.folder()
    shell.output { "localedef", "-f", "ISO-8859-9", "-i", "tr_TR", folder / "comma" }
    local script = shell.write(folder / "script.lua", SCRIPT)
    local function run(locale)
      local preload = "LD_PRELOAD=" .. (os.getenv "LD_PRELOAD" or "")
      return shell.run { "env", preload, "LOCPATH=" .. folder.path, "lua5.4", script, locale }
    end
    local expected, usual = run "C"
    local output, turkish = run "comma"
    assert.same({ "0.5Ifalse", "0,5\221true" }, { usual, turkish })
    for _, part in ipairs { "2.500000e-30", "5.000000e-01", "1.75 2.5e-30", "0.250", "C = double 1.25" } do
      assert.matches(part, expected, 1, true)
    end
    assert.equal(expected, output)
  end)
end)
