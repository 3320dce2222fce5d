-- The left side of a rule as a matcher for Lua passes.
local checker = require "moonpass.rules.checker"
local compiler = require "moonpass.rules.compiler"
local core = require "moonpass.core"
local expect = require "moonpass.expect"
local Source = require "moonpass.rules.source"

---The left side of a rule, for matching instructions from a Lua pass.
---@class moonpass.Pattern
---@field private rule moonpass.Rule
---@field private layouts moonpass.rules.Layout[]
---@field private program moonpass.rules.Program
local Pattern = {}
Pattern.__index = Pattern
expect.only_members("pattern member", Pattern)

---Internal: compiles a pattern, or raises.
---@param text string
---@param options moonpass.rules.Options
---@return moonpass.Pattern
function Pattern.new(text, options)
  local rule = checker.pattern(Source.new(text, options.name or "pattern"), function() return options.lua end)
  local code, layouts = compiler.compile(rule)
  return setmetatable({ rule = rule, layouts = layouts, program = core.link_rules(code, { rule.functions }) }, Pattern)
end

local function bindings_of(case, layout, values, predicates)
  local bindings = {}
  for variable, member in case.label:gmatch "([^ ,]+) = ([^,]+)" do bindings[variable] = member end
  for position, step in ipairs(layout.steps) do
    local node = step.node
    if node.name then bindings[node.name:gsub("^%%", "")] = values[position] end
    if node.predicate and node.predicate.name then bindings[node.predicate.name] = predicates[position] end
    local type_name = node.type.element.name
    if type_name and not node.type.is_pair then bindings[type_name] = bindings[type_name] or values[position].type end
  end
  return bindings
end

---What each name stands for if an instruction matches: `x` for `%x` and `C` are values, `T` is a type, and a
---predicate's or a family's variable is a string.
---@param inst moonpass.Value Any other value does not match.
---@return table<string, any>?
function Pattern:match(inst)
  if expect.type("the value to match", inst, "userdata").kind ~= "instruction" then return nil end
  for index, case in ipairs(self.rule.cases) do
    local stage, _, values, predicates = self.program:attempt(index, inst)
    if stage == "MATCHED" then return bindings_of(case, self.layouts[index], values, predicates) end
  end
end

---Says where the pattern fails to match an instruction.
---@param inst moonpass.Instruction
---@return string? reason Nil if it matches.
function Pattern:why_not(inst)
  return require "moonpass.rules.explain" (self.rule, inst)
end

return Pattern
