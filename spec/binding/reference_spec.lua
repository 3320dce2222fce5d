local core = require "moonpass.core"
local handles = require "spec.support.handles"
local mp = require "moonpass"
local reference = require "spec.support.reference"
local shell = require "spec.support.shell"

describe("the documentation", function()
  it("has a reference that matches the annotations", function()
    assert.equal(reference(), shell.read "docs/lua-reference.md")
  end)

  it("annotates every member of every handle", function()
    local annotations = shell.output { "sh", "-c", "cat lua/moonpass/meta/*.lua" }
    local f, m = handles.first_function(handles.diamond)
    local sum, missing = f:value "sum", {}
    local objects = {
      m, f, f.entry, f.args[1], sum, sum.type, m:get "counter", m:string "", mp.builder(sum), f:aliases(),
    }
    for _, object in ipairs(objects) do
      for _, name in ipairs(core.members(object)) do
        local is_annotated = annotations:find("@field " .. name .. "%?? ")
          or annotations:find("%w[:.]" .. name .. "_?[( ]")
        missing[#missing + 1] = not is_annotated and name or nil
      end
    end
    assert.same({}, missing)
  end)
end)
