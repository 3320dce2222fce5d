-- Terminal colours for IR and for diffs.
local lpeg = require "lpeg"

local P, R, S = lpeg.P, lpeg.R, lpeg.S

local colors = {}

local function paint(code)
  return function(text) return "\27[" .. code .. "m" .. text .. "\27[0m" end
end

local quoted = '"' * (1 - S '"\n') ^ 0 * '"'
local word = (R("az", "AZ", "09") + S "_.$-") ^ 1
local name = quoted + word
local word_end = -word
local scalar = ("i" * R "09" ^ 1 + "ptr" + "void" + "float" + "double" + "half" + "label") * word_end
local opcode = R "az" ^ 1 / paint "1"
local token = "%" * name / paint "36" + "@" * name / paint "35" + (S "!#" * name + ";" * (1 - P "\n") ^ 0) / paint "2"
  + quoted + scalar / paint "32" + P "-" ^ -1 * R "09" * word ^ -1 / paint "33" + word + (1 - P "\n")
local line_start = name * ":" / paint "1;34" + P " " ^ 0 * (("%" * name / paint "36") * " = ") ^ -1 * -scalar * opcode
local line = line_start ^ -1 * token ^ 0
local highlighter = lpeg.Cs(line * ("\n" * line) ^ 0)

---@param text string
---@return string
function colors.ir(text)
  return highlighter:match(text)
end

local DIFF_PAINTS = { ["+"] = paint "32", ["-"] = paint "31", ["@"] = paint "2" }

---@param text string
---@return string
function colors.diff(text)
  return (text:gsub("[^\n]+", function(row) return DIFF_PAINTS[row:sub(1, 1)] and DIFF_PAINTS[row:sub(1, 1)](row) end))
end

return colors
