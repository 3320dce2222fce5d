local core = require "moonpass.core"
local ir = require "spec.support.ir"
local lists = require "spec.support.lists"
local mp = require "moonpass"
local samples = require "spec.text.samples"
local shell = require "spec.support.shell"

-- The core gives no notice about typed pointers.
local function rewritten(text, options)
  return tostring(core.parse(text, "sample", options))
end

-- The order of a phi's entries is not kept.
local function as_llvm_sees(text)
  return (ir.through_llvm(text):gsub("( = phi [^%[\n]*)%[ ([^\n]*) %]", function(start, list)
    local entries = lists.matches(list .. " ], [ ", "(.-) %], %[ ")
    table.sort(entries)
    return start .. table.concat(entries, " | ")
  end))
end

-- Applies `change` to what is outside strings and comments.
local function between_tokens(text, change)
  local pieces, at = {}, 1
  while at <= #text do
    local stop = text:find('[";]', at) or #text + 1
    local hidden = text:match('^"[^"]*"', stop) or text:match("^;[^\n]*", stop) or ""
    pieces[#pieces + 1] = change(text:sub(at, stop - 1)) .. hidden
    at = stop + #hidden
  end
  return table.concat(pieces)
end

describe("reading and writing", function()
  for _, sample in ipairs(samples) do
    describe(sample.name, function()
      local written

      setup(function() written = rewritten(sample.text) end)

      it("means the same to LLVM", function()
        assert.equal(as_llvm_sees(sample.text), as_llvm_sees(written))
      end)

      it("gives text that comes back unchanged", function()
        assert.equal(written, rewritten(written))
      end)

      it("is not affected by line ends, a byte order mark, tabs, comments or threads", function()
        assert.equal(written, rewritten((sample.text:gsub("\n", "\r\n"))))
        assert.equal(written, rewritten("\xEF\xBB\xBF" .. sample.text:gsub("\n$", "")))
        for _, gap in ipairs { "\t", "   ", "\n\n", " /* \" } ; ) **/ ", ' ; "{(\n' } do
          local plain = sample.text:gsub("/%*.-%*/", "")
          local spaced = between_tokens(plain, function(part) return part:gsub(" +", gap) end)
          assert.equal(written, rewritten(spaced))
        end
        assert.equal(written, rewritten(sample.text, { jobs = 5 }))
      end)
    end)
  end

  it("writes what LLVM printed byte for byte, less its comments and empty lines", function()
    local function bare(text)
      return (text:gsub("\n; [^\n]*", ""):gsub(" +; No predecessors!", ""):gsub("\n+", "\n"):gsub("^\n", ""))
    end
    for _, sample in ipairs { samples[4], samples[5] } do
      local printed = ir.through_llvm(sample.text)
      assert.equal(bare(printed), bare(rewritten(printed)))
    end
  end)

  it("reads an empty text as an empty module", function()
    assert.equal("", rewritten "")
    assert.equal("", rewritten "; nothing\n\n")
  end)

  it("allows a gap after the '!' of a reference, a string or a tuple", function()
    local text = [[
      @g = global i8 0, !note !0
      define i1 @f(ptr %p) !note !0 {
        %v = load i8, ptr %p, !range !1, !note !{!0, !"a ! b"}
        %c = icmp ult i8 %v, 9
        ret i1 %c, !dbg !2
      }
      !named = !{!0}
      !0 = !{!0, !"a", !{}}
      !1 = !{i8 3, i8 4}
      !2 = !DILocation(line: 1, scope: !3)
      !3 = distinct !DISubprogram(name: "f")]]
    for _, gap in ipairs { " ", "\n", " /* */ " } do
      local spaced = text:gsub('!([%d"{])', "!" .. gap .. "%1")
      assert.equal(rewritten(text), rewritten(spaced))
      assert.matches("ret i1 true", (ir.optimize("instcombine", spaced)))
    end
  end)

  it("reads a DIArgList of constants anywhere, and drops the bundles of a debug intrinsic", function()
    local text = [[
      declare void @llvm.dbg.value(metadata, metadata, metadata)
      declare void @llvm.other(metadata)
      define void @f(i8 %x) {
        call void @llvm.other(metadata !DIArgList(i8 1, ptr @f))
        call void @llvm.dbg.value(metadata i8 %x, metadata !0, metadata !DIExpression()) [ "tag"(i8 %x) ]
        ret void
      }
      !named = !{!0}
      !0 = !{!DIArgList(i8 2)}]]
    assert.not_matches("tag", rewritten(text))
    assert.equal(as_llvm_sees(text), as_llvm_sees(rewritten(text)))
  end)

  it("closes gaps in the numbers of locals", function()
    local text = rewritten "define i8 @f(i8 %4) {\n9:\n  %4000000000 = add i8 %4, 1\n  ret i8 %4000000000\n}"
    assert.equal("define i8 @f(i8 %0) {\n  %2 = add i8 %0, 1\n  ret i8 %2\n}\n", text)
  end)

  it("follows a block whose address is taken when its number changes", function()
    local text = ir.optimize("dce", [[
      @label = global ptr blockaddress(@f, %3)
      define void @f(ptr %0) {
        %2 = add i32 1, 2
        indirectbr ptr %0, [label %3]
      3:
        ret void, !note !{ptr blockaddress(@f, %3)}
      }
      !0 = !{!"blockaddress(@f, %3)", ptr blockaddress ( @"f",%3 )}]])
    assert.matches("global ptr blockaddress(@f, %2)", text, 1, true)
    assert.matches("!note !{ptr blockaddress(@f, %2)}", text, 1, true)
    assert.matches('!0 = !{!"blockaddress(@f, %3)", ptr blockaddress(@f, %2)}', text, 1, true)
    assert.matches("\n2:\n", text, 1, true)
  end)

  it("carries attributes, nodes and fields that it does not know", function()
    local text = [[
declare void @f() #0

attributes #0 = { futuristic(a: 1, b) nounwind }

!0 = !DIFuture(when: 2099, what: !1)
!1 = !DIBasicType(name: "int", colour: DW_COLOUR_red)

^0 = module: (path: "a;b", hash: (0, 0, 0, 0, 0))
^1 = flags: 8
]]
    assert.equal(text, rewritten(text))
  end)

  it("keeps an unknown attribute inside a group when its set is edited", function()
    local m = mp.parse "declare void @f() #0\nattributes #0 = { futuristic(1) nounwind }"
    m:get("f"):add_attribute "cold"
    assert.same({ "futuristic(1)", "nounwind", "cold" }, m:get("f"):attributes())
    local attributes = mp.parse(tostring(m)):get("f"):attributes()
    table.sort(attributes)
    assert.same({ "cold", "futuristic(1)", "nounwind" }, attributes)
  end)

  it("keeps the constant expressions that only older releases have", function()
    local address = "i64 ptrtoint (ptr @g to i64)"
    local text = ("@g = global i64 select (i1 icmp ult (%s, i64 9), i64 mul nsw (%s, i64 3), i64 zext (i1 fcmp oeq "
      .. "(double sitofp (%s to double), double 1.000000e+00) to i64))\n"):format(address, address, address)
      .. "@v = global ptr getelementptr inbounds ({ [4 x ptr] }, ptr @g, i32 0, inrange i32 0, i32 2)\n"
    assert.equal(text, rewritten(text))
  end)

  it("gives the same bytes on any number of threads", function()
    local lines = {}
    for index = 1, 3000 do
      lines[index] = ("define i32 @f%d(i32 %%x) {\n  %%y = call noundef i32 @f%d(i32 noundef %d), !n !%d\n"
        .. "  %%z = call i32 @llvm.umax.i32(i32 %%y, i32 %%x)\n  ret i32 %%z\n}\n!%d = !{i32 %d}\n")
        :format(index, index % 3000 + 1, index, index, index, index)
    end
    local folder <close> = shell.folder()
    local function through_file(jobs)
      mp.parse(table.concat(lines), "many", { jobs = jobs }):write(folder / "out.ll", { jobs = jobs })
      return shell.read(folder / "out.ll")
    end
    local alone = through_file(1)
    assert.equal(3000, ir.count(alone, "define "))
    assert.equal(alone, through_file(2))
    assert.equal(alone, through_file(7))
  end)
end)

describe("floating-point constants", function()
  local function globals(count, make)
    local lines = {}
    for index = 1, count do
      lines[index] = ("@g%d = global %s\n"):format(index, make(index))
    end
    return table.concat(lines)
  end

  it("keep their exact values", function()
    math.randomseed(7)
    local text = globals(3000, function(index)
      local kind = index % 5
      if kind == 0 then return ("double 0x%016X"):format(math.random(0)) end
      if kind == 1 then
        return ("double %d.%de%d"):format(math.random(-9, 9), math.random(99999), math.random(-330, 310))
      end
      if kind == 2 then return ("double %d.%d%d"):format(math.random(1 << 40), math.random(1 << 60), index) end
      if kind == 3 then
        local single = string.unpack("<f", string.pack("<I4", math.random(0, 0x7f7fffff) >> math.random(0, 16)))
        return ("float 0x%016X"):format((string.unpack("<i8", string.pack("<d", single))))
      end
      return ("half %.24f"):format(math.random(-2047, 2047) * 2.0 ^ math.random(-24, 5))
    end)
    local next_expected = ir.through_llvm(text):gmatch "[^\n]+"
    for line in ir.through_llvm(rewritten(text)):gmatch "[^\n]+" do
      assert.equal(next_expected(), line)
    end
    assert.is_nil(next_expected())
  end)

  it("are written in decimal if six digits are exact", function()
    for written, spelled in pairs {
      ["double 1.5"] = "double 1.500000e+00",
      ["double -0.0"] = "double -0.000000e+00",
      ["double 0.1e-299"] = "double 1.000000e-300",
      ["double 1234567.0"] = "double 0x4132D68700000000",
      ["float 0x3FB99999A0000000"] = "float 0x3FB99999A0000000",
      ["half 1.0"] = "half 0xH3C00",
    } do
      assert.equal("@g = global " .. spelled .. "\n", rewritten("@g = global " .. written))
    end
  end)

  it("round by every digit, however many there are", function()
    local halfway = "9007199254740993." .. ("0"):rep(2000)
    assert.equal("@g = global double 0x4340000000000000\n", rewritten("@g = global double " .. halfway))
    assert.equal("@g = global double 0x4340000000000001\n", rewritten("@g = global double " .. halfway .. "1"))
  end)
end)
