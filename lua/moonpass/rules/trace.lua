-- Turns the engine's notice of a firing into a record for the tracers that watch that rule.

---One use of a rule. It prints as a small diff.
---@class moonpass.rules.Firing
---@field rule string The rule's name.
---@field file string The rule's file.
---@field line integer The rule's line.
---@field function_name string Where it fired.
---@field before string The instruction.
---@field after string The instruction or other value that takes its place.
---@field inst moonpass.Instruction The instruction's handle, which is erased once the tracer returns.
---@field replacement moonpass.AnyValue The handle of `after`.
local Firing = {}

function Firing:__tostring()
  return ("%s in @%s:\n- %s\n+ %s"):format(self.rule, self.function_name, self.before, self.after)
end

local trace = {}

-- Lists each entry's tracers, and says whether there are any.
local function list_tracers(set, outer, lists)
  local own = set.tracer and { set.tracer, table.unpack(outer) } or outer
  local is_traced = #own > 0
  for _, part in ipairs(set.parts or {}) do is_traced = list_tracers(part, own, lists) or is_traced end
  for _ = 1, set.parts and 0 or #set do lists[#lists + 1] = own end
  return is_traced
end

local function line_of(value) return (tostring(value):gsub("^%s+", "")) end

---The function that the engine calls for each firing in a set, or nil if nothing watches it.
---@param set moonpass.RuleSet
---@return fun(position: integer, inst: any, replacement: any)?
function trace.for_set(set)
  local entries, lists = set:entries(), {}
  if not list_tracers(set, {}, lists) then return nil end
  return function(position, inst, replacement)
    local entry = entries[position]
    for _, tracer in ipairs(lists[position]) do
      tracer(setmetatable({
        rule = entry.name, file = entry.file, line = entry.line, function_name = inst.block.func.name,
        before = line_of(inst), after = line_of(replacement), inst = inst, replacement = replacement,
      }, Firing))
    end
  end
end

return trace
