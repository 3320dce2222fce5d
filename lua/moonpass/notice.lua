-- Things that a user should know and that are not errors.
local notice = {}

local function print_notice(message)
  io.stderr:write("moonpass: note: ", message, "\n")
end

local receiver = print_notice

---Sends notices to a function, or with nil to standard error as at first.
---@param receive? fun(message: string)
function notice.redirect(receive)
  if receive ~= nil and type(receive) ~= "function" then
    error("expected a function or nil, got " .. type(receive), 2)
  end
  receiver = receive or print_notice
end

---Gives the user a one-line notice.
---@param message string
function notice.give(message)
  receiver(message)
end

---Says what a user should know of a module that has just been read, and returns it.
---@param m moonpass.Module
---@return moonpass.Module
function notice.of_input(m)
  if m.had_typed_pointers then
    receiver(m.name .. " has typed pointers, which are read as 'ptr': the output needs clang 15 or later")
  end
  return m
end

return notice
