local gvn = require "spec.support.gvn"
local ir = require "spec.support.ir"

local function f(body, declarations)
  return gvn.optimize(("define i32 @f(i32 %%a, i32 %%b, i1 %%c, ptr %%p, ptr %%q) {\nentry:\n%s\n}\n%s"):format(body,
    declarations or ""))
end

describe("value numbering", function()
  it("commutes operands, swaps predicates and simplifies", function()
    assert.equal("entry:\nret i32 0", (f [[
      %x = add i32 %a, %b
      %y = add i32 %b, %a
      %less = icmp slt i32 %x, %a
      %more = icmp sgt i32 %a, %y
      %differ = xor i1 %less, %more
      %r = zext i1 %differ to i32
      ret i32 %r]]))
  end)

  it("does not commute a subtraction", function()
    assert.equal(2, ir.count(f "%x = sub i32 %a, %b\n%y = sub i32 %b, %a\n%r = or i32 %x, %y\nret i32 %r", "sub"))
  end)

  it("numbers constant offsets by their bytes", function()
    assert.equal("entry:\nret i32 1", (f [[
      %x = getelementptr { i32, i32, i32 }, ptr %p, i64 0, i32 2
      %y = getelementptr i16, ptr %p, i64 4
      %same = icmp eq ptr %x, %y
      %r = zext i1 %same to i32
      ret i32 %r]]))
  end)

  it("numbers an index by its stride", function()
    assert.equal("entry:\nret i32 1", (f [[
      %x = getelementptr { [8 x i32] }, ptr %p, i64 0, i32 0, i32 %a
      %y = getelementptr float, ptr %p, i32 %a
      %same = icmp eq ptr %x, %y
      %r = zext i1 %same to i32
      ret i32 %r]]))
  end)

  it("takes a sum from the operation that reports its overflow", function()
    local body = f [[
      %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
      %x = extractvalue { i32, i1 } %pair, 0
      %y = add i32 %b, %a
      %r = mul i32 %x, %y
      ret i32 %r]]
    assert.matches("mul i32 %x, %x", body, 1, true)
  end)

  it("unites equal phis, and loop variables that change alike", function()
    local body = f [[
      br label %loop
    loop:
      %i = phi i32 [ %a, %entry ], [ %i.next, %loop ]
      %j = phi i32 [ %a, %entry ], [ %j.next, %loop ]
      %k = phi i32 [ %a, %entry ], [ %k.next, %loop ]
      %i.next = lshr i32 %i, 1
      %j.next = lshr i32 %j, 1
      %k.next = lshr i32 %k, 2
      %more = icmp ne i32 %j.next, 0
      br i1 %more, label %loop, label %done
    done:
      %r = add i32 %i, %k
      ret i32 %r]]
    assert.equal(2, ir.count(body, "phi"))
  end)

  for _, case in ipairs {
    { "reads no memory", "memory(none)", "store i32 1, ptr %q", 1 },
    { "reads memory that has not changed", "memory(read)", "", 1 },
    { "reads memory that has changed", "memory(read)", "store i32 1, ptr %q", 2 },
    { "cannot read what has changed", "memory(argmem: read)", "store i32 1, ptr %own", 1 },
    { "writes", "memory(argmem: readwrite)", "", 2 },
    { "must not be merged", "memory(none) nomerge", "", 2 },
  } do
    it(("leaves %d of two calls if the callee %s"):format(case[4], case[1]), function()
      local body = f(([[
        %%own = alloca i32
        %%x = call i32 @g(ptr %%p)
        %s
        %%y = call i32 @g(ptr %%p)
        %%r = add i32 %%x, %%y
        ret i32 %%r]]):format(case[3]), "declare i32 @g(ptr) " .. case[2])
      assert.equal(case[4], ir.count(body, "@g"))
    end)
  end

  it("shares a call across a loop unless the loop writes what an argument points to", function()
    for written, calls in pairs { ["%own"] = 1, ["%q"] = 2 } do
      local body = f(([[
        %%own = alloca i32
        %%x = call i32 @g(ptr %%p)
        br label %%loop
      loop:
        %%old = atomicrmw add ptr %s, i32 1 monotonic
        br i1 %%c, label %%loop, label %%done
      done:
        %%y = call i32 @g(ptr %%p)
        %%r = add i32 %%x, %%y
        ret i32 %%r]]):format(written), "declare i32 @g(ptr) memory(argmem: read)")
      assert.equal(calls, ir.count(body, "@g"))
    end
  end)

  for way, branch in pairs {
    ["a loop"] = "%again = icmp eq i32 %a, %b\nbr i1 %again, label %writes, label %done",
    ["a branch"] = "br label %done",
  } do
    it(("shares a call that reads any memory across %s, unless it can see a store there"):format(way), function()
      for written, calls in pairs { ["%own"] = 1, ["%passed"] = 2, ["%q"] = 2 } do
        local body = f(([[
          %%own = alloca i32
          %%passed = alloca i32
          %%x = call i32 @g(ptr %%passed)
          br i1 %%c, label %%writes, label %%done
        writes:
          store i32 %%x, ptr %s
          %s
        done:
          %%y = call i32 @g(ptr %%passed)
          %%r = add i32 %%x, %%y
          ret i32 %%r]]):format(written, branch), "declare i32 @g(ptr captures(none)) memory(read)")
        assert.equal(calls, ir.count(body, "@g"), written)
      end
    end)
  end

  it("joins calls of a phi's operands, past stores that they cannot see", function()
    local body = gvn.optimize(gvn.diamond {
      before = "declare i32 @g(i32) memory(read) nounwind willreturn",
      entry = "%own = alloca i32",
      left = "%x = call i32 @g(i32 %a)\nstore i32 %x, ptr %own",
      right = "%y = call i32 @g(i32 %b)\nstore i32 %y, ptr %own",
      join = "%m = phi i32 [ %a, %left ], [ %b, %right ]\n%r = call i32 @g(i32 %m)\nret i32 %r",
    }, { should_insert = gvn.never })
    assert.equal(2, ir.count(body, "@g"))
  end)

  it("shares a convergent call only within a block", function()
    local call = "call i32 @lanes()"
    local body = gvn.optimize(gvn.diamond {
      before = "declare i32 @lanes() convergent memory(none) nounwind willreturn",
      left = ("%%x = %s\n%%y = %s\ncall void @use(i32 %%x)\ncall void @use(i32 %%y)"):format(call, call),
      right = ("%%z = %s\ncall void @use(i32 %%z)"):format(call),
      join = ("%%r = %s\nret i32 %%r"):format(call),
    })
    assert.equal(3, ir.count(body, "@lanes"))
  end)
end)

describe("equalities", function()
  local function guarded(guard, use)
    return f(("%s\nyes:\n%s\nret i32 %%r\nno:\nret i32 %%a"):format(guard, use)):match "yes:\n(.-)\nno:"
  end

  local function branch(condition)
    return condition .. "\nbr i1 %t, label %yes, label %no"
  end

  it("follow from a branch, through conjunctions", function()
    local guard = branch "%e = icmp eq i32 %a, 5\n%t = select i1 %c, i1 %e, i1 false"
    assert.equal("ret i32 10", guarded(guard, "%x = add i32 %a, %a\n%r = select i1 %c, i32 %x, i32 %b"))
  end)

  it("follow from a switch", function()
    assert.equal("ret i32 8", guarded("switch i32 %a, label %no [ i32 7, label %yes ]", "%r = add i32 %a, 1"))
  end)

  it("do not follow from two cases with one target", function()
    local guard = "switch i32 %a, label %no [ i32 7, label %yes  i32 8, label %yes ]"
    assert.equal("%r = add i32 %a, 1\nret i32 %r", guarded(guard, "%r = add i32 %a, 1"))
  end)

  it("follow from an assume, for what comes after it", function()
    local body = f [[
      store i32 %a, ptr %p
      %t = icmp eq i32 %a, 3
      call void @llvm.assume(i1 %t)
      ret i32 %a]]
    assert.matches("store i32 %%a.*ret i32 3", body)
  end)

  it("decide the opposite comparison", function()
    assert.equal("ret i32 0",
      guarded(branch "%t = icmp ult i32 %a, %b", "%u = icmp ule i32 %b, %a\n%r = zext i1 %u to i32"))
  end)

  it("do not turn a float zero into the other", function()
    local guard = branch "%x = bitcast i32 %a to float\n%t = fcmp oeq float %x, 0.0"
    assert.matches("fneg float %x", guarded(guard, "%n = fneg float %x\n%r = bitcast float %n to i32"), 1, true)
  end)

  it("fold constant branches, and what their dead blocks fed", function()
    assert.equal("entry:\nret i32 %a", (f [[
      %t = icmp eq i32 %b, %b
      br i1 %t, label %join, label %dead
    dead:
      store i32 1, ptr %p
      br label %join
    join:
      %r = phi i32 [ %a, %entry ], [ %b, %dead ]
      ret i32 %r]]))
  end)
end)
