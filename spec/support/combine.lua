-- Checking what instcombine makes of @f: its text, and that it still behaves the same in the interpreter.
local mp = require "moonpass"
local ir = require "spec.support.ir"

local combine = {}

local function trimmed(text)
  return (text:gsub("^%s+", ""):gsub("%s+$", ""):gsub("%s*\n%s*", "\n"))
end

-- Without the standard rules unless `options` is given, so that only the transforms in C are seen.
function combine.run(text, options)
  local after = ir.optimize({ mp.passes.instcombine(options or { rules = {} }) }, text)
  local mismatch = mp.compare(mp.parse(text):get "f", mp.parse(after):get "f", { runs = 30 }).mismatch
  assert(not mismatch, "the result behaves differently:\n" .. after)
  return after
end

function combine.gives(text, body, options)
  require "luassert".equal(trimmed(body), ir.body(combine.run(text, options), "f"))
end

-- For what the interpreter does not model: conventions, trampolines, target intrinsics and floating-point modes.
function combine.prints(text, body)
  require "luassert".equal(trimmed(body), ir.body(ir.optimize({ mp.passes.instcombine { rules = {} } }, text), "f"))
end

function combine.keeps(text, options)
  combine.gives(text, ir.body(tostring(mp.parse(text)), "f"), options)
end

-- The options that turn the standard rules on.
combine.with_rules = {}

return combine
