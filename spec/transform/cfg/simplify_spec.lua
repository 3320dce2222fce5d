local check = require "spec.support.check_pass"
local mp = require "moonpass"

local function simplify(text)
  return check("simplifycfg", text)
end

describe("simplifycfg", function()
  describe("on blocks", function()
    it("follows constants through phis to later branches", function()
      simplify [[
        define i32 @f(i32 %x) {
        entry:
          br i1 true, label %a, label %b
        a:
          br label %join
        b:
          call void @effect(i32 0)
          br label %join
        join:
          %p = phi i32 [ 1, %a ], [ %x, %b ]
          %q = add i32 %p, 1
          switch i32 %q, label %other [ i32 2, label %two ]
        two:
          ret i32 22
        other:
          ret i32 0
        }]]:is { "entry:", "ret i32 22" }
    end)

    it("removes a cycle that becomes unreachable, and code that refers to itself", function()
      simplify [[
        define i32 @f() {
        entry:
          br i1 false, label %loop, label %done
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add i32 %i, 1
          %more = icmp ne i32 %next, 0
          br i1 %more, label %loop, label %done
        never:
          %x = add i32 %x, 1
          br label %done
        done:
          %r = phi i32 [ 5, %entry ], [ %next, %loop ], [ %x, %never ]
          ret i32 %r
        }]]:is { "entry:", "ret i32 5" }
    end)

    it("keeps an empty block where two edges from one block would disagree in a phi", function()
      local result = simplify [[
        define i32 @f(i32 %x) {
        entry:
          switch i32 %x, label %other [ i32 1, label %join  i32 5, label %empty  i32 9, label %same ]
        empty:
          br label %join
        same:
          br label %join
        other:
          call void @effect(i32 0)
          br label %join
        join:
          %r = phi i32 [ 10, %entry ], [ 20, %empty ], [ 10, %same ], [ 30, %other ]
          ret i32 %r
        }]]
      result:has "[ 20, %empty ]":counts("[ 10, %entry ]", 2):lacks "%same":is_valid_for_llvm()
    end)

    it("does not take a phi of undef and a value for that value", function()
      simplify [[
        define i32 @f(i1 %c, i32 %x) {
        entry:
          br i1 %c, label %a, label %join
        a:
          call void @effect(i32 0)
          br label %join
        join:
          %r = phi i32 [ undef, %entry ], [ %x, %a ]
          ret i32 %r
        }]]:has "phi i32"
    end)

    it("keeps an endless loop and a block whose address is taken", function()
      simplify [[
        @address = global ptr blockaddress(@f, %named)
        define void @f() {
        entry:
          br label %named
        named:
          br label %spin
        spin:
          br label %spin
        }]]:has "named:":has "br label %spin":is_valid_for_llvm()
    end)

    it("moves a loop's metadata to the branch that becomes its latch", function()
      simplify [[
        define void @f(i1 %c) {
        entry:
          br label %loop
        loop:
          call void @effect(i32 0)
          br i1 %c, label %latch, label %done
        latch:
          br label %loop, !llvm.loop !0
        done:
          ret void
        }
        !0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}]]:has "br i1 %c, label %loop, label %done, !llvm.loop !0"
    end)

    it("does not hand an inner loop's promise to the loop around it", function()
      simplify [[
        define void @f() {
        entry:
          br label %outer
        outer:
          call void @effect(i32 0)
          br label %inner
        inner:
          br i1 false, label %inner, label %outer, !llvm.loop !0
        }
        !0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}]]:lacks "llvm.loop"
    end)
  end)

  describe("on branches", function()
    local function diamond(work, weights)
      return ([[
        define i32 @f(i1 %%c, i32 %%x, i32 %%y, ptr %%p) {
        entry:
          br i1 %%c, label %%then, label %%join%s
        then:
          %%t = %s
          br label %%join
        join:
          %%r = phi i32 [ %%t, %%then ], [ %%x, %%entry ]
          ret i32 %%r
        }]]):format(weights and ', !prof !{!"branch_weights", ' .. weights .. "}" or "", work)
    end

    it("makes a select, which shields the poison of its other arm and takes the weights", function()
      simplify(diamond("add nsw i32 %x, %y", "i32 3, i32 5")):has "add nsw":has "select i1 %c, i32 %t, i32 %x, !prof"
        :lacks "br "
    end)

    it("never speculates what may trap, whatever the policy", function()
      local eager = mp.passes.simplifycfg { should_speculate = function() return true end }
      for _, work in ipairs { "udiv i32 %x, %y", "sdiv i32 %x, -1", "load i32, ptr %p" } do
        check(eager, diamond(work)):is_unchanged()
      end
      check(eager, diamond "udiv i32 %x, 7"):has "select"
    end)

    it("drops the promises that only held under the branch", function()
      simplify("declare i32 @llvm.ctpop.i32(i32)\n" .. diamond "call noundef i32 @llvm.ctpop.i32(i32 noundef %y)")
        :has "select":lacks "noundef"
    end)

    it("leaves a predictable branch, and tells the policy about it", function()
      local text, seen = diamond("add i32 %x, %y", "i32 1, i32 999"), nil
      simplify(text):is_unchanged()
      check(mp.passes.simplifycfg {
        should_speculate = function(candidate)
          seen = { candidate.block.name, candidate.kind, candidate.instructions, candidate.selects, candidate.bias }
        end,
      }, text)
      assert.are.same({ "entry", "triangle", 1, 1, 0.999 }, seen)
    end)

    it("joins two conditions by a select, since the second may be poison when the first decides", function()
      simplify [[
        define void @f(i1 %a, i32 %x) {
        entry:
          br i1 %a, label %second, label %done, !prof !{!"branch_weights", i32 1, i32 1}
        second:
          %b = icmp sgt i32 %x, 3
          br i1 %b, label %both, label %done, !prof !{!"branch_weights", i32 1, i32 3}
        both:
          call void @effect(i32 0)
          br label %done
        done:
          ret void
        }]]:has "select i1 %a, i1 %b, i1 false":lacks " and ":has "i32 134217728, i32 939524096"
    end)

    it("swaps the weights with the targets of a negated branch", function()
      simplify [[
        define i32 @f(i1 %c) {
          %not = xor i1 %c, true
          br i1 %not, label %a, label %b, !prof !{!"branch_weights", i32 1, i32 9}
        a:
          ret i32 1
        b:
          ret i32 2
        }]]:has 'br i1 %c, label %b, label %a, !prof !{!"branch_weights", i32 9, i32 1}'
    end)

    it("shares common work, with only the flags and metadata that both ways had", function()
      local result = simplify [[
        define void @f(i1 %c, i32 %x, ptr %p) {
        entry:
          br i1 %c, label %a, label %b
        a:
          %a1 = load i32, ptr %p, align 4, !range !{i32 0, i32 9}, !mine !{}
          %a2 = add nuw nsw i32 %a1, %x
          call void @effect(i32 %a2)
          call void @effect(i32 1)
          store i32 1, ptr %p
          br label %join
        b:
          %b1 = load i32, ptr %p, align 1, !mine !{}
          %b2 = add nuw i32 %b1, %x
          call void @effect(i32 %b2)
          store i32 2, ptr %p
          br label %join
        join:
          ret void
        }]]
      result:block "entry":has "load i32, ptr %p, align 1\n":has "add nuw i32":counts("@effect", 1)
      result:counts("store", 1):block "join":has "store"
    end)
  end)

  describe("on switches", function()
    local TARGETS = [[
      a:
        ret i32 1
      b:
        ret i32 2
      other:
        ret i32 3
      }]]

    it("drops impossible cases and those of the default, and keeps the weights in step", function()
      simplify([[
        define i32 @f(i32 %x) {
          %v = and i32 %x, 7
          switch i32 %v, label %other [ i32 8, label %a  i32 1, label %other  i32 2, label %a  i32 5, label %b ],
            !prof !{!"branch_weights", i32 10, i32 20, i32 30, i32 40, i32 50}
        ]] .. TARGETS):lacks "i32 8":has "i32 2, label %a\ni32 5, label %b":has "i32 40, i32 40, i32 50}"
    end)

    it("tests a run of cases as a range", function()
      simplify([[
        define i32 @f(i8 %x) {
          switch i8 %x, label %other [ i8 4, label %a  i8 3, label %a  i8 5, label %a ]
        ]] .. TARGETS):has "add i8 %x, -3":has ", 3\nbr i1":lacks "switch"
    end)

    it("finds that a default cannot be reached", function()
      simplify([[
        define i32 @f(i2 %x) {
          switch i2 %x, label %other [ i2 0, label %a  i2 1, label %b  i2 2, label %a  i2 3, label %b ]
        ]] .. TARGETS):has "unreachable":lacks "ret i32 3"
    end)

    it("gathers a chain of tests, where the first test of a value wins", function()
      simplify([[
        define i32 @f(i32 %x) {
          %c1 = icmp eq i32 %x, 1
          br i1 %c1, label %a, label %second
        second:
          %c2 = icmp ne i32 %x, 7
          br i1 %c2, label %third, label %b
        third:
          switch i32 %x, label %other [ i32 1, label %b  i32 9, label %a ]
        ]] .. TARGETS):has "[\ni32 1, label %a\ni32 7, label %b\ni32 9, label %a\n]":lacks "icmp"
    end)

    it("carries a switch on an integer too wide to fold", function()
      simplify([[
        define i32 @f(i1000 %x) {
          switch i1000 %x, label %other [ i1000 1, label %a  i1000 2, label %b ]
        ]] .. TARGETS):is_unchanged()
    end)
  end)

  describe("when threading", function()
    local function flagged(work)
      return [[
        declare i32 @value()
        declare i32 @together() convergent
        define i32 @f(i1 %c, i1 %d) {
        entry:
          br i1 %c, label %a, label %b
        a:
          call void @effect(i32 1)
          br label %join
        b:
          call void @effect(i32 2)
          br label %join
        join:
          %flag = phi i1 [ true, %a ], [ %d, %b ]
          %v = ]] .. work .. [[

          br i1 %flag, label %yes, label %no
        yes:
          ret i32 %v
        no:
          ret i32 0
        }]]
    end

    it("sends an edge past the test that it decides, and joins the copies of a value", function()
      local result = simplify(flagged "call i32 @value()")
      result:block "a":has "@value":has "br label %yes"
      result:block "yes":has "phi i32"
    end)

    it("copies no convergent call, and nothing that the policy refuses", function()
      simplify(flagged "call i32 @together()"):is_unchanged()
      check(mp.passes.simplifycfg { should_thread = function() return false end }, flagged "call i32 @value()")
        :is_unchanged()
    end)

    it("decides a test by the one before it, without putting one pointer in the place of an equal one", function()
      simplify [[
        define void @f(ptr %p, ptr %q) {
        entry:
          %c = icmp eq ptr %p, %q
          br i1 %c, label %same, label %done
        same:
          store i32 1, ptr %p
          %d = icmp ne ptr %p, %q
          br i1 %d, label %never, label %done
        never:
          call void @effect(i32 0)
          br label %done
        done:
          ret void
        }]]:lacks "@effect":has "store i32 1, ptr %p"
    end)

    it("concludes nothing through a freeze or from an undef, which other uses may see differently", function()
      for _, incoming in ipairs { "%positive", "undef" } do
        simplify([[
          define i1 @f(i1 %c, i32 %x, i32 %y) {
          entry:
            br i1 %c, label %a, label %join
          a:
            %positive = add nuw i32 %x, 1
            call void @effect(i32 1)
            br label %join
          join:
            %v = phi i32 [ ]] .. incoming .. [[, %a ], [ %y, %entry ]
            %test = icmp ne i32 %v, 0
            %frozen = freeze i1 %test
            br i1 %frozen, label %yes, label %no
          yes:
            ret i1 %frozen
          no:
            ret i1 true
          }]]):is_unchanged()
      end
    end)

    it("does not judge an iteration by the test of the one before", function()
      simplify [[
        define void @f(ptr %p) {
        entry:
          br label %loop
        loop:
          %v = load volatile i32, ptr %p
          %c = icmp eq i32 %v, 0
          br i1 %c, label %loop, label %done
        done:
          ret void
        }]]:is_unchanged()
    end)
  end)

  describe("on paths that are never taken", function()
    local function invoking(attributes, pad, personality)
      return ([[
        declare void @callee() %s
        declare i32 @__C_specific_handler(...)
        define void @f() personality ptr @%s {
        entry:
          invoke void @callee() to label %%done unwind label %%pad
        pad:
          %%e = landingpad { ptr, i32 } %s
        done:
          ret void
        }]]):format(attributes, personality or "personality", pad)
    end
    local CLEANUP = "cleanup\n call void @effect(i32 0)\n resume { ptr, i32 } %e"

    it("calls what cannot unwind, unless faults are caught too", function()
      simplify(invoking("nounwind", CLEANUP)):lacks "invoke":lacks "landingpad"
      simplify(invoking("", CLEANUP)):is_unchanged()
      simplify(invoking("nounwind", CLEANUP, "__C_specific_handler")):is_unchanged()
      local asynchronous = '\n!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"eh-asynch", i32 1}'
      simplify(invoking("nounwind", CLEANUP) .. asynchronous):is_unchanged()
    end)

    it("drops a cleanup that only takes the exception apart and resumes", function()
      local parts = [[cleanup
        %a = extractvalue { ptr, i32 } %e, 0
        %b = extractvalue { ptr, i32 } %e, 1
        %c = insertvalue { ptr, i32 } poison, ptr %a, 0
        %d = insertvalue { ptr, i32 } %c, i32 SELECTOR, 1
        resume { ptr, i32 } %d]]
      simplify(invoking("", (parts:gsub("SELECTOR", "%%b")))):lacks "invoke"
      simplify(invoking("", (parts:gsub("SELECTOR", "7")))):is_unchanged()
      simplify(invoking("", "catch ptr null\n resume { ptr, i32 } %e")):is_unchanged()
    end)

    it("removes the way to undefined behaviour, but not a call that may exit first", function()
      local text = [[
        define i32 @f(i1 %c, ptr %p) ATTRIBUTES {
        entry:
          br i1 %c, label %bad, label %good
        bad:
          FIRST
          store i32 1, ptr null
          ret i32 1
        good:
          ret i32 2
        }]]
      local function with(first, attributes)
        return simplify((text:gsub("%u+", { FIRST = first, ATTRIBUTES = attributes or "" })))
      end
      with "store i32 0, ptr %p":is { "entry:", "ret i32 2" }
      with "call void @effect(i32 0)":has "@effect(i32 0)\nunreachable"
      with "store volatile i32 0, ptr %p":has "volatile"
      with("", "null_pointer_is_valid"):is_unchanged()
    end)
  end)

  it("does not thread through a step of a coroutine, which must stay single", function()
    local text = [[
      declare i8 @llvm.coro.suspend(token, i1)
      define i32 @f(i1 %%c, i1 %%d) presplitcoroutine {
      entry:
        br i1 %%c, label %%a, label %%join
      a:
        call void @effect(i32 0)
        br label %%join
      join:
        %%way = phi i1 [ true, %%a ], [ %%d, %%entry ]
        %s
        br i1 %%way, label %%one, label %%two
      one:
        ret i32 1
      two:
        ret i32 2
      }]]
    simplify(text:format "call void @effect(i32 7)"):counts("@effect(i32 7)", 2)
    simplify(text:format "call i8 @llvm.coro.suspend(token none, i1 true)"):counts("@llvm.coro.suspend", 1)
  end)

  it("keeps the invoke that opens a scope for faults", function()
    simplify [[
      declare void @llvm.seh.scope.begin() nounwind memory(none)
      declare i32 @__CxxFrameHandler3(...)
      define void @f(ptr %p) personality ptr @__CxxFrameHandler3 {
        invoke void @llvm.seh.scope.begin() to label %body unwind label %cleanup
      body:
        store volatile i32 0, ptr %p
        ret void
      cleanup:
        %pad = cleanuppad within none []
        call void @effect(i32 0) [ "funclet"(token %pad) ]
        cleanupret from %pad unwind to caller
      }]]:is_unchanged()
  end)
end)
