-- Literal expressions, and the few others that the checker makes by itself.
local types = require "moonpass.rules.types"

local literals = {}

local NONE = {}

---A literal of sort "bool".
---@param truth boolean
---@return moonpass.rules.Expression
function literals.bool(truth)
  return { op = "literal", sort = "bool", value = truth, arguments = NONE }
end

local function bit_length(bits)
  local length = 0
  while bits ~= 0 do bits, length = bits >> 1, length + 1 end
  return length
end

---An integer literal, whose type must be wide enough for it.
---@param low integer
---@param high integer? Without it, `low` is signed.
---@return moonpass.rules.Expression
function literals.integer(low, high)
  high = high or (low < 0 and -1 or 0)
  local sign = high < 0 and -1 or 0
  local element = types.element(types.classes.int)
  element.min_width = math.max(1, (high ~= sign and 64 + bit_length(high ~ sign) or bit_length(low ~ sign)) - sign)
  return { op = "literal", sort = "number", element = element, value = low, high = high, arguments = NONE }
end

---The integer that some text spells, or nil if it needs more than 128 bits.
---@param text string
---@return moonpass.rules.Expression?
function literals.parse_integer(text)
  if #text < 16 then return literals.integer(tonumber(text) --[[@as integer]]) end
  local minus, prefix, digits = text:match "^(%-?)(0?x?)(.*)"
  local base, limbs = prefix == "0x" and 16 or 10, { 0, 0, 0, 0 }
  for digit in digits:gmatch "." do
    local carry = tonumber(digit, base)
    for index, limb in ipairs(limbs) do
      carry = limb * base + carry
      limbs[index], carry = carry & 0xffffffff, carry >> 32
    end
    if carry ~= 0 then return nil end
  end
  local low, high = limbs[2] << 32 | limbs[1], limbs[4] << 32 | limbs[3]
  if minus == "" or low | high == 0 then return literals.integer(low, high) end
  low, high = -low, low == 0 and -high or ~high
  return high < 0 and literals.integer(low, high) or nil
end

---The float that some text spells.
---@param text string
---@return moonpass.rules.Expression
function literals.parse_float(text)
  local value = text == "inf" and math.huge or text == "-inf" and -math.huge or tonumber(text)
  local element = types.element(types.classes.float)
  return { op = "literal", sort = "number", element = element, value = value, arguments = NONE }
end

---A predicate whose sort is not settled yet: `element` says whether it compares integers or floats.
---@param op string
---@param class string
---@return moonpass.rules.Expression
function literals.predicate(op, class)
  return { op = op, sort = "predicate", element = types.element(types.classes[class]), arguments = NONE }
end

---An expression that reads a matched node.
---@param op "constant"|"has"
---@param node moonpass.rules.Node
---@param flag string?
---@return moonpass.rules.Expression
function literals.reading(op, node, flag)
  if flag then return { op = op, sort = "bool", node = node, flag = flag, arguments = NONE } end
  return { op = op, sort = "number", node = node, element = node.type.element, arguments = NONE }
end

---Both conditions, either of which may be absent.
---@param a moonpass.rules.Expression?
---@param b moonpass.rules.Expression?
---@return moonpass.rules.Expression?
function literals.both(a, b)
  return a and b and { op = "and", sort = "bool", arguments = { a, b } } or a or b
end

return literals
