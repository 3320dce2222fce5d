local core = require "moonpass.core"
local shell = require "spec.support.shell"

describe("the operating system", function()
  it("runs a program without a shell, and gives its status", function()
    assert.are.equal(0, core.spawn { "test", "$HOME; x", "=", "$HOME; x" }:wait())
    assert.are.equal(128 + 15, core.spawn { "sh", "-c", "kill $$" }:wait())
    local process, problem = core.spawn { "no such program" }
    assert.is_nil(process)
    assert.matches("^no such program: ", problem)
  end)

  it("exchanges more text than a pipe holds", function()
    local process <close> = assert(core.spawn({ "cat" }, true))
    local sent, received = ("0123456789"):rep(200000), ""
    process:write(sent)
    while #received < #sent do
      core.wait_for_any({ process }, 10)
      received = received .. process:read()
    end
    assert.is_true(sent == received)
  end)

  it("survives writing to a program that has ended", function()
    local process <close> = assert(core.spawn({ "true" }, true))
    repeat core.wait_for_any({ process }, 10) until not process:read()
    process:write "anyone?"
    assert.are.equal(0, process:wait())
  end)

  it("removes a folder without following links", function()
    local outer <close> = shell.folder()
    local inner = assert(core.make_unique_folder(outer / "inner"))
    shell.write(outer / "kept", "text")
    shell.output { "ln", "-s", outer.path, inner .. "/link" }
    assert(core.remove_tree(inner))
    assert.are.equal("kept\n", shell.output { "ls", outer.path })
  end)
end)
