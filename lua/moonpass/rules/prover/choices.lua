-- Says that something holds for all of the pattern's choices, if possible by writing it out for each option.
local bits = require "moonpass.rules.prover.bits"
local terms = require "moonpass.rules.prover.terms"

local choices = {}

local MAX_COPIES = 256

-- The options of an open choice that tend to be the right ones: extremes, the result, and what leads to the result.
local function likely_options(encoder, variable, results)
  local width, options, seen = variable.sort, {}, {}
  local function offer(option)
    options[#options + 1], seen[option] = not seen[option] and option or nil, true
  end
  local least, known = bits.signed_min(width), {}
  for _, group in ipairs { results, encoder.free } do
    for _, term in ipairs(group) do
      known[#known + 1] = term.sort == width and term or nil
    end
  end
  for _, term in ipairs(known) do
    offer(term)
    if encoder.choices[variable].is_nan then offer(term ~ least) end
  end
  offer(terms.int(width, -1))
  offer(~least)
  if not encoder.choices[variable].is_nan then
    for _, option in ipairs { terms.int(width, 0), terms.int(width, 1), least } do
      offer(option)
    end
    for index = 2, #known do
      offer(known[1] - known[index])
      offer(known[index] - known[1])
      offer(known[1] + known[index])
      offer(known[1] ~ known[index])
    end
  end
  return options
end

local function choices_in(encoder, term)
  local found = {}
  for _, part in ipairs((terms.parts(term))) do
    found[#found + 1] = encoder.choices[part] and part or nil
  end
  return found
end

local function product(lists)
  local total = 1
  for _, list in ipairs(lists) do
    total = math.min(total * #list, MAX_COPIES + 1)
  end
  return total
end

-- Drops the last options of the longest lists until there are few enough copies.
local function shorten(lists)
  while product(lists) > MAX_COPIES do
    local longest = 1
    for index, list in ipairs(lists) do
      longest = #list >= #lists[longest] and index or longest
    end
    lists[longest] = table.move(lists[longest], 1, #lists[longest] - 1, 1, {})
  end
end

local function written_out(term, variables, lists)
  local result = terms.TRUE
  for copy = 0, product(lists) - 1 do
    local substitution, rest = {}, copy
    for index, list in ipairs(lists) do
      substitution[variables[index]], rest = list[rest % #list + 1], rest // #list
    end
    result = result & terms.rewrite(term, substitution)
  end
  return result
end

---A term that follows from `term` holding for every choice, and whether it says exactly that.
---@param encoder moonpass.prover.Encoder
---@param term moonpass.prover.Term
---@param results moonpass.prover.Term[] Values that an open choice may have to produce.
---@return moonpass.prover.Term
---@return boolean is_exact
function choices.for_most(encoder, term, results)
  local variables, lists, is_exact = choices_in(encoder, term), {}, true
  for index, variable in ipairs(variables) do
    is_exact = is_exact and encoder.choices[variable].options ~= nil
    lists[index] = encoder.choices[variable].options or likely_options(encoder, variable, results)
  end
  is_exact = is_exact and product(lists) <= MAX_COPIES
  shorten(lists)
  return written_out(term, variables, lists), is_exact
end

---`term` for every choice, with a quantifier.
---@param encoder moonpass.prover.Encoder
---@param term moonpass.prover.Term
---@return moonpass.prover.Term
function choices.for_all(encoder, term)
  local variables = choices_in(encoder, term)
  for _, variable in ipairs(variables) do
    local is_no_option = terms.bool(encoder.choices[variable].options)
    for _, option in ipairs(encoder.choices[variable].options or {}) do
      is_no_option = is_no_option & ~terms.equal(variable, option)
    end
    term = term | is_no_option
  end
  return #variables == 0 and term or terms.apply("forall", "Bool", term, table.unpack(variables))
end

---A term for the first option of each choice, which is zero for an open one.
---@param encoder moonpass.prover.Encoder
---@param term moonpass.prover.Term
---@return moonpass.prover.Term
function choices.first(encoder, term)
  local substitution = {}
  for variable, choice in pairs(encoder.choices) do
    substitution[variable] = choice.options and choice.options[1] or terms.int(variable.sort, 0)
  end
  return terms.rewrite(term, substitution)
end

return choices
