-- A shortcut is sound if it never loses a model. Small widths let z3 check that directly.
local abstraction = require "moonpass.rules.prover.abstraction"
local algebra = require "moonpass.rules.prover.algebra"
local bits = require "moonpass.rules.prover.bits"
local floats = require "moonpass.rules.prover.floats"
local numbers = require "moonpass.rules.prover.numbers"
local positions = require "moonpass.rules.prover.positions"
local solvers = require "moonpass.rules.prover.solver"
local terms = require "moonpass.rules.prover.terms"

local LIMITS = { seconds = 600 }

local function with_solver(work)
  local count = 100
  local encoder = { variable = function(_, sort)
    count = count + 1
    return terms.variable(count, sort)
  end }
  solvers.run({ function(solver) work(function(formula) return (solver:check(formula, LIMITS)) end, encoder) end }, 1)
end

local function operation(op, sort, first)
  local operands = {}
  for index = 1, op:find "sqrt" and 1 or op:find "fma" and 3 or 2 do
    operands[index] = terms.variable(first + index, sort)
  end
  return terms.apply(op, op:find "overflows" and "Bool" or sort, table.unpack(operands))
end

local function random_value(variables, depth)
  if depth == 0 then return variables[math.random(#variables)] end
  local a, b = random_value(variables, math.random(0, depth - 1)), random_value(variables, math.random(0, depth - 1))
  local width = a.sort
  local options = {
    a + b, a - b, -a, ~a, a & b, a | b, a ~ b, a << b, a >> b, bits.ashr(a, b), a << 1, a * b, a + math.random(-3, 3),
    bits.resize(bits.slice(a, width - 1, 1), width, math.random(2) == 1), terms.choose(bits.is_negative(a), a, b),
  }
  return options[math.random(#options)]
end

-- A few tests on three variables, which are true of at least one choice of their values.
local function random_truth(check, width)
  local variables, pinned, truth = {}, terms.TRUE, terms.TRUE
  for index = 1, 3 do
    variables[index] = terms.variable(index, width)
    pinned = pinned & terms.equal(variables[index], math.random(2) == 1 and math.random(0, width) or math.random(0))
  end
  for _ = 1, 4 do
    local a, b = random_value(variables, 2), random_value(variables, 2)
    local test = math.random(3) > 1 and terms.equal(a, b)
      or terms.test(math.random(2) == 1 and "bvult" or "bvsle", a, b)
    truth = truth & (check(pinned & test) == "sat" and test or ~test)
  end
  return truth & pinned
end

describe("the prover's shortcuts #unsanitized", function()
  it("state only true lemmas", function()
    with_solver(function(check)
      for op, lemma in pairs(abstraction.lemmas) do
        for _, sort in ipairs(op:find "^fp" and { floats.format("tiny", 3, 3) } or { 1, 2, 4 }) do
          local first, second = operation(op, sort, 0), operation(op, sort, 3)
          assert.are.equal("unsat", check(~lemma(first, table.unpack(first))), op)
          if not op:find "fma" then
            assert.are.equal("unsat", check(~abstraction.congruence(first, first, second, second)), op)
          end
        end
      end
    end)
  end)

  it("relate products and quotients truly", function()
    with_solver(function(check)
      for _, width in ipairs { 1, 3 } do
        local x, y, z = terms.variable(1, width), terms.variable(2, width), terms.variable(3, width)
        for _, op in ipairs { "bvudiv", "bvsdiv", "bvurem", "bvsrem" } do
          local formula = terms.equal(terms.binary(op, x * y, z), x * y * z)
          assert.are.equal("unsat", check(~abstraction.relations(formula)), op)
        end
      end
    end)
  end)

  it("keep the models of random formulas", function()
    math.randomseed(7)
    with_solver(function(check, encoder)
      for round = 1, 60 do
        local formula = random_truth(check, ({ 3, 8, 9 })[round % 3 + 1])
        assert.are.equal("sat", check(algebra.simplify(formula)))
        assert.are.equal("sat", check(positions.weaken(encoder, formula)))
        assert.are.equal("sat", check(numbers.as_integers(encoder, formula)))
        assert.are.equal("sat", check(abstraction.weaken(encoder, formula, true)))
      end
    end)
  end)
end)
