-- Calls the interface at random, mostly wrongly; see spec/support/misuse. MOONPASS_MISUSE_SEEDS runs more seeds.
local shell = require "spec.support.shell"

local SEEDS = tonumber(os.getenv "MOONPASS_MISUSE_SEEDS") or 9

describe("random misuse", function()
  it("of every public name gives only Lua errors", function()
    local folder <close> = shell.folder()
    local script = shell.output { "realpath", "spec/support/misuse/run.lua" }:gsub("\n", "")
    local output = shell.output { "env", "-C", folder.path, "lua5.4", script, 1, SEEDS }
    local calls, names, exceptions = output:match "\n(%d+) calls of (%d+) names\n(.*)$"
    assert.is_true(tonumber(calls) > 2000 * SEEDS and tonumber(names) > 400)
    assert.not_matches("never reached", exceptions)
    assert.is_true(select(2, exceptions:gsub("\n", "")) < tonumber(names) / 8, exceptions)
  end)
end)
