local gvn = require "spec.support.gvn"
local mp = require "moonpass"

describe("mp.value_numbers", function()
  local text = gvn.diamond {
    entry = "%zero = sub i32 %a, %a",
    left = "%x = add i32 %a, %b\n%again = add i32 %b, %a",
    join = "%v = phi i32 [ %a, %left ], [ 7, %right ]\n%sum = add i32 %v, %b\n%r = mul i32 %sum, %sum\nret i32 %r",
  }
  local m = mp.parse(text)
  local f = m:get "f"
  local view = mp.value_numbers(f)

  local function described(numbers)
    local texts = {}
    for index, number in ipairs(numbers) do
      texts[index] = view:describe(number)
    end
    return texts
  end

  local function name(value)
    return "v" .. view:number(f:value(value))
  end

  it("leaves the function as it is", function()
    assert.equal(tostring(mp.parse(text)), tostring(m))
  end)

  it("gives equal values equal numbers, and a constant as itself", function()
    assert.equal(view:number(f:value "x"), view:number(f:value "again"))
    assert.not_equal(view:number(f:value "x"), view:number(f:value "sum"))
    assert.equal("i32 0", tostring(view:number(f:value "zero")))
  end)

  it("finds leaders by dominance", function()
    assert.equal(f:value "x", view:leader(f:value "again", f:block "left"))
    assert.is_nil(view:leader(f:value "again", f:block "right"))
    assert.same({ 5, 6 }, { #view:available(f.entry), #view:available(f:block "left") })
  end)

  it("translates what is anticipated through phis", function()
    local sum = view:number(f:value "sum")
    assert.same({ sum, view:number(f:value "r") }, view:anticipated(f:block "join"))
    assert.same(view:anticipated(f:block "join"), view:generated(f:block "join"))
    assert.equal(view:number(f:value "x"), view:anticipated(f:block "left", "end")[1])
    assert.equal(("add %s, 7"):format(name "b"), described(view:anticipated(f:block "right"))[1])
    assert.same({}, view:anticipated(f.entry, "end"))
  end)

  it("lists the temporaries", function()
    local temporaries = view:temporaries(f:block "join")
    assert.same({ 1, "v" }, { #temporaries, temporaries[1].name })
  end)

  it("cannot be changed through its results", function()
    view:anticipated(f:block "join")[1] = nil
    assert.equal(2, #view:anticipated(f:block "join"))
  end)

  it("says what is wrong with an argument", function()
    assert.error_matches(function() view:available(f) end, "reachable block")
    assert.error_matches(function() view:anticipated(f.entry, "ned") end, "end")
    assert.error_matches(function() mp.value_numbers(m:get "use") end, "use")
  end)
end)
