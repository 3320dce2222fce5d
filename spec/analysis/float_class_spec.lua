-- The classes of each float operation, from every pair of classes, against the machine's own arithmetic.
local mp = require "moonpass"

local LEAST_NORMAL, GREATEST = 0x1p-1022, 0x1.fffffffffffffp1023
local MEMBERS = {
  qnan = { 0 / 0 },
  pzero = { 0.0 },
  psub = { 0x1p-1074, 0x0.fffffffffffffp-1022 },
  pnorm = { LEAST_NORMAL, 0.25, 1.0, 3.0, GREATEST },
  pinf = { math.huge },
}
for _, kind in ipairs { "zero", "sub", "norm", "inf" } do
  MEMBERS["n" .. kind] = {}
  for index, number in ipairs(MEMBERS["p" .. kind]) do MEMBERS["n" .. kind][index] = -number end
end

local function is_negative(number) return number < 0 or 1 / number < 0 end

local function class_of(number)
  if number ~= number then return "qnan" end
  local size = math.abs(number)
  local kind = size == 0 and "zero" or size < LEAST_NORMAL and "sub" or size == math.huge and "inf" or "norm"
  return (is_negative(number) and "n" or "p") .. kind
end

local function only(class)
  local excluded = { "snan" }
  for other in pairs(MEMBERS) do
    if other ~= class then excluded[#excluded + 1] = other end
  end
  return "double nofpclass(" .. table.concat(excluded, " ") .. ")"
end

local function on_all_pairs(instruction, check)
  for left, of_left in pairs(MEMBERS) do
    for right, of_right in pairs(MEMBERS) do
      local header = ("define void @f(%s %%a, %s %%b)"):format(only(left), only(right))
      local f = mp.parse(("%s {\n%%r = %s\nret void\n}"):format(header, instruction)):get "f"
      for _, a in ipairs(of_left) do
        for _, b in ipairs(of_right) do check(f, a, b) end
      end
    end
  end
end

local function unary(name) return ("call double @llvm.%s.f64(double %%a)"):format(name) end
local function binary(name) return ("call double @llvm.%s.f64(double %%a, double %%b)"):format(name) end

describe("float classes", function()
  for instruction, evaluate in pairs {
    ["fadd double %a, %b"] = function(a, b) return a + b end,
    ["fsub double %a, %b"] = function(a, b) return a - b end,
    ["fmul double %a, %b"] = function(a, b) return a * b end,
    ["fdiv double %a, %b"] = function(a, b) return a / b end,
    ["frem double %a, %b"] = math.fmod,
    ["fneg double %a"] = function(a) return -a end,
    [unary "fabs"] = math.abs,
    [unary "sqrt"] = math.sqrt,
    [unary "exp"] = math.exp,
    [unary "log"] = function(a) return math.log(a) end,
    [unary "sin"] = math.sin,
    [binary "copysign"] = function(a, b) return is_negative(b) and -math.abs(a) or math.abs(a) end,
    [binary "minnum"] = function(a, b) return (a < b or b ~= b) and a or b end,
    [binary "maximum"] = function(a, b) return (a > b or a ~= a) and a or b end,
  } do
    it("admit every result of " .. instruction, function()
      local excluded = 0
      on_all_pairs(instruction, function(f, a, b)
        local classes = f:value "r":float_classes()
        if not classes[class_of(evaluate(a, b))] then error(("%a and %a give %a"):format(a, b, evaluate(a, b))) end
        excluded = excluded + (classes.qnan and 0 or 1)
      end)
      assert.is_true(excluded > 0)
    end)
  end

  it("decide a comparison only as the numbers do", function()
    local decided = 0
    on_all_pairs("fneg double %a", function(f, a, b)
      for predicate, truth in pairs { olt = a < b, oeq = a == b, oge = a >= b, une = a ~= b, uno = a ~= a or b ~= b } do
        local known = f.args[1]:known_comparison(predicate, f.args[2])
        if known == not truth then error(("%a %s %a"):format(a, predicate, b)) end
        decided = decided + (known == nil and 0 or 1)
      end
    end)
    assert.is_true(decided > 1000)
  end)
end)
