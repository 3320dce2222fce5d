-- mp.help(x): what the annotations say of a name, a function, a pass or an object.
local annotations = require "moonpass.annotations"
local core = require "moonpass.core"
local mp = require "moonpass"
local names_of = require "moonpass.names"
local passes = require "moonpass.passes"

local classes = annotations.index().classes

-- "mp.rules" for a table of functions, and "RuleSet" for a class.
local function short_name(class)
  return class.name:match "%.(%u%w*)$" or class.name:gsub("^moonpass", "mp")
end

local function title(member)
  return (member.is_method and ":" or ".") .. member.name .. (member.parameters or "")
end

local function member_text(member)
  local lines = { short_name(member.class) .. title(member), member.description }
  for _, detail in ipairs(member.details) do
    lines[#lines + 1] = "  " .. detail:gsub("moonpass%.", "")
  end
  return table.concat(lines, "\n  ")
end

local function class_text(class)
  local lines = { short_name(class) .. ": " .. class.description }
  for _, member in ipairs(annotations.all_members(class)) do
    local summary = member.description:match "^(.-%.) %u" or member.description
    lines[#lines + 1] = ("  %-34s %s"):format(class.meaning and member.name or title(member), summary)
  end
  return table.concat(lines, "\n")
end

local function member_named(class, name)
  for _, member in ipairs(class and annotations.all_members(class) or {}) do
    if member.name == name then return member end
  end
end

local function pass_text(name)
  local definition, options = passes.definition(name), {}
  local field = member_named(classes["moonpass.passes"], (name:gsub("-", "_")))
  local described = field and classes[field.type:match "moonpass%.%w+Options"]
  local function add(option, default)
    local member = member_named(described, option)
    options[#options + 1] = ("\n    %s%s%s"):format(option, default ~= nil and " = " .. tostring(default) or "",
      member and "\n      " .. member.description or "")
  end
  for option, default in pairs(definition.defaults or {}) do
    add(option, default)
  end
  for _, option in ipairs(definition.optional or {}) do
    add(option)
  end
  table.sort(options)
  return ("the pass %s\n  %s%s"):format(name, definition.description or "", table.concat(options))
end

local function passes_text()
  local lines = { "The passes:" }
  for _, name in ipairs(passes.names()) do
    lines[#lines + 1] = ("  %-24s %s"):format(name, passes.definition(name).description or "")
  end
  return table.concat(lines, "\n")
end

-- "Prompt.run" asks about that class's member alone, and "run" about every one.
local function name_text(path)
  local name, owner, texts, known = path:match "[^.:]*$", path:match "^%u%w*%f[.:]", {}, {}
  local function consider(candidate, describe, subject)
    known[candidate] = true
    texts[#texts + 1] = candidate == name and describe(subject) or nil
  end
  for _, pass in ipairs(passes.names()) do
    consider(pass:gsub("-", name:find "_" and "_" or "-"), pass_text, pass)
  end
  for _, class in ipairs(annotations.public()) do
    consider(short_name(class), class_text, class)
    local is_asked = (not owner or owner == short_name(class)) and class ~= classes["moonpass.passes"]
    for _, member in ipairs(is_asked and (owner and annotations.all_members(class) or class) or {}) do
      consider(member.name, member_text, member)
    end
  end
  return #texts > 0 and table.concat(texts, "\n\n") or error(core.unknown_name("name", name, known), 0)
end

-- Objects do not name their class, so take the one whose members agree best.
local function class_of(object)
  local names, best, best_score = names_of(object), nil, 0
  for _, class in ipairs(annotations.public()) do
    local score = 0
    for _, member in ipairs(annotations.all_members(class)) do
      score = score + (names[member.name] and 1 or -0.01)
    end
    if score > best_score then best, best_score = class, score end
  end
  return best
end

-- A function in C, or one that a wrapper stands for, is found through an object that has it.
local function owners_of_functions()
  local m = mp.parse "@g = global i8 0\ndefine void @f(i8 %x) {\n  br label %l\nl:\n  br label %l\n}"
  local f = m:get "f"
  return {
    mp, mp.rules, m, f, m:get "g", f.args[1], f.entry, f.entry.terminator, f.type, m:constant "i8 0",
    mp.builder(f.entry), mp.ssa_updater(f, "i8"), mp.interpreter(m), m:call_graph(), f:dominators(),
    f:post_dominators(), f:loops(), f:loops().all[1], f:frequencies(), f:liveness(), f:aliases(),
  }
end

local function function_text(wanted)
  for _, owner in ipairs(owners_of_functions()) do
    for name in pairs(names_of(owner)) do
      if select(2, pcall(function() return owner[name] end)) == wanted then
        return member_text(member_named(class_of(owner), name))
      end
    end
  end
  local place = debug.getinfo(wanted, "S")
  for _, class in ipairs(annotations.public()) do
    for _, member in ipairs(class) do
      if member.source == place.source and member.line == place.linedefined then return member_text(member) end
    end
  end
end

local function describe(subject)
  if subject == mp.passes then
    return passes_text()
  elseif type(subject) == "string" then
    return name_text(subject)
  elseif type(subject) == "function" then
    return function_text(subject)
  elseif getmetatable(subject) == passes.Constructor then
    return pass_text(subject.name)
  end
  local class = subject == nil and classes.moonpass or class_of(subject)
  return class and class_text(class)
end

---@param subject any
---@return string
return function(subject)
  return describe(subject) or ("There is no help for this %s."):format(type(subject))
end
