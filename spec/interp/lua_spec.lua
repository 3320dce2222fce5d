local mp = require "moonpass"

local TEXT = [[
@calls = global i32 0
declare i32 @ask(ptr, double)
define i32 @max(i32 %a, i32 %b) {
entry:
  %greater = icmp sgt i32 %a, %b
  br i1 %greater, label %done, label %other
other:
  br label %done
done:
  %r = phi i32 [ %a, %entry ], [ %b, %other ]
  ret i32 %r
}
define { i1, <2 x float>, i128 } @same({ i1, <2 x float>, i128 } %x) {
  ret { i1, <2 x float>, i128 } %x
}
define i32 @swaps(i32 %n) {
entry:
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %a, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %a
}
define i32 @depth(i32 %n) {
  %last = icmp eq i32 %n, 0
  br i1 %last, label %stop, label %on
on:
  %less = sub i32 %n, 1
  %below = call i32 @depth(i32 %less)
  %r = add i32 %below, 1
  ret i32 %r
stop:
  ret i32 0
}
define i32 @divide(i32 %x) {
  %q = sdiv i32 1, %x
  ret i32 %q
}
define i32 @outer(ptr %p) {
  %old = atomicrmw add ptr @calls, i32 1 seq_cst
  %x = call i32 @ask(ptr %p, double 0.5)
  %r = call i32 @divide(i32 %x)
  ret i32 %r
}
]]

describe("running IR from Lua", function()
  local m
  before_each(function() m = mp.parse(TEXT) end)

  local function with_ask(ask) return mp.interpreter(m, { externals = { ask = ask } }) end

  it("calls a function", function()
    assert.are.equal(7, m:get "max":run(3, 7))
    assert.are.equal(-1, m:get "max":run(0xffffffff, "-5"))
    assert.are.same({ 2, 1 }, { m:get "swaps":run(3), m:get "swaps":run(4) })
  end)

  it("converts values both ways", function()
    local value = { true, { 0.5, mp.poison }, "-170141183460469231731687303715884105728" }
    assert.are.same(value, m:get "same":run(value))
    local undefined = m:get "same":run(mp.undef)
    assert.are.equal(mp.undef, undefined[2][1])
    assert.are.equal("poison undef", tostring(mp.poison) .. " " .. tostring(mp.undef))
  end)

  it("refuses wrong arguments", function()
    assert.error_matches(function() m:get "max":run(1) end, "@max takes 2 arguments, and was given 1")
    assert.error_matches(function() m:get "max":run(1, 1 << 40) end, "bad argument #2")
    assert.error_matches(function() m:get "max":run(1, 0.5) end, "bad argument #2")
    assert.error_matches(function() m:get "same":run { true } end, "needs a list of 3 values")
    assert.error_matches(function() mp.interpreter(m):run "mx" end, "did you mean 'max'")
    assert.error_matches(function() mp.interpreter(m, { max_step = 1 }) end, "did you mean 'max_steps'")
  end)

  it("refuses a function that is not finished", function()
    local f = m:define("open", "i32", {})
    f:add_block "entry"
    assert.error_matches(function() f:run() end, "terminator")
  end)

  it("counts instructions by opcode", function()
    local interpreter = mp.interpreter(m)
    interpreter:run("swaps", 9)
    local counts = interpreter.counts
    assert.are.same({ 62, 30, 11, 10, 0 }, { interpreter.steps, counts.phi, counts.br, counts.add, counts.load })
  end)

  it("recurses as deep as its memory allows, and stops at its limits", function()
    assert.are.equal(100000, m:get "depth":run(100000))
    assert.matches("needs more than 65536 bytes", mp.interpreter(m, { max_memory = 65536 }):try("depth", -1).text)
    local outcome = mp.interpreter(m, { max_steps = 1000 }):try("swaps", -1)
    assert.are.equal("limit", outcome.status)
    assert.matches("more than 1000 steps", outcome.text)
  end)

  it("reports undefined behaviour with its instruction and its callers", function()
    local outcome = with_ask(function() return 0 end):try("outer", 0)
    assert.are.equal("undefined", outcome.status)
    assert.are.equal(m:get "divide":value "q", outcome.instruction)
    assert.are.equal("undefined behaviour: a division by zero\n  in @divide: %q = sdiv i32 1, %x\n"
      .. "  from @outer: %r = call i32 @divide(i32 %x)", outcome.text)
    assert.error_matches(function() m:get "divide":run(0) end, "a division by zero")
  end)

  it("lets Lua be an external function and use the memory, which lasts", function()
    local interpreter, seen
    interpreter = with_ask(function(address, number)
      seen = { interpreter:read(address), number }
      interpreter:write(address, "J")
      return -1
    end)
    local text = interpreter:allocate "hello"
    assert.are.equal(-1, interpreter:run("outer", text))
    assert.are.same({ "hello", 0.5 }, seen)
    assert.are.equal("Jel", interpreter:read(text, 3))
    interpreter:store(m:get "calls", "i32", 40)
    interpreter:run("outer", "another")
    assert.are.equal(41, interpreter:load(m:get "calls", "i32"))
    assert.error_matches(function() interpreter:read(text, 7) end, "of an object of 6 bytes")
  end)

  it("survives what an external function does wrong", function()
    local interpreter, ask
    interpreter = with_ask(function() return ask() end)
    for expected, wrong in pairs {
      ["its own"] = function() error "its own error" end,
      ["must return a value of type i32"] = function() end,
      ["already running"] = function() return interpreter:run("max", 1, 2) end,
      ["read%-only"] = function() m:get "divide":erase_body() end,
    } do
      ask = wrong
      assert.error_matches(function() interpreter:run("outer", 0) end, expected)
    end
    assert.are.equal(2, interpreter:run("max", 1, 2))
  end)

  it("does not walk the countless parts of a type of no size", function()
    local types = { "%t0 = type [65536 x [65536 x {}]]" }
    for depth = 1, 60 do
      types[#types + 1] = ("%%t%d = type { %%t%d, %%t%d }"):format(depth, depth - 1, depth - 1)
    end
    local f = mp.parse(table.concat(types, "\n") .. "\ndefine %t60 @f() { ret %t60 undef }"):get "f"
    assert.are.same({}, f:run())
    assert.are.equal(100, mp.compare(f, f.module:clone():get "f").compared)
  end)

  it("counts constants against the memory limit, for one run", function()
    local interpreter = mp.interpreter(mp.parse [[
      define i8 @small() { %r = extractelement <15000 x i8> splat (i8 1), i32 0 ret i8 %r }
      define i8 @large() { %r = extractelement <60000 x i8> splat (i8 1), i32 0 ret i8 %r }]], { max_memory = 1 << 20 })
    assert.are.equal("limit", interpreter:try "large".status)
    assert.are.same({ 1, 1 }, { interpreter:run "small", interpreter:run "small" })
  end)

  it("sees edits between runs", function()
    local interpreter = mp.interpreter(m)
    assert.are.equal(1, interpreter:run("divide", 1))
    m:get "divide":value "q":set_operand(1, 8)
    assert.are.equal(8, interpreter:run("divide", 1))
  end)
end)
