-- lua5.4 run.lua FIRST LAST: lets the monkey loose with those seeds. It writes files, so start it in an empty folder.
local root = arg[0]:match "^(.*)spec/support/"
package.path = root .. "?.lua;" .. package.path

local catalog = require "spec.support.misuse.catalog"
local handles = require "spec.support.handles"
local Monkey = require "spec.support.misuse.monkey"
local shell = require "spec.support.shell"

local ROUNDS, TURNS = 20, 100

local sources = { handles.diamond .. handles.nest .. shell.read(root .. "examples/sample.ll") }
sources[2], sources[3] = sources[1], shell.read(root .. "spec/support/misuse/tempting.ll")
sources[4] = sources[3]
for _, name in ipairs { "exceptions", "instructions", "debug_records" } do
  -- An intrinsic that is not declared may only be called, and the monkey would do more with it.
  sources[#sources + 1] = shell.read(("%sspec/text/samples/%s.ll"):format(root, name)):gsub("[^\n]*@llvm%.smin.-\n", "")
    .. "declare i32 @llvm.umax.i32(i32, i32)\n"
end

-- The second and third collect far more often than is usual.
local COLLECTORS = { { "generational", 20 }, { "generational", 2 }, { "incremental", 110, 100, 6 } }

local tally = { calls = 0, reached = {}, accepted = {} }
for seed = tonumber(arg[1]), tonumber(arg[2]) do
  io.stderr:write("seed ", seed, "\n")
  math.randomseed(seed)
  collectgarbage(table.unpack(COLLECTORS[seed % #COLLECTORS + 1]))
  shell.write("in.ll", sources[3])
  shell.write("in.rules", "rule guarded: add %x, 0 => %x")
  local monkey = Monkey.new(sources, tally)
  for _ = 1, ROUNDS do
    monkey:play(TURNS)
  end
end

print(("\n%d calls of %d names"):format(tally.calls, #catalog.entries))
for _, entry in ipairs(catalog.entries) do
  if not tally.accepted[entry.label] then
    print((tally.reached[entry.label] and "always refused: " or "never reached: ") .. entry.label)
  end
end
