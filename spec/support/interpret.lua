-- Running a few lines of IR in the interpreter.
local assert = require "luassert"
local mp = require "moonpass"

local interpret = {}

-- How @f ends, given its signature (such as "i32 (i32 %x)"), its body and what else the module needs.
function interpret.outcome(signature, body, rest, ...)
  local result, parameters = signature:match "^(.-)%s*(%b())$"
  local m = mp.parse(("%s\ndefine %s @f%s {\n%s\n}"):format(rest or "", result, parameters, body))
  return mp.interpreter(m, { max_steps = 100000, max_memory = 1 << 20 }):try("f", ...)
end

-- The typed result of instructions whose last defines %r, or why they stop. They are separated by ";" or by lines.
function interpret.result(type, instructions, rest)
  return interpret.outcome(type .. " ()", instructions:gsub(";", "\n") .. "\nret " .. type .. " %r", rest).text
end

-- Checks rows of { expected, instructions [, rest] }. An expected value is typed; a stop is "TYPE ! its message".
function interpret.check(rows, rest)
  for _, row in ipairs(rows) do
    local type, message = row[1]:match "^(.-) ! (.*)"
    type = type or row[1]:match "^%b<>" or row[1]:match "^%b{}" or row[1]:match "^%b[]" or row[1]:match "^%S+"
    local text = interpret.result(type, row[2], row[3] or rest)
    assert.are.equal(message or row[1], message and text:match "[^\n]*":gsub("0x%x+", "ADDRESS") or text, row[2])
  end
end

return interpret
