-- The known ways in which value numbering and code motion go wrong.
local gvn = require "spec.support.gvn"
local ir = require "spec.support.ir"

local function straight(body, before)
  local text = ("%s\ndefine i32 @f(i32 %%a, i32 %%b, i1 %%c, ptr %%p, ptr %%q) {\n%s\n}"):format(before or "", body)
  return (gvn.optimize(text))
end

local function partial(first, second, before)
  return gvn.optimize(gvn.diamond { before = before, left = first .. "\ncall void @use(i32 %x)",
    join = second .. "\nret i32 %r" })
end

describe("GVN-PRE does not miscompile", function()
  describe("flags on a merged value:", function()
    it("a leader keeps the flags of both", function()
      local body = straight "%x = add nuw nsw i32 %a, %b\n%y = add nuw i32 %a, %b\n%r = mul i32 %x, %y\nret i32 %r"
      assert.matches("%x = add nuw i32", body, 1, true)
    end)

    it("and the call attributes of both", function()
      local body = straight("%x = call range(i32 0, 4) i32 @g()\n%y = call i32 @g()\n%r = mul i32 %x, %y\nret i32 %r",
        "declare i32 @g() memory(none)")
      assert.same({ 1, 0 }, { ir.count(body, "@g"), ir.count(body, "range") })
    end)

    it("an attribute does not commute with its argument", function()
      assert.matches("ret i32 %y", straight [[
        %x = call i32 @llvm.umin.i32(i32 range(i32 0, 10) %a, i32 %b)
        store i32 %x, ptr %p
        %y = call i32 @llvm.umin.i32(i32 range(i32 0, 10) %b, i32 %a)
        ret i32 %y]], 1, true)
    end)

    it("the operands of a phi lose theirs", function()
      local body, counters = partial("%x = add nsw i32 %a, %b", "%r = add i32 %a, %b")
      assert.same({ 1, 0 }, { counters.phis_inserted, ir.count(body, "nsw") })
    end)

    it("and so does what they are computed from, when that alone stays", function()
      local body, counters = gvn.optimize(gvn.diamond {
        left = "%t = add nsw i32 %a, 1\n%x = mul i32 %t, %b\ncall void @use(i32 %x)",
        join = "%v = phi i32 [ %a, %left ], [ %b, %right ]\n%u = add i32 %v, 1\n%r = mul i32 %u, %b\nret i32 %r",
      }, { should_insert = function(candidate) return candidate.opcode == "mul" end })
      assert.same({ 2, 0 }, { counters.inserted, ir.count(body, "nsw") })
    end)

    it("a phi that stands for an overflowing sum may wrap", function()
      local body, counters = partial("%x = add nsw i32 %a, %b",
        "%pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)\n%r = extractvalue { i32, i1 } %pair, 0")
      assert.same({ 1, 0 }, { counters.phis_inserted, ir.count(body, "nsw") })
    end)

    it("a sum that stands for an overflowing one may wrap", function()
      assert.not_matches("nsw", (straight [[
        %x = add nsw i32 %a, %b
        store i32 %x, ptr %p
        %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
        %r = extractvalue { i32, i1 } %pair, 0
        ret i32 %r]]))
    end)
  end)

  it("a select that shields poison: a true 'or' says nothing of its second operand", function()
    assert.matches("yes:\nret i32 %a", straight [[
      %e = icmp eq i32 %a, 5
      %t = select i1 %c, i1 true, i1 %e
      br i1 %t, label %yes, label %no
    yes:
      ret i32 %a
    no:
      ret i32 0]], 1, true)
  end)

  it("undef, which is not poison", function()
    assert.matches("ret i32 undef", straight "%m = alloca i32\n%r = load i32, ptr %m\nret i32 %r")
    local joined = gvn.diamond { join = "%r = phi i32 [ undef, %left ], [ %a, %right ]\nret i32 %r" }
    assert.matches("phi", (gvn.optimize(joined)))
  end)

  it("undef read twice: a freeze is merged and never copied", function()
    assert.equal(1, ir.count(straight "%x = freeze i32 %a\n%y = freeze i32 %a\n%r = mul i32 %x, %y\nret i32 %r",
      "freeze"))
    assert.equal(0, select(2, partial("%x = freeze i32 %a", "%r = freeze i32 %a")).inserted)
  end)

  describe("speculation:", function()
    for name, operation in pairs { division = "udiv i32 %a, %b", load = "load i32, ptr %p" } do
      it("a " .. name .. " moves up, but not past a call that may not return", function()
        assert.equal(1, select(2, partial("%x = " .. operation, "%r = " .. operation)).inserted)
        assert.equal(0, select(2, partial("%x = " .. operation, "call void @may_exit()\n%r = " .. operation)).inserted)
      end)

      it("nor past a volatile store, which may trap", function()
        local device = "store volatile i32 0, ptr @device\n%r = "
        local _, counters = partial("%x = " .. operation, device .. operation, "@device = global i32 0")
        assert.equal(0, counters.inserted)
      end)

      it("nor past a loop that may not end", function()
        local wait = "br label %wait\nwait:\n%t = icmp eq i32 %b, 0\nbr i1 %t, label %wait, label %on\non:\n%r = "
        assert.equal("", gvn.opcodes(select(3, partial("%x = " .. operation, wait .. operation)), "right"))
      end)
    end

    it("nor as the operand of something that may pass", function()
      local _, _, m = partial("%t = udiv i32 %a, %b\n%x = add i32 %t, 1",
        "call void @may_exit()\n%u = udiv i32 %a, %b\n%r = add i32 %u, 1")
      assert.equal("", gvn.opcodes(m, "right"))
    end)
  end)

  describe("metadata on a merged load:", function()
    local facts = ", !range !{i32 0, i32 9}, !unknown !{}"

    it("a leader keeps only what is true of both", function()
      local body = straight("%x = load i32, ptr %p" .. facts
        .. "\n%y = load i32, ptr %p\n%r = mul i32 %x, %y\nret i32 %r")
      assert.same({ 1, 0 }, { ir.count(body, "load"), ir.count(body, "!") })
    end)

    it("and so do the loads of a phi", function()
      local body, counters = partial("%x = load i32, ptr %p" .. facts, "%r = load i32, ptr %p")
      assert.same({ 1, 0 }, { counters.inserted, ir.count(body, "!") })
    end)

    it("an atomic leader keeps its alignment", function()
      local body = straight [[
        %x = load atomic i32, ptr %p unordered, align 4
        %r = load i32, ptr %p, align 1
        ret i32 %r]]
      assert.equal("%x = load atomic i32, ptr %p unordered, align 4\nret i32 %x", body)
    end)

    it("an inserted load claims no alignment from another path", function()
      local body = partial("%x = load i32, ptr %p, align 16", "%r = load i32, ptr %p, align 1")
      assert.matches("right:\n%S+ = load i32, ptr %%p, align 1\n", body)
    end)
  end)

  it("duplicate predecessors", function()
    local body, counters = gvn.optimize [[
      define i32 @f(i32 %a, i32 %b) {
      entry:
        switch i32 %a, label %join [ i32 1, label %join  i32 2, label %other ]
      other:
        br label %join
      join:
        %r = phi i32 [ %a, %entry ], [ %a, %entry ], [ %b, %other ]
        ret i32 %r
      }]]
    assert.equal(2, ir.count(body, "%[ %%a, %%entry %]"))
    assert.equal(0, counters.operands_replaced)
  end)

  it("endianness and odd widths", function()
    local narrow = "store i64 4294967298, ptr %p\n%r = load i32, ptr %p\nret i32 %r"
    assert.matches("ret i32 2", straight(narrow, 'target datalayout = "e"'))
    assert.matches("ret i32 1", straight(narrow, 'target datalayout = "E"'))
    assert.matches("load", straight [[
      %x = trunc i32 %a to i12
      store i12 %x, ptr %p
      %y = load i8, ptr %p
      %r = zext i8 %y to i32
      ret i32 %r]])
  end)

  it("poison across lanes", function()
    local body = straight [[
      %v = insertelement <2 x i32> poison, i32 %a, i32 0
      store <2 x i32> %v, ptr %p
      %r = load i32, ptr %p
      ret i32 %r]]
    assert.not_matches("i64", body:gsub("i64 0", ""))
    assert.not_matches("load", body)
  end)

  it("lost bytes: a copy writes its whole range, padding too", function()
    assert.matches("ret i32 %r", straight [[
      %padding = getelementptr i8, ptr %p, i64 4
      store i32 7, ptr %padding
      call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 16, i1 false)
      %r = load i32, ptr %padding
      ret i32 %r]], 1, true)
  end)

  it("provenance", function()
    assert.matches("load i32, ptr %q", straight [[
      %t = icmp eq ptr %p, %q
      br i1 %t, label %yes, label %no
    yes:
      %r = load i32, ptr %q
      ret i32 %r
    no:
      ret i32 0]], 1, true)
  end)

  describe("stale memory facts:", function()
    it("a store on one path says nothing of the other", function()
      local text = gvn.diamond { left = "store i32 7, ptr %p", join = "%r = load i32, ptr %p\nret i32 %r" }
      assert.matches("join:\n%%r = load", (gvn.optimize(text, { should_insert = gvn.never })))
    end)

    it("a partial overlap clobbers the next iteration", function()
      local _, _, m = gvn.optimize [[
        define i32 @f(ptr %p) {
        entry:
          store i32 0, ptr %p
          br label %loop
        loop:
          %i = phi i64 [ 0, %entry ], [ %next, %loop ]
          %at = getelementptr i8, ptr %p, i64 %i
          %r = load i32, ptr %at, align 1
          %next = add i64 %i, 4
          %after = getelementptr i8, ptr %p, i64 %next
          store i32 1, ptr %after, align 1
          %inside = getelementptr i8, ptr %at, i64 7
          store i8 2, ptr %inside
          %more = icmp ult i64 %next, 8
          br i1 %more, label %loop, label %done
        done:
          ret i32 %r
        }]]
      assert.matches("load", tostring(m))
    end)
  end)

  it("rule loops: rules that undo each other end, since only existing values are taken", function()
    local rules = require "moonpass".rules.parse [[
      rule there: mul %x, 2 => shl %x, 1
      rule back: shl %x, 1 => mul %x, 2]]
    local body = gvn.optimize("define i32 @f(i32 %a) {\n%r = mul i32 %a, 2\nret i32 %r\n}", { rules = rules })
    assert.equal("%r = mul i32 %a, 2\nret i32 %r", body)
  end)

  it("self-replacement, in unreachable code or round a loop", function()
    assert.matches("ret i32 %a", straight [[
    entry:
      br label %loop
    dead:
      %self = getelementptr i8, ptr %self, i64 0
      %x = load i32, ptr %self
      %y = add i32 %y, %x
      br label %loop
    loop:
      %r = phi i32 [ %a, %entry ], [ %y, %dead ], [ %same, %loop ]
      %same = add i32 %r, 0
      br i1 %c, label %loop, label %done
    done:
      ret i32 %same]], 1, true)
  end)

  it("SSA updating: a stored value that is later replaced is followed", function()
    local body = gvn.optimize(gvn.diamond {
      left = "store i32 %a, ptr %p", right = "store i32 %b, ptr %p",
      join = [[
        %x = load i32, ptr %p
        br i1 %c, label %again, label %other
      again:
        store i32 %x, ptr %q
        br label %last
      other:
        store i32 3, ptr %q
        br label %last
      last:
        %r = load i32, ptr %q
        ret i32 %r]],
    })
    assert.same({ 0, 2 }, { ir.count(body, "load"), ir.count(body, "phi") })
  end)

  describe("a promise that only another instruction made:", function()
    -- The left side computes the load's address too, with a flag that would put it one past %a's.
    local function load_after_store(left)
      return gvn.optimize(gvn.diamond {
        entry = "%i = trunc i32 %a to i8",
        left = [[
          %j = add nuw i8 %i, 1
          %wide.j = zext i8 %j to i64
          %g = getelementptr i8, ptr %p, i64 %wide.j
          %wide.i = zext i8 %i to i64
          %h = getelementptr i8, ptr %p, i64 %wide.i
          %next = getelementptr i8, ptr %h, i64 1
          store i8 7, ptr %next
        ]] .. left,
        join = [[
          %k = phi i8 [ %i, %left ], [ 0, %right ]
          %sum = add i8 %k, 1
          %wide = zext i8 %sum to i64
          %address = getelementptr i8, ptr %p, i64 %wide
          %byte = load i8, ptr %address
          %r = zext i8 %byte to i32
          ret i32 %r]],
        before = "declare void @look(ptr) memory(none)",
      })
    end

    it("an address that may be poison does not place a load", function()
      assert.not_matches("[ 7, %left ]", load_after_store "call void @look(ptr %g)", 1, true)
      assert.matches("[ 7, %left ]", load_after_store "call void @look(ptr noundef %g)", 1, true)
    end)

    it("a volatile or atomic load keeps its range to itself", function()
      for _, load in ipairs { "load volatile i32, ptr %p", "load atomic i32, ptr %p monotonic, align 4" } do
        assert.not_matches("[ %x, %left ]", gvn.optimize(gvn.diamond {
          left = "%x = " .. load .. ", !range !{i32 0, i32 2}", right = "store i32 3, ptr %p",
          join = "%r = load i32, ptr %p\nret i32 %r",
        }), 1, true)
      end
    end)

    it("a checked sum with a range on an argument does not stand for the plain sum", function()
      assert.matches("ret i32 %r", straight [[
        %both = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 range(i32 0, 8) %a, i32 %b)
        %x = extractvalue { i32, i1 } %both, 0
        store i32 %x, ptr %p
        %r = add i32 %a, %b
        ret i32 %r]], 1, true)
    end)

    it("a test of a fast result says nothing of the exact one", function()
      assert.not_matches("nsz", straight [[
        %x = bitcast i32 %a to float
        %fast = fdiv nsz float 1.0, %x
        %is = fcmp oeq float %fast, 0x7FF0000000000000
        br i1 %is, label %infinite, label %other
      infinite:
        %exact = fdiv float 1.0, %x
        store float %exact, ptr %p
        ret i32 1
      other:
        ret i32 0]], 1, true)
    end)

    it("a load that moves to the iteration before leaves its alias scope", function()
      local _, counters, m = gvn.optimize [[
        define i32 @f(ptr %p, ptr %q) {
        entry:
          %first = load i32, ptr %p
          br label %loop
        loop:
          %at = phi ptr [ %p, %entry ], [ %next, %loop ]
          call void @llvm.experimental.noalias.scope.decl(metadata !2)
          %x = load i32, ptr %at, !alias.scope !2
          store i32 %first, ptr %q, !noalias !2
          %next = getelementptr i32, ptr %at, i64 1
          %more = icmp ne i32 %x, 0
          br i1 %more, label %loop, label %done
        done:
          ret i32 %x
        }
        !0 = distinct !{!0}
        !1 = distinct !{!1, !0}
        !2 = !{!1}]]
      assert.same({ 1, 0 }, { counters.inserted, ir.count(tostring(m), "!alias%.scope") })
    end)
  end)

  it("errno: an allocation may set it, and nothing else", function()
    local function loads_left(type, pointer)
      local text = ([[
        @errno = external global i32
        @count = global i32 0
        declare ptr @malloc(i64)
        declare ptr @__errno_location() memory(none)
        define TYPE @f(ptr %p, ptr noalias %out) {
          %e = call ptr @__errno_location()
          store TYPE 0, ptr PLACE
          %block = call ptr @malloc(i64 -1)
          store ptr %block, ptr %out
          %r = load TYPE, ptr PLACE
          ret TYPE %r
        }]]):gsub("%u+", { TYPE = type, PLACE = pointer })
      return ir.count(ir.body(ir.optimize("gvn", text), "f"), "load")
    end
    assert.same({ 1, 1, 1 }, { loads_left("i32", "%e"), loads_left("i32", "%p"), loads_left("i32", "@errno") })
    assert.same({ 0, 0 }, { loads_left("i64", "%p"), loads_left("i32", "@count") })
  end)

  it("a program's own malloc may write the program's variables", function()
    assert.matches("load", ir.body(ir.optimize("gvn", [[
      @calls = global i32 0
      define ptr @malloc(i64 %size) {
        store i32 1, ptr @calls
        ret ptr null
      }
      define i32 @f() {
        store i32 0, ptr @calls
        call ptr @malloc(i64 4)
        %r = load i32, ptr @calls
        ret i32 %r
      }]]), "f"))
  end)
end)
