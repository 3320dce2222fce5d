local mp = require "moonpass"
local shell = require "spec.support.shell"

local DECLARATIONS = [[
declare void @llvm.trap()
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)
declare void @llvm.unheard.of(metadata)
declare ptr @take(ptr)
]]

local function llvm_accepts(text)
  return select(3, shell.run({ "opt-22", "-disable-output" }, text)) == 0
end

local function in_function(code) return ("define void @f(ptr %%p) {\n%s\nret void\n}"):format(code) end

describe("an intrinsic", function()
  for place, text in pairs {
    ["an argument"] = in_function "call ptr @take(ptr @llvm.trap)",
    ["a stored value"] = in_function "store ptr @llvm.unheard.of, ptr %p",
    ["a part of an operand"] = in_function "store { i64 } { i64 ptrtoint (ptr @llvm.trap to i64) }, ptr %p",
    ["a part of a callee"] = in_function "call void getelementptr (i8, ptr @llvm.trap, i64 1)()",
    ["a bundle's operand"] = in_function 'call ptr @take(ptr %p) [ "x"(ptr @llvm.trap) ]',
    ["an initializer"] = "@table = global [1 x ptr] [ptr @llvm.trap]",
    ["an alias's target"] = "@other = alias void (), ptr @llvm.trap",
    ["a personality"] = "define void @f() personality ptr @llvm.trap { ret void }",
  } do
    it("cannot be " .. place, function()
      assert.is_false(llvm_accepts(DECLARATIONS .. text))
      assert.matches(":%d+:%d+: error: an intrinsic can only be", select(2, pcall(mp.parse, DECLARATIONS .. text)))
    end)
  end

  it("may be named by metadata and by an attached call", function()
    local text = DECLARATIONS .. in_function [[
      call void @llvm.unheard.of(metadata ptr @llvm.trap)
      call ptr @take(ptr %p) [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ] ]]
    assert.is_true(llvm_accepts(tostring(mp.parse(text))))
  end)

  it("cannot be made a value by a script", function()
    local m = mp.parse(DECLARATIONS .. in_function "call ptr @take(ptr %p)" .. "@g = global ptr @take")
    local call = m:get "f".entry:instructions()()
    assert.error_matches(function() call:set_operand(1, m:get "llvm.trap") end, "an intrinsic can only be called")
    m:get "g".initializer = m:get "llvm.trap"
    assert.matches("@g: an intrinsic can only be called", select(2, m:verify()))
  end)
end)
