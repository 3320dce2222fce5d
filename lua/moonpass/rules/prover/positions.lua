-- Reasons about shifts by unknown amounts one bit at a time, at a cost that hardly grows with the width.
--
-- Two values differ if they differ at some position, and that bit of a shifted value is a bit of its operand at another
-- position. An equation that holds is used at just the positions that lead to the same bits. This only forgets
-- facts, so a formula that has no model this way has none at all.
local bits = require "moonpass.rules.prover.bits"
local terms = require "moonpass.rules.prover.terms"

local choose, equal, test, FALSE, TRUE = terms.choose, terms.equal, terms.test, terms.FALSE, terms.TRUE

local positions = {}

local POSITION_WIDTH, MAX_WIDTH, MAX_ROUNDS, MAX_INSTANCES = 8, 128, 3, 80

local SHIFTS = { bvshl = true, bvlshr = true, bvashr = true }

-- A position is a sum, so that equal ones are found by their spelling: a constant, and a factor for each term.
local function sum(a, b, factor)
  local result = { constant = (a.constant + b.constant * factor) & 255 }
  for index, addend in ipairs(a) do
    result[index] = { term = addend.term, factor = addend.factor }
  end
  for _, addend in ipairs(b) do
    local at = 1
    while result[at] and result[at].term ~= addend.term do
      at = at + 1
    end
    local total = (result[at] and result[at].factor or 0) + addend.factor * factor
    result[at] = { term = addend.term, factor = total & 255 }
    if result[at].factor == 0 then table.remove(result, at) end
  end
  return result
end

local function at(constant) return { constant = constant & 255 } end

local function position_of(term)
  if term.value then return at(term.value) end
  if term.sort >= POSITION_WIDTH and (term.op == "bvadd" or term.op == "bvsub") then
    return sum(position_of(term[1]), position_of(term[2]), term.op == "bvadd" and 1 or -1)
  end
  return { constant = 0, { term = bits.resize(term, POSITION_WIDTH), factor = 1 } }
end

---@class moonpass.prover.Bitwise
---@field encoder moonpass.prover.Encoder
---@field ranks table<moonpass.prover.Term, integer> Fixes the order of addends.
---@field rank_count integer
---@field reads table[] Each bit of an opaque value that has been read: `value`, `position`, its `term`, and the `bit`.
---@field probed table[]? Collects reads without making them.
local Bitwise = {}
Bitwise.__index = Bitwise

function Bitwise:term_of(position)
  for _, addend in ipairs(position) do
    self.rank_count = self.rank_count + 1
    self.ranks[addend.term] = self.ranks[addend.term] or self.rank_count
  end
  table.sort(position, function(a, b) return self.ranks[a.term] < self.ranks[b.term] end)
  local total = terms.int(POSITION_WIDTH, position.constant)
  for _, addend in ipairs(position) do
    total = addend.factor == 255 and total - addend.term
      or total + (addend.factor == 1 and addend.term or addend.term * addend.factor)
  end
  return total
end

function Bitwise:read(value, position)
  local term = self:term_of(position)
  if value.is_ground then
    local all = value == terms.int(value.sort, 0) and FALSE or value == terms.int(value.sort, -1) and TRUE
    return all or bits.is_set(value >> bits.resize(term, value.sort))
  end
  local reads = self.probed or self.reads
  for _, read in ipairs(reads) do
    if read.value == value and read.term == term then return read.bit end
  end
  reads[#reads + 1] = { value = value, position = position, term = term, bit = self.encoder:variable "Bool" }
  return reads[#reads].bit
end

function Bitwise:shifted_bit(term, position)
  local value, width, amount = term[1], term.sort, position_of(term[2])
  local is_in_range = test("bvult", term[2], width)
  if term.op == "bvshl" then
    return is_in_range & test("bvuge", self:term_of(position), self:term_of(amount))
      & self:bit(value, sum(position, amount, -1))
  end
  local source = sum(position, amount, 1)
  return choose(is_in_range & test("bvult", self:term_of(source), width), self:bit(value, source),
    term.op == "bvashr" and self:bit(value, at(width - 1)) or FALSE)
end

-- The bit of a term at a position that is inside it.
function Bitwise:bit(term, position)
  local op, a, b = term.op, term[1], term[2]
  if op == "bvand" or op == "bvor" or op == "bvxor" then
    local x, y = self:bit(a, position), self:bit(b, position)
    return op == "bvand" and x & y or op == "bvor" and x | y or x ~ y
  elseif op == "bvnot" then
    return ~self:bit(a, position)
  elseif op == "ite" then
    return choose(a, self:bit(b, position), self:bit(term[3], position))
  elseif SHIFTS[op] and term.sort > 1 then
    return self:shifted_bit(term, position)
  elseif op:find "_extend" then
    return choose(test("bvult", self:term_of(position), a.sort), self:bit(a, position),
      op:find "sign" and self:bit(a, at(a.sort - 1)) or FALSE)
  elseif op:find "extract" and a.sort <= MAX_WIDTH then
    return self:bit(a, sum(position, at(tonumber(op:match "(%d+)%)")), 1))
  end
  return self:read(term, position)
end

function Bitwise:agrees_at(equation, position)
  return equal(self:bit(equation[1], position), self:bit(equation[2], position))
end

-- The reads that an equation makes at `probe`.
function Bitwise:probe(equation, probe)
  self.probed = {}
  self:agrees_at(equation, probe)
  local found = self.probed
  self.probed = nil
  return found
end

-- Which equations may have to hold, and which to fail.
local function find_needs(term, need, needs, seen)
  local key = term.id .. need
  if seen[key] then return end
  seen[key] = true
  if term.op == "=" and math.type(term[1].sort) and term[1].sort <= MAX_WIDTH then
    needs[term] = needs[term] or {}
    needs[term][need] = true
  end
  for _, operand in ipairs(term) do
    if term.op == "and" or term.op == "or" or term.op == "not" then
      find_needs(operand, term.op ~= "not" and need or need == "holds" and "fails" or "holds", needs, seen)
    else
      find_needs(operand, "holds", needs, seen)
      find_needs(operand, "fails", needs, seen)
    end
  end
end

---The width of the widest shift by an unknown amount in a term; 0 if there is none.
---@param term moonpass.prover.Term
---@return integer
function positions.widest_shift(term)
  local widest = 0
  for _, part in ipairs((terms.parts(term))) do
    if SHIFTS[part.op] and not part[2].is_ground and part.sort <= MAX_WIDTH then
      widest = math.max(widest, part.sort)
    end
  end
  return widest
end

-- Uses each equation that may hold at the positions from which it reads a bit that has been read already.
function Bitwise:instances(equations)
  local known, count, probe = TRUE, 0, position_of(self.encoder:variable(POSITION_WIDTH))
  for _ = 1, MAX_ROUNDS do
    local reads = table.move(self.reads, 1, #self.reads, 1, {})
    for _, equation in ipairs(equations) do
      for _, pattern in ipairs(self:probe(equation.term, probe)) do
        local offset = sum(pattern.position, probe, -1)
        for _, read in ipairs(#offset < #pattern.position and reads or {}) do
          local position = read.value == pattern.value and sum(read.position, offset, -1)
          local term = position and self:term_of(position)
          if term and not equation[term] and count < MAX_INSTANCES then
            equation[term], count = true, count + 1
            known = known & (~equation.truth | test("bvuge", term, equation.term[1].sort)
              | self:agrees_at(equation.term, position))
          end
        end
      end
    end
  end
  return known
end

function Bitwise:congruence()
  local known = TRUE
  for index, a in ipairs(self.reads) do
    if #a.position == 0 and a.position.constant < a.value.sort then
      known = known & equal(a.bit, bits.is_set(a.value, a.position.constant))
    end
    for other = index + 1, #self.reads do
      local b = self.reads[other]
      if a.value == b.value and #sum(a.position, b.position, -1) > 0 then
        known = known & (~equal(a.term, b.term) | equal(a.bit, b.bit))
      end
    end
  end
  return known
end

---A formula without quantifiers, in which each equation that has a shift is known by its bits alone.
---@param encoder moonpass.prover.Encoder
---@param formula moonpass.prover.Term
---@return moonpass.prover.Term
function positions.weaken(encoder, formula)
  local self = setmetatable({ encoder = encoder, ranks = {}, rank_count = 0, reads = {} }, Bitwise)
  local needs, hidden, holding, known = {}, {}, {}, TRUE
  find_needs(formula, "holds", needs, {})
  for _, term in ipairs((terms.parts(formula))) do
    local need, has_shift = needs[term], needs[term] and positions.widest_shift(term) > 0
    if need then
      hidden[term] = has_shift and encoder:variable "Bool" or nil
      local truth, width = hidden[term] or term, term[1].sort
      if width == 1 then
        known = known & equal(truth, self:agrees_at(term, at(0)))
      elseif need.fails and (has_shift or not (term[1].is_ground or term[2].is_ground) or term[1].op == "bvand") then
        local where = encoder:variable(POSITION_WIDTH)
        known = known & (truth | test("bvult", where, width) & ~self:agrees_at(term, position_of(where)))
      end
      holding[#holding + 1] = need.holds and width > 1 and { term = term, truth = truth } or nil
    end
  end
  known = known & self:instances(holding)
  return terms.rewrite(formula & known & self:congruence(), hidden)
end

return positions
