-- Arguments for the monkey: mostly of the annotated type and from the function that it is working on, so that a call
-- has a fair chance of being accepted; otherwise stale, foreign or absurd.
local catalog = require "spec.support.misuse.catalog"
local lists = require "spec.support.lists"
local mp = require "moonpass"
local words = require "spec.support.misuse.words"

local Arguments = {}

local pick = lists.pick
Arguments.pick = pick

local function one_in(count)
  return math.random(count) == 1
end
Arguments.one_in = one_in

function Arguments:object(class)
  return not one_in(8) and pick(self.near[class]) or pick(self.kept[class])
end

local function list_of(make)
  local items = {}
  for index = 1, math.random(0, 3) do
    items[index] = make()
  end
  return items
end

function Arguments:anything()
  local choice = math.random(8)
  if choice <= 2 then
    return pick(words.odd)
  elseif choice == 3 then
    return list_of(function() return one_in(4) and pick(words.odd) or self:operand() end)
  elseif choice == 4 then
    return self:object(pick(catalog.entries).owner)
  end
  return choice == 5 and self:object "moonpass.Block" or self:operand()
end

-- Operands often have to agree in type.
function Arguments:operand()
  local choice = math.random(10)
  if choice <= 2 then return choice == 1 and math.random(0, 2) or pick(words.by_name.constant) end
  local like = choice <= 6 and self.latest_type or choice == 7 and pick { "integer", "float", "vector" }
  local value = pick(self.near[like]) or self:object "moonpass.Value"
  self.latest_type = self.types[value]
  return value
end

function Arguments.hooked_pass(policy)
  local pass, hook = table.unpack(pick(catalog.hooks))
  return mp.passes[pass] { [hook] = policy }
end

function Arguments:step()
  local choice = math.random(10)
  if choice <= 5 then
    return self.hooked_pass(self:callback())
  elseif choice == 6 then
    return mp.passes[one_in(2) and "instcombine" or "gvn"] { rules = self:object "moonpass.RuleSet" }
  elseif choice == 7 then
    return { self:step(), self:step() }
  end
  return choice == 8 and self:callback() or pick(catalog.entries_of["moonpass.passes"]).name
end

function Arguments:fields(fields)
  local values = {}
  for _, field in ipairs(fields) do
    if not field.is_optional or one_in(3) then values[field.name] = self:of_type(field.type, field.name) end
  end
  return values
end

-- By the parameter's name, where its type says too little.
local SHAPES = {
  lua = function(self) return { ask = self:callback() } end,
  externals = function(self) return { trace = self:callback(), printf = self:callback() } end,
  cache = function() return one_in(2) and "cache" end,
  check = function() return one_in(4) and { runs = 2, reduced = false } end,
  rules = function(self) return { self:object "moonpass.RuleSet" } end,
  list = function(self) return { self:step(), cost = one_in(8) and self:callback() or nil } end,
  definitions = function(self) return { [self:object "moonpass.Block"] = self:operand() } end,
  uses = function(self) return { { self:object "moonpass.Instruction", math.random(2) } } end,
  incoming = function(self) return { { self:operand(), self:object "moonpass.Block" } } end,
  inst = function(self) return self:object "moonpass.Instruction" end,
  alloca = function(self) return pick(self.near.alloca) end,
  allocas = function(self) return { pick(self.near.alloca), pick(self.near.alloca) } end,
  blocks = function(self) return { self:object "moonpass.Block" } end,
  map = function(self) return { [self:object "moonpass.Block"] = self:object "moonpass.Block" } end,
  address = function(self) return self:object "moonpass.Global" end,
  callee = function(self) return one_in(4) and self:operand() or self:object "moonpass.Global" end,
}
SHAPES.cases = SHAPES.incoming
local KINDS = { pointer = "pointer", vector = "vector", aggregate = "struct", pad = "token", parent = "token" }
for name, kind in pairs(KINDS) do
  SHAPES[name] = function(self) return pick(self.near[kind]) end
end

local TYPES = {
  integer = function() return one_in(8) and math.random(15, 22) or math.random(0, 3) end,
  boolean = function() return one_in(2) end,
  string = function(_, name) return pick(words.by_name[name] or words.by_name.name) end,
  table = function(self)
    local name = pick(words.options)
    return { [name] = pick { pick(words.by_name[name]) or true, 4, self:anything() } }
  end,
  any = Arguments.anything,
  ["moonpass.Operand"] = Arguments.operand,
  ["moonpass.Step"] = Arguments.step,
  ["moonpass.RunValue"] = function(self) return one_in(4) and self:anything() or math.random(0, 9) end,
  ["moonpass.TypeName"] = function(self) return one_in(4) and self:object "moonpass.Type" or pick(words.types) end,
  ["moonpass.AnyValue"] = Arguments.operand,
}

function Arguments:of_type(spelling, name)
  if SHAPES[name] and not one_in(8) then return SHAPES[name](self) end
  if spelling:find "^%(?fun" or spelling:find "fun%(" and one_in(2) then return self:callback() end
  if spelling:find "^table<" then return { [self:object "moonpass.Value" or 1] = self:operand() } end
  local choice = pick(lists.matches(spelling, "[^|()?]+")) or "any"
  if choice:find "%[%]$" then return list_of(function() return self:of_type(choice:sub(1, -3)) end) end
  if choice:find '^"' then return choice:sub(2, -2) end
  if TYPES[choice] then return TYPES[choice](self, name) end
  if catalog.entries_of[choice] then return self:object(choice) end
  local class = catalog.classes[choice]
  if class and class.meaning then return self:of_type(class.meaning, name) end
  return class and self:fields(catalog.fields_of(choice)) or self:anything()
end

function Arguments:for_parameters(parameters)
  local values = { n = 0 }
  local function add(value) values[values.n + 1], values.n = value, values.n + 1 end
  for _, parameter in ipairs(parameters) do
    if parameter.name:find "%?" and one_in(2) then break end
    for _ = 1, parameter.name == "..." and math.random(0, 3) or 1 do
      add(one_in(12) and self:anything() or self:of_type(parameter.type, parameter.name:match "[^?]*"))
    end
  end
  if one_in(20) then add(self:anything()) end
  return values
end

return Arguments
