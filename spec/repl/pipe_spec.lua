local shell = require "spec.support.shell"

local FUNCTION = [[
define i32 @f(i32 %x, i32 %y) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %1 = load i32, ptr %slot
  %2 = mul i32 %1, 8
  %3 = xor i32 %2, %y
  ret i32 %3
}
]]

local function type_in(text, file)
  return shell.run({ "moonpass", "repl", file }, text)
end

describe("the prompt, through a pipe", function()
  it("prints expressions, tables and IR, and takes Lua over several lines", function()
    local output, errors, status = type_in(FUNCTION .. "1 + 1\nfunction twice(x)\n  return 2 * x\nend\ntwice(21)\n"
      .. "{ 'a', n = 1 }\nm:get 'f'.entry.terminator\nm:get 'f':run(2, 1) -- a comment")
    assert.equal('2\n42\n{ "a", n = 1 }\nret i32 %3\n17\n', output)
    assert.same({ "", 0 }, { errors, status })
  end)

  it("shows only the lines that a pass changed, and undoes it", function()
    local output = type_in(FUNCTION .. "run 'sroa'\nundo()\nm:get 'f':value 'slot'\n")
    assert.matches("\n%-  %%slot = alloca i32", output)
    assert.matches("\n%+  %%2 = mul i32 %%x, 8\n   %%3 = xor i32 %%2, %%y\n", output)
    assert.matches("1 function changed\n%%slot = alloca i32, align 4\n$", output)
  end)

  it("takes back a failed input, goes on, and exits 1", function()
    local output, errors, status = type_in(FUNCTION
      .. "m:get 'f':value 'slot'.name = 'other'; error 'half way'\nm:get 'f'.entry:instructions()().name\nundo()\n")
    assert.equal("slot\n", output)
    assert.matches("half way", errors)
    assert.equal(1, status)
  end)

  it("replaces a pasted function, waits for what a paste refers to, and names what never comes", function()
    local output, errors = type_in(FUNCTION .. "define i32 @f() #0 {\n  %r = call i32 @g()\n  ret i32 %r\n}\n\n"
      .. "define i32 @g() { ret i32 7 }\nattributes #0 = { cold }\nm:get 'f':run(), m:get 'f':has_attribute 'cold'\n"
      .. "define ptr @h() { ret ptr @nowhere }\nm:get 'h'\n")
    assert.equal("7\ttrue\nnil\n", output)
    assert.matches("pasted:1:%d+: error: [^\n]*@nowhere", errors)
  end)

  it("proves a typed rule and applies it, and refuses a wrong one #unsanitized", function()
    local output, errors = type_in(FUNCTION .. "rule wrong: xor %a, %b => or %a, %b\n"
      .. "rule by_eight:\n  mul %a, 8 => shl %a, 3\n")
    assert.matches("wrong[^\n]*refuted", errors)
    assert.matches("by_eight[^\n]*proved.*\n%+[^\n]*shl i32 %%x, 3", output)
  end)

  it("steps through rule firings", function()
    local output = type_in(FUNCTION .. "step 'sroa,instcombine'")
    assert.matches("in @f:\n%- %%%d = mul i32 %%x, 8\n%+ [^\n]*shl i32 %%x, 3", output)
  end)

  it("opens a C file #unsanitized", function()
    local folder <close> = shell.folder()
    local source = shell.write(folder / "a b.c", "int square(int side) { return side * side; }")
    assert.matches("with 1 function\n81\n$", (type_in("m:get 'square':run(9)", source)))
  end)

  it("saves what succeeded as a script that does the same", function()
    local folder <close> = shell.folder()
    local typed = FUNCTION .. "run()\nnonsense()\ntext = ']]'\ntext\nm\n"
    local output = type_in(typed .. ("save %q\n"):format(folder / "saved.lua"))
    assert.matches("shl", output)
    assert.equal(output, shell.output { "lua5.4", folder / "saved.lua" })
  end)

  it("reads CRLF and a byte order mark as it reads a clean file", function()
    local typed = FUNCTION .. "run()\nm\n"
    assert.equal(type_in(typed), (type_in("\239\187\191" .. typed:gsub("\n", "\r\n"))))
  end)
end)
