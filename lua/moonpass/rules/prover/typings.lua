-- The typings in which a case is checked: a scalar type for each of its elements, and lanes for each of its shapes.
local floats = require "moonpass.rules.prover.floats"
local outline = require "moonpass.rules.prover.outline"

---@class moonpass.prover.Scalar
---@field class "int"|"float"|"pointer"
---@field width integer
---@field name string As IR spells it.
---@field format moonpass.prover.Format?

---@class moonpass.prover.Typing
---@field scalars table<moonpass.rules.Element, moonpass.prover.Scalar>
---@field lanes table<moonpass.rules.Shape, integer> 0 for a scalar.
---@field widths integer[] Of the elements that are not pinned, or of the widest if all are.
---@field widest integer Among those.
---@field distance number From the typing that makes the plainest example.

local typings = {}

---The integer widths that a proof covers.
typings.widths = { 1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64 }

---The float types that a proof covers.
typings.floats = { "half", "float", "double" }

local POINTER_WIDTHS = { 32, 64 }
local MAX_TYPINGS = 130

local function scalars_for(case, element, widths, formats)
  local found = {}
  local function offer(scalar)
    found[#found + 1] = (element.width or scalar.width) == scalar.width and scalar or nil
  end
  for _, width in ipairs(element.classes.int and (element.width and { element.width } or widths) or {}) do
    if width >= math.max(element.min_width, outline.of(case).three_way[element] and 2 or 1) then
      offer { class = "int", width = width, name = "i" .. width }
    end
  end
  for _, name in ipairs(element.classes.float and (element.float and { element.float } or formats) or {}) do
    local format = floats.formats[name]
    if format then offer { class = "float", width = format.width, name = name, format = format } end
  end
  for _, width in ipairs(element.classes.pointer and (element.width and { element.width } or POINTER_WIDTHS) or {}) do
    offer { class = "pointer", width = width, name = "ptr" }
  end
  return found
end

local HOLDS = {
  narrower = function(a, b) return a.width < b.width end,
  same_width = function(a, b) return a.width == b.width end,
  whole_halfwords = function(a) return a.width % 16 == 0 end,
}

local function is_allowed(constraints, chosen)
  for _, constraint in ipairs(constraints) do
    local a, b = chosen[constraint.a], chosen[constraint.b or constraint.a]
    if a and b then
      local is_kept = constraint.kind == "condition" and (a == 0 or constraint.a == constraint.b or a == b)
        or HOLDS[constraint.kind] and HOLDS[constraint.kind](a, b)
      if not is_kept then return false end
    end
  end
  return true
end

-- Every way to give each variable one of its options.
local function assignments(variables, options_for, constraints)
  local found, chosen = {}, {}
  local function assign(index)
    local variable = variables[index]
    if not variable then
      local copy = {}
      for key, option in pairs(chosen) do
        copy[key] = option
      end
      found[#found + 1] = copy
      return
    end
    for _, option in ipairs(options_for(variable)) do
      chosen[variable] = option
      if is_allowed(constraints, chosen) then assign(index + 1) end
    end
    chosen[variable] = nil
  end
  assign(1)
  return found
end

local function typing_of(case, scalars, lanes)
  local typing = { scalars = scalars, lanes = lanes, widths = {}, distance = 0 }
  local widest_pinned = 1
  for _, element in ipairs(case.elements) do
    local scalar = scalars[element]
    if element.width or element.float then
      widest_pinned = math.max(widest_pinned, scalar.width)
    else
      typing.widths[#typing.widths + 1] = scalar.width
      local plainest = ({ int = 8, float = 32, pointer = 64 })[scalar.class]
      typing.distance = typing.distance + math.abs(math.log(scalar.width / plainest, 2))
        + (scalar.class == "int" and 0 or 0.5) + (scalar.width & (scalar.width - 1) == 0 and 0 or 1)
    end
  end
  typing.widths[1] = typing.widths[1] or widest_pinned
  typing.widest = math.max(table.unpack(typing.widths))
  return typing
end

---Sorts typings, keeping the order of equals.
---@param list moonpass.prover.Typing[]
---@param field "widest"|"distance"
---@return moonpass.prover.Typing[] copy
function typings.sorted(list, field)
  local copy, position = table.move(list, 1, #list, 1, {}), {}
  for index, typing in ipairs(list) do
    position[typing] = index
  end
  table.sort(copy, function(a, b) return a[field] < b[field] or a[field] == b[field] and position[a] < position[b] end)
  return copy
end

-- Of too many, keeps those of tiny widths, those of the usual widths, and enough to pair every two widths.
local function thin(case, list)
  local kept, seen = {}, {}
  for _, typing in ipairs(list) do
    local is_usual, is_new = true, false
    for _, width in ipairs(typing.widths) do
      is_usual = is_usual and width >= 8
    end
    for first, a in ipairs(case.elements) do
      for second = first + 1, #case.elements do
        local key = first .. typing.scalars[a].name .. " " .. second .. typing.scalars[case.elements[second]].name
        is_new, seen[key] = is_new or not seen[key], true
      end
    end
    kept[#kept + 1] = (is_new or #typing.widths <= 3 and (is_usual or typing.widest <= 4)) and typing or nil
  end
  return kept
end

---The lanes that the case's shapes may have together, with `count` for vectors whose length is free. Scalars are first.
---@param case moonpass.rules.Case
---@param counts integer[]
---@return table<moonpass.rules.Shape, integer>[]
function typings.shapes(case, counts)
  return assignments(case.shapes, function(shape)
    if shape.lanes or shape.is_vector == false then return { shape.lanes or 0 } end
    return shape.is_vector and counts or { 0, table.unpack(counts) }
  end, case.constraints)
end

---The typings with these lanes and integer widths, narrow ones first.
---@param case moonpass.rules.Case
---@param lanes table<moonpass.rules.Shape, integer>
---@param widths integer[]
---@param formats string[]? The float types, if not the usual ones.
---@return moonpass.prover.Typing[]
function typings.list(case, lanes, widths, formats)
  local list = assignments(case.elements, function(element)
    return scalars_for(case, element, widths, formats or typings.floats)
  end, case.constraints)
  for index, scalars in ipairs(list) do
    list[index] = typing_of(case, scalars, lanes)
  end
  list = typings.sorted(list, "widest")
  return #list > MAX_TYPINGS and thin(case, list) or list
end

---Whether a proof covers each type that a typing had to choose.
---@param typing moonpass.prover.Typing
---@return boolean
function typings.is_usual(typing)
  for element, scalar in pairs(typing.scalars) do
    local is_usual = element.width or scalar.class == "pointer"
    for _, usual in ipairs(scalar.format and typings.floats or typings.widths) do
      is_usual = is_usual or usual == (scalar.format and scalar.name or scalar.width)
    end
    if not is_usual then return false end
  end
  return true
end

---The same scalars with other lanes.
---@param case moonpass.rules.Case
---@param typing moonpass.prover.Typing
---@param lanes table<moonpass.rules.Shape, integer>
---@return moonpass.prover.Typing
function typings.reshaped(case, typing, lanes)
  return typing_of(case, typing.scalars, lanes)
end

---A type as IR spells it.
---@param typing moonpass.prover.Typing
---@param type moonpass.rules.Type
---@return string
function typings.spelling(typing, type)
  local lanes = typing.lanes[type.shape]
  local function shaped(name) return lanes == 0 and name or ("<%d x %s>"):format(lanes, name) end
  local spelling = shaped(typing.scalars[type.element].name)
  return type.is_pair and ("{ %s, %s }"):format(spelling, shaped "i1") or spelling
end

return typings
