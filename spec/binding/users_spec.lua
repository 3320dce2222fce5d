local handles = require "spec.support.handles"
local mp = require "moonpass"

local text = [[
@a = global i32 0
@b = global i32 0
@table = global [1 x ptr] [ptr @a]
define internal i32 @get() {
  %x = load i32, ptr @a
  ret i32 %x
}
define i32 @main(i1 %c) {
entry:
  %y = call i32 @get()
  br i1 %c, label %one, label %two
one:
  ret i32 7
two:
  %z = add i32 %y, 7
  ret i32 %z
}
]]

-- Each user as the name of the global that it is, or is in.
local function holders(value)
  local names = {}
  for user in value:users() do
    names[#names + 1] = (user.func or user).name
  end
  table.sort(names)
  return table.concat(names, " ")
end

describe("the users of a global", function()
  local edits = {
    function(m) m:get "main":value "z":set_operand(2, "ptrtoint (ptr @b to i32)") end,
    function(m) mp.builder(m:get "main".entry.terminator):store(1, m:get "a") end,
    function(m) m:add_global("p", "ptr", { initializer = m:get "b" }) end,
    function(m) m:get "table".initializer = { m:get "b" } end,
    function(m) m:get "get":clone "copy" end,
    function(m) m:get "main":value "y":inline() end,
    function(m) m:get "get":erase() end,
    function(m) m:get "a":replace_with(m:get "b") end,
    function(m) m:get "b":replace_with(m:get "a") end,
    function(m) mp.pipeline "O1":run(m) end,
  }

  it("follow each kind of edit", function()
    local m = mp.parse(text)
    assert.equal("get table", holders(m:get "a"))
    for index, edit in ipairs(edits) do
      edit(m)
      local fresh = m:clone()
      for _, name in ipairs { "a", "b" } do
        assert.equal(holders(fresh:get(name)), holders(m:get(name)), ("@%s after edit %d"):format(name, index))
      end
    end
  end)

  it("keep it from being erased, however late they came", function()
    local m = mp.parse(text)
    assert.equal("", holders(m:get "b"))
    m:get "get":value "x".pointer = m:get "b"
    handles.raises("still has users", function() m:get "b":erase() end)
  end)
end)

describe("the users of", function()
  it("a constant are the instructions that have it as an operand", function()
    assert.equal("main main", holders(mp.parse(text):constant "i32 7"))
  end)

  it("a block are the terminators that lead to it, and can be redirected", function()
    local f = mp.parse(text):get "main"
    assert.equal(f.entry.terminator, f:block "one":users()())
    f:block "one":replace_with(f:block "two")
    assert.is_nil(f:block "one":users()())
    assert.equal("main", holders(f:block "two"))
    assert.is_true(f:verify())
  end)
end)

describe("a call's bundles", function()
  it("can be built, and copied from another call", function()
    local m = mp.parse(text)
    local f = m:get "main"
    local at = mp.builder(f.entry.terminator)
    local call = at:call(m:get "get", {}, { bundles = { { tag = "deopt", f:value "y", "i8 1" }, { tag = 'a"b' } } })
    local expected = 'call i32 @get() [ "deopt"(i32 %y, i8 1), "a\\22b"() ]'
    assert.equal("%0 = " .. expected, "" .. call)
    assert.equal("%1 = " .. expected, tostring(at:call(call.callee, call.args, { bundles = call.bundles })))
    at:intrinsic("assume", { true }, { bundles = { { tag = "nonnull", m:get "a" } } })
    assert.matches('assume%(i1 true%) %[ "nonnull"%(ptr @a%) %]', tostring(m:clone()))
    handles.raises("tag", function() at:call(call.callee, {}, { bundles = { { 1 } } }) end)
  end)
end)
