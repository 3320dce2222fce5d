-- From text to the entries of a set: parse, check, compile and look for hidden rules.
local checker = require "moonpass.rules.checker"
local compiler = require "moonpass.rules.compiler"
local refuse_hidden = require "moonpass.rules.hiding"

local loader = {}

---The compiled rules of a source.
---@param source moonpass.rules.Source
---@param lua fun(): table?
---@param shared moonpass.rules.Source? Declarations that count as the start of the file.
---@return moonpass.rules.Entry[]
function loader.entries(source, lua, shared)
  local rules, entries = checker.file(source, lua, shared), {}
  for index, rule in ipairs(rules) do
    entries[index] = {
      name = rule.name, file = rule.file, line = rule.line, code = compiler.compile(rule), rule = rule, fired = 0,
      functions = rule.functions,
    }
  end
  refuse_hidden(rules)
  return entries
end

return loader
