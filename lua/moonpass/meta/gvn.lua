---@meta
-- The function in C behind `mp.value_numbers`.

---@class moonpass.core
local core = {}

---Numbers a function's values, and finds what each block anticipates.
---@param f moonpass.Function
---@param rules userdata A program of rules to simplify with.
---@param budget integer
---@return table<moonpass.Value, moonpass.Numbered> numbers
---@return table<integer, moonpass.Expression> expressions
---@return table<moonpass.Block, table> blocks
function core.value_numbers(f, rules, budget) end
