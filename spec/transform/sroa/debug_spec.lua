local ir = require "spec.support.ir"
local shell = require "spec.support.shell"

local SOURCE = [[
struct point { int x; char tag; long y; };
void consume(long);
long walk(int steps) {
  struct point p = { 1, 'p', 2 };
  for (int i = 0; i < steps; i++) p.y += p.x++;
  consume(p.x);
  return p.y;
}
]]

local function compile(clang, level)
  return shell.output({ clang, level, "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-xc", "-", "-o-" },
    SOURCE)
end

local function code_of(text)
  return (ir.body(shell.output({ "opt-22", "-S", "--strip-debug" }, text), "walk"):gsub(", ![^\n]*", ""))
end

-- The expressions of the records of one kind that describe a variable.
local function expressions(text, kind, name)
  local node, found = text:match('(!%d+) = !DILocalVariable%(name: "' .. name .. '"'), {}
  for expression in text:gmatch("#dbg_" .. kind .. "%([^\n]-, " .. node .. ", !DIExpression(%b())") do
    found[expression] = true
  end
  return found
end

describe("sroa with debug information", function()
  local inputs = {
    { "records", function() return compile("clang-22", "-g") end },
    { "intrinsics", function() return compile("clang-15", "-g") end },
    { "tracked assignments", function()
      return shell.output({ "opt-22", "-S", "-passes=declare-to-assign" }, compile("clang-22", "-g"))
    end },
  }
  for _, input in ipairs(inputs) do
    it("keeps variables visible, given " .. input[1], function()
      local before = input[2]()
      local after = ir.optimize("sroa", before)
      local output, errors = shell.run({ "opt-22", "-S" }, after)
      assert.equal("", errors)
      local values = expressions(output, "value", "p")
      for _, fragment in ipairs { "0, 32", "32, 32", "64, 64" } do
        assert.is_true(values["(DW_OP_LLVM_fragment, " .. fragment .. ")"], fragment)
      end
      assert.same({ ["()"] = true }, expressions(output, "value", "i"))
      assert.matches("= phi [^\n]*\n%s*#dbg_value%(i%d+ %%", output)
      assert.equal(before:find "#dbg_" == nil, after:find "#dbg_" == nil)
    end)
  end

  it("changes the code alike with and without it", function()
    assert.equal(code_of(ir.optimize("sroa", compile("clang-22", "-g0"))),
      code_of(ir.optimize("sroa", compile("clang-22", "-g"))))
  end)

  it("declares a part that stays in memory, and gives a value that is the whole variable no fragment", function()
    local after = ir.optimize("sroa", [[
define i32 @f(i32 %x) !dbg !3 {
  %a = alloca { i32, i32, i32 }
    #dbg_declare(ptr %a, !4, !DIExpression(), !8)
    #dbg_declare(ptr %a, !6, !DIExpression(DW_OP_plus_uconst, 8), !8)
  %second = getelementptr i8, ptr %a, i64 4
  %third = getelementptr i8, ptr %a, i64 8
  store volatile i32 %x, ptr %second
  store i32 %x, ptr %third
  %v = load i32, ptr %third
  ret i32 %v
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "wide", scope: !3, type: !5)
!5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "last", scope: !3, type: !9)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocation(line: 1, scope: !3)
!9 = !DIDerivedType(tag: DW_TAG_typedef, name: "number", baseType: !7)
]])
    assert.same({ ["(DW_OP_LLVM_fragment, 32, 32)"] = true }, expressions(after, "declare", "wide"))
    assert.same({}, expressions(after, "value", "wide"))
    assert.same({ ["()"] = true }, expressions(after, "value", "last"))
  end)
end)
