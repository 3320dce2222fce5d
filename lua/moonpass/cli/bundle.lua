-- Prints the command's bytecode as C (csrc/binding/bundle.h). The script finds the rest of moonpass with no environment
-- set. The modules that every optimization needs come with it, since opening them singly would take a fifth of a short
-- run.
local script, bytecode_folder, modules_folder, core_folder = table.unpack(arg)

local function contents(path)
  local file <close> = io.open(path, "rb")
  return file and file:read "a"
end

local function chunk(name, bytes)
  local numbers = bytes:gsub(".", function(byte) return byte:byte() .. "," end)
  return ('{"%s", (const unsigned char[]){%s}, %d}'):format(name, numbers, #bytes)
end

-- A trial run shows which modules those are.
assert(require "moonpass.cli".main { "opt", "/dev/null", "-o", "/dev/null" } == 0)
local names = {}
for name in pairs(package.loaded) do
  names[#names + 1] = name:find "^moonpass" and name or nil
end
table.sort(names)

local text = ([[
local modules, core = %q, %q
local init = os.getenv "LUA_INIT_5_4" or os.getenv "LUA_INIT"
if init then
  assert(load(init:find "^@" and ("dofile(%%q)"):format(init:sub(2)) or init, "=LUA_INIT"))()
end
package.path = ("@/?.lua;@/?/init.lua;"):gsub("@", { ["@"] = modules }) .. package.path
package.cpath = core .. "/?.so;" .. package.cpath
package.preload["moonpass.core"] = assert(package.loadlib(core .. "/moonpass/core.so", "luaopen_moonpass_core"))
require "moonpass.core".prefer_bytecode()
]]):format(modules_folder, core_folder) .. assert(contents(script)):gsub("^#![^\n]*", "")

print '#include "binding/bundle.h"'
print(("const Chunk bundled_script = %s;"):format(chunk("script", string.dump(assert(load(text)), true))))
print "const Chunk bundled_modules[] = {"
for _, name in ipairs(names) do
  local stem = bytecode_folder .. "/" .. name:gsub("%.", "/")
  local bytes = contents(stem .. ".luac") or contents(stem .. "/init.luac")
  if bytes then
    print(chunk(name, bytes) .. ",")
  end
end
print "{NULL, NULL, 0}};"
