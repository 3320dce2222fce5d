-- What a newcomer's first guesses get: an answer, or an error that shows the way.
local handles = require "spec.support.handles"
local mp = require "moonpass"

describe("a first guess", function()
  local m = mp.read "examples/sample.ll"
  local f = m:get "main"

  it("at a name gets the nearest one", function()
    handles.raises("did you mean 'inspect'", function() return mp.sroa.inspec end)
    handles.raises("did you mean 'number'", function() return mp.value_numbers(f).numbr end)
    handles.raises("did you mean 'match'", function() return mp.rules.pattern "add %x, %y".macth end)
    handles.raises("did you mean 'prove'", function() return mp.rules.standard.prov end)
    handles.raises("did you mean 'defaults'", function() return mp.passes.sroa.default end)
    handles.raises("did you mean 'changed'", function() return mp.pipeline {}:run(m).chagned end)
    for _, pipeline in ipairs { mp.pipeline "sroa,dce", mp.passes.sroa {}, mp.fixpoint { "dce" } } do
      handles.raises("did you mean 'run_file'", function() pipeline:runfile("in.ll", "out.ll") end)
      handles.raises("did you mean 'name'", function() return pipeline.nmae end)
    end
  end)

  it("that the loops are a list does not find none", function()
    handles.raises("not a list, but has .all", function() return #f:loops() end)
    handles.raises("not a list, but has .all", function() for _ in ipairs(f:loops()) do error "no loop" end end)
  end)

  it("that a handle is a list does not find it empty", function()
    for handle, hint in pairs {
      [m] = "loop over m:functions()", [f] = "loop over f:blocks()", [f.entry] = "loop over block:instructions()",
      [f:value "step"] = "loop over ipairs(inst.operands)", [m:type "i32"] = "mp.help",
    } do
      handles.raises("is not a list; " .. hint, function() for _ in ipairs(handle) do error "no item" end end)
    end
  end)

  it("may match a pattern against any operand", function()
    local pattern, call = mp.rules.pattern "and %x, 1", f:value "step"
    assert.is_nil(pattern:match(call.args[2]))
    assert.equal("load", pattern:match(call.args[3]).x.opcode)
  end)

  it("may run a pass without making a pipeline of it", function()
    assert.equal(2, mp.passes.sroa:run(m:clone()).passes.sroa.changes)
  end)

  it("may ask a module for its size", function()
    assert.equal(f.size + m:get "distance".size, m.size)
  end)

  it("cannot replace a constant everywhere", function()
    handles.raises("call set_operand", function() m:constant "i32 0":replace_with(1) end)
  end)
end)
