-- Any bytes are refused with a place, or are rules that the validator accepts and that rewrite IR to valid IR.
local instances = require "spec.fuzz.instances"
local mp = require "moonpass"
local rewrite = require "spec.fuzz.rewrite"
local text = require "spec.fuzz.text"

local functions = { yes = function() return true end, no = function() end, one = function() return 1 end }

local function try(input)
  local is_valid, set = pcall(mp.rules.parse, input, { name = "input", lua = functions })
  if not is_valid then return assert(set:find "^input:%d+:%d+: error: ", set) end
  -- Only the loader's lines count as coverage.
  debug.sethook()
  local program = set:program()
  for _, rule in ipairs(set:rules()) do
    local is_read, m = pcall(mp.parse, instances(rule, #input))
    if is_read then
      for inst in m:get "f":instructions() do set:why_not(rule, inst) end
      rewrite(program, m)
    end
  end
end

local TOKEN, remember = "[%%@]?[%w_.]+", text.memory()

-- Swaps a word for one of this input or an earlier one, which keeps the syntax far more often than a byte's change.
local function mutate(input, seed)
  math.randomseed(seed)
  if math.random(2) == 1 then return nil end
  local other = text.pick(text.matches(input, TOKEN))
  return text.replace_one(input, TOKEN, function() return text.pick { other, remember(other) } end)
end

return { try = try, mutate = mutate, covers_lua = true }
