local mp = require "moonpass"
local ir = require "spec.support.ir"

local function parse(body, parameters)
  local m = mp.parse(("define i32 @f(i1 %%c, i32 %%a, i32 %%b%s) {\n%s\n}"):format(parameters or "", body))
  local f = m:get "f"
  local blocks = setmetatable({}, { __index = function(_, name) return f:block(name) end })
  return f, mp.ssa_updater(f, "i32", "x"), blocks, f.args[2], f.args[3]
end

local function diamond(entry, join)
  return "entry: " .. (entry or "") .. "\nbr i1 %c, label %left, label %right\n"
    .. "left: br label %join\nright: br label %join\njoin: " .. (join or "ret i32 0")
end

local LOOP = [[
entry: br label %head
head: br i1 %c, label %body, label %done
body: br i1 %c, label %set, label %latch
set: br label %latch
latch: br label %head
done: ret i32 0
]]

describe("the SSA updater", function()
  it("joins two definitions with a named phi, which it reports", function()
    local f, x, at, a, b = parse(diamond())
    x:define(at.left, a)
    x:define(at.right, b)
    assert.is_true(x:has_value(at.left))
    x:rewrite_use(at.join.terminator, 1)
    assert.same({ f:value "x" }, x.inserted_phis)
    assert.is_false(x:has_value(at.join))
    assert.same({ 3, 7 }, { f:run(true, 3, 7), (f:run(false, 3, 7)) })
  end)

  it("tells a block's start from its end", function()
    local _, x, at, a, b = parse(diamond())
    x:define(at.entry, a)
    x:define(at.left, b)
    assert.equal(a, x:value_at_start(at.left))
    assert.equal(b, x:value_at_end(at.left))
    assert.equal(a, x:value_at_end(at.right))
    assert.equal("undef", x:value_at_start(at.entry).ref)
  end)

  it("gives a use the definition in its block only if that is above it", function()
    local f, x, at, a = parse "entry: br label %next\nnext:\n%v = add i32 0, 1\n%w = add i32 0, 2\nret i32 %w"
    x:define(at.entry, a)
    x:define(at.next, f:value "v")
    assert.equal(a, x:rewrite_use(f:value "v", 1))
    assert.equal(f:value "v", x:rewrite_use(f:value "w", 1))
  end)

  it("rewrites a phi's use from its predecessor, on every duplicate edge", function()
    local f, x, at, a, b = parse [[
entry: switch i32 %a, label %join [ i32 1, label %join i32 2, label %other ]
other: br label %join
join:
  %p = phi i32 [ 0, %entry ], [ 0, %entry ], [ 5, %other ]
  ret i32 %p]]
    x:define(at.entry, b)
    x:define(at.join, a)
    for position, incoming in ipairs(f:value "p".incoming) do
      if incoming.block == at.entry then
        x:rewrite_use(f:value "p", position)
        break
      end
    end
    assert.is_true(f.module:verify())
    assert.same({ 9, 9, 5 }, { f:run(true, 0, 9), f:run(true, 1, 9), (f:run(true, 2, 9)) })
  end)

  it("leaves no trivial phi, nor a cycle of them", function()
    local _, x, at, a = parse(LOOP)
    x:define(at.entry, a)
    x:define(at.set, a)
    assert.equal(a, x:value_at_start(at.done))
    assert.same({}, x.inserted_phis)
  end)

  it("leaves none in an irreducible loop", function()
    local _, x, at, a, b = parse [[
entry: br i1 %c, label %side, label %top
side: br label %top
top: br i1 %c, label %one, label %two
one: br i1 %c, label %two, label %done
two: br label %one
done: ret i32 0]]
    x:define(at.entry, a)
    x:define(at.side, b)
    assert.equal(at.top, x:value_at_start(at.done).block)
    assert.equal(1, #x.inserted_phis)
  end)

  it("reuses a cycle of phis", function()
    local f, x, at, a, b = parse(LOOP)
    local again = mp.ssa_updater(f, "i32")
    for _, updater in ipairs { x, again } do
      updater:define(at.entry, a)
      updater:define(at.set, b)
    end
    assert.equal(x:value_at_start(at.done), again:value_at_start(at.done))
    assert.same({ 2, 0 }, { #x.inserted_phis, #again.inserted_phis })
  end)

  it("does not reuse a phi whose flags could make it poison", function()
    local f, _, at = parse(diamond(nil, "%p = phi nnan float [ %y, %left ], [ 0.0, %right ]\nret i32 0"), ", float %y")
    local x = mp.ssa_updater(f, "float")
    x:define(at.left, f.args[4])
    x:define(at.right, 0.0)
    assert.are_not.equal(f:value "p", x:value_at_start(at.join))
  end)

  it("bounds its search among many phis", function()
    local f, _, at = parse(diamond())
    local function join(number)
      local x = mp.ssa_updater(f, "i32")
      x:define(at.left, 0)
      x:define(at.right, number)
      return x:value_at_start(at.join)
    end
    local oldest, newest = join(1), nil
    for number = 2, 1500 do
      newest = join(number)
    end
    assert.equal(newest, join(1500))
    assert.are_not.equal(oldest, join(1))
  end)

  it("gives poison in unreachable code and dead loops", function()
    local _, x, at, a = parse [[
entry: ret i32 0
lone: br label %spin
spin: br i1 %c, label %spin, label %after
after: br label %after
self: br label %self]]
    x:define(at.entry, a)
    for _, name in ipairs { "lone", "spin", "after", "self" } do
      assert.equal("poison", x:value_at_start(at[name]).ref)
    end
    assert.same({}, x.inserted_phis)
  end)

  it("follows a definition that is replaced, or stated again", function()
    local f, x, at, a, b = parse(diamond "%v = add i32 %a, 1")
    x:define(at.entry, f:value "v")
    assert.equal(f:value "v", x:value_at_start(at.join))
    f:value "v":replace_with(b)
    f:value "v":erase()
    assert.equal(b, x:value_at_start(at.join))
    x:define(at.left, a)
    assert.equal("phi", x:value_at_start(at.join).opcode)
    x:define(at.left, b)
    assert.equal(b, x:value_at_start(at.join))
  end)

  it("follows changed edges and erased phis", function()
    local _, x, at, a, b = parse(diamond())
    x:define(at.left, a)
    x:define(at.right, b)
    x:value_at_start(at.join):erase()
    assert.same({}, x.inserted_phis)
    assert.equal("phi", x:value_at_start(at.join).opcode)
    at.right.terminator:erase()
    mp.builder(at.right):br(at.left)
    assert.equal(a, x:value_at_start(at.join))
  end)

  it("gives its own phis their values for an edge that was added since", function()
    local f, x, at, a, b = parse(diamond())
    x:define(at.left, a)
    x:define(at.right, b)
    local phi, third = x:rewrite_use(at.join.terminator, 1), f:add_block "third"
    at.right.terminator:erase()
    mp.builder(at.right):cond_br(f.args[1], at.join, third)
    mp.builder(third):br(at.join)
    x:define(third, 9)
    assert.equal(phi, x:value_at_start(at.join))
    assert.equal(9, f:run(false, 3, 7))
  end)

  it("makes no twin of its phi when a back edge is added", function()
    local f, x, at, a, b = parse(diamond())
    x:define(at.left, a)
    x:define(at.right, b)
    local phi, done = x:value_at_start(at.join), f:add_block "done"
    at.join.terminator:erase()
    mp.builder(at.join):cond_br(f.args[1], at.join, done)
    mp.builder(done):ret(x:value_at_start(done))
    assert.same({ phi }, x.inserted_phis)
    assert.equal(phi, phi.operands[3])
    assert.equal(7, f:run(false, 3, 7))
  end)

  it("walks a long chain of blocks without recursing", function()
    local lines = { "entry: br label %b1" }
    for index = 1, 20000 do
      lines[index + 1] = ("b%d: br i1 %%c, label %%b%d, label %%b%d"):format(index, index, index + 1)
    end
    local _, x, at, a = parse(table.concat(lines, "\n") .. "\nb20001: ret i32 0")
    x:define(at.entry, a)
    assert.equal(a, x:value_at_start(at.b20001))
  end)

  it("does not count a callee among a call's operands", function()
    local f = parse("call void %p(ptr %p)\nret i32 0", ", ptr %p")
    local pointer = mp.ssa_updater(f, "ptr")
    assert.error_matches(function() pointer:rewrite_use(f.entry.first, 2) end, "not in 1..1")
  end)

  it("raises on misuse", function()
    local f, x, at = parse(diamond "%v = add i32 %a, 1")
    local _, _, foreign = parse(diamond())
    local sibling = f.module:define("g", "void", {}):add_block "entry"
    assert.error_matches(function() mp.ssa_updater(f, "void") end, "cannot have the type void")
    assert.error_matches(function() x:define(at.left, f.args[1]) end, "i32")
    assert.error_matches(function() x:define(sibling, 1) end, "belongs to @g, not to @f")
    assert.error_matches(function() x:value_at_end(foreign.join) end, "module")
    assert.error_matches(function() x:rewrite_use(at.entry.terminator, 1) end, "the operand is i1")
    assert.error_matches(function() x:rewrite_use(at.join.terminator, 2) end, "not in 1..1")
    x:define(at.entry, f:value "v")
    f:value "v":erase()
    assert.error_matches(function() x:value_at_end(at.join) end, "erased")
  end)
end)

describe("mp.rewrite_ssa", function()
  it("rewrites several variables, and reuses a phi", function()
    local f, _, at, a, b = parse(diamond(nil,
      "%p = phi i32 [ %a, %left ], [ %b, %right ]\n%d = sub i32 0, 0\nret i32 %d"))
    local phis = mp.rewrite_ssa(f, {
      { type = "i32", definitions = { [at.left] = a, [at.right] = b }, uses = { { f:value "d", 1 } } },
      { type = "i32", name = "y", definitions = { [at.entry] = 1, [at.right] = 2 }, uses = { { f:value "d", 2 } } },
    })
    assert.same({ f:value "y" }, phis)
    assert.matches("sub i32 %%p, %%y", ir.body(tostring(f.module)))
  end)

  it("checks all its input before it changes anything", function()
    local f, _, at, a = parse(diamond())
    local before = tostring(f)
    local good = { type = "i32", definitions = { [at.left] = a }, uses = { { at.join.terminator, 1 } } }
    assert.error_matches(function() mp.rewrite_ssa(f, { good, { type = "i32", uses = {} } }) end, "'definitions'")
    assert.error_matches(function() mp.rewrite_ssa(f, { good, { typ = "i32" } }) end, "did you mean 'type'")
    assert.equal(before, tostring(f))
  end)
end)
