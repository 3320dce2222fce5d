-- Reading lines: with editing, history and completion on a terminal that has lua-readline, and plainly otherwise.
local core = require "moonpass.core"

---@class moonpass.repl.Console
---@field is_terminal boolean
---@field read fun(prompt: string): string? Nil at the end of the input.
---@field close fun()

local function plain(is_terminal)
  local function read(prompt)
    if is_terminal then io.stdout:write(prompt):flush() end
    return io.stdin:read "l"
  end
  return { is_terminal = is_terminal, read = read, close = function() end }
end

-- readline's blocking call would act on Ctrl-C only after Enter, so it is fed one key at a time.
local function edited(readline, complete)
  readline.set_options { histfile = "~/.moonpass_history", keeplines = 1000 }
  readline.set_readline_name "moonpass"
  readline.set_complete_function(function(line, first, past_end)
    readline.set_completion_append_character ""
    return complete(line:sub(1, past_end - 1), line:sub(first, past_end - 1))
  end)

  -- lua-readline opens the terminal for each line, and closes it before readline's last use of it. So a line may end
  -- only once readline has let the terminal go, which it does by itself unless Ctrl-C came.
  local is_reading, text = false, nil
  local function end_line(line)
    is_reading, text = false, line
    readline.handler_remove()
  end
  local function begin_line(prompt)
    if is_reading and core.release_readline(package.searchpath("C-readline", package.cpath) or "") then end_line() end
    is_reading = true
    readline.handler_install(prompt, end_line)
  end

  local pasted = {}
  local function read(prompt)
    if #pasted > 0 then return table.remove(pasted, 1) end
    core.call_uninterrupted(begin_line, prompt)
    while is_reading do
      if core.wait_for_input() then core.call_uninterrupted(readline.read_char) end
    end
    if not text then return nil end
    if text:find "%S" then readline.add_history(text) end
    -- A paste arrives as one line with line breaks in it.
    for line in (text .. "\n"):gmatch "(.-)\n" do
      pasted[#pasted + 1] = line
    end
    return table.remove(pasted, 1)
  end
  return { is_terminal = true, read = read, close = function() pcall(readline.save_history) end }
end

---@param complete fun(line: string, word: string): string[]
---@return moonpass.repl.Console
return function(complete)
  local is_terminal = core.is_terminal(io.stdin)
  local has_readline, readline = pcall(is_terminal and require or error, "readline")
  return has_readline and edited(readline, complete) or plain(is_terminal)
end
