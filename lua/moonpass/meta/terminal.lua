---@meta
-- Ctrl-C at the prompt, which is implemented in C.

---@class moonpass.core
local core = {}

---Like pcall, but Ctrl-C raises "interrupted!" in the function, however often it comes.
---@param work function
---@param ... any
---@return boolean succeeded
---@return any ...
function core.call_interruptibly(work, ...) end

---Calls a function, and holds back any Ctrl-C until it has returned.
---@param work function
---@param ... any
function core.call_uninterrupted(work, ...) end

---Whether standard input can be read, after waiting a moment.
---@return boolean
function core.wait_for_input() end

---Makes readline put the terminal back as it found it, in the middle of a line.
---@param path string The C part of lua-readline.
---@return boolean done
function core.release_readline(path) end
