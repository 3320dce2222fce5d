-- The primitive operations of constant expressions and guards. Each is computed in C and modelled by the prover;
-- whatever can be said in terms of them is in moonpass.rules.prelude.
--
-- A signature is the result, a colon and the parameters:
--   b bool   p predicate   i integer   f float   n integer or float   t type (a value stands for its type)
--   I, F, N, V a matched value: integer, float, integer or pointer, anything   B a matched i1
--   j, g an integer or a float whose type is free   w a 32-bit integer   x a matched value of a free type
-- All of i, f, n, I, F, N and V in one signature have the same element.

---How a built-in relates to the program.
---"exact": a function of its arguments.
---"fact": an analysis that may give up. True means that the statement holds in each lane where no argument is poison,
---whichever value an undef takes. False means nothing.
---"bound": likewise, some number for which the statement holds.
---"hint": tells whether a rewrite pays, and means nothing to a proof.
---@alias moonpass.rules.Nature "exact"|"fact"|"bound"|"hint"

---@class moonpass.rules.Builtin
---@field signature string
---@field nature moonpass.rules.Nature

---@type table<string, moonpass.rules.Builtin>
local builtins = {}

local function declare(nature, signatures)
  for name, signature in pairs(signatures) do
    builtins[name] = { signature = signature, nature = nature }
  end
end

declare("exact", {
  -- As in SMT-LIB: a shift by the width or more gives 0 or the sign, x u/ 0 is -1, x s/ 0 is -1 or (if x s< 0) 1,
  -- and a remainder by 0 is x.
  add = "i:ii", sub = "i:ii", mul = "i:ii", udiv = "i:ii", sdiv = "i:ii", urem = "i:ii", srem = "i:ii",
  shl = "i:ii", lshr = "i:ii", ashr = "i:ii", bit_and = "i:ii", bit_or = "i:ii", bit_xor = "i:ii",
  ctpop = "i:i", ctlz = "i:i", cttz = "i:i", -- The last two give the width for 0.
  bitreverse = "i:i",
  bswap = "i:i", -- Its element is constrained to whole halfwords.
  zext = "i:j", sext = "i:j", -- Both truncate if the result is narrower.
  width = "i:t", -- Of one lane, wrapped to the result's width.
  precision = "i:t", -- The bits of a float type's significand, the hidden one too; wrapped likewise.
  sadd_overflows = "b:ii", uadd_overflows = "b:ii", ssub_overflows = "b:ii", usub_overflows = "b:ii",
  smul_overflows = "b:ii", umul_overflows = "b:ii",

  -- IEEE arithmetic, rounding to nearest. A rule does not fire where the host cannot compute one.
  fadd = "f:ff", fsub = "f:ff", fmul = "f:ff", fdiv = "f:ff", fneg = "f:f", fabs = "f:f",
  fpcast = "f:g", -- Rounds if it must.
  sitofp = "f:j", uitofp = "f:j",
  fptosi = "i:g", fptoui = "i:g", -- Saturating, and 0 for a NaN.
  float_class = "w:f", -- Its one bit among those of llvm.is.fpclass.

  compare = "b:pnn", -- icmp or fcmp, by the predicate's sort. All comparison operators come to this.
  swapped = "p:p", inverted = "p:p",
  outcomes = "w:p", -- Those that make it true: equal 1, greater 2, less 4, and for fcmp unordered 8.
  is_signed = "b:p", -- sgt, sge, slt or sle.
  -- The predicate with the outcomes in the low four bits. For icmp: in the low three, signed if asked and not eq or ne;
  -- 0 gives ne and 7 gives eq, for want of false and true.
  fcmp_with = "p:w", icmp_with = "p:wb",
  same_predicate = "b:pp",

  ["not"] = "b:b", ["and"] = "b:bb", ["or"] = "b:bb",
  choose = "?:b??", -- The second argument if the first holds, or else the third; of any one sort.
  is_vector = "b:t",
})

declare("bound", {
  zero_bits = "i:I", -- x & result == 0
  one_bits = "i:I", -- x & result == result
  sign_bits = "i:I", -- 1 <= result <= width, and that many of x's top bits are alike
  unsigned_low = "i:I", unsigned_high = "i:I", signed_low = "i:I", signed_high = "i:I", -- low <= x <= high
  possible_classes = "w:F", -- float_class(x) & result != 0
})

declare("fact", {
  non_zero = "b:N",
  known_pow2 = "b:I", known_pow2_or_zero = "b:I",
  known = "b:pNN", -- The icmp is true.
  no_common_bits = "b:II",
  never_sadd_overflows = "b:II", never_uadd_overflows = "b:II", never_ssub_overflows = "b:II",
  never_usub_overflows = "b:II", never_smul_overflows = "b:II", never_umul_overflows = "b:II",
  implies = "b:BbBb", -- If the first value equals the first bool, the second value equals the second.
  -- These three speak of poison itself, so they make no exception for it.
  not_poison = "b:V",
  not_undef = "b:V", -- It may be poison.
  implies_poison = "b:Vx", -- In a lane where the first is poison, so is the second. Their shapes are the same.
})

declare("hint", {
  one_use = "b:V",
  is_constant = "b:V",
  legal_width = "b:t", -- The data layout names it as native.
  shrinks = "b:", -- The result has fewer new instructions than the rewrite leaves dead.
})

return builtins
