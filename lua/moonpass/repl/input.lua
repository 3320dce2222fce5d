-- Gathers lines into one input, which is Lua, IR or a rule, and gives the Lua that stands for it.
local input = {}

local IR_STARTS = {
  "define .*@", "declare .*@", "[@%%!$][^ ]* = ", '[@%%!$]"', "attributes #%d", "target %a+ =", "source_filename =",
  "module asm ", "; ",
}

local function is_ir(line)
  for _, start in ipairs(IR_STARTS) do
    if line:find("^%s*" .. start) then return true end
  end
  return false
end

local function is_ir_complete(text)
  local code = text:gsub('"[^"\n]*"', ""):gsub(";[^\n]*", "")
  local balanced = code:gsub("%b{}", "")
  return not balanced:find "{" and (code:find "}%s*$" or not code:find "^%s*define ")
end

-- A result in the long form may have any number of lines, so only a blank line ends it.
local function is_rule_complete(text, last_line)
  return not last_line:find "%S" or text:find "=>%s*%S" and not text:find "=>%s*%%[%w_.]+%s*="
end

local function long_string(text)
  local level = ""
  while (text .. "]"):find("]" .. level .. "]", 1, true) do
    level = level .. "="
  end
  return "[" .. level .. "[\n" .. text .. "\n]" .. level .. "]"
end

local function lua_for(text)
  if load("return " .. text, "=input", "t") then
    return "show(" .. text .. (text:find("--", 1, true) and "\n)" or ")")
  end
  local _, problem = load(text, "=input", "t")
  return not (problem and problem:find "<eof>$") and text or nil
end

---Reads one input.
---@param read_line fun(is_continued: boolean): string?
---@return string? lua Nil at the end of the input.
---@return boolean? is_ir
function input.read(read_line)
  local text = read_line(false)
  if not text then return nil end
  text = text:gsub("^\239\187\191", ""):gsub("\r$", "")
  local kind = is_ir(text) and "paste" or text:find "^%s*rule%s+[%a_][^=]-:" and "rule" or nil
  local line = text ---@type string?
  while line do
    if kind == "paste" and is_ir_complete(text) or kind == "rule" and is_rule_complete(text, line) then break end
    local lua = not kind and lua_for(text)
    if lua then return lua end
    line = read_line(true)
    text = line and text .. "\n" .. line:gsub("\r$", "") or text
  end
  return kind and kind .. " " .. long_string(text) or text, kind == "paste"
end

return input
