local shell = require "spec.support.shell"

local TEXT = [[
declare i32 @puts(ptr)
declare void @exit(i32)
define i8 @divide(i8 %a, i8 %b) {
  %q = sdiv i8 %a, %b
  ret i8 %q
}
define float @half(float %x) {
  %r = fmul float %x, 0.5
  ret float %r
}
define <2 x i1> @same(<2 x i1> %v) {
  ret <2 x i1> %v
}
define i32 @main(i32 %argc, ptr %argv) {
  %at = getelementptr ptr, ptr %argv, i32 1
  %first = load ptr, ptr %at
  call i32 @puts(ptr %first)
  call void @exit(i32 %argc)
  unreachable
}
]]

local function run(...) return { shell.run({ "moonpass", "run", "-", ... }, TEXT) } end

describe("moonpass run", function()
  it("prints the result", function()
    assert.are.same({ "-3\n", "", 0 }, run("divide", "-7", "2"))
    assert.are.same({ "poison\n", "", 0 }, run("@divide", "poison", "0x2"))
    assert.are.same({ "0.05\n", "", 0 }, run("half", "0.1"))
    assert.are.same({ "<i1 true, i1 undef>\n", "", 0 }, run("same", "<i1 1, i1 undef>"))
  end)

  it("gives main its arguments, and passes on its output and its exit status", function()
    assert.are.same({ "%s and more\n", "", 3 }, run("main", "%s and more", "x"))
  end)

  it("counts instructions", function()
    assert.matches("1 ret\n +1 sdiv\n +2 instructions\n$", run("divide", "1", "1", "--count")[2])
  end)

  it("fails with a reason", function()
    for expected, words in pairs {
      ["error: undefined behaviour: a division by zero\n  in @divide: %%q = sdiv"] = { "divide", "1", "0" },
      ["error: @divide takes 2 arguments"] = { "divide", "1" },
      ["error: .*did you mean 'divide'"] = { "devide" },
      ["error: .*argument 2"] = { "divide", "1", "two" },
      ["error: the program takes more than 1 steps"] = { "divide", "1", "1", "--max-steps", "1" },
    } do
      local output, errors, status = table.unpack(run(table.unpack(words)))
      assert.are.same({ "", 1 }, { output, status })
      assert.matches(expected, errors)
    end
  end)
end)
