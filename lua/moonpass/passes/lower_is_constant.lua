-- Answers llvm.is.constant, so that the code for the other answer can go. Run it once inlining has had its chance.

-- The reader leaves an intrinsic's signature to LLVM, so it may be any.
local function is_question(user, declaration)
  return user.kind == "instruction" and user.opcode == "call" and user.callee == declaration and #user.args == 1
    and tostring(user.type) == "i1"
end

return {
  description = "Decides each llvm.is.constant by what is known now.",
  scope = "module",
  run = function(m, _, counters)
    local changed = false
    for declaration in m:declarations() do
      if declaration.is_intrinsic and declaration.name:find "^llvm%.is%.constant%." then
        for call in declaration:users() do
          if is_question(call, declaration) and not call.func:has_attribute "optnone" then
            local value = call.args[1]
            call:replace_with(value.kind == "constant" and value.value ~= nil)
            call:erase()
            counters.lowered, changed = counters.lowered + 1, true
          end
        end
      end
    end
    return changed
  end,
}
