local gvn = require "spec.support.gvn"
local ir = require "spec.support.ir"
local mp = require "moonpass"

local function computed(name, operation)
  return ("%%%s = %s\ncall void @use(i32 %%%s)"):format(name, operation or "add i32 %a, %b", name)
end

local RETURNS_SUM = "%r = add i32 %a, %b\nret i32 %r"

local function loop(header, latch)
  return ([[
    declare void @use(i32) memory(inaccessiblemem: readwrite) nounwind willreturn
    define i32 @f(i32 %%a, i32 %%b, i8 %%n) {
    entry:
      br label %%head
    head:
      %%i = phi i8 [ 0, %%entry ], [ %%next, %%latch ]
      %s
      %%more = icmp ult i8 %%i, %%n
      br i1 %%more, label %%latch, label %%done
    latch:
      %s
      %%next = add i8 %%i, 1
      br label %%head
    done:
      ret i32 0
    }]]):format(header, latch)
end

describe("insertion", function()
  it("computes a value in the predecessor that lacks it", function()
    local _, counters, m = gvn.optimize(gvn.diamond { left = computed "x", join = RETURNS_SUM })
    assert.same({ "add", "phi" }, { gvn.opcodes(m, "right"), gvn.opcodes(m, "join") })
    assert.same({ 1, 1, 1 }, { counters.inserted, counters.phis_inserted, counters.eliminated })
  end)

  it("is not done by gvn", function()
    local text = gvn.diamond { left = computed "x", join = RETURNS_SUM }
    assert.equal(ir.optimize("", text), (ir.optimize("gvn", text)))
  end)

  it("removes a long chain through a phi, missing in several predecessors, in one run", function()
    local function chain(prefix, start)
      local lines = { ("%%%s0 = mul i32 %s, %%b"):format(prefix, start) }
      for step = 1, 100 do
        lines[step + 1] = ("%%%s%d = mul i32 %%%s%d, %%%s%d"):format(prefix, step, prefix, step - 1, prefix, step - 1)
      end
      return table.concat(lines, "\n")
    end
    local _, counters, m = gvn.optimize(([[
      define i32 @f(i32 %%a, i32 %%b, i2 %%way, ptr %%p) {
      entry:
        switch i2 %%way, label %%has [ i2 0, label %%join  i2 1, label %%lacks  i2 2, label %%join ]
      has:
        %s
        store i32 %%x100, ptr %%p
        br label %%join
      lacks:
        br label %%join
      join:
        %%v = phi i32 [ %%a, %%has ], [ %%b, %%lacks ], [ 5, %%entry ], [ 5, %%entry ]
        %s
        ret i32 %%y100
      }]]):format(chain("x", "%a"), chain("y", "%v")))
    assert.equal("phi", gvn.opcodes(m, "join"))
    assert.same({ 202, 1, 1 }, { counters.inserted, counters.phis_inserted, counters.edges_split })
  end)

  it("moves out of a loop what every iteration computes, and nothing else", function()
    local _, _, m = gvn.optimize(loop("%x = udiv i32 %a, %b\n" .. computed("y", "add i32 %x, 1"),
      computed("z", "mul i32 %a, %b")))
    assert.same({ "udiv add", "mul call add" }, { gvn.opcodes(m, "entry"), gvn.opcodes(m, "latch") })
  end)

  it("makes no new induction variable", function()
    local body, counters = gvn.optimize(loop(computed("x", "zext i8 %i to i32"), ""))
    assert.equal(1, ir.count(body, "phi"))
    assert.equal(1, counters.refused_induction)
  end)

  it("hoists what all successors compute, unless told not to", function()
    local text = gvn.diamond { left = computed "x", right = computed "y", join = "ret i32 0" }
    local body, counters, m = gvn.optimize(text)
    assert.same({ "add", 1, 1 }, { gvn.opcodes(m, "entry"), ir.count(body, "add"), counters.hoisted })
    assert.equal(2, ir.count(gvn.optimize(text, { hoist = false }), "add"))
  end)

  it("adds nothing to a path that would not compute the value", function()
    local _, counters = gvn.optimize(gvn.diamond {
      left = computed "x",
      join = "%t = icmp ult i32 %a, 9\nbr i1 %t, label %use, label %skip\nskip:\nret i32 0\nuse:\n" .. RETURNS_SUM,
    })
    assert.equal(0, counters.inserted + counters.unused_insertions)
  end)

  it("stops at its budget, and still removes full redundancies", function()
    local text = gvn.diamond { left = computed "x" .. "\n" .. computed "y", join = RETURNS_SUM }
    local _, counters = gvn.optimize(text, { budget = 0 })
    assert.same({ 0, 1 }, { counters.inserted, counters.eliminated })
  end)

  it("leaves nothing to do for a second run", function()
    local _, _, m = gvn.optimize(gvn.diamond { left = computed "x", join = RETURNS_SUM })
    assert.is_false(select(2, ir.optimize("gvn-pre<hoist=false>", tostring(m))).changed)
  end)
end)

describe("insertion on awkward edges", function()
  local function with_edge(terminator, extra)
    return gvn.optimize(([[
      declare void @use(i32) memory(inaccessiblemem: readwrite) nounwind willreturn
      declare i32 @may_throw()
      declare i32 @personality(...)
      define i32 @f(i1 %%c, i32 %%a, i32 %%b, ptr %%target) personality ptr @personality {
      entry:
        br i1 %%c, label %%left, label %%right
      left:
        %s
        br label %%join
      right:
        %s
      join:
        %s
      elsewhere:
        %s
        ret i32 0
      }]]):format(computed "x", terminator, RETURNS_SUM, extra or ""))
  end

  it("splits the normal edge of an invoke", function()
    local body, counters = with_edge("invoke i32 @may_throw() to label %join unwind label %elsewhere",
      "landingpad i8 cleanup")
    assert.equal(1, counters.edges_split)
    assert.matches("invoke.*add", body)
  end)

  it("splits the edge of a callbr", function()
    local body, counters = with_edge 'callbr void asm "", "!i"() to label %elsewhere [label %join]'
    assert.equal(1, counters.edges_split)
    assert.matches("callbr.*add", body)
  end)

  it("refuses the edge of an indirectbr", function()
    local _, counters = with_edge "indirectbr ptr %target, [label %join, label %elsewhere]"
    assert.same({ 0, 1 }, { counters.inserted, counters.refused_edge })
  end)

  it("handles an irreducible loop that never ends", function()
    local _, counters = gvn.optimize(([[
      declare void @use(i32) memory(inaccessiblemem: readwrite) nounwind willreturn
      define void @f(i1 %%c, i32 %%a, i32 %%b) {
      entry:
        br i1 %%c, label %%one, label %%two
      one:
        %%i = phi i32 [ 0, %%entry ], [ %%j, %%two ]
        %%next = add i32 %%i, 1
        %s
        br label %%two
      two:
        %%j = phi i32 [ 0, %%entry ], [ %%next, %%one ]
        %s
        call void @use(i32 %%j)
        br label %%one
      }]]):format(computed "x", computed "y"))
    assert.is_true(counters.eliminated > 0)
    assert.equal(0, counters.refused_budget)
  end)
end)

describe("a loop that tests at its top", function()
  local function top_tested(bound)
    return ([[
      define i32 @f(ptr %%p, i32 %%a, i8 %%n) {
      entry:
        br label %%head
      head:
        %%i = phi i8 [ 0, %%entry ], [ %%next, %%body ]
        %%sum = phi i32 [ 0, %%entry ], [ %%more, %%body ]
        %%goes_on = icmp slt i8 %%i, %s
        br i1 %%goes_on, label %%body, label %%done
      body:
        %%read = load i32, ptr %%p
        %%share = udiv i32 %%read, %%a
        %%more = add i32 %%sum, %%share
        %%next = add i8 %%i, 1
        br label %%head
      done:
        ret i32 %%sum
      }]]):format(bound)
  end

  it("gives up its invariants behind a copy of the test", function()
    local _, counters, m = gvn.optimize(top_tested "%n", { should_rotate = gvn.always })
    assert.same({ "icmp", "phi phi add add icmp" }, { gvn.opcodes(m, "entry"), gvn.opcodes(m, "body") })
    assert.same({ 1, 2 }, { counters.loops_rotated, counters.inserted })
  end)

  it("needs no copy of a test that is sure to pass", function()
    local _, _, m = gvn.optimize(top_tested "10", { should_rotate = gvn.always })
    assert.equal("load udiv", gvn.opcodes(m, "entry"))
  end)

  it("is rotated by default, but not by gvn", function()
    for passes, rotated in pairs { ["gvn-pre"] = 1, gvn = 0 } do
      assert.equal(rotated, mp.pipeline(passes):run(mp.parse(top_tested "%n")).passes[1].counters.loops_rotated or 0)
    end
  end)

  it("keeps them if the policy declines", function()
    local _, _, m = gvn.optimize(top_tested "%n")
    assert.equal("load udiv add add", gvn.opcodes(m, "body"))
  end)
end)
