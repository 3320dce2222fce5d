-- Puts into words how far the engine's best attempt at a rule came.
local compiler = require "moonpass.rules.compiler"
local core = require "moonpass.core"
local types = require "moonpass.rules.types"

local RANKS = { STRUCTURE = 1, TYPES = 2, FLOATS = 3, GROWTH = 4, GUARD = 5, RESULT = 6, UNCHANGED = 7, MATCHED = 8 }
local FLAG_ORDER = core.rule_tables().flag_bits

local function shown(value) return (tostring(value):gsub("^%s+", "")) end

local function name_of(node) return node.intrinsic and "@llvm." .. node.intrinsic or node.op end

local function place_of(steps, position)
  local step = steps[position]
  if not step.parent then return "the instruction" end
  local place = ("operand %d"):format(step.operand)
  if step.parent == 1 then return place end
  return ("%s of the %s at %s"):format(place, name_of(steps[step.parent].node), place_of(steps, step.parent))
end

local function missing_flag(node, inst)
  local missing
  for flag in pairs(node.flags) do
    if not inst.flags[flag] and (not missing or FLAG_ORDER[flag] < FLAG_ORDER[missing]) then missing = flag end
  end
  return missing
end

local function wrong_instruction(node, value)
  if value.kind == "instruction" and value.opcode == node.op then
    local flag = missing_flag(node, value)
    if flag then return ("lacks the flag %s: %s"):format(flag, shown(value)) end
    if node.predicate then
      local wanted = node.predicate.value or "one that the guard allows"
      return ("has the predicate %s, and not %s"):format(value.predicate, wanted)
    end
    if node.op ~= "call" then return ("is a form of %s that rules do not match: %s"):format(node.op, shown(value)) end
  end
  return ("is not %s: %s"):format(name_of(node), shown(value))
end

local function wrong_structure(step, value, values)
  local node = step.node
  if step.same then
    return ("is not the same as %s: %s, and not %s"):format(node.name, shown(value), shown(values[step.same + 1]))
  end
  if node.kind == "inst" then return wrong_instruction(node, value) end
  local wanted = node.kind == "constant" and "a scalar constant or a splat" or node.syntax.text or node.syntax.name
  return ("is not %s: %s"):format(step.pinned and tostring(step.pinned.value) or wanted, shown(value))
end

local function wrong_type(steps, position, values)
  local type, found = steps[position].node.type, values[position].type
  for earlier = 1, position - 1 do
    local other, its = steps[earlier].node.type, values[earlier].type
    local shares = other.element == type.element and its.scalar ~= found.scalar
      or other.shape == type.shape and (its.kind == "vector") ~= (found.kind == "vector")
    if shares then
      return ("has the type %s, which does not agree with the %s of %s"):format(found, its, place_of(steps, earlier))
    end
  end
  local form = type.shape.lanes and (" in %d lanes"):format(type.shape.lanes)
    or type.shape.is_vector and " in a vector" or ""
  return ("has the type %s, and the rule needs %s%s"):format(found, types.describe(type.element), form)
end

local function failed_condition(rule, condition)
  local syntax, expression = condition.syntax, condition.expression
  if expression.op == "one_use" and not syntax.arguments then
    return ("the %s has other uses"):format(name_of(expression.arguments[1]))
  end
  local text = syntax.stop and rule.source:excerpt(syntax.from, syntax.stop)
  if text and condition.is_written then return ("the guard '%s' does not hold"):format(text) end
  return ("a constant or a predicate is not %s"):format(text or syntax.name or "what the pattern computes")
end

local function reason(rule, layout, attempt)
  local stage, place, values = table.unpack(attempt)
  if stage == "STRUCTURE" then
    return place_of(layout.steps, place) .. " " .. wrong_structure(layout.steps[place], values[place], values)
  elseif stage == "TYPES" then
    return place_of(layout.steps, place) .. " " .. wrong_type(layout.steps, place, values)
  elseif stage == "GUARD" then
    return failed_condition(rule, layout.conditions[place])
  elseif stage == "RESULT" then
    local node = layout.makes[place]
    return node and node.op and ("the result's %s is not possible with these types or this LLVM"):format(name_of(node))
      or "a constant of the result could not be computed"
  end
  return stage == "FLOATS" and "the function is strictfp, or does not keep subnormal numbers"
    or stage == "GROWTH" and "it would make more instructions than it leaves dead"
    or "its result would be the instruction itself"
end

---Why a rule does not fire on an instruction; nil if it does.
---@param rule moonpass.Rule
---@param inst any
---@return string?
return function(rule, inst)
  local code, layouts = compiler.compile(rule)
  local program, best, best_score = core.link_rules(code, { rule.functions }), {}, 0
  for index in ipairs(rule.cases) do
    local attempt = { program:attempt(index, inst) }
    if attempt[1] == "MATCHED" then return nil end
    local score = RANKS[attempt[1]] * 1000 + attempt[2] * 2 + (inst.opcode == rule.cases[index].root.op and 1 or 0)
    if score > best_score then best, best_score, attempt.case = attempt, score, index end
  end
  local label = rule.cases[best.case].label
  return reason(rule, layouts[best.case], best) .. (label ~= "" and (" (with %s)"):format(label) or "")
end
