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

---Whether standard input can be read, after waiting a moment.
---@return boolean
function core.wait_for_input() end
