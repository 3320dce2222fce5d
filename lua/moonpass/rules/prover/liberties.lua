-- The fast-math flags that allow another value than IEEE's. With reassoc, the LangRef allows whatever is algebraically
-- equivalent, so a rule that requires it of all its arithmetic is judged over the reals.
local choices = require "moonpass.rules.prover.choices"
local numbers = require "moonpass.rules.prover.numbers"
local outline = require "moonpass.rules.prover.outline"
local terms = require "moonpass.rules.prover.terms"

local liberties = {}

local FLAGS = { "reassoc", "arcp", "contract", "afn" }
local ROUNDS = { fadd = true, fsub = true, fmul = true, fdiv = true, sqrt = true, fma = true, fmuladd = true }
local IS_EXACT = { fneg = true, fabs = true }

local function any_has(encoder, nodes, flag)
  local found = terms.FALSE
  for _, node in ipairs(nodes) do
    found = found | encoder:flag(node, flag, 1)
  end
  return found
end

---Whether the result has one of these flags although no matched instruction has it.
---@param encoder moonpass.prover.Encoder
---@param flags string[]? By default, those that allow another value.
---@return moonpass.prover.Term
function liberties.invented(encoder, flags)
  local facts, found = outline.of(encoder.case), terms.FALSE
  for _, flag in ipairs(flags or FLAGS) do
    found = found | any_has(encoder, facts.built, flag) & ~any_has(encoder, facts.matched, flag)
  end
  return found
end

---Those that the pattern requires somewhere.
---@param case moonpass.rules.Case
---@return string[]
function liberties.required(case)
  local found = {}
  for _, flag in ipairs(FLAGS) do
    for _, node in ipairs(outline.of(case).matched) do
      if node.flags and node.flags[flag] and found[#found] ~= flag then found[#found + 1] = flag end
    end
  end
  return found
end

---Whether the pattern is float arithmetic alone, with reassoc and nsz on each instruction that rounds.
---@param case moonpass.rules.Case
---@return boolean
function liberties.allow_algebra(case)
  local rounds = false
  for _, node in ipairs(outline.of(case).matched) do
    local op, flags = node.intrinsic or node.op, node.flags or {}
    if not (IS_EXACT[op] or ROUNDS[op] and flags.reassoc and flags.nsz) then return false end
    rounds = rounds or ROUNDS[op] == true
  end
  return rounds
end

---A formula that has no model if the claim holds over the reals, where nnan and ninf may be passed on but not invented.
---@param claim moonpass.prover.Claim
---@return moonpass.prover.Term
function liberties.doubt_over_reals(claim)
  local encoder, source = claim.encoder, claim.source[1]
  source.has_any_nan = terms.TRUE
  claim.new_liberty = claim.new_liberty | liberties.invented(encoder, { "nnan", "ninf" })
  local _, pattern = terms.parts(choices.first(encoder, source.number))
  return numbers.as_reals(encoder, claim:doubt(), pattern)
end

---A formula whose models are the real constants for which the rule fires.
---@param claim moonpass.prover.Claim
---@return moonpass.prover.Term
function liberties.occasion_over_reals(claim)
  return numbers.as_reals(claim.encoder, claim:occasion(), {})
end

return liberties
