local mp = require "moonpass"
local rules = require "spec.support.rules"

local SCALARS = "i8 %x, i8 %y, i8 %z, i1 %c, float %f, ptr %p, i64 %n, <2 x i8> %v, <vscale x 2 x i8> %s, i200 %w"

local function matches(pattern, lines, attributes)
  return mp.rules.pattern(pattern):match(rules.root(SCALARS, lines, attributes))
end

describe("a pattern", function()
  -- A pattern, what it matches, and what it does not.
  local cases = {
    { "add (and %a, %b), (or %a, %b)", "%1 = and i8 %x, %y; %2 = or i8 %y, %x; %r = add i8 %2, %1",
      "%1 = and i8 %x, %y; %2 = or i8 %z, %x; %r = add i8 %2, %1" },
    { "sub %a, 1", "%r = sub i8 %x, 1", "%r = sub i8 1, %x" },
    { "icmp ult %a, 3", "%r = icmp ugt i8 3, %x", "%r = icmp ult i8 3, %x" },
    { "add nsw %a, %b", "%r = add nuw nsw i8 %x, %y", "%r = add nuw i8 %x, %y" },
    { "add %a, -1", "%r = add <2 x i8> %v, <i8 -1, i8 poison>", "%r = add <2 x i8> %v, <i8 -1, i8 1>" },
    { "add %a, C", "%r = add <vscale x 2 x i8> %s, splat (i8 3)", "%r = add <2 x i8> %v, <i8 1, i8 2>" },
    { "add %a, 257", "%r = add i64 %n, 257", "%r = add i8 %x, 1" },
    { "add %a, 0xffffffffffffffff", "%r = add i64 %n, -1", "%r = add i8 %x, -1" },
    { "add i8 %a, %b", "%r = add <2 x i8> %v, %v", "%r = add i64 %n, %n" },
    { "add <2 x T> %a, %b", "%r = add <2 x i8> %v, %v", "%r = add <vscale x 2 x i8> %s, %s" },
    { "sub %a, %a", "%r = sub i200 %w, %w", "%r = sub i8 %x, %y" },
    { "fadd %a, -0.0", "%r = fadd float %f, -0.0", "%r = fadd float %f, 0.0" },
    { "fadd %a, 0x3FB99999A0000000", "%r = fadd float %f, 0x3FB99999A0000000", "%r = fadd float %f, 0.5" },
    { "fadd %a, zeroinitializer", "%r = fadd float %f, 0.0", "%r = fadd float %f, -0.0" },
    { "add %a, zeroinitializer", "%r = add <2 x i8> %v, zeroinitializer", "%r = add i8 %x, 1" },
    { "sub call @llvm.smax(%a, 3), %a", "%1 = call i8 @llvm.smax.i8(i8 3, i8 %x); %r = sub i8 %1, %x",
      "%1 = call i8 @llvm.smax.i8(i8 3, i8 %x); %r = sub i8 %1, %y" },
    { "fmul fast %a, C if C > 1.5", "%r = fmul fast float %f, 2.0", "%r = fmul nnan float %f, 2.0" },
    { "lshr %a, (width(%a) - 1)", "%r = lshr i8 %x, 7", "%r = lshr i64 %n, 7" },
    { "zext (trunc T %a) to T", "%1 = trunc i8 %x to i4; %r = zext i4 %1 to i8",
      "%1 = trunc i8 %x to i4; %r = zext i4 %1 to i9" },
    { "smax %a, 3", "%r = call i8 @llvm.smax.i8(i8 3, i8 %x)", "%r = call i8 @llvm.smin.i8(i8 %x, i8 3)" },
    { "getelementptr inbounds i8, %a, C", "%r = getelementptr inbounds i8, ptr %p, i64 4",
      "%r = getelementptr inbounds i32, ptr %p, i64 4" },
    { "icmp eq %a, null", "%r = icmp eq ptr null, %p", "%r = icmp eq i8 %x, 0" },
    { "and (not one_use %a), %b", "%1 = xor i8 %x, -1; %r = and i8 %y, %1", "%1 = xor i8 %x, -1; %r = and i8 %1, %1" },
    { "and (icmp P %a, %b), (icmp inverted(P) %a, %b)",
      "%1 = icmp ult i8 %x, %y; %2 = icmp ule i8 %y, %x; %r = and i1 %1, %2",
      "%1 = icmp ult i8 %x, %y; %2 = icmp ule i8 %x, %y; %r = and i1 %1, %2" },
    { "extractelement (splat %a), %i",
      "%1 = insertelement <2 x i8> poison, i8 %x, i32 0; "
        .. "%2 = shufflevector <2 x i8> %1, <2 x i8> %v, <2 x i32> zeroinitializer; "
        .. "%r = extractelement <2 x i8> %2, i64 %n",
      "%1 = insertelement <2 x i8> poison, i8 %x, i32 1; "
        .. "%2 = shufflevector <2 x i8> %1, <2 x i8> %v, <2 x i32> zeroinitializer; "
        .. "%r = extractelement <2 x i8> %2, i64 %n" },
    { "extractvalue (uadd.with.overflow %a, %b), 1",
      "%1 = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 %x, i8 %y); %r = extractvalue {i8, i1} %1, 1",
      "%1 = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 %x, i8 %y); %r = extractvalue {i8, i1} %1, 0" },
    { "add %a, C if known_zero(%a, C)", "%1 = shl i8 %x, 2; %r = add i8 %1, 3",
      "%1 = shl i8 %x, 1; %r = add i8 %1, 3" },
    { "add %a, 1 if in_range(%a, 0, 9)", "%1 = urem i8 %x, 10; %r = add i8 %1, 1",
      "%1 = urem i8 %x, 11; %r = add i8 %1, 1" },
    { "add %a, 1 if sign_bits(%a) u> 3", "%1 = ashr i8 %x, 3; %r = add i8 %1, 1",
      "%1 = ashr i8 %x, 2; %r = add i8 %1, 1" },
    { "udiv %a, %b if non_zero(%b)", "%1 = or i8 %y, 4; %r = udiv i8 %x, %1", "%r = udiv i8 %x, %y" },
    { "fneg %a if not_poison(%a)", "%1 = freeze float %f; %r = fneg float %1", "%r = fneg float %f" },
    { "sub %a, %b if known(ult, %a, 16)", "%1 = and i8 %x, 15; %r = sub i8 %1, %y", "%r = sub i8 %x, %y" },
  }
  for _, case in ipairs(cases) do
    it("tells what " .. case[1] .. " matches", function()
      assert.is_table(matches(case[1], case[2]))
      assert.is_nil(matches(case[1], case[3]))
    end)
  end

  it("gives its bindings", function()
    local root = rules.root(SCALARS, "%1 = shl i8 %x, 3; %r = icmp sgt i8 %y, %1")
    local found = mp.rules.pattern "for OP in lshr, shl: icmp P (%s = OP T %a, C), %b":match(root)
    assert.same({ "shl", "slt", "i8", "x", 3, "y" },
      { found.OP, found.P, tostring(found.T), found.a.name, found.C.value, found.b.name })
    assert.equal(root.operands[2], found.s)
  end)

  it("tries another operand order when a guard fails", function()
    local found = matches("add %a, %b if non_zero(%a)", "%1 = or i8 %x, 1; %r = add i8 %y, %1")
    assert.equal("y", found.b.name)
  end)

  it("leaves floats alone in a strict or flushing environment", function()
    assert.is_nil(matches("fmul %a, 1.0", "%r = fmul float %f, 1.0", "strictfp"))
    assert.is_nil(matches("fmul %a, 1.0", "%r = fmul float %f, 1.0", '"denormal-fp-math"="preserve-sign"'))
    assert.is_table(matches("fneg %a", "%r = fneg float %f", "strictfp"))
  end)
end)

describe("a constant expression", function()
  -- With A = 200 and B = 7 in i8.
  local truths = {
    "A + 100 == 44", "A * B == 120", "A u/ B == 28 and A s/ B == -8", "A u% B == 4 and A s% B == 0", "A u/ 0 == -1",
    "A s% 0 == A", "signed_min s/ (B - 8) == 128", "A u>> 3 == 25 and A s>> 3 == -7", "B << 8 == 0 and A s>> 9 == -1",
    "A u> B and A s< B", "A & 15 | 1 ^ 3 == 10", "-B == ~B + 1", "(A s< 0 ? B : A) == 7", "B in (1, 7)",
    "not pow2(B) and pow2(signed_min + (A & 0))", "log2(A) == 7 and ctlz(B) == 5 and cttz(A) == 3 and ctpop(A) == 3",
    "is_mask(B) and not is_shifted_mask(A)", "uadd_overflows(A, A) and not sadd_overflows(A, A)",
    "smul_overflows(A, B) and usub_overflows(B, A)", "bitreverse(B) == 224", "abs(A) == 56", "smax(A, B) == B",
    "zext(A) == 200 + width(i1) - 1", "sext(A) s< 0", "fits_unsigned(B, i3) and not fits_signed(B, i3)",
    "compare(swapped(ult), A, B)", "inverted(slt) == sge", "unsigned(sle) == ule", "sitofp(A) * 0.5 == -28.0",
  }
  for _, truth in ipairs(truths) do
    it("holds: " .. truth, function()
      local lines = "%r = select i1 %c, i8 200, i8 7"
      assert.is_table(matches("select %c, A, B if " .. truth, lines))
      assert.is_nil(matches("select %c, A, B if not (true and " .. truth .. ")", lines))
    end)
  end
end)

describe("why_not", function()
  local function reason(rule, lines)
    return mp.rules.parse("rule r" .. rule):why_not("r", rules.root(SCALARS, lines))
  end

  it("is nil for a rule that fires", function()
    assert.is_nil(reason(": add %a, 0 => %a", "%r = add i8 0, %x"))
  end)

  local cases = {
    { ": add %a, 0 => %a", "%r = sub i8 %x, 0", "the instruction is not add: %r = sub i8 %x, 0" },
    { ": sub (shl %a, 1), %a => %a", "%t = shl i8 %x, 2; %r = sub i8 %t, %x",
      "operand 2 of the shl at operand 1 is not 1: i8 2" },
    { ": sub (shl nsw %a, 1), %a => %a", "%t = shl i8 %x, 1; %r = sub i8 %t, %x", "operand 1 lacks the flag nsw" },
    { ": sub %a, %a => 0", "%r = sub i8 %x, %y", "operand 2 is not the same as %a" },
    { ": icmp eq %a, %b => true", "%r = icmp ne i8 %x, %y", "has the predicate ne, and not eq" },
    { ": sub i32 %a, 0 => %a", "%r = sub i8 %x, 0", "has the type i8, and the rule needs i32" },
    { ": mul %a, C if C != 0 and pow2(C) => %a", "%r = mul i8 %x, 3", "the guard 'pow2(C)' does not hold" },
    { " for OP in add, sub: OP nuw %a, 1 => %a", "%r = sub i8 %x, 1",
      "lacks the flag nuw: %r = sub i8 %x, 1 (with OP = sub)" },
    { ": trunc (zext %a) => zext %a", "%t = zext i8 %x to i32; %r = trunc i32 %t to i4",
      "the result's zext is not possible" },
  }
  for _, case in ipairs(cases) do
    it("says that " .. case[3], function()
      assert.matches(case[3], reason(case[1], case[2]), 1, true)
    end)
  end
end)
