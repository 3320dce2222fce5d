local core = require "moonpass.core"
local samples = require "spec.text.samples"
local shell = require "spec.support.shell"

local function message_for(text, options)
  local is_read, message = pcall(core.parse, text, "in.ll", options)
  assert(not is_read, "it was accepted")
  return message
end

local function in_function(body)
  return "define i32 @f(i32 %x, ptr %p) {\n" .. body .. "\n}\n"
end

-- Each text has a backquote before the place that the message must point to. LLVM refuses all of them too.
local CASES = {
  { 'target datalayout = `"i8:32"', "i8 must be aligned to one byte" },
  { "!0 = `!DIArgList(i8 1)", "a DIArgList cannot be a node of its own" },
  { "`bogus", "expected a definition or a declaration, found 'bogus'" },
  { "@g = global i32`", "expected a constant, found the end of the text" },
  { "@g = global i32 1`y", "expected the end of the constant" },
  { "@g = global i32 `\1", "found the byte 0x01" },
  { "@g = global i32 0\n`@g = global i8 0", "'@g' is defined twice" },
  { "@1 = global i32 0\n`@0 = global i8 0", "must be numbered 2 or higher" },
  { "@g = global ptr `@h", "'@h' is not defined" },
  { "@g = global i32 `@g", "'@g' has type ptr, but i32 is expected" },
  { "@g = global i32 `null", "expected a value of type i32" },
  { "@g = global i32 `1.0", "expected an integer" },
  { "@g = global float `1", "expected a floating-point number" },
  { "@g = global float `0.1", "not exact in float" },
  { "@g = global fp128 `1.0", "not how a constant of type fp128 is spelled" },
  { "@g = global [2 x i8] `[i8 1]", "too few elements" },
  { "@g = global [1 x i8] [i8 1, `i8 2]", "too many elements" },
  { "@g = global { i8 } { `i16 1 }", "'i16 1' has type i16, but i8 is expected" },
  { '@g = global [2 x i8] `c"abc"', "has type [3 x i8]" },
  { '@g = global [2 x i8] c`"ab', "this '\"' is never closed" },
  { "@g = global i8 0, align `3", "power of two" },
  { "@g = global i8 0, `comdat($c)", "the comdat $c is not defined" },
  { "`@g = private hidden global i8 0", "has no visibility" },
  { '`@"a\\00" = global i8 0', "cannot hold a NUL" },
  { "`@a = alias i8, ptr @b\n@b = alias i8, ptr @a", "cycle" },
  { "@g = external global `%T", "the type %T is not defined" },
  { "`%T = type { [1 x %T] }", "contains itself" },
  { "%T = type {}\n`%T = type {}", "defined twice" },
  { "@g = external global `i0", "" },
  { "@g = external global `<0 x i8>", "" },
  { "@g = external global ptr`*", "no pointer to ptr" },
  { 'target datalayout = `"q"', "invalid data layout" },
  { 'target datalayout = `"p1(a):32:32-p2(a):32:32"', "the name of an address space is taken" },
  { '@g = addrspace(`"a") global i8 0', "one that the data layout names" },
  { "@g = external global `<4294967296 x i8>", "from 1 to 4294967295 lanes" },
  { "`/* open", "never closed" },
  { "declare void @f(`void)", "only a function's result can be void" },
  { "declare void @f(i32 `nounwind)", "'nounwind' is not an attribute of a parameter" },
  { "declare void `@f(i32 nonnull)", "'nonnull' on i32 is only for pointers" },
  { "declare void @f() memory(`sometimes)", "expected one of: none read" },
  { "declare internal void `@f()", "a declaration must be 'external'" },
  { "define void @f() `{\n  ret void\n", "this '{' is never closed" },
  { 'define void @f() {\n  call void asm "", `"()\n  ret void\n}', "this '\"' is never closed" },
  { "define void @f(i8 %a, i8 `%a) { ret void }", "'%a' is defined twice" },
  { "@g = global ptr blockaddress(@f, `%b)\ndefine void @f() { ret void }", "a blockaddress needs a block" },
  { "!0 = !{`!1}", "'!1' is not defined" },
  { "!0 = !{}\n`!0 = !{}", "'!0' is defined twice" },
  { "!0 = !DILocation(line: 1`)", "needs the field 'scope'" },
  { "!0 = !DILocation(scope: !0, line: 1, `line: 2)", "given twice" },
  { "!0 = !DILocation(scope: !0, column: `65536)", "above 65535" },
  { "!0 = `!DIAssignID()", "must be 'distinct'" },
  { in_function "  %y = `frob i32 %x", "expected an instruction, found 'frob'" },
  { in_function "  %y = add i32 %x `1", "expected ',', found '1'" },
  { in_function "  %y = add `exact i32 %x, 1", "add cannot be 'exact'" },
  { in_function "  %y = icmp `oeq i32 %x, 1", "expected a predicate" },
  { in_function "  %y = add i32 %x, 1\n`next:\n  ret i32 0", "an instruction that ends the block" },
  { in_function "  ret i32 `%y", "'%y' is not defined" },
  { in_function "  br label `%nowhere", "'%nowhere' is not defined" },
  { in_function "  %y = add i64 `%x, 1", "'%x' has type i32, but i64 is expected" },
  { in_function "  %y = add i64 %z, 1\n  `%z = add i32 1, 1", "'%z' has type i32, but was used as i64" },
  { in_function "  %2 = add i32 1, 1\n  `%1 = add i32 1, 1", "must be numbered 3 or higher" },
  { in_function "  `%y = store i32 0, ptr %p", "cannot have a name" },
  { in_function "  call void `@g()", "'@g' is not defined" },
  { in_function "  ret i32 0, !note `!3", "'!3' is not defined" },
  { in_function "  `ret i64 0", "the function returns i32" },
  { in_function "  `%y = zext i32 %x to i8\n  ret i32 0", "zext" },
  { in_function "  %y = load i32, i32 `%x\n  ret i32 0", "expected a pointer" },
  { in_function "  %y = load atomic i32, ptr %p acquire`\n  ret i32 0", "needs an alignment" },
  { in_function "  %y = add i32 %x, `%z\n  %z = add i32 1, 1\n  ret i32 %y", "does not dominate" },
  { in_function "  br label %b\nb:\n  `%y = phi i32\n  ret i32 %y", "one value for each edge" },
  { in_function "  br label %b\nb:\n  %y = phi i32 [ 1, %0 ], [ 2, `%b ]\n  ret i32 %y", "no edge from this block" },
  { in_function "  br i1 true, label %b, label %b\nb:\n  %y = phi i32 [ 1, %0 ], [ 2, `%0 ]\n  ret i32 %y",
    "different values" },
}

describe("bad input", function()
  for _, case in ipairs(CASES) do
    local before, after = case[1]:match "^(.-)`(.*)$"
    it("is reported at its place: " .. case[1]:gsub("%s+", " "), function()
      local line, column = select(2, before:gsub("\n", "")) + 1, #before:match "[^\n]*$" + 1
      local first, shown, caret = message_for(before .. after):match "^([^\n]*)\n([^\n]*)\n([^\n]*)$"
      assert.equal(("in.ll:%d:%d: error: "):format(line, column), first:match "^.-error: ")
      assert.matches(case[2], first, 1, true)
      assert.equal((before:match "[^\n]*$" .. after:match "[^\n]*"):gsub("%c", "?"), shown)
      assert.equal((" "):rep(column - 1) .. "^", caret)
    end)
  end

  it("is bad for LLVM too #unsanitized", function()
    for _, case in ipairs(CASES) do
      local _, _, status = shell.run({ "llvm-as-22", "--disable-output" }, (case[1]:gsub("`", "")))
      assert(status ~= 0, case[1])
    end
  end)

  it("has its caret lined up after tabs and wide characters, and no carriage return", function()
    assert.equal("in.ll:2:21: error: '@h' is not defined\n\t@\"é\" = global ptr @h\n\t                  ^",
      message_for('\r\n\t@"é" = global ptr @h\r\n'))
  end)

  it("is shown only around the place, on a very long line", function()
    local message = message_for("!0 = !{" .. ("null, "):rep(10000) .. "!1" .. (", null"):rep(10000) .. "}")
    local shown, caret = message:match "^in.ll:1:60008: [^\n]*\n([^\n]*)\n( *)%^$"
    assert.equal("!1", shown:sub(#caret + 1, #caret + 2))
    assert.is_true(#shown < 500)
  end)

  it("gives the first function's error on any number of threads", function()
    local text = ""
    for index = 1, 200 do
      text = text .. ("define i8 @f%d() { ret i8 %s }\n"):format(index, index > 90 and "%x" or 0)
    end
    assert.matches("^in.ll:91:", message_for(text, { jobs = 1 }))
    assert.equal(message_for(text, { jobs = 1 }), message_for(text, { jobs = 6 }))
  end)

  it("gives the first function's error although some later bodies are read sooner", function()
    local first = "define i8 @first() { ret i8 %x }\n"
    local large = "define i8 @large() {" .. (" add i8 1, 2"):rep(10000) .. " call void @large(i8 1, ? }\n"
    local addressed = "define ptr @addressed() { ret ptr blockaddress(@absent, %b) }\n"
    for jobs = 1, 2 do
      assert.matches("^in.ll:1:29: error: '%%x' is not defined", message_for(first .. large, { jobs = jobs }))
      assert.matches("^in.ll:1:29: error: '%%x' is not defined", message_for(first .. addressed, { jobs = jobs }))
      assert.matches("^in.ll:1:120045: error: expected a type", message_for(large .. addressed, { jobs = jobs }))
    end
  end)

  it("includes a local wrapped as metadata where the wrapping would be lost", function()
    for _, call in ipairs { "(...) @llvm.g(metadata i32 %x)", '@llvm.g() [ "a"(metadata i32 %x) ]' } do
      assert.matches("only to a parameter of that type", message_for(in_function("call void " .. call)), 1, true)
    end
  end)

  it("names llvm-dis if it is bitcode", function()
    assert.matches("^in.ll:1:1: error: .*llvm%-dis", message_for(shell.output({ "llvm-as-22" }, "")))
  end)

  it("is never worse than an error, whatever is cut, swapped or repeated", function()
    math.randomseed(11)
    local accepted = 0
    for round = 1, 4000 do
      local text = samples[round % #samples + 1].text
      local at, from = math.random(#text), math.random(#text)
      local mutated = text:sub(1, at) .. text:sub(from, from + math.random(-1, 12)) .. text:sub(at + math.random(12))
      local is_read, result = pcall(core.parse, round % 10 == 0 and text:sub(1, at) or mutated, "in.ll")
      if is_read then
        accepted = accepted + 1
        local written = tostring(result)
        assert.equal(written, tostring(core.parse(written)))
      else
        assert.matches("^in%.ll:%d+:%d+: error: ", result)
      end
    end
    assert.is_true(accepted > 100 and accepted < 3000)
  end)
end)
