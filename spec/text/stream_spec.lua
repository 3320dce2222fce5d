local ir = require "spec.support.ir"
local mp = require "moonpass"
local samples = require "spec.text.samples"
local shell = require "spec.support.shell"

local PASSES = "sroa,instcombine,simplifycfg,gvn-pre"
-- Enough for the file to be mapped rather than copied.
local FILLER = ("; " .. ("-"):rep(1021) .. "\n"):rep(300)

-- Optimizes a file in place, body by body, and requires the text that a whole module in memory gives.
local function streamed(text)
  local folder <close> = shell.folder()
  local expected = ir.optimize(PASSES, text)
  for jobs = 1, 3 do
    local path = shell.write(folder / "in.ll", (jobs > 1 and FILLER or "") .. text)
    mp.pipeline(PASSES):run_file(path, path, { jobs = jobs })
    assert.equal(expected, shell.read(path))
  end
  return expected
end

describe("a stream of bodies", function()
  for _, index in ipairs { 1, 2, 3, 4, 5, 7 } do
    it("gives the usual text for " .. samples[index].name, function()
      assert.matches("define ", streamed(samples[index].text))
    end)
  end

  it("numbers a block as it ends up, wherever its address is loaded or named", function()
    local text = streamed [[
      @table = constant ptr blockaddress(@target, %4)
      define ptr @loads() {
        %address = load ptr, ptr @table
        ret ptr %address
      }
      define void @target(ptr %0) {
        %2 = alloca i32
        %3 = alloca i32
        indirectbr ptr %0, [label %4, label %5]
      4:
        store i8 1, ptr %0
        ret void
      5:
        ret void
      }
      define ptr @names() { ret ptr blockaddress(@target, %5) }]]
    assert.equal("ret ptr blockaddress(@target, %2)", ir.body(text, "loads"))
    assert.equal("ret ptr blockaddress(@target, %3)", ir.body(text, "names"))
  end)

  it("declares the text's own intrinsics before those that passes add", function()
    local text = streamed [[
      define i8 @f(i8 %a, i8 %b) {
        call void @llvm.trap()
        %less = icmp slt i8 %a, %b
        %least = select i1 %less, i8 %a, i8 %b
        ret i8 %least
      }
      !llvm.ident = !{!0}
      !0 = !{!"clang version 19.1.0"}]]
    assert.matches("declare void @llvm%.trap.*declare i8 @llvm%.smin%.i8", text)
  end)

  it("keeps debug intrinsics as calls, and declares one that a pass has made", function()
    local text = streamed [[
      declare void @llvm.dbg.declare(metadata, metadata, metadata)
      define i32 @f(i32 %x) !dbg !1 {
        %slot = alloca i32
        call void @llvm.dbg.declare(metadata ptr %slot, metadata !2, metadata !DIExpression()), !dbg !3
        store i32 %x, ptr %slot
        %y = load i32, ptr %slot
        ret i32 %y
      }
      !0 = !DIBasicType(name: "int", size: 32)
      !1 = distinct !DISubprogram(name: "f")
      !2 = !DILocalVariable(name: "v", scope: !1, type: !0)
      !3 = !DILocation(line: 1, scope: !1)]]
    assert.matches("call void @llvm.dbg.value(metadata i32 %x,", text, 1, true)
    assert.equal(1, ir.count(text, "declare void @llvm%.dbg%.value"))
  end)

  it("writes nothing if a late body is bad", function()
    local folder <close> = shell.folder()
    local input = shell.write(folder / "in.ll", "define void @a() { ret void }\ndefine i8 @b() { ret i8 %x }")
    local output = shell.write(folder / "out.ll", "old")
    local _, message = pcall(function() mp.pipeline(PASSES):run_file(input, output) end)
    assert.matches("in.ll:2:25: error: ", message, 1, true)
    assert.equal("old", shell.read(output))
  end)

  it("refuses an input that is cut short or rewritten on the way, and keeps the old output", function()
    local folder <close> = shell.folder()
    local text = "define i8 @a() { ret i8 0 }\n" .. FILLER .. "@late = global i8 0\n"
    for _, later in ipairs { "", text:upper() .. " " } do
      collectgarbage() -- An earlier module may still hold the one mapping.
      local input, output = shell.write(folder / "in.ll", text), shell.write(folder / "out.ll", "old")
      local options = { before_write = function() shell.write(input, later) end }
      local _, message = pcall(function() mp.pipeline(PASSES):run_file(input, output, options) end)
      assert.equal(input .. ": error: it changed while it was being read", message)
      assert.equal("old", shell.read(output))
    end
  end)

  it("reads a file that ends exactly at the end of a page", function()
    local text = "define i8 @f() { ret i8 1 }"
    assert.matches("ret i8 1", streamed((" "):rep(4096 - #text) .. text))
  end)
end)
