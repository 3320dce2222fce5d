-- Each way of installing gives a moonpass that works away from the checkout, with no environment set.
local shell = require "spec.support.shell"

local function clean(...)
  return { "env", "-u", "LUA_PATH_5_4", "-u", "LUA_CPATH_5_4", "-u", "MAKEFLAGS", ... }
end

local function copy_checkout(folder)
  shell.output { "mkdir", folder / "checkout" }
  shell.output { "cp", "-R", "Makefile", "csrc", "lua", "rockspec", "spec", "docs", "examples", folder / "checkout" }
  return folder / "checkout"
end

local function assert_works(command)
  local input = "define i32 @f(i32 %x) {\n  %r = mul i32 %x, 8\n  ret i32 %r\n}\n"
  assert.matches("shl i32 %%x, 3", shell.output({ "env", "-i", "-C", "/", command, "opt", "-" }, input))
end

describe("installing #unsanitized", function()
  it("works through make install, and make uninstall leaves no file", function()
    local folder <close> = shell.folder()
    local prefix = folder / "a prefix"
    shell.output(clean("make", "install", "PREFIX=" .. prefix))
    assert_works(prefix .. "/bin/moonpass")
    assert.not_matches("build", shell.read(prefix .. "/bin/moonpass"):match "\n[^\n]*")
    local core = prefix .. "/lib/lua/5.4/moonpass/core.so"
    assert.matches("^%x+ T luaopen_moonpass_core\n$", shell.output { "nm", "-D", "--defined-only", core })
    shell.output(clean("make", "uninstall", "PREFIX=" .. prefix))
    assert.equal("", shell.output { "find", prefix, "-type", "f" })
  end)

  it("works through luarocks make, after the checkout is deleted", function()
    local folder <close> = shell.folder()
    local checkout = copy_checkout(folder)
    shell.output { "mkdir", folder / "no-rocks" }
    local configuration = shell.write(folder / "config.lua", ([[
      rocks_servers = { %q }
      rocks_provided = { lpeg = "1.0.2-1", argparse = "0.7.1-1" }
    ]]):format(folder / "no-rocks"))
    shell.output(clean("-C", checkout, "LUAROCKS_CONFIG=" .. configuration, "LTO=", "luarocks", "--lua-version", "5.4",
      "make", "--tree", folder / "tree", "CFLAGS=-O0", "rockspec/moonpass-dev-1.rockspec"))
    shell.output { "rm", "-rf", checkout }
    assert_works(folder / "tree/bin/moonpass")
  end)
end)
