-- Prints the command as one file of bytecode, which finds the rest of moonpass with no environment set. It holds the
-- modules that every optimization needs, since opening them singly would take a fifth of a short run.
local interpreter, script, bytecode_folder, modules_folder, core_folder = table.unpack(arg)

local function contents(path)
  local file <close> = assert(io.open(path, "rb"))
  return assert(file:read "a")
end

-- A trial run shows which modules those are.
assert(require "moonpass.cli".main { "opt", "/dev/null", "-o", "/dev/null" } == 0)
local bundled = {}
for name in pairs(package.loaded) do
  local stem = bytecode_folder .. "/" .. name:gsub("%.", "/")
  for _, path in ipairs(name:find "^moonpass" and { stem .. ".luac", stem .. "/init.luac" } or {}) do
    local file <close> = io.open(path, "rb")
    bundled[#bundled + 1] = file and ("[%q] = %q"):format(name, file:read "a") or nil
  end
end
table.sort(bundled)

local text = ([[
local modules, core, bundled = %q, %q, { %s }
package.path = ("@/?.luac;@/?/init.luac;@/?.lua;@/?/init.lua;"):gsub("@", { ["@"] = modules }) .. package.path
package.cpath = core .. "/?.so;" .. package.cpath
table.insert(package.searchers, 2, function(name)
  if name == "moonpass.core" then
    return assert(package.loadlib(core .. "/moonpass/core.so", "luaopen_moonpass_core"))
  end
  return bundled[name] and assert(load(bundled[name], name, "b"))
end)
]]):format(modules_folder, core_folder, table.concat(bundled, ", ")) .. contents(script):gsub("^#![^\n]*", "")
io.write("#!", interpreter, "\n", string.dump(assert(load(text)), true))
