-- Running GVN-PRE in specs. Every run is verified, and checked against the input by the interpreter.
local ir = require "spec.support.ir"
local mp = require "moonpass"

local gvn = {}

function gvn.always()
  return true
end

function gvn.never()
  return false
end

-- The body of @f after the pass, the pass's counters and the module. Unless they are given, the policies accept
-- every insertion and merge, and no rotation.
function gvn.optimize(text, options)
  local settings = { should_insert = gvn.always, should_merge = gvn.always, should_rotate = gvn.never }
  for name, value in pairs(options or {}) do
    settings[name] = value
  end
  local m = mp.parse(text)
  local report = mp.pipeline { mp.passes.gvn_pre(settings) }:run(m, { verify_each = true })
  local mismatch = mp.compare(mp.parse(text):get "f", m:get "f", { runs = 20, max_steps = 20000 }).mismatch
  assert(not mismatch, mismatch and ("on %s: %s became %s"):format(mismatch.arguments, mismatch.before, mismatch.after))
  return ir.body(tostring(m), "f"), report.passes[1].counters, m
end

-- The opcodes of a block of @f, without its terminator, as one string.
function gvn.opcodes(m, block)
  local opcodes = {}
  for inst in m:get "f":block(block):instructions() do
    opcodes[#opcodes + 1] = inst.opcode
  end
  return table.concat(opcodes, " ", 1, #opcodes - 1)
end

-- A function with the blocks entry, left, right and join. `parts` has their code, and what goes before the function.
function gvn.diamond(parts)
  return ([[
%s
define i32 @f(i1 %%c, i32 %%a, i32 %%b, ptr %%p, ptr %%q) {
entry:
  %s
  br i1 %%c, label %%left, label %%right
left:
  %s
  br label %%join
right:
  %s
  br label %%join
join:
  %s
}
declare void @use(i32) memory(inaccessiblemem: readwrite) nounwind willreturn
declare void @may_exit() memory(inaccessiblemem: readwrite)
declare void @clobber()
]]):format(parts.before or "", parts.entry or "", parts.left or "", parts.right or "", parts.join)
end

return gvn
