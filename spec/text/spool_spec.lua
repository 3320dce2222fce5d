-- A stream writes the start of its output early. Whatever happens afterwards, the bytes are those of a whole module.
local ir = require "spec.support.ir"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local PASSES = "sroa,instcombine"

-- Their text fills several blocks of the draft. One is large, and so is taken ahead of its turn.
local function functions(prefix)
  local pieces = {}
  for number = 1, 900 do
    local stores = ("  store volatile i32 %d, ptr %%p\n"):format(number):rep(number == 700 and 2000 or 5)
    pieces[number] = ("declare void @%s.d%d()\ndefine void @%s.f%d(ptr %%p) {\n%s  ret void\n}\n")
      :format(prefix, number, prefix, number, stores)
  end
  return table.concat(pieces)
end

local VARIABLE = "@g = internal global [16 x i8] zeroinitializer, align 1\n"
local ALIGNS_IT = "define <4 x i32> @wide() {\n  %v = load <4 x i32>, ptr @g, align 1\n  ret <4 x i32> %v\n}\n"
local ADDS_DECLARATION = [[
  define i8 @least(i8 %a, i8 %b) {
    %less = icmp slt i8 %a, %b
    %least = select i1 %less, i8 %a, i8 %b
    ret i8 %least
  }
]]

local cases = {
  { "nothing before its first function", functions "a", "^declare void @a%.d1" },
  { "a variable that stays as it is", VARIABLE .. functions "a", "zeroinitializer, align 1\n" },
  { "a variable that its last function aligns", VARIABLE .. functions "a" .. ALIGNS_IT, "zeroinitializer, align 16\n" },
  { "such a variable and little else", VARIABLE .. ALIGNS_IT, "zeroinitializer, align 16\n" },
  { "such a variable between functions", functions "a" .. VARIABLE .. functions "b" .. ALIGNS_IT, ", align 16\n" },
  { "a declaration that a pass adds", functions "a" .. ADDS_DECLARATION, "declare i8 @llvm%.smin%.i8" },
}

describe("a spooled module", function()
  for _, case in ipairs(cases) do
    it("with " .. case[1] .. " has the usual text, in a file and in a pipe", function()
      local folder <close> = shell.folder()
      local input, expected = shell.write(folder / "in.ll", case[2]), ir.optimize(PASSES, case[2])
      assert.matches(case[3], expected)
      for jobs = 1, 3 do
        mp.pipeline(PASSES):run_file(input, folder / "out.ll", { jobs = jobs })
        assert.is_true(expected == shell.read(folder / "out.ll"))
      end
      assert.is_true(expected == shell.output { "moonpass", "opt", "-j2", "-p", PASSES, input })
    end)
  end

  it("goes to what the path has become by the end", function()
    local folder <close> = shell.folder()
    local input, output = shell.write(folder / "in.ll", functions "a"), folder / "later/out.ll"
    local function link_elsewhere()
      shell.output { "mkdir", folder / "later" }
      shell.output { "ln", "-s", "../elsewhere.ll", output }
    end
    mp.pipeline(PASSES):run_file(input, output, { before_write = link_elsewhere })
    assert.is_true(ir.optimize(PASSES, functions "a") == shell.read(folder / "elsewhere.ll"))
  end)

  it("does not take in what is printed to a closed standard stream", function()
    local folder <close> = shell.folder()
    shell.write(folder / "in.ll", "declare void @typed(i32*)\n" .. ADDS_DECLARATION)
    local expected = shell.run { "moonpass", "opt", folder / "in.ll" }
    for _, closing in ipairs { "2>&-", ">&- 2>&-", "<&- >&- 2>&-" } do
      shell.output { "env", "-C", folder.path, "sh", "-c", "moonpass opt --stats in.ll -o out.ll " .. closing }
      assert.equal(expected, shell.read(folder / "out.ll"))
    end
  end)

  it("keeps no file open once the run is over, whether or not it used the draft", function()
    local folder <close> = shell.folder()
    local input, pipeline = shell.write(folder / "in.ll", VARIABLE .. ALIGNS_IT), mp.pipeline(PASSES)
    local function open_files() return #require "moonpass.core".list_folder "/proc/self/fd" end
    collectgarbage "stop"
    finally(function() collectgarbage "restart" end)
    pipeline:run_file(input, folder / "out.ll")
    local before = open_files()
    pipeline:run_file(input, folder / "out.ll")
    assert.has_error(function() pipeline:run_file(input, folder / "out.ll", { before_write = error }) end)
    assert.equal(before, open_files())
  end)

  it("leaves the old file and no other if room runs out on the way", function()
    local folder <close> = shell.folder()
    shell.write(folder / "in.ll", functions "a")
    shell.write(folder / "out.ll", "old\n")
    local script = [[
      cd "$0"; exec 2>&1
      (unset LUA_INIT_5_4; ulimit -f 100; moonpass opt -j2 in.ll -o out.ll); cat out.ll; ls -A]]
    assert.matches("^out.ll: error: cannot write it: File too large\nold\nin.ll\nout.ll\n$",
      (shell.run { "env", "LC_ALL=C", "GCOV_PREFIX=/dev/null", "sh", "-c", script, folder.path }))
  end)
end)
