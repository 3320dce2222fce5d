-- IR on which a rule is likely to fire: its pattern, with types, constants and flags that a seed chooses.
local claims = require "moonpass.rules.prover.claim"
local instance = require "moonpass.rules.prover.instance"
local pick = require("spec.fuzz.text").pick
local typings = require "moonpass.rules.prover.typings"

local WIDTHS = { { 1, 8 }, { 8, 32 }, { 16, 64 }, { 7, 128 }, { 65, 200 } }

local function edge_bits(term)
  local width = term.sort == "Bool" and 1 or term.sort
  local high, low = pick { "0", "0", "1" }, pick { "0", "1", "10", "11", "100", "111", ("1"):rep(width - 1) }
  return (high:rep(width) .. low):sub(-width)
end

-- The text of a module, or nil if the case has no typing among those that were tried.
return function(rule, seed)
  math.randomseed(seed)
  local case = pick(rule.cases)
  local lanes = case.result.kind ~= "lua" and pick(typings.shapes(case, { 2 }))
  local typing = lanes and pick(typings.list(case, lanes, pick(WIDTHS)))
  if not typing then return nil end
  local writer = instance.writer(claims.new(case, typing).encoder, edge_bits)
  return writer:module { writer:define("f", case.root) }
end
