-- Each way of installing gives a moonpass that works with no environment set, once the checkout has been deleted.
-- The builds are unoptimized, to be quick, and take any warning as an error.
local shell = require "spec.support.shell"

local ROCKSPEC, QUICKLY = "moonpass-dev-1.rockspec", "CFLAGS=-O0 -Werror"
local INPUT = "define i32 @f(i32 %x) {\n  %r = mul i32 %x, 8\n  ret i32 %r\n}\n"

describe("installing #unsanitized", function()
  local folder, checkout

  local function run_in(place, ...)
    return shell.output { "env", "-C", place, "-u", "LUA_PATH_5_4", "-u", "LUA_CPATH_5_4", "-u", "MAKEFLAGS", "-u",
      "BUILD", "-u", "CC", "LTO=", "LUAROCKS_CONFIG=" .. folder / "config.lua", ... }
  end

  local function luarocks(place, tree, ...)
    return run_in(place, "luarocks", "--lua-version", "5.4", "--tree", folder / tree, ...)
  end

  local function commit_copy_of_checkout()
    shell.output { "mkdir", checkout }
    shell.output { "cp", "-R", "Makefile", "csrc", "lua", "rockspec", "spec", "docs", "examples", checkout }
    run_in(checkout, "git", "init", "--quiet")
    run_in(checkout, "git", "add", ".")
    run_in(checkout, "git", "-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false",
      "commit", "--quiet", "--message", "All")
  end

  lazy_setup(function()
    folder = shell.folder()
    checkout = folder / "checkout"
    shell.output { "mkdir", folder / "no-rocks" }
    shell.write(folder / "config.lua", ([[
      rocks_servers = { %q }
      rocks_provided = { lpeg = "1.0.2-1", argparse = "0.7.1-1" }
    ]]):format(folder / "no-rocks"))
    commit_copy_of_checkout()

    luarocks(checkout, "made", "make", QUICKLY, "rockspec/" .. ROCKSPEC)
    run_in(checkout, "sh", "-c", 'umask 077 && make install "$@"', "sh", QUICKLY, "PREFIX=" .. folder / "a prefix")
    run_in(checkout, "touch", "csrc/text/spool.h", "csrc/binding/command/main.c", "lua/moonpass/init.lua")
    run_in(checkout, "make", "-j4", "all", "install", QUICKLY, "PREFIX=" .. folder / "packaged",
      "DESTDIR=" .. folder / "stage")
    shell.output { "mv", folder / "stage" .. folder / "packaged", folder.path }
    run_in(checkout, "make", "rock")
    luarocks(folder.path, "fetched", "install", "CC=clang-22", QUICKLY, checkout .. "/build/" .. ROCKSPEC)
    shell.output { "mv", checkout .. "/build/moonpass-dev-1.src.rock", folder.path }
    shell.output { "rm", "-rf", checkout }

    luarocks(folder.path, "source", "install", "CC=clang-15", QUICKLY, "moonpass-dev-1.src.rock")
    local rock = luarocks(folder.path, "made", "pack", "moonpass"):match "Packed: ([^\n]*)"
    luarocks(folder.path, "binary", "install", rock)
  end)

  lazy_teardown(function() local _ <close> = folder end)

  local ways = {
    { "make install", "a prefix" },
    { "make install with DESTDIR", "packaged" },
    { "luarocks make", "made" },
    { "a rockspec with a git URL, and clang 22", "fetched" },
    { "a source rock, and clang 15", "source" },
    { "a binary rock", "binary" },
  }
  for _, way in ipairs(ways) do
    it("by " .. way[1] .. " gives the main job, the prover and the prompt", function()
      local prefix = folder / way[2]
      local function moonpass(input, ...)
        local path = "PATH=" .. os.getenv "PATH"
        return shell.output({ "env", "-i", "-C", "/", path, prefix .. "/bin/moonpass", ... }, input)
      end
      assert.matches("shl i32 %%x, 3", moonpass(INPUT, "opt", "-", "--html", folder / "page.html"))
      assert.matches("mul_pow2", shell.read(folder / "page.html"))
      local rules = shell.write(folder / "mine.rules", "rule mine: sub (add %a, %b), %b => %a\n")
      assert.matches("mine: proved", moonpass("", "prove", "--widths", "4", rules))
      assert.matches("\n40\n.*An independent copy",
        moonpass(INPUT .. "run 'O1'\nm:get 'f':run(5)\nhelp(m.clone)\n", "repl"))
      assert.matches("^%x+ T luaopen_moonpass_core\n$",
        shell.output { "nm", "-D", "--defined-only", prefix .. "/lib/lua/5.4/moonpass/core.so" })
    end)
  end

  it("by make install gives files that everyone can read, and make uninstall takes them all away", function()
    local prefix = folder / "a prefix"
    assert.equal("", shell.output { "find", prefix, "!", "-perm", "-o=r" })
    run_in(".", "make", "uninstall", "PREFIX=" .. prefix)
    assert.equal("", shell.output { "find", prefix, "-mindepth", "1", "!", "-type", "d", "-o", "-name", "moonpass" })
  end)
end)
