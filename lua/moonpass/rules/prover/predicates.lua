-- Comparison predicates as terms, so that one query covers a rule that takes any predicate.
local bits = require "moonpass.rules.prover.bits"
local terms = require "moonpass.rules.prover.terms"

local predicates = {}

local FIELDS = { "equal", "greater", "less", "unordered", "is_signed" }

-- By the number whose bits are those fields.
local NAMES = {
  fcmp = { [0] = "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule",
    "une", "true" },
  icmp = { "eq", "ugt", "uge", "ult", "ule", "ne", [18] = "sgt", [19] = "sge", [20] = "slt", [21] = "sle" },
}

---A predicate whose fields `field_at` gives, by their position from 0 and their name.
---@param field_at fun(position: integer, field: string): moonpass.prover.Term
---@return moonpass.prover.Predicate
function predicates.build(field_at)
  local predicate = {}
  for index, field in ipairs(FIELDS) do
    predicate[field] = field_at(index - 1, field)
  end
  return predicate
end

---The predicate with that spelling.
---@param sort "icmp"|"fcmp"
---@param name string
---@return moonpass.prover.Predicate
function predicates.named(sort, name)
  for code, spelling in pairs(NAMES[sort]) do
    if spelling == name then
      return predicates.build(function(position) return terms.bool(code >> position & 1 == 1) end)
    end
  end
  error(("%s has no predicate '%s'"):format(sort, name))
end

---The spelling for a value of `predicates.code`.
---@param sort "icmp"|"fcmp"
---@param code integer
---@return string
function predicates.spelling(sort, code)
  return NAMES[sort][code]
end

---A predicate's fields as five bits.
---@param predicate moonpass.prover.Predicate
---@return moonpass.prover.Term
function predicates.code(predicate)
  local code = bits.from_bool(predicate[FIELDS[1]])
  for index = 2, #FIELDS do
    code = bits.join(bits.from_bool(predicate[FIELDS[index]]), code)
  end
  return code
end

---The valid predicate nearest to some outcomes: icmp has no false and no true, and no signed equality.
---@param sort "icmp"|"fcmp"
---@param outcomes moonpass.prover.Term At least four bits.
---@param is_signed moonpass.prover.Term?
---@return moonpass.prover.Predicate
function predicates.with(sort, outcomes, is_signed)
  local predicate = predicates.build(function(position)
    return position < 4 and bits.is_set(outcomes, position) or terms.FALSE
  end)
  if sort == "fcmp" then return predicate end
  local is_constant = terms.equal(predicate.equal, predicate.less) & terms.equal(predicate.less, predicate.greater)
  predicate.is_signed = (is_signed or terms.FALSE) & (predicate.less ~ predicate.greater)
  predicate.less, predicate.greater = predicate.less ~ is_constant, predicate.greater ~ is_constant
  predicate.unordered = terms.FALSE
  return predicate
end

---The predicate for exchanged operands.
---@param predicate moonpass.prover.Predicate
---@return moonpass.prover.Predicate
function predicates.swapped(predicate)
  local opposite = { less = "greater", greater = "less" }
  return predicates.build(function(_, field) return predicate[opposite[field] or field] end)
end

---The predicate with the opposite result.
---@param sort "icmp"|"fcmp"
---@param predicate moonpass.prover.Predicate
---@return moonpass.prover.Predicate
function predicates.inverted(sort, predicate)
  return predicates.build(function(position, field)
    local outcome = predicate[field] ---@type moonpass.prover.Term
    return position < (sort == "fcmp" and 4 or 3) and ~outcome or outcome
  end)
end

return predicates
