-- Peephole rules: reading them, and the standard ones. Running those loads only this, set.lua and standard.lua.
local expect = require "moonpass.expect"
local Set = require "moonpass.rules.set"

---Peephole rules: reading them, and the standard ones.
---@class moonpass.rules
---@field standard moonpass.RuleSet The rules that instcombine uses unless it is given others.
local rules = {
  combine = Set.combine,
  on_firing = Set.on_firing,
}

---The options of `mp.rules.parse`, `read` and `pattern`.
---@class moonpass.rules.Options
---@field lua table? Where `lua.NAME` is looked up.
---@field name string? What errors and `filter` call the text.
---@field sidecar boolean? For `read`: without `lua`, take what FILE.lua beside FILE.rules returns, if it is needed.
---@field cache? string|boolean For `read`: the folder that keeps the compiled file, or true for the user's.

---The rules in a text.
---@param text string
---@param options moonpass.rules.Options?
---@return moonpass.RuleSet
function rules.parse(text, options)
  options = expect.options(options, { lua = "table", name = "string" })
  local source = require("moonpass.rules.source").new(expect.type("rules", text, "string"), options.name or "rules")
  return Set.new(require("moonpass.rules.loader").entries(source, function() return options.lua end))
end

local function run_sidecar(path)
  local chunk, problem = loadfile(path, "t")
  if not chunk then error(("%s: error: the rules use lua.: %s"):format(path, problem), 0) end
  local functions = chunk()
  if type(functions) ~= "table" then error(("%s: error: expected it to return a table"):format(path), 0) end
  return functions
end

---The rules in a file.
---@param path string
---@param options moonpass.rules.Options?
---@return moonpass.RuleSet
function rules.read(path, options)
  options = expect.options(options, { lua = "table", name = "string", sidecar = "boolean", cache = "any" })
  local source = require "moonpass.rules.source".read(expect.type("path", path, "string"), options.name)
  local functions = options.lua
  local function compile()
    return require "moonpass.rules.loader".entries(source, function()
      if not functions and options.sidecar then functions = run_sidecar(path:gsub("%.rules$", "") .. ".lua") end
      return functions
    end)
  end
  return Set.new(options.cache and require "moonpass.rules.cache"(source, options.cache, compile) or compile())
end

---The left side of a rule, for matching instructions from a Lua pass.
---@param text string Such as "mul %x, C if pow2(C)".
---@param options moonpass.rules.Options?
---@return moonpass.Pattern
function rules.pattern(text, options)
  options = expect.options(options, { lua = "table", name = "string" })
  return require("moonpass.rules.pattern").new(expect.type("pattern", text, "string"), options)
end

---Says where a rule fails to match an instruction.
---@param rule string|moonpass.Rule|moonpass.RuleSet A standard rule's name, a rule, or a set of one.
---@param inst moonpass.Instruction
---@return string? reason Nil if it would fire.
function rules.why_not(rule, inst)
  if getmetatable(rule) ~= Set then return rules.standard:why_not(rule --[[@as string]], inst) end
  ---@cast rule moonpass.RuleSet
  if #rule ~= 1 then expect.fail("expected a set of one rule; use set:why_not(name, inst)") end
  return rule:why_not(rule:names()[1], inst)
end

return setmetatable(rules, {
  members = { standard = true },
  __index = function(_, key)
    if key ~= "standard" then expect.known("field", key, require "moonpass.names"(rules)) end
    local standard = require "moonpass.rules.standard"
    rules.standard = Set.precompiled(standard.program(), standard.entries)
    return rules.standard
  end,
})
