-- Trying rules on small pieces of IR.
local ir = require "spec.support.ir"
local mp = require "moonpass"

local rules = {}

-- A module with one function, whose lines are separated by ";" and whose last one defines %r.
function rules.module(parameters, lines, attributes)
  local body = lines:gsub("; ", "\n")
  local template = "define %s @f(%s) " .. (attributes or "") .. " {\n%s\nret %s\n}"
  local type = tostring(mp.parse(template:format("void", parameters, body, "void")):get "f":value "r".type)
  return mp.parse(template:format(type, parameters, body, type .. " %r"))
end

-- The instruction %r of such a function.
function rules.root(parameters, lines, attributes)
  return rules.module(parameters, lines, attributes):get "f":value "r"
end

-- The instruction or value that first replaces an instruction by the rules of a set or a text, or nil.
function rules.rewrite(set, module)
  local first
  set = (type(set) == "string" and mp.rules.parse(set) or set):traced(function(firing)
    first = first or firing.after:gsub("^%%%S+ = ", "")
  end)
  mp.pipeline { mp.passes.instcombine { rules = set } }:run(module, { verify_each = true })
  return first, ir.body(tostring(module))
end

return rules
