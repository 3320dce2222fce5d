-- The transforms that compute with ranges and bit tests, on every constant and every input of three bits.
local mp = require "moonpass"
local integers = require "spec.support.integers"

local WIDTH, GREATEST = 3, 7
local pipeline = mp.pipeline { mp.passes.instcombine { rules = {} } }

local COMPARE = {
  eq = function(a, b) return a == b end,
  ne = function(a, b) return a ~= b end,
  ult = function(a, b) return a < b end,
  uge = function(a, b) return a >= b end,
  sgt = function(a, b) return integers.signed(a, WIDTH) > integers.signed(b, WIDTH) end,
  sle = function(a, b) return integers.signed(a, WIDTH) <= integers.signed(b, WIDTH) end,
}

-- A case is the body of an i1 function of %x, and its result for each x; nil is poison or undefined behaviour.
local function check(cases)
  local texts = {}
  for index, case in ipairs(cases) do
    texts[index] = ("define i1 @f%d(T %%x) {\n%s\nret i1 %%r\n}"):format(index, case.body):gsub("T", "i" .. WIDTH)
  end
  local m = mp.parse(table.concat(texts, "\n"))
  assert.is_true(pipeline:run(m, { verify_each = true }).passes.instcombine.counters.transformed > 0)
  local interpreter = mp.interpreter(m)
  for index, case in ipairs(cases) do
    local f = m:get("f" .. index)
    for x = 0, GREATEST do
      local expected = case.result(x)
      if expected ~= nil and interpreter:run(f, x) ~= expected then
        error(("for %d,\n%s\nbecame\n%s"):format(x, case.body, f))
      end
    end
  end
end

local function each_test(visit)
  for predicate, compare in pairs(COMPARE) do
    for bound = 0, GREATEST do
      visit(("icmp %s T %%s, %d"):format(predicate, bound), function(number) return compare(number, bound) end)
    end
  end
end

describe("instcombine, at three bits,", function()
  it("keeps the meaning of every test of an operation with a constant", function()
    for _, operation in ipairs(integers.operations(WIDTH)) do
      local cases = {}
      for constant = 0, GREATEST do
        for _, is_left in ipairs { true, false } do
          local operands = is_left and { A = "%x", B = constant } or { A = constant, B = "%x" }
          local computed = operation.text:gsub("[AB]", operands)
          each_test(function(test, holds)
            cases[#cases + 1] = { body = ("%%v = %s\n%%r = %s"):format(computed, test:format "%v"), result = function(x)
              local value = operation.evaluate(is_left and x or constant, is_left and constant or x)
              return value and holds(value)
            end }
          end)
        end
      end
      check(cases)
    end
  end)

  it("keeps the meaning of every pair of tests of one value", function()
    for operation, compute in pairs {
      ["add T %x, 3"] = function(x) return x + 3 & GREATEST end,
      ["and T %x, 5"] = function(x) return x & 5 end,
      ["and T %x, 3"] = function(x) return x & 3 end,
    } do
      for joined, join in pairs {
        ["select i1 %a, i1 %b, i1 false"] = function(a, b) return a and b end,
        ["or i1 %a, %b"] = function(a, b) return a or b end,
        ["xor i1 %a, %b"] = function(a, b) return a ~= b end,
      } do
        local cases = {}
        each_test(function(first, first_holds)
          each_test(function(second, second_holds)
            local tests = ("%%a = %s\n%%b = %s"):format(first:format "%x", second:format "%v")
            cases[#cases + 1] = {
              body = ("%%v = %s\n%s\n%%r = %s"):format(operation, tests, joined),
              result = function(x) return join(first_holds(x), second_holds(compute(x))) end,
            }
          end)
        end)
        check(cases)
      end
    end
  end)

  it("keeps the meaning of every overflow flag with a constant", function()
    local cases = {}
    for _, operation in ipairs(integers.operations(WIDTH)) do
      local name, sign = operation.text:match "^(%a+) n([su])w T"
      for constant = 0, name and name ~= "shl" and GREATEST or -1 do
        cases[#cases + 1] = {
          body = ("%%v = call { T, i1 } @llvm.%s%s.with.overflow.T(T %%x, T %d)\n"):format(sign, name, constant)
              .. "%r = extractvalue { T, i1 } %v, 1",
          result = function(x) return operation.evaluate(x, constant) == nil end,
        }
      end
    end
    assert.equal(6 * (GREATEST + 1), #cases)
    check(cases)
  end)
end)
