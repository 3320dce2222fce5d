-- What GVN-PRE knows of a function before it changes anything. A view is a snapshot, and editing its lists changes
-- nothing else.
local core = require "moonpass.core"
local expect = require "moonpass.expect"

---A value number, or a constant, which stands for itself.
---@alias moonpass.Numbered integer|moonpass.Value

---How a number is computed. One that is only known to be itself, such as an argument's or a phi's, has only a `type`.
---@class moonpass.Expression
---@field type moonpass.Type Of the value.
---@field opcode? string As in IR.
---@field operands? moonpass.Numbered[] In canonical order; a call's callee is last.
---@field predicate? string Of a comparison.
---@field offset? integer The bytes that a getelementptr with constant indices adds to its one operand.
---@field memory? moonpass.Value The last instruction that may have written what it reads, or the block where such meet.

---The value numbers of one function, and the sets of each reachable block.
---@class moonpass.ValueNumbers
---@field private numbers table<moonpass.Value, moonpass.Numbered>
---@field private expressions table<integer, moonpass.Expression>
---@field private blocks table<moonpass.Block, table>
local View = { __name = "value numbers" }
View.__index = View
expect.only_members("member", View)

local function copy(list)
  return table.move(list, 1, #list, 1, {})
end

local function sets_of(view, block)
  return view.blocks[block] or expect.fail("expected a reachable block of the function that was numbered")
end

local function expression_of(view, number)
  return view.expressions[number] or expect.fail("%s is not a value number of this function", tostring(number))
end

---The number of an argument or instruction, or the constant that it equals. Equal values have equal numbers.
---@param value moonpass.Value
---@return moonpass.Numbered? number Nil for anything else, and in unreachable code.
function View:number(value)
  return self.numbers[value]
end

---How a number is computed.
---@param number integer
---@return moonpass.Expression
function View:expression(number)
  local result = {}
  for field, value in pairs(expression_of(self, number)) do
    result[field] = field == "operands" and copy(value) or value
  end
  return result
end

---The values that are available at the end of a block: the leader of each number, outermost first.
---@param block moonpass.Block
---@return moonpass.Value[]
function View:available(block)
  local chain, leaders, seen = { sets_of(self, block) }, {}, {}
  while chain[#chain].dominator do
    chain[#chain + 1] = self.blocks[chain[#chain].dominator]
  end
  for depth = #chain, 1, -1 do
    for _, value in ipairs(chain[depth].values) do
      local number = self.numbers[value]
      if math.type(number) and not seen[number] then
        seen[number], leaders[#leaders + 1] = true, value
      end
    end
  end
  return leaders
end

---The value that holds a number, or another value's number, at the end of a block.
---@param wanted integer|moonpass.Value
---@param block moonpass.Block
---@return moonpass.Value? leader Nil if it is not available there.
function View:leader(wanted, block)
  local number = self.numbers[wanted] or wanted
  if not math.type(number) then
    return number ~= wanted and number --[[@as moonpass.Value]] or nil
  end
  for _, value in ipairs(self:available(block)) do
    if self.numbers[value] == number then
      return value
    end
  end
end

---The numbers that every path from a block's start, or from its end, computes before their inputs change.
---@param block moonpass.Block
---@param where? "start"|"end" The default is "start", after the phis.
---@return integer[] numbers Each after its operands.
function View:anticipated(block, where)
  expect.known("place", where or "start", { start = true, ["end"] = true })
  return copy(sets_of(self, block)["anticipated_at_" .. (where or "start")])
end

---The numbers that a block computes from what it is given, and could as well compute at its start.
---@param block moonpass.Block
---@return integer[]
function View:generated(block)
  return copy(sets_of(self, block).generated)
end

---The values of a block that nothing else equals, such as phis and calls; for the entry also the arguments.
---@param block moonpass.Block
---@return moonpass.Value[]
function View:temporaries(block)
  local found = {}
  for _, value in ipairs(sets_of(self, block).values) do
    local expression = self.expressions[self.numbers[value]]
    if expression and not expression.opcode and self:leader(value, block) == value then
      found[#found + 1] = value
    end
  end
  return found
end

---A number as text, such as "add v1, 7".
---@param number integer
---@return string
function View:describe(number)
  local expression = expression_of(self, number)
  if not expression.opcode then
    return "v" .. number
  end
  local operands = {}
  for index, operand in ipairs(expression.operands) do
    operands[index] = math.type(operand) and "v" .. operand or operand.ref
  end
  operands[#operands + 1] = expression.offset
  return ("%s%s %s"):format(expression.opcode, expression.predicate and " " .. expression.predicate or "",
    table.concat(operands, ", "))
end

---Numbers a function's values, and leaves it as it is.
---@param f moonpass.Function
---@return moonpass.ValueNumbers
return function(f)
  if type(f) ~= "userdata" or expect.kind_of(f) ~= "function" then
    expect.fail("expected a function of a module, got %s", expect.kind_of(f))
  end
  ---@cast f moonpass.Function
  local passes = require "moonpass.passes"
  local options = passes.definition "gvn-pre".prepare(passes.options "gvn-pre", {})
  local numbers, expressions, blocks = core.value_numbers(f, options.rules, options.budget)
  return setmetatable({ numbers = numbers, expressions = expressions, blocks = blocks }, View)
end
