rockspec_format = "3.0"
package = "moonpass"
version = "dev-1"

-- moonpass has no published address. `luarocks make` builds the checkout that it is run in, and fetches nothing. For
-- `luarocks install` and `luarocks pack`, `make rock` writes a copy of this file with the checkout's full path here.
source = { url = "git+file://." }

description = {
  summary = "A Lua-scriptable optimizer toolkit for LLVM IR",
  detailed = "Reads and writes LLVM IR text without linking LLVM, and gives Lua scripts IR construction, SROA, "
    .. "an SSA updater, GVN-PRE and an instcombine whose rules can be proved.",
  license = "MIT",
}

supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5", "lpeg >= 1.0", "argparse >= 0.7" }

local toolchain = { CC = "$(CC)", CFLAGS = "$(CFLAGS)", LUA = "$(LUA)", LUA_INCDIR = "$(LUA_INCDIR)" }

build = {
  type = "make",
  variables = toolchain,
  build_target = "modules",
  install_target = "install-modules",
  install_variables = { LUADIR = "$(LUADIR)", LIBDIR = "$(LIBDIR)" },
  install = { bin = { moonpass = "lua/bin/moonpass" } },
  copy_directories = { "docs", "examples" },
}
