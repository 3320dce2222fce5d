local mp = require "moonpass"

local SHARED = [[
@g = global i32 0
declare void @effect(i32)
declare void @look(ptr readonly)
declare void @fill(ptr)
declare void @take(ptr byval(i32))
@seven = constant i32 7
declare void @quiet() memory(inaccessiblemem: write)
declare i32 @abs(i32)
declare i32 @pure(i32) memory(none) willreturn nounwind
!0 = !{}
!1 = !{!"int", !0}
!2 = !{!"long", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
]]

local function compare(before, after)
  local function define(body)
    local text = "%sdefine i32 @f(i32 %%x, ptr %%p, ptr %%other, ptr noalias %%own) {\n%s\n}"
    return mp.parse(text:format(SHARED, (body:gsub(";", "\n")))):get "f"
  end
  return mp.compare(define(before), define(after), { runs = 200 })
end

local SLOT = "%s = alloca i32; store i32 %x, ptr %s;"

describe("comparing two functions", function()
  -- Two loads from a pointer with something between them, and the same without the second load.
  local function reloading(pointer, between, tag)
    local load = ("load i32, ptr %s%s;"):format(pointer, tag or "")
    local start = "%a = " .. load .. between .. ";"
    return start .. "%b = " .. load .. "ret i32 %b", start .. "ret i32 %a"
  end

  -- Two stores to a pointer with something between them, and the same without the first store.
  local function overwriting(pointer, between)
    local rest = ("%s; store i32 2, ptr %s; ret i32 0"):format(between, pointer)
    return ("store i32 1, ptr %s;"):format(pointer) .. rest, rest
  end

  for _, row in ipairs {
    { "arguments that alias", "^returns", reloading("%p", "store i32 %x, ptr %other") },
    { "arguments of one type that alias", "^returns",
      reloading("%p", "store i32 %x, ptr %other, !tbaa !3", ", !tbaa !3") },
    { "an argument that points to a global", "^returns", reloading("@g", "store i32 %x, ptr %p") },
    { "a global that a callee writes", "^returns", reloading("@g", "call void @effect(i32 1)") },
    { "a caller's object that a callee writes", "^returns", reloading("%p", "call void @fill(ptr %p)") },
    { "a global that a callee reads", "^in call number 1, @g holds", overwriting("@g", "call void @effect(i32 1)") },
    { "a caller's object that a callee reads", "argument 1 points to", overwriting("%p", "call void @look(ptr %p)") },
    { "a result", "^returns i32", "ret i32 %x", "%r = and i32 %x, 2147483647; ret i32 %r" },
    { "one value that the code names", "^returns i32 1",
      "%c = icmp ult i32 %x, 123456; %r = zext i1 %c to i32; ret i32 %r",
      "%c = icmp ule i32 %x, 123456; %r = zext i1 %c to i32; ret i32 %r" },
    { "new poison", "^returns i32 poison", "%r = add i32 %x, 1; ret i32 %r", "%r = add nsw i32 %x, 1; ret i32 %r" },
    { "poison for undef", "^returns i32 poison", "ret i32 undef", "ret i32 poison" },
    { "new undefined behaviour", "^undefined behaviour", "ret i32 0", "%r = udiv i32 1, %x; ret i32 0" },
    { "an endless loop", "steps", "ret i32 0", "br label %l; l: br label %l" },
    { "a lost store", "^memory at 0x%x+ holds at offset 0", "store i32 %x, ptr %p; ret i32 0", "ret i32 0" },
    { "a new store", "^@g holds", "ret i32 0", "store i32 %x, ptr @g; ret i32 0" },
    { "a lost call", "^makes no call number 1", "call void @effect(i32 1); ret i32 0", "ret i32 0" },
    { "an argument", "@effect%(i32 2%)", "call void @effect(i32 1); ret i32 0", "call void @effect(i32 2); ret i32 0" },
    { "what a callee reads", "what argument 1 points to", SLOT .. "call void @look(ptr %s); ret i32 0",
      "%s = alloca i32; call void @look(ptr %s); ret i32 0" },
    { "a constant for another value", "what argument 1 points to", SLOT .. "call void @take(ptr %s); ret i32 0",
      "call void @take(ptr @seven); ret i32 0" },
    { "what a callee writes", "^returns", SLOT .. "call void @fill(ptr %s); %r = load i32, ptr %s; ret i32 %r",
      SLOT .. "call void @fill(ptr %s); ret i32 %x" },
  } do
    it("notices " .. row[1], function()
      assert.matches(row[2], compare(row[3], row[4]).mismatch.after)
    end)
  end

  for _, row in ipairs {
    { "trust in noalias", reloading("%own", "store i32 %x, ptr %p; store i32 %x, ptr @g; call void @effect(i32 1)") },
    { "trust in types", reloading("%p", "store i32 %x, ptr %other, !tbaa !4", ", !tbaa !3") },
    { "trust in an invariant load", reloading("%p", "call void @fill(ptr %p)", ", !invariant.load !0") },
    { "trust in a callee's effects", reloading("@g", "call void @quiet()") },
    { "a store that no callee sees", overwriting("@g", "call void @quiet()") },
    { "less poison", "%r = add nsw i32 %x, 1; ret i32 %r", "%r = add i32 %x, 1; ret i32 %r" },
    { "a value for undef", "%r = and i32 undef, 6; ret i32 %r", "ret i32 4" },
    { "a dropped division", "%r = udiv i32 1, %x; ret i32 0", "ret i32 0" },
    { "another frozen value", "%r = freeze i32 %x; ret i32 %r",
      "%r = xor i32 %x, 1; %f = freeze i32 %r; %b = xor i32 %f, 1; ret i32 %b" },
    { "merged calls without effects",
      "%a = call i32 @pure(i32 %x); %b = call i32 @pure(i32 %x); %r = add i32 %a, %b; ret i32 %r",
      "%a = call i32 @pure(i32 %x); %r = shl i32 %a, 1; ret i32 %r" },
    { "a local at another address",
      "%more = alloca i64;" .. SLOT .. "store ptr %s, ptr %p; call void @look(ptr %s); ret i32 0",
      SLOT .. "store ptr %s, ptr %p; call void @look(ptr %s); ret i32 0" },
    { "the intrinsic for a library call", "%r = call i32 @abs(i32 %x); ret i32 %r",
      "%r = call i32 @llvm.abs.i32(i32 %x, i1 true); ret i32 %r" },
    { "a constant for its copy", "%s = alloca i32; store i32 7, ptr %s; call void @take(ptr byval(i32) %s); ret i32 0",
      "call void @take(ptr byval(i32) @seven); ret i32 0" },
    { "a wider load", "%q = load ptr, ptr %p; %r = load i32, ptr %q; ret i32 %r",
      "%q = load ptr, ptr %p; %w = load i64, ptr %q, align 4; %r = trunc i64 %w to i32; ret i32 %r" },
  } do
    it("allows " .. row[1], function()
      local comparison = compare(row[2], row[3])
      assert.is_nil(comparison.mismatch)
      assert.is_true(comparison.compared > 20)
    end)
  end

  it("says why it could not compare", function()
    assert.are.same({ compared = 0, obstacle = "undefined behaviour on the made-up inputs" },
      compare("unreachable", "ret i32 0"))
  end)

  it("does not hold a made-up answer against what a pass may know", function()
    local is_zero = "%v = call i32 @llvm.vscale.i32(); %c = icmp eq i32 %v, 0; %r = zext i1 %c to i32; ret i32 %r"
    assert.is_nil(compare(is_zero, "ret i32 0").mismatch)
  end)

  it("lets a call that became direct have its callee's attributes", function()
    local call = "%s = alloca ptr; store ptr @pure, ptr %s; %f = load ptr, ptr %s; call i32 %f(i32 1); ret i32 0"
    assert.is_nil(compare(call, "ret i32 0").mismatch)
  end)

  it("refuses functions of different types", function()
    local m = mp.parse "define i8 @a() { ret i8 0 } define i16 @b() { ret i16 0 }"
    assert.error_matches(function() mp.compare(m:get "a", m:get "b") end, "types differ")
  end)
end)
