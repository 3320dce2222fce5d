-- The functions of the rule language that are written in it. Each is parsed when a rule first uses it.

---The text that would follow `define NAME`, by name.
---@type table<string, string>
return {
  -- Constants.
  signed_max = "= -1 u>> 1",
  signed_min = "= ~signed_max",
  low_bits = "(N) = ~(-1 << N)",
  high_bits = "(N) = ~(-1 u>> N)",
  pow2 = "(C) = ctpop(C) == 1",
  log2 = "(C) = ctlz(C & 0) - ctlz(C) - 1",
  is_mask = "(C) = C != 0 and C & (C + 1) == 0",
  is_shifted_mask = "(C) = is_mask(C | (C - 1)) and C != 0",
  subset = "(A, B) = A & ~B == 0",
  abs = "(C) = C s< 0 ? -C : C",
  umin = "(A, B) = A u< B ? A : B",
  umax = "(A, B) = A u> B ? A : B",
  smin = "(A, B) = A s< B ? A : B",
  smax = "(A, B) = A s> B ? A : B",
  trunc = "(C) = zext(C)",
  fits_unsigned = "(C, T) = C u>> width(T) == 0",
  fits_signed = "(C, T) = (C s>> (width(T) - 1)) in (0, -1)",
  ushl_overflows = "(C, N) = (C << N) u>> N != C",
  sshl_overflows = "(C, N) = (C << N) s>> N != C",

  -- Classes of floats, as llvm.is.fpclass numbers them.
  nans = "= 0x3",
  infinities = "= 0x204",
  zeros = "= 0x60",
  subnormals = "= 0x90",
  normals = "= 0x108",
  negatives = "= 0x3c",
  positives = "= 0x3c0",
  negative_zero = "= 0x20",
  positive_zero = "= 0x40",
  in_class = "(C, CLASSES) = float_class(C) & CLASSES != 0",
  is_nan = "(C) = in_class(C, nans)",

  -- Predicates.
  is_equality = "(P) = P in (eq, ne)",
  is_unsigned = "(P) = not is_signed(P) and not is_equality(P)",
  when_equal = "(P) = outcomes(P) & 1 != 0",
  when_greater = "(P) = outcomes(P) & 2 != 0",
  when_less = "(P) = outcomes(P) & 4 != 0",
  when_unordered = "(P) = outcomes(P) & 8 != 0",
  signed = "(P) = icmp_with(outcomes(P), true)",
  unsigned = "(P) = icmp_with(outcomes(P), false)",

  -- Facts about values.
  is_integer = "(%x) = true or known_zero(%x, 0)", -- The work is done by its type.
  known_zero = "(%x, MASK) = subset(MASK, zero_bits(%x))",
  known_one = "(%x, MASK) = subset(MASK, one_bits(%x))",
  non_negative = "(%x) = zero_bits(%x) s< 0 or signed_low(%x) s>= 0",
  negative = "(%x) = one_bits(%x) s< 0",
  in_range = "(%x, LOW, HIGH) = unsigned_low(%x) u>= LOW and unsigned_high(%x) u<= HIGH",
  in_signed_range = "(%x, LOW, HIGH) = signed_low(%x) s>= LOW and signed_high(%x) s<= HIGH",
  well_defined = "(%x) = not_poison(%x) and not_undef(%x)",
  never = "(%x, CLASSES) = possible_classes(%x) & CLASSES == 0",
  never_nan = "(%x) = never(%x, nans)",
  never_inf = "(%x) = never(%x, infinities)",

  -- Whether to compute in type TO what was computed in FROM: never from a width that suits the target to an odd one.
  good_width = "(T) = legal_width(T) or width(T) in (1, 8, 16, 32)",
  should_resize = "(FROM, TO) = is_vector(FROM) or (width(TO) u< width(FROM) ? good_width(TO) or not good_width(FROM)"
    .. " : legal_width(TO))",
}
