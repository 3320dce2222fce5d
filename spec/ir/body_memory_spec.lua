-- `run_file` moves bodies and reuses their memory. Nothing may show that, in the output or to a script.
local mp = require "moonpass"
local shell = require "spec.support.shell"

local function through_file(pipeline, text, options)
  local folder <close> = shell.folder()
  pipeline:run_file(shell.write(folder / "in.ll", text), folder / "out.ll", options)
  return shell.read(folder / "out.ll")
end

local function assert_same_as_in_memory(pipeline, text)
  local m = mp.parse(text)
  pipeline:run(m)
  for jobs = 1, 3, 2 do
    assert.equal(tostring(m), through_file(pipeline, text, { jobs = jobs, verify_each = true }))
  end
end

describe("moving bodies", function()
  for _, flags in ipairs { "-fdiscard-value-names", "-fno-discard-value-names", "-g" } do
    it("leaves O1's output as it is, with " .. flags, function()
      assert_same_as_in_memory(mp.pipeline "O1", shell.output {
        "clang-22", "-w", "-O1", flags, "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-",
        "spec/programs/features.c",
      })
    end)
  end

  it("copes with block addresses, unreachable code and instructions that are larger than a page", function()
    local cases = {}
    for index = 1, 200 do cases[index] = ("i32 %d, label %%join"):format(3 * index * index) end
    assert_same_as_in_memory(mp.pipeline "sroa,global-dce,dce,inline,global-dce,instcombine", [[
      @address = global ptr blockaddress(@named, %there)
      define i32 @named(ptr %p) {
        %slot = alloca i32
        indirectbr ptr %p, [label %there]
      there:
        ret i32 1
      }
      define internal i32 @wide(i32 %x) alwaysinline {
        %slot = alloca i32
        store i32 %x, ptr %slot
        switch i32 %x, label %other []] .. table.concat(cases, " ") .. [[ ]
      other:
        store i32 7, ptr %slot
        br label %join
      lost:
        %self = add i32 %self, 1
        br label %lost
      join:
        %r = load i32, ptr %slot
        ret i32 %r
      }
      define i32 @f(i32 %x) { %a = call i32 @wide(i32 %x)  %b = call i32 @wide(i32 %a)  ret i32 %b }]])
  end)

  describe("is not done where a handle may be kept", function()
    local kept
    local function keep(f)
      kept[f] = kept[f] or f.entry.terminator
      return true
    end
    local function splitting(candidate) return keep(candidate.alloca.func) end

    it("by a pass that a user has added to moonpass.passes", function()
      local folder <close> = shell.folder()
      shell.output { "mkdir", "-p", folder / "moonpass/passes" }
      shell.write(folder / "moonpass/passes/memo.lua", [[
        local kept = {}
        return { run = function(f)
          kept[f] = kept[f] or f.entry.terminator
          assert(kept[f] == f.entry.terminator)
        end }]])
      local script = shell.write(folder / "script.lua", 'return "global-dce,memo,sroa,global-dce,dce,memo"')
      assert.matches("define", shell.output { "moonpass", "opt", "-s", script, "examples/sample.ll" })
    end)

    for name, case in pairs {
      ["a pass"] = { keep }, ["a condition"] = { mp.when(keep, "dce") },
      ["a hook"] = { mp.passes.sroa { should_split = splitting } },
      ["a callback"] = { {}, { before = function(_, unit) return unit.kind == "function" and keep(unit) end } },
    } do
      it("by " .. name, function()
        kept = {}
        through_file(mp.pipeline { "global-dce", case[1], "sroa", "global-dce", "dce" },
          shell.read "examples/sample.ll", case[2])
        assert.is_not_nil(next(kept))
        for f, terminator in pairs(kept) do assert.equal(f.entry.terminator, terminator) end
      end)
    end
  end)
end)

describe("a function's list of the globals that it names", function()
  it("follows every kind of edit between two passes over the module", function()
    local text = [[
      @unused = internal global i32 0
      define internal ptr @inner() { ret ptr @unused }
      define internal ptr @other() { ret ptr null }
      define ptr @f() { %r = call ptr @inner()  ret ptr %r }]]
    local function call(m) return m:get "f":value "r" end
    for edit, survivor in pairs {
      [function(m) call(m).callee = m:get "other" end] = "other",
      [function(m) call(m):inline() end] = "unused",
      [function(m) m:get "inner":replace_with(m:get "other") end] = "other",
      [function(m) mp.pipeline "inline":run(m) end] = "unused",
    } do
      local m = mp.parse(text .. "\n@root = global ptr @other")
      mp.pipeline "global-dce":run(m)
      edit(m)
      m:get "root":erase()
      mp.pipeline "global-dce":run(m)
      for _, name in ipairs { "unused", "inner", "other" } do
        assert.equal(name == survivor, m:get(name) ~= nil, name)
      end
    end
  end)
end)
