local shell = require "spec.support.shell"

describe("the bytecode beside a module", function()
  -- What `require` gives for a source that says "source", beside bytecode that says "bytecode".
  local function required(name, change)
    local folder <close> = shell.folder()
    local source = folder / (name:gsub("%.", "/") .. ".lua")
    shell.output { "mkdir", folder / "moonpass" }
    shell.write(source, "return 'source'")
    shell.write(source .. "c", string.dump(assert(load("return 'bytecode'", "@" .. source))))
    if change then change(source) end
    local script = "require 'moonpass' package.path = %q local value, path = require %q io.write(value, ' ', path)"
    local value, path = shell.output { "lua5.4", "-e", script:format(folder / "?.lua", name) }:match "(%S+) (.*)"
    assert.equal(source, path)
    return value
  end

  it("is used for moonpass's own modules alone", function()
    assert.equal("bytecode", required "moonpass.own")
    assert.equal("source", required "other")
  end)

  it("is passed over if it is older, damaged or from another folder", function()
    for _, change in ipairs {
      function(source) shell.output { "touch", "-d", "1 hour ago", source .. "c" } end,
      function(source) shell.write(source .. "c", "\27Lua") end,
      function(source) shell.write(source .. "c", string.dump(assert(load("return 'bytecode'", "@/moved.lua")))) end,
    } do
      assert.equal("source", required("moonpass.own", change))
    end
  end)
end)
