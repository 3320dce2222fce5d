local ir = require "spec.support.ir"
local mp = require "moonpass"

local PRELUDE = [[
  @g = global i32 0
  declare void @unknown(ptr)
  declare i32 @personality(...)
]]

local function infer(text, version)
  local m = mp.parse(PRELUDE .. text, { llvm_version = version })
  mp.pipeline "infer-attributes,infer-module-attributes":run(m)
  return m:get "f", m
end

local function attributes_of(body, version)
  local f = infer("define void @f(ptr %p) {\n%a = alloca i32\n" .. body .. "\nret void\n}", version)
  return table.concat(f:attributes(), " "), table.concat(f.args[1]:attributes(), " ")
end

describe("infer-attributes", function()
  it("states which memory a function touches", function()
    for body, memory in pairs {
      ["store i32 0, ptr %a"] = "none",
      ["load i32, ptr %p"] = "argmem: read",
      ["%v = load i32, ptr @g\nstore i32 %v, ptr %p"] = "read, argmem: write, inaccessiblemem: none",
      ["%q = load ptr, ptr @g\nstore i32 0, ptr %q"] = "readwrite, argmem: write, inaccessiblemem: none",
    } do
      local expected = ("memory(%s) nounwind nofree willreturn"):format(memory)
      assert.are.equal(expected, (attributes_of(body)))
    end
  end)

  it("states nothing that an unknown call, a volatile access or a loop could break", function()
    assert.are.same({ "", "" }, { attributes_of "call void @unknown(ptr %p)" })
    assert.are.same({ "nounwind", "" }, { attributes_of "load volatile i32, ptr %p" })
    local waiting = "br label %l\nl:\n%c = load i1, ptr %p\nbr i1 %c, label %l, label %e\ne:"
    assert.is_nil(attributes_of(waiting):find "willreturn")
  end)

  it("states what happens to a pointer parameter", function()
    local reading = "%q = getelementptr i8, ptr %p, i64 1\nload i8, ptr %q"
    assert.are.equal("captures(none) readonly", select(2, attributes_of(reading)))
    assert.are.equal("captures(none)", select(2, attributes_of "store i8 0, ptr %p"))
    assert.are.equal("", select(2, attributes_of "store ptr %p, ptr @g"))
  end)

  it("spells them for the module's LLVM", function()
    assert.are.same({ "readonly argmemonly nounwind nofree willreturn", "nocapture readonly" },
      { attributes_of("load i32, ptr %p", 15) })
  end)

  it("trusts no definition that the linker may replace", function()
    for _, linkage in ipairs { "weak", "linkonce_odr", "available_externally" } do
      assert.are.same({}, infer("define " .. linkage .. " void @f() { ret void }"):attributes())
    end
  end)

  it("trusts no body to which hooks are yet to be added", function()
    for _, hook in ipairs { '"instrument-function-entry"="enter"', '"instrument-function-exit"="leave"' } do
      assert.are.same({ hook }, infer("define void @f() " .. hook .. " { ret void }"):attributes())
    end
  end)

  it("counts the variable arguments that a musttail call passes on", function()
    local f = infer [[
      declare void @scan(i32, ...) memory(argmem: write)
      define void @f(i32 %n, ...) {
        musttail call void (i32, ...) @scan(i32 %n, ...)
        ret void
      }]]
    assert.matches("memory(argmem: write)", table.concat(f:attributes(), " "), 1, true)
  end)

  it("sees through recursion, and what a recursive call is handed", function()
    local f, m = infer [[
      define void @f(ptr %p) { store i8 0, ptr %p  call void @h()  ret void }
      define void @h() { call void @f(ptr @g)  ret void }]]
    assert.are.same({ "memory(write, inaccessiblemem: none)", "nounwind", "nofree" }, f:attributes())
    ir.through_llvm(tostring(m))
  end)

  it("calls a function nounwind only if its pads catch everything", function()
    local text = [[
      define void @f() personality ptr @personality {
        invoke void @unknown(ptr null) to label %%done unwind label %%pad
      pad:
        %%e = landingpad { ptr, i32 } %s
        ret void
      done:
        ret void
      }]]
    assert.is_true(infer(text:format "catch ptr null"):has_attribute "nounwind")
    assert.is_false(infer(text:format "catch ptr @g"):has_attribute "nounwind")
  end)

  it("covers a target's own memory, which is not inaccessiblemem", function()
    local f = infer [[
      declare void @mode() memory(target_mem0: write)
      define void @f() {
        call void @mode()
        ret void
      }]]
    assert.are.same({ "memory(write)" }, f:attributes())
  end)
end)
