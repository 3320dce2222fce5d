-- From rule text to checked rules; see tree.lua for their form. Whatever is wrong raises an error at its place.
local builtins = require "moonpass.rules.builtins"
local compiler = require "moonpass.rules.compiler"
local expressions = require "moonpass.rules.expressions"
local grammar = require "moonpass.rules.grammar"
local instructions = require "moonpass.rules.instructions"
local literals = require "moonpass.rules.literals"
local Scope = require "moonpass.rules.scope"
local settle = require "moonpass.rules.settle"

local MAX_CASES, MANY_CASES = 1024, 16
-- What each pragma sets, and to what.
local PRAGMAS = { per_lane = { "per_lane", true }, no_growth = { "no_growth", true }, growth = { "no_growth", false } }

local checker = {}

local function mark_reached(node, reached)
  if reached[node] then return end
  reached[node] = true
  for _, operand in ipairs(node.operands or {}) do mark_reached(operand, reached) end
end

-- One side of a rule is a list of instructions whose last is the root, and uses all the others.
local function check_side(scope, lines, type, in_pattern)
  local nodes, reached = {}, {}
  scope.instructions = 0
  for index, line in ipairs(lines) do
    local is_last = index == #lines
    if is_last and not in_pattern and line.tag == "assignment" then line = line.body end
    nodes[index] = instructions.operand(scope, line, is_last and type or nil, in_pattern)
  end
  mark_reached(nodes[#nodes], reached)
  for index, node in ipairs(nodes) do
    if not reached[node] then scope:fail(lines[index], "the last instruction does not use %s", node.name) end
  end
  return nodes[#nodes]
end

-- `waiting` counts the conditions to the right of this one.
local function add_conditions(scope, syntax, conditions, waiting)
  scope:require_room(syntax, waiting)
  if syntax.tag == "binary" and syntax.operator == "and" then
    add_conditions(scope, syntax[1], conditions, waiting + 1)
    add_conditions(scope, syntax[2], conditions, waiting)
  else
    table.insert(conditions, { expression = expressions.check(scope, syntax, "bool"), syntax = syntax,
      is_written = true })
  end
end

local function check_result(scope, lines, root)
  local syntax = #lines == 1 and lines[1].body or lines[1]
  if syntax.tag == "application" and syntax.name:find "^lua%." then
    return { kind = "lua", call = expressions.check(scope, syntax, "bool"), type = root.type, syntax = syntax }
  end
  local result = check_side(scope, lines, root.type, false)
  local reached = {}
  mark_reached(result, reached)
  if reached[root] then scope:fail(syntax, "the result cannot use %s, which it replaces", root.name) end
  return result
end

local function check_case(scope, syntax)
  local root = check_side(scope, syntax.left, nil, true)
  if root.kind ~= "inst" then scope:fail(syntax.left[1], "expected an instruction to match") end
  local pragmas = scope.unit.pragmas
  local case = {
    label = scope.label, root = root, conditions = {},
    per_lane = pragmas.per_lane or false, no_growth = pragmas.no_growth or false,
  }
  for _, implicit in ipairs(scope.implicit) do
    table.insert(case.conditions, { expression = implicit.make(), syntax = implicit.syntax })
  end
  for _, clause in ipairs(syntax.clauses) do
    if clause.tag == "let" then
      scope:bind(clause.name, expressions.check(scope, clause.body))
    else
      add_conditions(scope, clause.body, case.conditions, 0)
    end
  end
  for _, condition in ipairs(case.conditions) do case.guard = literals.both(case.guard, condition.expression) end
  case.result = syntax.right and check_result(scope, syntax.right, root)
  settle(scope, case)
  return case
end

-- A lone word may name a family, whose members it then stands for. The list ends once no rule could use it, since
-- each family may be twice as long as the last.
local function members_of(unit, written)
  local members = {}
  for _, member in ipairs(written) do
    local family = #member == 1 and unit.families[member[1].name] or { member }
    table.move(family, 1, #family, #members + 1, members)
    if #members > MAX_CASES then break end
  end
  return members
end

-- Each combination is a table of choices, with its label's parts as a list.
local function extend(unit, combinations, family)
  local extended, members = {}, members_of(unit, family.members)
  if #combinations * #members > MAX_CASES then
    unit.source:fail(family.at, ("a rule has at most %d cases"):format(MAX_CASES))
  end
  for _, combination in ipairs(combinations) do
    for _, member in ipairs(members) do
      if #member == 1 and #family.variables > 1 and member[1].name and next(unit.families) then
        Scope.new(unit, {}, {}, ""):unknown(member[1], "family", unit.families)
      elseif #member < #family.variables then
        unit.source:fail(family.at, ("each member of this family needs %d parts"):format(#family.variables))
      end
      local choices = {}
      for key, choice in pairs(combination) do choices[key] = choice end
      for index, variable in ipairs(family.variables) do
        local part = combination[member[index].name] or member[index]
        if variable.name ~= "_" then
          choices[variable.name] = part
          table.insert(choices, variable.name .. " = " .. (part.name or part.text))
        end
      end
      table.insert(extended, choices)
    end
  end
  return extended
end

local function without_comment_lines(text)
  return text:gsub("\n%s*([^\n]*)", function(line) return line:find "^;" and "" end):match "^.*%S" or ""
end

local function check_rule(unit, syntax)
  local source, combinations = unit.source, { {} }
  for _, family in ipairs(syntax.families) do combinations = extend(unit, combinations, family) end
  local text = without_comment_lines(source.text:sub(syntax.at, (syntax.stop or 0) - 1))
  local line, start = source:line_of(syntax.at)
  local rule = {
    name = syntax.name or "pattern", file = source.name, line = line, text = text,
    cases = {}, functions = {}, source = source, at = syntax.at, column = syntax.at - start + 1,
  }
  for index, choices in ipairs(combinations) do
    rule.cases[index] = check_case(Scope.new(unit, rule.functions, choices, table.concat(choices, ", ")), syntax)
    -- If the cases are too large to compile, the first one shows it.
    if index == 1 and #combinations > MANY_CASES then compiler.compile(rule) end
  end
  return rule
end

local function declare(unit, names, word, meaning)
  if names[word.name] then unit.source:fail(word.at, ("%s is already defined"):format(word.name)) end
  names[word.name] = meaning
end

local function check_declaration(unit, item)
  if item.tag == "family" then
    declare(unit, unit.families, item.name, members_of(unit, item.members))
  elseif item.tag == "define" then
    if builtins[item.name.name] then unit.source:fail(item.name.at, item.name.name .. " is built in") end
    declare(unit, unit.defines, item.name, item)
  else
    for _, word in ipairs(item.words) do
      if not PRAGMAS[word.name] then Scope.new(unit, {}, {}, ""):unknown(word, "pragma", PRAGMAS) end
      local setting, value = table.unpack(PRAGMAS[word.name])
      unit.pragmas[setting] = value
    end
  end
end

local function new_unit(source, lua, shared)
  local unit = { source = source, lua = lua, defines = {}, families = {}, pragmas = {} }
  for _, item in ipairs(shared and grammar.parse(shared, "file") or {}) do check_declaration(unit, item) end
  return unit
end

---The rules of a file.
---@param source moonpass.rules.Source
---@param lua fun(): table? Gives the table in which `lua.NAME` is looked up.
---@param shared moonpass.rules.Source? Definitions, families and pragmas that count as the start of the file.
---@return moonpass.Rule[]
function checker.file(source, lua, shared)
  local unit, rules, names = new_unit(source, lua, shared), {}, {}
  for _, item in ipairs(grammar.parse(source, "file")) do
    if item.tag == "rule" then
      declare(unit, names, item, true)
      table.insert(rules, check_rule(unit, item))
    else
      check_declaration(unit, item)
    end
  end
  return rules
end

---A left side alone, as a rule whose cases have no result.
---@param source moonpass.rules.Source
---@param lua fun(): table?
---@return moonpass.Rule
function checker.pattern(source, lua)
  return check_rule(new_unit(source, lua), grammar.parse(source, "pattern"))
end

return checker
