-- Writes the two sides of a case as IR, with the constants, flags and predicates of one model.
local c_locale = require "moonpass.c_locale"
local expressions = require "moonpass.rules.prover.expressions"
local numerals = require "moonpass.rules.prover.numerals"
local operations = require "moonpass.rules.operations"
local outline = require "moonpass.rules.prover.outline"
local predicates = require "moonpass.rules.prover.predicates"
local typings = require "moonpass.rules.prover.typings"

---Gives the bits of a term in a model.
---@alias moonpass.prover.Reader fun(term: moonpass.prover.Term): string

---@class moonpass.prover.Writer
---@field encoder moonpass.prover.Encoder
---@field read moonpass.prover.Reader
---@field declarations table<string, string> By name.
---@field lines string[] Of the function being written.
---@field names table<moonpass.rules.Node, string> What stands for each node so far.
local Writer = {}
Writer.__index = Writer

local instance = {}

local FLAG_ORDER = {
  "inbounds", "nusw", "nuw", "nsw", "exact", "disjoint", "nneg", "samesign",
  "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn",
}

---A writer of functions that will share one module.
---@param encoder moonpass.prover.Encoder
---@param read moonpass.prover.Reader
---@return moonpass.prover.Writer
function instance.writer(encoder, read)
  return setmetatable({ encoder = encoder, read = read, declarations = {} }, Writer)
end

---A type as IR spells it.
---@param type moonpass.rules.Type
---@return string
function Writer:type(type)
  return typings.spelling(self.encoder.typing, type)
end

---A constant of a type that is not a pair, from the text of each lane.
---@param type moonpass.rules.Type
---@param text_of fun(lane: integer, scalar: moonpass.prover.Scalar): string
---@return string
function Writer:by_lane(type, text_of)
  local scalar, lanes = self.encoder:scalar(type.element), {}
  for lane = 1, self.encoder.typing.lanes[type.shape] do
    lanes[lane] = scalar.name .. " " .. text_of(lane, scalar)
  end
  return #lanes == 0 and text_of(1, scalar) or "<" .. table.concat(lanes, ", ") .. ">"
end

---Whether an input stands where IR requires a constant, and so is not an argument.
---@param node moonpass.rules.Node
---@return boolean
function Writer:is_immediate(node)
  local facts = outline.of(self.encoder.case)
  return (facts.immediates[node] or facts.masks[node]) ~= nil
end

---@private
function Writer:constant(node)
  local encoder = self.encoder
  return self:by_lane(node.type, function(lane, scalar)
    if node.kind == "value" then
      local input = encoder:input(node, lane)
      local text = numerals.constant(scalar, self.read(input.members[1]))
      return self.read(input.poison) == "1" and "poison" or text
    end
    return numerals.constant(scalar, self.read(node.kind == "constant" and expressions.constant(encoder, node, lane)
      or expressions.lane(encoder, node, lane).bits))
  end)
end

---The flags that an instruction has, each with a space before it.
---@param node moonpass.rules.Node
---@return string
function Writer:flags(node)
  local text = ""
  for _, flag in ipairs(FLAG_ORDER) do
    local is_set = operations.of(node).flags[flag] ~= nil
      and (node.op ~= "select" or self.encoder:scalar(node.type.element).format ~= nil)
    for lane = 1, is_set and self.encoder:lane_count(node.type) or 0 do
      is_set = self.read(self.encoder:flag(node, flag, lane)) == "1" and is_set
    end
    text = is_set and text .. " " .. flag or text
  end
  return text
end

---The predicate of a comparison.
---@param node moonpass.rules.Node
---@return string
function Writer:predicate(node)
  local code = self.read(predicates.code(expressions.evaluate(self.encoder, node.predicate, 1)))
  return predicates.spelling(node.op --[[@as "icmp"]], tonumber(code, 2)) or "eq"
end

---Adds an instruction, and returns its name.
---@param format string
---@param ... any
---@return string
function Writer:emit(format, ...)
  local name = "%." .. #self.lines + 1
  table.insert(self.lines, ("  %s = %s"):format(name, format:format(...)))
  return name
end

local function mangled(spelling)
  local short = { half = "f16", bfloat = "bf16", float = "f32", double = "f64", fp128 = "f128", ptr = "p0" }
  return (spelling:gsub("^<(%d+) x (.*)>$", "v%1 %2"):gsub("%a%w*$", short):gsub(" ", ""))
end

---@private
function Writer:call(node, operands)
  local result, types, name = self:type(node.type), {}, "@llvm." .. node.intrinsic
  for index, operand in ipairs(node.operands) do
    types[index] = self:type(operand.type)
  end
  local signature = operations.tables.intrinsics[node.intrinsic].signature:gsub(":", "")
  for overload = 0, 1 do
    local position = signature:find(tostring(overload))
    name = position and name .. "." .. mangled(position == 1 and result or types[position - 1]) or name
  end
  self.declarations[name] = ("declare %s %s(%s)\n"):format(result, name, table.concat(types, ", "))
  return self:emit("call%s %s %s(%s)", self:flags(node), result, name, table.concat(operands, ", "))
end

---@private
function Writer:instruction(node)
  local op, result, operands, last = node.op, self:type(node.type), {}, nil
  for index, operand in ipairs(node.operands) do
    last = self:operand(operand)
    operands[index] = self:type(operand.type) .. " " .. last
  end
  if op == "zext_or_trunc" or op == "sext_or_trunc" then
    local from, to = self.encoder:scalar(node.operands[1].type.element), self.encoder:scalar(node.type.element)
    return from.width == to.width and last
      or self:emit("%s %s to %s", from.width < to.width and op:sub(1, 4) or "trunc", operands[1], result)
  elseif op == "splat" then
    return self:emit("shufflevector %s %s, %s poison, <%d x i32> zeroinitializer", result,
      self:emit("insertelement %s poison, %s, i32 0", result, operands[1]), result, self.encoder:lane_count(node.type))
  elseif op == "pair" then
    return self:emit("insertvalue %s %s, %s, 1", result, self:emit("insertvalue %s poison, %s, 0", result, operands[1]),
      operands[2])
  elseif op == "call" then
    return self:call(node, operands)
  end
  local head, info = op .. self:flags(node), operations.tables.opcodes[op]
  if node.predicate or info.is_binary then
    return self:emit("%s %s, %s", node.predicate and head .. " " .. self:predicate(node) or head, operands[1], last)
  end
  local is_cast = #operands == 1 and op ~= "fneg" and op ~= "freeze"
  return self:emit("%s %s%s%s", head, op == "getelementptr" and "i8, " or "", table.concat(operands, ", "),
    node.index and ", " .. node.index or is_cast and " to " .. result or "")
end

---What stands for a node, after any instructions that it needs.
---@param node moonpass.rules.Node
---@return string
function Writer:operand(node)
  local kind = node.kind
  if not self.names[node] then
    self.names[node] = kind == "inst" and self:instruction(node)
      or kind == "null" and "zeroinitializer" or (kind == "undef" or kind == "poison") and kind or self:constant(node)
  end
  return self.names[node]
end

---A function that returns one side of the case.
---@param name string
---@param root moonpass.rules.Node
---@param dress? fun(input: moonpass.rules.Node, parameter: string): string?, string? Attributes, and a value to use.
---@return string
function Writer:define(name, root, dress)
  local parameters = {}
  self.lines, self.names = {}, {}
  for _, node in ipairs(outline.of(self.encoder.case).inputs) do
    if not self:is_immediate(node) then
      local parameter = node.name and node.name:find "^%%%a[%w_]*$" and node.name or "%in." .. #parameters + 1
      local attributes, value = (dress or function() end)(node, parameter)
      parameters[#parameters + 1] = ("%s%s %s"):format(self:type(node.type), attributes or "", parameter)
      self.names[node] = value or parameter
    end
  end
  local type, result = self:type(root.type), self:operand(root)
  table.insert(self.lines, ("  ret %s %s"):format(type, result))
  return ("define %s @%s(%s) {\n%s\n}\n"):format(type, name, table.concat(parameters, ", "),
    table.concat(self.lines, "\n"))
end

---A module of some definitions.
---@param definitions string[]
---@return string
function Writer:module(definitions)
  local declarations, pointers = {}, ""
  for _, declaration in pairs(self.declarations) do
    declarations[#declarations + 1] = declaration
  end
  table.sort(declarations, c_locale.before)
  for _, element in ipairs(self.encoder.case.elements) do
    local scalar = self.encoder:scalar(element)
    if scalar.class == "pointer" and scalar.width ~= 64 then pointers = ("p:%d:32-"):format(scalar.width) end
  end
  local layout = ('target datalayout = "%sn8:16:32:64"\n\n'):format(pointers)
  return layout .. table.concat(definitions, "\n") .. (#declarations > 0 and "\n" or "") .. table.concat(declarations)
end

---Finds a model of a formula and describes it. `describe` runs twice: first to learn which terms it reads.
---@generic T
---@param solver moonpass.prover.Solver
---@param formula moonpass.prover.Term
---@param limits moonpass.prover.Limits
---@param describe fun(read: moonpass.prover.Reader): T
---@return "sat"|"unsat"|"unknown"
---@return T?
function instance.describe_model(solver, formula, limits, describe)
  local wanted, seen = {}, {}
  describe(function(term)
    wanted[#wanted + 1], seen[term] = not seen[term] and term or nil, true
    return ("0"):rep(term.sort == "Bool" and 1 or term.sort)
  end)
  local answer, model = solver:check(formula, limits, wanted)
  return answer, model and describe(function(term) return model[term] end)
end

return instance
