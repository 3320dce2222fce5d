local handles = require "spec.support.handles"
local ir = require "spec.support.ir"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local names, raises = handles.names, handles.raises

describe("a module", function()
  it("lists its definitions, declarations and variables", function()
    local m = mp.parse(handles.diamond)
    assert.equal("pick", names(m:functions()))
    assert.equal("trace", names(m:declarations()))
    assert.equal("counter", names(m:globals()))
    assert.equal(m:functions()(), m:get "pick")
    assert.is_nil(m:get "absent")
  end)

  it("finds globals with odd names, and unnamed ones", function()
    local m = mp.parse '@"a \\22b" = global i8 1\n@0 = global i8 2\n'
    assert.equal(1, m:get 'a "b'.initializer.value)
    assert.equal(2, m:get "@0".initializer.value)
  end)

  it("writes the text that it prints, and reads it back", function()
    local folder <close> = shell.folder()
    local m = mp.parse(handles.diamond)
    m:write(folder / "out.ll")
    assert.equal(tostring(m), shell.read(folder / "out.ll"))
    assert.equal(tostring(m), tostring(mp.read(folder / "out.ll")))
  end)

  it("raises the reader's diagnosis as it is", function()
    local message = raises("error:", mp.parse, "define i32 @f() {\n  ret i32 %x\n}\n", "mine.ll")
    assert.matches("^mine.ll:2:11: error: ", message)
    raises("absent.ll", mp.read, "absent.ll")
    raises("did you mean 'llvm_version'", mp.parse, "", "x", { llvm_verison = 15 })
  end)

  it("takes its LLVM from an option", function()
    assert.equal(22, mp.parse "".llvm_version)
    assert.equal(16, mp.parse("", nil, { llvm_version = 16 }):clone().llvm_version)
    raises("not in 15..22", mp.parse, "", nil, { llvm_version = 3 })
  end)

  it("gives one notice for typed pointers", function()
    local notices = handles.notices(function() mp.parse "declare void @f(i32*, i8*)\n" end)
    assert.equal(1, #notices)
    assert.matches("clang 15 or later", notices[1])
  end)

  it("is independent of its clone", function()
    local m = mp.parse(handles.diamond)
    local clone, text = m:clone(), tostring(m)
    assert.equal(text, tostring(clone))
    clone:get "pick":value "sum".nsw = false
    assert.equal(text, tostring(m))
    assert.not_equal(text, tostring(clone))
  end)

  it("takes a layout only while it is empty", function()
    local m = mp.module "demo"
    m.triple, m.data_layout = "powerpc-unknown-linux-gnu", "E-p:32:32-i64:64-n32"
    assert.same({ true, 4, { 32 } }, { m.is_big_endian, m:type "ptr".size, m.native_widths })
    m:add_global("g", "i8")
    raises("before anything is added", function() m.data_layout = "e" end)
    local reread = mp.parse(tostring(m))
    assert.same({ m.triple, m.data_layout }, { reread.triple, reread.data_layout })
  end)

  it("is kept alive by any handle, and is collected without one", function()
    local weak = setmetatable({ mp.parse(handles.diamond) }, { __mode = "v" })
    local kept = { weak[1]:get "pick":value "sum" }
    collectgarbage()
    assert.equal("%sum = add nsw i32 %a, %b", tostring(kept[1]))
    kept[1] = nil
    collectgarbage()
    assert.is_nil(weak[1])
  end)

  it("tells the collector its size, so dropped modules do not pile up", function()
    local text = ('@g = constant [1000000 x i8] c"%s"\n'):format(("x"):rep(1000000))
    collectgarbage()
    local start = collectgarbage "count"
    local alive = setmetatable({}, { __mode = "k" })
    for _ = 1, 150 do
      alive[mp.parse(text)] = true
    end
    local count = 0
    for _ in pairs(alive) do
      count = count + 1
    end
    assert.is_true(count < start / 400 + 30)
  end)
end)

describe("types", function()
  local m = mp.parse 'target datalayout = "e-i64:64"\n%pair = type { i8, i64 }\n'

  it("are one object each, and know their layout", function()
    local pair = m:type "%pair"
    assert.equal(pair.members[2], m:type "i64")
    assert.same({ "struct", 16, 8, { 0, 8 } }, { pair.kind, pair.size, pair.align, pair.offsets })
    local odd = m:type "i17"
    assert.same({ "integer", 17, 3, 4 }, { odd.kind, odd.width, odd.store_size, odd.size })
    assert.is_nil(m:type "<vscale x 2 x i8>".size)
    local signature = m:type "float (ptr addrspace(3), ...)"
    assert.same({ "float", 3, true }, { signature.result.kind, signature.params[1].address_space, signature.is_vararg })
  end)

  it("are made from others", function()
    assert.equal("[3 x <4 x half>]", tostring(m:type "half":vector(4):array(3)))
    assert.equal(m:type "<{ i8, ptr }>", m:struct({ "i8", "ptr" }, { packed = true }))
    assert.equal("[2 x %pair]", tostring(m:type("[2 x " .. m:type "%pair" .. "]")))
    m:add_global("list", m:struct({ "i32", "ptr" }, { name = "a node" }), { initializer = { 1, "null" } })
    assert.matches('%%"a node" = type { i32, ptr }', ir.through_llvm(tostring(m)))
    raises("not free", m.struct, m, {}, { name = "pair" })
    assert.has_error(function() m:type "void":array(2) end)
  end)
end)

describe("constants", function()
  local m = mp.module()

  it("come from numbers, booleans, lists and spellings", function()
    assert.equal(m:constant("i8", 255), m:constant "i8 -1")
    assert.same({ -1, 255 }, { m:constant("i8", 255).value, m:constant("i8", -1).unsigned_value })
    assert.is_true(m:constant("i1", true).value)
    assert.equal(0.5, m:constant("float", 0.5).value)
    assert.equal(m:constant "half 0xH3E00", m:constant("half", 1.5))
    assert.equal(7, m:constant("<2 x i32>", 7).value)
    assert.equal(2, m:constant("{ i8, [2 x i16] }", { 0, { 1, 2 } }).parts[2].parts[2].value)
    assert.is_true(m:constant("ptr", "poison").is_poison)
    assert.equal("a\n\0", m:string "a\n".string)
  end)

  it("must fit their type", function()
    raises("256 does not fit in i8", m.constant, m, "i8", 256)
    raises("expected integer", m.constant, m, "i8", 1.5)
    raises("expected ptr, got a number", m.constant, m, "ptr", 0)
    raises("does not have 1 parts", m.constant, m, "[2 x i8]", { 1 })
  end)
end)
