-- Type inference by unification. A type is an element and a shape, each a variable that may be bound to another.
-- A function here that can fail returns what is wrong, and otherwise nothing.
local types = {}

local CLASS_NAMES = { { "int", "an integer" }, { "float", "a float" }, { "pointer", "a pointer" } }

---The widths of the float types, by spelling.
types.float_widths = { half = 16, bfloat = 16, float = 32, double = 64, x86_fp80 = 80, fp128 = 128, ppc_fp128 = 128 }

---Sets of classes. They are shared, so never change one.
types.classes = {
  int = { int = true },
  float = { float = true },
  pointer = { pointer = true },
  number = { int = true, float = true },
  comparable = { int = true, pointer = true },
  any = { int = true, float = true, pointer = true },
}

---A new element.
---@param classes table<string, boolean>
---@param width integer?
---@return moonpass.rules.Element
function types.element(classes, width)
  return { classes = classes, width = width, min_width = 1 }
end

---A new type about which nothing is known.
---@return moonpass.rules.Type
function types.unknown()
  return { element = types.element(types.classes.any), shape = {} }
end

---The element that a spelling such as "i32" pins, or nil.
---@param spelling string
---@return moonpass.rules.Element?
function types.spelled(spelling)
  local width = math.tointeger(tonumber(spelling:match "^i([1-9]%d?%d?%d?)$"))
  if width then return types.element(types.classes.int, width) end
  if spelling == "ptr" then return types.element(types.classes.pointer) end
  width = types.float_widths[spelling]
  return width and { classes = types.classes.float, width = width, float = spelling, min_width = 1 }
end

---What a variable stands for by now.
---@param variable table An element or a shape.
---@return table
function types.resolve(variable)
  while variable.bound_to do
    variable.bound_to = variable.bound_to.bound_to or variable.bound_to
    variable = variable.bound_to
  end
  return variable
end

local resolve = types.resolve

---An element in words.
---@param element moonpass.rules.Element
---@return string
function types.describe(element)
  element = resolve(element)
  if element.width then return element.float or ("i" .. element.width) end
  if element.min_width > 1 then return ("an integer of at least %d bits"):format(element.min_width) end
  local names = {}
  for _, class in ipairs(CLASS_NAMES) do
    if element.classes[class[1]] then names[#names + 1] = class[2] end
  end
  return table.concat(names, " or ")
end

local function shared_classes(a, b)
  if a == b or b == types.classes.any then return a end
  if a == types.classes.any then return b end
  for _, class in ipairs(CLASS_NAMES) do
    if a[class[1]] and b[class[1]] then return types.classes[class[1]] end
  end
end

local function differ(a, b) return a ~= nil and b ~= nil and a ~= b end

---Makes two elements one.
---@param a moonpass.rules.Element
---@param b moonpass.rules.Element
---@return string? problem
function types.unify_elements(a, b)
  a, b = resolve(a), resolve(b)
  if a == b then return end
  local classes, width = shared_classes(a.classes, b.classes), a.width or b.width
  local min_width = math.max(a.min_width, b.min_width)
  if not classes or differ(a.width, b.width) or differ(a.float, b.float) or width and width < min_width then
    return ("expected %s, found %s"):format(types.describe(a), types.describe(b))
  end
  a.classes, a.width, a.min_width, a.float, a.name = classes, width, min_width, a.float or b.float, a.name or b.name
  b.bound_to = a
end

local function describe_shape(shape)
  return shape.lanes and ("a vector of %d lanes"):format(shape.lanes) or shape.is_vector and "a vector" or "a scalar"
end

---Makes two types one.
---@param expected moonpass.rules.Type
---@param found moonpass.rules.Type
---@return string? problem
function types.unify(expected, found)
  if expected.is_pair ~= found.is_pair then
    return expected.is_pair and "expected the result of a with.overflow" or "expected a single value, found a pair"
  end
  return types.unify_elements(expected.element, found.element) or types.unify_shapes(expected.shape, found.shape)
end

---Makes two shapes one.
---@param a moonpass.rules.Shape
---@param b moonpass.rules.Shape
---@return string? problem
function types.unify_shapes(a, b)
  a, b = resolve(a), resolve(b)
  if a == b then return end
  if differ(a.is_vector, b.is_vector) or differ(a.lanes, b.lanes) then
    return ("expected %s, found %s"):format(describe_shape(a), describe_shape(b))
  end
  if a.is_vector == nil then a.is_vector = b.is_vector end
  a.lanes, b.bound_to = a.lanes or b.lanes, a
end

local function is_below(element, limit, narrower, seen)
  if seen[element] then return false end
  seen[element] = true
  for _, wider in ipairs(narrower[element] or {}) do
    if wider == limit or is_below(wider, limit, narrower, seen) then return true end
  end
  return false
end

---The first of some resolved constraints that no typing can meet.
---@param constraints moonpass.rules.Constraint[]
---@return moonpass.rules.Constraint?
---@return string? problem
function types.contradiction(constraints)
  local narrower = {}
  for _, constraint in ipairs(constraints) do
    local a, b = constraint.a --[[@as table]], constraint.b --[[@as table]]
    if constraint.kind == "narrower" then
      narrower[a] = narrower[a] or {}
      table.insert(narrower[a], b)
      if is_below(a, a, narrower, {}) then return constraint, "a type would have to be narrower than itself" end
      if b.width and (a.width or a.min_width) >= b.width then
        return constraint, ("%s is not narrower than %s"):format(types.describe(a), types.describe(b))
      end
    elseif constraint.kind == "same_width" and differ(a.width, b.width) then
      return constraint, ("%s and %s differ in width"):format(types.describe(a), types.describe(b))
    elseif constraint.kind == "whole_halfwords" and a.width and a.width % 16 ~= 0 then
      return constraint, ("%s is not an even number of bytes"):format(types.describe(a))
    end
  end
end

return types
