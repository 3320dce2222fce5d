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

return notice
