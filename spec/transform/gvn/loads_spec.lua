local gvn = require "spec.support.gvn"
local ir = require "spec.support.ir"

local function f(body, before)
  local text = "%s\ndefine i32 @f(i32 %%a, i64 %%i, ptr %%p, ptr %%q) {\n%s\nret i32 %%r\n}"
  return gvn.optimize(text:format(before or "", body))
end

local function result(body, before)
  return f(body, before):match "ret i32 (%S+)$"
end

describe("load forwarding", function()
  it("takes a stored value, also as another type", function()
    assert.equal("%a", result "store i32 %a, ptr %p\n%r = load i32, ptr %p")
    assert.equal("1065353216", result "store float 1.0, ptr %p\n%r = load i32, ptr %p")
  end)

  it("takes part of an earlier load, unless poison in other bytes could have spoiled it", function()
    local function loads(wide, narrow, offset, metadata)
      return ir.count(f(([[
        %%wide = load %s, ptr %%p%s
        %%at = getelementptr i8, ptr %%p, i64 %d
        %%part = load %s, ptr %%at
        store %s %%wide, ptr %%q
        %%r = call i32 @use(%s %%part)]]):format(wide, metadata or "", offset, narrow, wide, narrow),
        ("declare i32 @use(%s)"):format(narrow)), "load")
    end
    for _, case in ipairs {
      { "i64", "float", 0 }, { "i64", "i32", 4 }, { "i64", "<2 x i32>", 0 }, { "<4 x i16>", "i32", 1 },
      { "<2 x i32>", "i16", 4 }, { "{ i32, i32 }", "i8", 4 }, { "<vscale x 2 x i64>", "<vscale x 4 x i32>", 0 },
    } do
      assert.equal(2, loads(table.unpack(case)), table.concat(case, " "))
      assert.equal(1, loads(case[1], case[2], case[3], ", !noundef !{}"), table.concat(case, " "))
    end
    for _, case in ipairs {
      { "i32", "float", 0 }, { "<4 x i16>", "i32", 2 }, { "<4 x i32>", "<2 x float>", 4 }, { "{ i8, i32 }", "i32", 4 },
      { "<vscale x 4 x i32>", "<vscale x 2 x i64>", 0 },
    } do
      assert.equal(1, loads(table.unpack(case)), table.concat(case, " "))
    end
  end)

  it("reads a memset, within its length", function()
    local fill = [[
      call void @llvm.memset.p0.i64(ptr %%p, i8 1, i64 8, i1 false)
      %%at = getelementptr i8, ptr %%p, i64 %d
      %%r = load i32, ptr %%at]]
    assert.equal("16843009", result(fill:format(4)))
    assert.equal("%r", result(fill:format(5)))
  end)

  it("reads a copy of a constant, and not of a variable", function()
    local copy = [[
      call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @table, i64 8, i1 false)
      %at = getelementptr i8, ptr %p, i64 4
      %r = load i32, ptr %at]]
    assert.equal("20", result(copy, "@table = constant [2 x i32] [i32 10, i32 20]"))
    assert.equal("%r", result(copy, "@table = global [2 x i32] [i32 10, i32 20]"))
  end)

  it("finds zero in memory from calloc", function()
    assert.equal("0", result("%m = call ptr @calloc(i64 1, i64 4)\n%r = load i32, ptr %m",
      "declare ptr @calloc(i64, i64)"))
  end)

  it("trusts an invariant group across a call", function()
    assert.equal("%a", result([[
      store i32 %a, ptr %p, !invariant.group !{}
      call void @clobber()
      %r = load i32, ptr %p, !invariant.group !{}]], "declare void @clobber()"))
  end)

  it("walks past any number of other stores", function()
    local stores = {}
    for index = 1, 2000 do
      stores[index] = ("%%s%d = getelementptr i32, ptr %%p, i64 %d\nstore i32 0, ptr %%s%d"):format(index, index, index)
    end
    assert.equal("%a", result(("store i32 %%a, ptr %%p\n%s\n%%r = load i32, ptr %%p"):format(table.concat(stores,
      "\n"))))
  end)

  it("keeps volatile and ordered loads, and gives an atomic load no plain value", function()
    for _, load in ipairs {
      "load volatile i32, ptr %p", "load atomic i32, ptr %p acquire, align 4",
      "load atomic i32, ptr %p unordered, align 4",
    } do
      assert.equal("%r", result("store i32 %a, ptr %p\n%r = " .. load))
    end
  end)
end)

describe("loads across blocks", function()
  it("become a phi of what each path stored, with no insertion", function()
    local body, counters = gvn.optimize(gvn.diamond {
      left = "store i32 %a, ptr %p", right = "store i32 %b, ptr %p",
      join = "call void @may_exit()\n%r = load i32, ptr %p\nret i32 %r",
    }, { should_insert = gvn.never })
    assert.matches("%r = phi i32 [ %a, %left ], [ %b, %right ]", body, 1, true)
    assert.same({ 0, 1, 1 }, { counters.inserted, counters.phis_inserted, counters.loads_eliminated })
  end)

  it("have their addresses translated through phis", function()
    local _, _, m = gvn.optimize(gvn.diamond {
      left = "%field = getelementptr i8, ptr %p, i64 4\nstore i32 %a, ptr %field",
      join = [[
        %base = phi ptr [ %p, %left ], [ %q, %right ]
        %at = getelementptr i32, ptr %base, i64 1
        %r = load i32, ptr %at
        ret i32 %r]],
    })
    assert.same({ "getelementptr load", "phi" }, { gvn.opcodes(m, "right"), gvn.opcodes(m, "join") })
  end)

  it("carry a stored value into the next iteration", function()
    local _, _, m = gvn.optimize [[
      define void @f(ptr %p) {
      entry:
        br label %loop
      loop:
        %i = phi i64 [ 0, %entry ], [ %next, %loop ]
        %at = getelementptr i32, ptr %p, i64 %i
        %old = load i32, ptr %at
        %next = add i64 %i, 1
        %after = getelementptr i32, ptr %p, i64 %next
        %new = mul i32 %old, 3
        store i32 %new, ptr %after
        %more = icmp ult i64 %next, 3
        br i1 %more, label %loop, label %done
      done:
        ret void
      }]]
    assert.equal("load", gvn.opcodes(m, "entry"))
    assert.not_matches("load", gvn.opcodes(m, "loop"))
  end)

  it("are repeated in a loop only after what may write them", function()
    local _, _, m = gvn.optimize [[
      declare void @clobber()
      define i32 @f(ptr %p, i8 %n) {
      entry:
        br label %head
      head:
        %i = phi i8 [ 0, %entry ], [ %next, %latch ]
        %x = load i32, ptr %p
        %more = icmp ult i8 %i, %n
        br i1 %more, label %body, label %done
      body:
        %rare = icmp eq i32 %x, 7
        br i1 %rare, label %slow, label %latch
      slow:
        call void @clobber()
        br label %latch
      latch:
        %next = add i8 %i, 1
        br label %head
      done:
        ret i32 %x
      }]]
    assert.same({ "load", "phi phi icmp", "call load" },
      { gvn.opcodes(m, "entry"), gvn.opcodes(m, "head"), gvn.opcodes(m, "slow") })
  end)
end)
