local check = require "spec.support.check_pass"
local ir = require "spec.support.ir"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local AVX, SSE = '"target-features"="+avx,+sse2"', '"target-features"="+sse2"'

local eager = mp.passes.inline { should_inline = function() return true end }
local never = mp.passes.inline { should_inline = function() return false end }

-- @f calls @g. The words fill in @g's linkage, attributes and first line, and the call's and @f's attributes.
local function calling(words)
  return (([[
    define LINKAGE i32 @g(i32 %x) CALLEE {
      BODY
      %y = add i32 %x, 1
      ret i32 %y
    }
    define i32 @f(i32 %x) CALLER {
      %r = call i32 @g(i32 %x) CALL
      ret i32 %r
    }
    EXTRA]]):gsub("%u%u+", function(key) return words[key:lower()] or "" end))
end

local function chain(length, attributes)
  local lines = { "define internal i32 @f0(i32 %x) { ret i32 %x }" }
  for index = 1, length do
    lines[#lines + 1] = ([[define internal i32 @f%d(i32 %%x) %s {
      %%a = mul i32 %%x, %%x
      %%b = call i32 @f%d(i32 %%a)
      %%c = xor i32 %%b, %%x
      ret i32 %%c
    }]]):format(index, attributes, index - 1)
  end
  lines[#lines + 1] = ("define i32 @f(i32 %%x) { %%r = call i32 @f%d(i32 %%x)\n ret i32 %%r }"):format(length)
  return table.concat(lines, "\n")
end

describe("inline", function()
  it("puts the body in the place of the call", function()
    check("inline", calling {}):is { "%y = add i32 %x, 1", "ret i32 %y" }
  end)

  it("leaves a call alone if either entry block has a phi", function()
    local in_caller = calling { body = "%slot = alloca i32" }:gsub("%%r = call", "%%none = phi i32\n%0")
    for _, text in ipairs { calling { body = "%none = phi i32" }, in_caller } do
      local m = mp.parse(text)
      mp.pipeline { eager }:run(m, { verify_each = true })
      assert.matches("call i32 @g", tostring(m))
    end
  end)

  it("joins several returns, and copes with none", function()
    local text = check("inline", [[
      define i32 @g(i32 %x) {
        %c = icmp slt i32 %x, 0
        br i1 %c, label %negative, label %other
      negative:
        %n = sub i32 0, %x
        ret i32 %n
      other:
        ret i32 %x
      }
      define i32 @spin() {
        br label %loop
      loop:
        br label %loop
      }
      define i32 @f(i32 %x) {
        %r = call i32 @g(i32 %x)
        %c = icmp eq i32 %r, 100
        br i1 %c, label %stuck, label %done
      stuck:
        %s = call i32 @spin()
        ret i32 %s
      done:
        ret i32 %r
      }]]):lacks "call".text
    local f = mp.parse(text):get "f"
    assert.are.same({ 4, 6 }, { f:run(-4), f:run(6) })
  end)

  it("copes with an unreachable call that is its own argument", function()
    for _, body in ipairs { "ret i32 %x", "br label %next\nnext:\nret i32 %x" } do
      check("inline", "define i32 @g(i32 %x) {\n" .. body .. [[ }
        define i32 @f() {
          ret i32 0
        dead:
          %r = call i32 @g(i32 %r)
          ret i32 %r
        }]]):is { "ret i32 0" }
    end
  end)

  it("describes the candidate to the policy", function()
    local seen
    check(mp.passes.inline {
      should_inline = function(c)
        seen = { c.call.name, c.caller.name, c.callee.name, c.size, c.cost, c.blocks, c.loop_depth, c.stack_accesses }
      end,
    }, [[
      define i32 @g(i1 %c, ptr %p) {
        br i1 %c, label %a, label %b
      a:
        %v = load i32, ptr %p
        ret i32 %v
      b:
        call void @effect(i32 0)
        ret i32 0
      }
      define void @f() {
        %slot = alloca i32
        br label %loop
      loop:
        %r = call i32 @g(i1 true, ptr %slot)
        br label %loop
      }]]):is_unchanged()
    assert.are.same({ "r", "f", "g", 5, 1, 2, 1, 1 }, seen)
  end)

  it("obeys noinline and alwaysinline over the policy", function()
    check(eager, calling { callee = "noinline" }):is_unchanged()
    check(eager, calling { call = "noinline" }):is_unchanged()
    check(never, calling { callee = "alwaysinline" }):lacks "call"
    check(never, calling { call = "alwaysinline" }):lacks "call"
  end)

  for what, words in pairs {
    ["a weak function"] = { linkage = "weak", callee = "alwaysinline" },
    ["a linkonce function"] = { linkage = "linkonce" },
    ["a call with the wrong convention"] = { linkage = "fastcc" },
    ["a call with a bundle"] = { call = '[ "deopt"() ]' },
    ["code that needs more features"] = { callee = AVX, caller = SSE },
    ["strict floating point into other code"] = { callee = "strictfp" },
    ["code in which null is valid"] = { callee = "null_pointer_is_valid" },
    ["unsanitized code into sanitized"] = { caller = "sanitize_address" },
    ["a function that awaits its entry hook"] = { callee = '"instrument-function-entry"="enter"' },
    ["a function that awaits its exit hook"] = { callee = 'alwaysinline "instrument-function-exit"="leave"' },
    ["code that probes the stack less often"] = {
      callee = '"stack-probe-size"="65536"', caller = '"stack-probe-size"="4096"',
    },
    ["a call of setjmp"] = { body = "call i32 @setjmp()", extra = "declare i32 @setjmp() returns_twice" },
    ["a look at the return address"] = {
      body = "call ptr @llvm.returnaddress(i32 0)", extra = "declare ptr @llvm.returnaddress(i32)",
    },
    ["a musttail call"] = {
      body = "%t = musttail call i32 @h(i32 %x)\n ret i32 %t\n rest:", extra = "declare i32 @h(i32)",
    },
    ["a block whose address is taken"] = {
      body = "br label %named\n named:", extra = "@address = global ptr blockaddress(@g, %named)",
    },
  } do
    it("never inlines " .. what, function()
      check(eager, calling(words)):has "@g("
    end)
  end

  it("inlines code that needs fewer features, and any copy of a linkonce_odr function", function()
    check(eager, calling { callee = SSE, caller = AVX }):lacks "call"
    check(eager, calling { linkage = "linkonce_odr" }):lacks "call"
  end)

  it("inlines a function whose hooks are meant only for what is left after inlining", function()
    check(eager, calling { callee = '"instrument-function-entry-inlined"="mcount"' }):lacks "@g"
  end)

  it("takes licences away from the caller and passes protections on", function()
    check(eager, calling {
      body = "br label %next\n next:", callee = "sspstrong", caller = 'mustprogress ssp "no-nans-fp-math"="true"',
    }):of():has "@f(i32 %x) sspstrong {"
  end)

  it("ends on recursion, however eager the policy", function()
    check(eager, [[
      define void @g() {
        call void @h()
        call void @g()
        ret void
      }
      define void @h() {
        call void @g()
        ret void
      }
      define void @f() {
        call void @g()
        ret void
      }]]):has "call void @g()"
  end)

  it("copies a byval argument, which the callee may change", function()
    local text = check(eager, [[
      define i32 @g(ptr byval([2 x i32]) align 16 %p) {
        store i32 5, ptr %p
        %q = getelementptr i32, ptr %p, i64 1
        %v = load i32, ptr %q
        ret i32 %v
      }
      define i32 @f() {
        %a = alloca [2 x i32], align 16
        store [2 x i32] [i32 1, i32 20], ptr %a
        %r = call i32 @g(ptr byval([2 x i32]) align 16 %a)
        %own = load i32, ptr %a
        %sum = add i32 %r, %own
        ret i32 %sum
      }]]):counts("alloca [2 x i32], align 16", 2).text
    assert.are.equal(21, mp.parse(text):get "f":run())
  end)

  it("moves allocas to the entry, bounds their lives, and unmarks tail calls", function()
    local result = check(eager, [[
      define void @g(ptr %p, i32 %n) {
        %fixed = alloca i32
        %varying = alloca i8, i32 %n
        call void @escape(ptr %fixed)
        call void @escape(ptr %varying)
        tail call void @escape(ptr %p)
        ret void
      }
      define void @f(i32 %n) {
      entry:
        %own = alloca i32
        br label %loop
      loop:
        call void @g(ptr %own, i32 %n)
        br label %loop
      }]]):is_valid_for_llvm()
    result:block "entry":has "%fixed = alloca"
    result:block "loop":has "lifetime.start":has "lifetime.end":has "stacksave":has "stackrestore":lacks "tail"
  end)

  describe("with noalias", function()
    local SWAPPED = [[
      define i32 @g(ptr noalias %p, ptr %q) {
        store i32 1, ptr %p
        store i32 2, ptr %q
        %v = load i32, ptr %p
        ret i32 %v
      }
      define i32 @h(ptr %p, ptr %q) {
        %v = call i32 @g(ptr %p, ptr %q)
        ret i32 %v
      }
      define i32 @f(ptr %p, ptr %q) {
        %a = call i32 @h(ptr %p, ptr %q)
        %b = call i32 @h(ptr %q, ptr %p)
        %sum = add i32 %a, %b
        ret i32 %sum
      }]]

    it("keeps the promise for each copy", function()
      check("inline,gvn,instcombine", SWAPPED):has "ret i32 2":is_valid_for_llvm()
    end)

    it("gives each copy scopes of its own", function()
      local scopes = {}
      for list in check("inline", SWAPPED).body:gmatch "store i32 1[^\n]*!alias.scope ([^\n]*)" do
        scopes[#scopes + 1] = list
      end
      assert.are.equal(2, #scopes)
      assert.are_not.equal(scopes[1], scopes[2])
    end)
  end)

  describe("into a loop", function()
    local MARKER = "call void @llvm.experimental.noalias.scope.decl"
    -- The first call writes @cell and the second reads it, so no one call breaks the scope's promise.
    local STEPS = [[
      @cell = global i32 0
      declare void @llvm.experimental.noalias.scope.decl(metadata)
      define i32 @step(i1 %writes, ptr %to) {
        br i1 %writes, label %write, label %read
      write:
        store i32 7, ptr %to, !noalias !0
        ret i32 0
      read:
        %v = load i32, ptr @cell, !alias.scope !0
        ret i32 %v
      }
      define i32 @f(ptr %to) {
      entry:
        br label %loop
      loop:
        %first = phi i1 [ true, %entry ], [ false, %loop ]
        %v = call i32 @step(i1 %first, ptr %to)
        br i1 %first, label %loop, label %done
      done:
        ret i32 %v
      }
      !0 = !{!1}
      !1 = distinct !{!1, !2}
      !2 = distinct !{!2}]]

    it("lets a scope without a marker hold for one iteration only", function()
      local hoist_all = mp.passes.licm { should_hoist = function() return true end }
      local result = check({ eager, hoist_all }, STEPS):counts(MARKER, 1):is_valid_for_llvm()
      local m = mp.parse(result.text .. "define i32 @main() {\n%v = call i32 @f(ptr @cell)\nret i32 %v\n}")
      assert.are.equal(7, m:get "main":run())
    end)

    it("adds no marker for a scope that has one, or that says nothing", function()
      check(eager, (STEPS:gsub("br i1 %%writes", MARKER .. "(metadata !0)\n%0"))):counts(MARKER, 1)
      check(eager, (STEPS:gsub(", !noalias !0", ""))):lacks(MARKER)
    end)
  end)

  it("copies a long chain a bounded number of times", function()
    for _, attributes in ipairs { "", "alwaysinline" } do
      local short = #ir.optimize("inline,inline-last-calls", chain(400, attributes))
      local long = #ir.optimize("inline,inline-last-calls", chain(1600, attributes))
      assert.is_true(long < 6 * short, attributes)
    end
    check("inline,inline-last-calls,global-dce", chain(300, "")):lacks "call":of():counts("define", 1)
    check(never, chain(300, "alwaysinline")):counts("call", 1):has "@f0"
  end)

  it("inlines the last call of a large function only if nothing else names it", function()
    local body = ("call void @effect(i32 %x)\n"):rep(40)
    check("inline,inline-last-calls", calling { linkage = "internal", body = body }):lacks "@g"
    check("inline,inline-last-calls", calling { body = body }):has "@g"
    check("inline,inline-last-calls", calling { linkage = "internal", body = body, extra = "@kept = global ptr @g" })
      :has "@g"
  end)

  it("runs cleanups and handlers in the same order as before #unsanitized", function()
    local source = [[
      extern "C" int printf(const char *, ...);
      struct Note { int n; ~Note() { printf("~%d ", n); } };
      __attribute__((noinline)) void risky(int n) { if (n == 1) throw 1; if (n == 2) throw 2.0; if (n == 3) throw 'c'; }
      void inner(int n) { Note a{1}; try { Note b{2}; risky(n); } catch (int) { printf("int "); } risky(n - 3); }
      int middle(int n) { risky(n - 6); Note c{3}; inner(n); return n; }
      int main() {
        for (int n = 0; n < 10; n++) {
          int stage = 0;
          try { stage = 1; middle(n); stage = 2; middle(n + 1); }
          catch (double) { printf("double%d ", stage); } catch (...) { printf("other%d ", stage); }
        }
      }]]
    local command = { "clang-22", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-xc++", "-", "-o-" }
    local text = shell.output(command, source)
    local inlined = ir.optimize({ "sroa", eager }, text)
    assert.is_nil(ir.body(inlined, "main"):find "middle")
    assert.are.equal(ir.execute(text), (ir.execute(inlined)))
    assert.are.equal(ir.execute(text), (ir.execute((ir.optimize("O1", text)))))
  end)

  it("sends an exception from a resumed coroutine to the invoke's pad", function()
    check("inline", [[
      declare void @llvm.coro.resume(ptr)
      declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
      define void @g(ptr %handle) {
        call void @llvm.prefetch.p0(ptr %handle, i32 0, i32 0, i32 1)
        call void @llvm.coro.resume(ptr %handle)
        ret void
      }
      define i32 @f(ptr %handle) personality ptr @personality {
        invoke void @g(ptr %handle) to label %done unwind label %pad
      done:
        ret i32 0
      pad:
        landingpad { ptr, i32 } catch ptr null
        ret i32 1
      }]]):has "invoke void @llvm.coro.resume":has "call void @llvm.prefetch":is_valid_for_llvm()
  end)
end)
