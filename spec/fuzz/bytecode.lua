-- Any bytes are refused, or are bytecode that rewrites IR to valid IR. The first two bytes choose the IR: instances of
-- a standard rule's pattern.
local core = require "moonpass.core"
local instances = require "spec.fuzz.instances"
local mp = require "moonpass"
local rewrite = require "spec.fuzz.rewrite"

local INSTANCES = 3
local standard, texts = mp.rules.standard:entries(), {}
local functions = { { function() return true end, function() end, function() return 1 end, function(x) return x end } }

local function texts_of(position)
  if texts[position] then return texts[position] end
  texts[position] = {}
  for seed = 1, INSTANCES do
    local text = instances(standard[position].rule, position * INSTANCES + seed)
    if pcall(mp.parse, text) then table.insert(texts[position], text) end
  end
  return texts[position]
end

local function try(input)
  if #input < 2 then return end
  local is_valid, program = pcall(core.link_rules, input:sub(3), functions)
  if not is_valid then return assert(program:find "the compiled rule", program) end
  for _, text in ipairs(texts_of(("<I2"):unpack(input) % #standard + 1)) do rewrite(program, mp.parse(text)) end
end

-- A change of length nearly always cuts the code short, so most mutations set one byte to a small number.
local function mutate(input, seed)
  math.randomseed(seed)
  if #input < 3 or math.random(3) == 1 then return nil end
  local at = math.random(3, #input)
  return input:sub(1, at - 1) .. string.char(math.random(0, (1 << math.random(8)) - 1)) .. input:sub(at + 1)
end

return { try = try, mutate = mutate }
