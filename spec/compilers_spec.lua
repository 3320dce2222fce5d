-- Real compiler output goes through moonpass, back into the compiler that made it, and runs.
local shell = require "spec.support.shell"

local UNOPTIMIZED = { "-O2", "-Xclang", "-disable-llvm-passes" }
local SOURCES = { ["features.c"] = "clang", ["features.cpp"] = "clang++" }
-- The release that emits the IR, and the one that compiles the result.
local RELEASES = { { 14, 15 }, { 15, 15 }, { 16, 16 }, { 19, 19 }, { 22, 22 } }

local function build_and_run(folder, compiler, input)
  local _, warnings, status = shell.run { compiler, "-O0", input, "-lm", "-o", folder / "program" }
  assert.equal("", warnings)
  assert.equal(0, status)
  return shell.output { folder / "program" }
end

local function count_instructions(path)
  local text = shell.read(path):gsub("\n  [^\n]*@llvm%.dbg%.[^\n]*", "")
  return select(2, text:gsub("\n  [^ #%]]", ""))
end

for source, driver in pairs(SOURCES) do
  describe(source, function()
    local path, expected = "spec/programs/" .. source, nil

    lazy_setup(function()
      local folder <close> = shell.folder()
      expected = build_and_run(folder, driver .. "-22", path)
    end)

    for _, releases in ipairs(RELEASES) do
      local from, to = table.unpack(releases)
      it(("prints the same from clang %d into clang %d, and -g changes no code"):format(from, to), function()
        local folder <close> = shell.folder()
        local input, output, sizes = folder / "in.ll", folder / "out.ll", {}
        for _, debug in ipairs { "-g0", "-g" } do
          shell.output { driver .. "-" .. from, debug, "-S", "-emit-llvm", path, "-o", input,
            table.unpack(UNOPTIMIZED) }
          local _, notice, status = shell.run { "moonpass", "opt", input, "-o", output }
          assert.equal(0, status, notice)
          assert.matches(from == 14 and "^[^\n]*clang 15[^\n]*\n$" or "^$", notice)
          assert.equal(expected, build_and_run(folder, driver .. "-" .. to, output))
          sizes[debug] = count_instructions(output)
          assert.is_true(sizes[debug] < 0.7 * count_instructions(input))
        end
        assert.equal(sizes["-g0"], sizes["-g"])
      end)
    end
  end)
end
