-- A helper for busted that fills the folder MOONPASS_FUZZ_SEEDS: with the IR and the rules that specs parse, with the
-- standard rules as text, instances and bytecode, and with a dictionary for each target.
local instances = require "spec.fuzz.instances"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local folder = os.getenv "MOONPASS_FUZZ_SEEDS"
local MAX_BYTES, MAX_FOR_EACH_SPEC = 4096, 12

local seen, words, count, allowance = {}, { ir = {}, rules = {}, bytecode = {} }, 0, math.huge

local function save(target, text)
  if type(text) ~= "string" or #text > MAX_BYTES or seen[text] or allowance == 0 then return end
  seen[text], count, allowance = true, count + 1, allowance - 1
  shell.write(("%s/%s/%d"):format(folder, target, count), text)
  for word in (target == "bytecode" and "" or text):gmatch "%f[%w_.%%@]@?[%a][%w_.]+" do
    words[target][word] = #word < 48 and (word:find "^%a" or word:find "^@llvm") or nil
  end
end

local function record(target, module)
  local parse = module.parse
  function module.parse(text, ...)
    save(target, type(text) == "string" and text:gsub("\n +", "\n"))
    return parse(text, ...)
  end
end

local function write_dictionaries()
  for target, set in pairs(words) do
    local lines = { '"\\xff"\n' }
    for word in pairs(set) do lines[#lines + 1] = ('"%s"\n'):format(word) end
    table.sort(lines)
    shell.write(("%s/%s.dict"):format(folder, target), table.concat(lines))
  end
end

-- A standard rule needs those of its file's declarations that it names.
local function with_declarations(rule)
  local text, source = rule.text, shell.read "lua/moonpass/rules/standard/shared.rules" .. rule.source.text
  local declarations = {}
  for line, name in source:gsub("\n +", " "):gmatch "\n(%f[df]%a+ ([%w_]+)[^\n]*)" do
    table.insert(declarations, 1, { line = line, name = name })
  end
  for _, declaration in ipairs(declarations) do
    if text:find("%f[%w_]" .. declaration.name .. "%f[^%w_]") then text = declaration.line .. "\n" .. text end
  end
  return text
end

for position, entry in ipairs(mp.rules.standard:entries()) do
  save("rules", with_declarations(entry.rule))
  save("bytecode", ("<I2"):pack(position - 1) .. entry.code)
  save("ir", instances(entry.rule, position))
end

record("ir", mp)
record("rules", mp.rules)

local busted = require "busted"
busted.subscribe({ "test", "start" }, function()
  allowance = MAX_FOR_EACH_SPEC
  return nil, true
end)
busted.subscribe({ "exit" }, function()
  write_dictionaries()
  return nil, true
end)
