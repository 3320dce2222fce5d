-- mp.help(x): what the annotations say of a name, a function, a pass or an object.
local annotations = require "moonpass.annotations"
local core = require "moonpass.core"
local mp = require "moonpass"
local names_of = require "moonpass.names"
local passes = require "moonpass.passes"

local INTERNAL = { core = true, cli = true, repl = true }

local function is_public(member)
  return member.class and not INTERNAL[member.class.name:match "^moonpass%.(%l+)"] and member.description ~= ""
end

local function title(member, prefix)
  local class = member.class and member.class.name:gsub("^moonpass%.(%u)", "%1"):gsub("^moonpass", "mp")
  local separator = member.is_method and ":" or "."
  return ("%s%s%s%s"):format(prefix or class or "", separator, member.name, member.parameters or "")
end

local function member_text(member, prefix)
  local lines = { title(member, prefix), member.description }
  for _, detail in ipairs(member.details) do
    lines[#lines + 1] = "  " .. detail:gsub("moonpass%.", "")
  end
  return table.concat(lines, "\n  ")
end

local function listing(heading, members)
  local lines = { heading }
  for _, member in ipairs(members) do
    local summary = member.description:match "^(.-%.) %u" or member.description
    lines[#lines + 1] = ("  %-34s %s"):format(title(member, ""), summary):gsub(" +$", "")
  end
  return table.concat(lines, "\n")
end

local function class_text(class)
  return listing(class.name:gsub("^moonpass%.", "") .. ": " .. class.description, annotations.all_members(class))
end

local function find_member(accepts)
  for _, member in ipairs(annotations.index().members) do
    if accepts(member) then return member end
  end
end

-- `mp` gathers its names from other modules, so a function is found by where it is written, and one in C by its name.
local function member_of_mp(name)
  local value = mp[name]
  local place = type(value) == "function" and debug.getinfo(value, "S")
  local member = find_member(function(candidate)
    if place and place.what == "Lua" and candidate.source == place.source then
      return candidate.line == place.linedefined
    end
    local owner = candidate.name == name and candidate.class and candidate.class.name
    return owner == "moonpass" or owner == "moonpass.core"
  end)
  return member and setmetatable({ name = name }, { __index = member })
end

local function mp_members()
  local names, members = names_of(mp), {}
  for _, member in ipairs(annotations.index().classes.moonpass) do
    names[member.name] = true
  end
  for name in pairs(names) do
    members[#members + 1] = member_of_mp(name) or { name = name, description = "", details = {} }
  end
  table.sort(members, function(a, b) return a.name < b.name end)
  return members
end

local function pass_text(name)
  local definition, options = passes.definition(name), {}
  for option, default in pairs(definition.defaults or {}) do
    options[#options + 1] = ("\n    %s = %s"):format(option, tostring(default))
  end
  for _, option in ipairs(definition.optional or {}) do
    options[#options + 1] = "\n    " .. option
  end
  table.sort(options)
  return ("the pass %s\n  %s%s"):format(name, definition.description or "", table.concat(options))
end

local function name_text(path)
  local name, texts, known = path:match "[^.:]*$", {}, {}
  name = (name == "and" or name == "or") and name .. "_" or name
  local function consider(candidate, describe, ...)
    known[candidate] = true
    texts[#texts + 1] = candidate == name and describe(...) or nil
  end
  for _, pass in ipairs(passes.names()) do
    consider(pass:gsub("-", name:find "_" and "_" or "-"), pass_text, pass)
  end
  for _, member in ipairs(mp_members()) do
    consider(member.name, member_text, member, "mp")
  end
  -- "Prompt.run" asks about that class's member alone.
  for _, member in ipairs(annotations.index().classes["moonpass." .. (path:match "^%u%w*%f[.:]" or "")]
    or annotations.index().members) do
    if is_public(member) and member.class.name ~= "moonpass" then consider(member.name, member_text, member) end
  end
  local class = annotations.index().classes["moonpass." .. name]
  texts[#texts + 1] = class and class_text(class)
  return #texts > 0 and table.concat(texts, "\n\n") or error(core.unknown_name("name", name, known), 0)
end

-- Objects do not name their class, so take the one whose members agree best.
local function class_of(object)
  local names, best, best_score = names_of(object), nil, 0
  for _, class in pairs(annotations.index().classes) do
    local score = 0
    for _, member in ipairs(annotations.all_members(class)) do
      score = score + (names[member.name] and 1 or -0.01)
    end
    if score > best_score or (best and score == best_score and class.name < best.name) then
      best, best_score = class, score
    end
  end
  return best
end

local function sample_handles()
  local m = mp.parse "@g = global i8 0\ndefine i8 @f(i8 %x) {\n  ret i8 0\n}"
  local f = m:get "f"
  return { m, f, m:get "g", f.args[1], f.entry, f.entry.terminator, f.type, m:constant "i8 0", mp.builder(f.entry),
    mp.ssa_updater(f, "i8") }
end

local function function_text(wanted)
  for _, member in ipairs(mp_members()) do
    if mp[member.name] == wanted then return member_text(member, "mp") end
  end
  for _, handle in ipairs(sample_handles()) do
    for _, member in ipairs(annotations.all_members(assert(class_of(handle)))) do
      if member.is_method and select(2, pcall(function() return handle[member.name] end)) == wanted then
        return member_text(member)
      end
    end
  end
  local place = debug.getinfo(wanted, "S")
  local member = find_member(function(candidate)
    return candidate.source == place.source and candidate.line == place.linedefined
  end)
  return member and member_text(member)
end

local function describe(subject)
  if subject == nil or subject == mp then
    return listing("mp: " .. annotations.index().classes.moonpass.description, mp_members())
  elseif subject == mp.passes then
    local texts = {}
    for index, name in ipairs(passes.names()) do
      texts[index] = ("  %-22s %s"):format(name, passes.definition(name).description or "")
    end
    return "The passes:\n" .. table.concat(texts, "\n")
  elseif type(subject) == "string" then
    return name_text(subject)
  elseif type(subject) == "function" then
    return function_text(subject)
  end
  local class = class_of(subject)
  if class and class.name == "moonpass.PassConstructor" then return pass_text(subject.name) end
  return class and class_text(class)
end

---@param subject any
---@return string
return function(subject)
  return describe(subject) or ("There is no help for this %s."):format(type(subject))
end
