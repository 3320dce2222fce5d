-- Turns llvm.expect into branch weights, since the call hides its operand from every other pass.
-- A model of a pass over a module: it finds its few instructions through the users of a declaration.

-- The weights of a user of `value`, one for each successor or arm, if `value` is likely to be `expected`.
local function weights_for(user, expected, options)
  local count, likely = 2, expected and 1 or 2
  if user.opcode == "switch" then
    local cases = user.cases
    count, likely = #cases + 1, 1
    for index, case in ipairs(cases) do
      likely = case.value.value == expected and index + 1 or likely
    end
  end
  local weights = {}
  for index = 1, count do
    weights[index] = "i32 " .. (index == likely and options.likely or options.unlikely)
  end
  return ('!{!"branch_weights", %s}'):format(table.concat(weights, ", "))
end

local function annotate_users(value, expected, options)
  for user in value:users() do
    local is_equality = user.predicate == "eq" or user.predicate == "ne"
    if user.condition == value and not user:metadata "prof" then
      user:set_metadata("prof", weights_for(user, expected, options))
    elseif is_equality and user.right.kind == "constant" and type(expected) == "number" then
      annotate_users(user, (user.right.value == expected) == (user.predicate == "eq"), options)
    end
  end
end

local function lower(call, options)
  local value, expected = table.unpack(call.args)
  if expected.kind == "constant" and expected.value ~= nil and call.type.kind ~= "vector" then
    annotate_users(call, expected.value, options)
  end
  call:replace_with(value ~= call and value or expected)
  call:erase()
end

return {
  description = "Turns llvm.expect into branch weights.",
  scope = "module",
  defaults = { likely = 2000, unlikely = 1 },
  run = function(m, options, counters)
    local changed = false
    for declaration in m:declarations() do
      if declaration.is_intrinsic and declaration.name:find "^llvm%.expect%.i%d+$" then
        for call in declaration:users() do
          if call.kind == "instruction" and call.intrinsic == "expect" and not call.func:has_attribute "optnone" then
            lower(call, options)
            counters.lowered, changed = counters.lowered + 1, true
          end
        end
      end
    end
    return changed
  end,
}
