-- The text of a rule file, and errors that point into it.

---@class moonpass.rules.Source
---@field name string
---@field text string Without a BOM or carriage returns.
local Source = {}
Source.__index = Source

local SHOWN_BYTES = 300 -- Of a long line, on each side of an error.

---Wraps the text of a file.
---@param text string
---@param name string
---@return moonpass.rules.Source
function Source.new(text, name)
  return setmetatable({ name = name, text = (text:gsub("^\239\187\191", ""):gsub("\r\n?", "\n")) }, Source)
end

---The source in a file.
---@param path string
---@param name string? What errors call it, if not its path.
---@return moonpass.rules.Source
function Source.read(path, name)
  local file <close>, problem = io.open(path, "rb")
  local text
  if file then text, problem = file:read "a" end
  if not text then error(("%s: error: %s"):format(path, tostring(problem):match "([^:]*)$":match "^%s*(.*)"), 0) end
  return Source.new(text, name or path)
end

---The line of a byte position, and where that line starts. Rising positions cost one pass over the text in all.
---@param at integer
---@return integer line
---@return integer start
function Source:line_of(at)
  local line, start = 1, 1
  if self.last_start and self.last_start <= at then line, start = self.last_line, self.last_start end
  while true do
    local newline = self.text:find("\n", start, true)
    if not newline or newline >= at then break end
    line, start = line + 1, newline + 1
  end
  self.last_line, self.last_start = line, start
  return line, start
end

---Raises "FILE:LINE:COLUMN: error: ...", with the line and a caret.
---@param at integer
---@param message string
function Source:fail(at, message)
  local line, start = self:line_of(at)
  local first = math.max(start, at - SHOWN_BYTES)
  local shown = self.text:sub(first, at + SHOWN_BYTES):match "[^\n]*"
  local margin = shown:sub(1, at - first):gsub("[\128-\191]", ""):gsub("[^\t]", " ")
  error(("%s:%d:%d: error: %s\n%s\n%s^"):format(self.name, line, at - start + 1, message, shown, margin), 0)
end

---The text between two positions, on one line and without comments.
---@param at integer
---@param stop integer
---@return string
function Source:excerpt(at, stop)
  return (self.text:sub(at, stop - 1):gsub(";[^\n]*", ""):gsub("%s+", " "):gsub(" $", ""))
end

return Source
