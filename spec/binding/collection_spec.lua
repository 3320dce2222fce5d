-- Dropped modules give their memory back without being asked, since their growth sets off collections.
local mp = require "moonpass"
local shell = require "spec.support.shell"

local function chain(length)
  local lines = { "define i32 @f(i32 %v0) {" }
  for number = 1, length do
    lines[#lines + 1] = ("  %%v%d = add i32 %%v%d, 1"):format(number, number - 1)
  end
  return table.concat(lines, "\n") .. ("\n  ret i32 %%v%d\n}\n"):format(length)
end

-- The peak size in KiB of a process that does `work` on `text` so many times: after a tenth of them, and at the end.
local function peaks(mode, count, work, text)
  local script = ([[
    local mp, text = require "moonpass", io.read "a"
    collectgarbage %q
    for round = 1, %d do
      %s
      if round %% %d == 0 then print(io.open "/proc/self/status":read "a":match "VmHWM:%%s*(%%d+)") end
    end
  ]]):format(mode, count, work, count // 10)
  local early, late = shell.output({ "lua5.4", "-e", script }, text):match "^(%d+).-(%d+)\n$"
  return tonumber(early), tonumber(late)
end

describe("the collector", function()
  it("frees the handles that a script drops beside a large module", function()
    local output = shell.output({ "lua5.4", "-e", [[
      local f, most = require "moonpass".parse(io.read "a"):get "f", 0
      collectgarbage()
      for _ in f:instructions() do most = math.max(most, collectgarbage "count") end
      print(most // 1)
    ]] }, chain(100000))
    assert.is_true(tonumber(output) < 5000, output)
  end)

  it("does not run while it is stopped", function()
    local text, alive = chain(20000), setmetatable({}, { __mode = "v" })
    collectgarbage "stop"
    finally(function() collectgarbage "restart" end)
    for index = 1, 20 do alive[index] = mp.parse(text) end
    for index = 1, 20 do assert.is_userdata(alive[index]) end
  end)

  for _, mode in ipairs { "generational", "incremental" } do
    describe(("when %s, keeps the process from growing #unsanitized"):format(mode), function()
      local function assert_steady(count, work, text)
        local early, late = peaks(mode, count, work, text)
        assert.is_true(late < 64 << 10 and late < early + (8 << 10), ("%d KiB, then %d KiB"):format(early, late))
      end

      it("over 10,000 modules", function()
        assert_steady(10000, "mp.parse(text)", shell.read "examples/sample.ll")
      end)

      it("over large modules, and texts that are refused", function()
        assert_steady(100, "mp.parse(text) pcall(mp.parse, text .. 'define void @g() { what }')", chain(10000))
      end)

      it("over modules that are built", function()
        local work = "local f = mp.parse(text):get 'f' local at = mp.builder(f.entry.terminator)"
        assert_steady(40, work .. " for _ = 1, 10000 do at:add(f.args[1], 1) end", chain(1))
      end)

      it("over runs of a pipeline", function()
        assert_steady(1000, "mp.pipeline 'sroa,instcombine':run(mp.parse(text))", shell.read "examples/sample.ll")
      end)

      local HUNGRY = "define void @f() { %a = alloca [500000 x i8] store i8 1, ptr %a unreachable }"
      it("over interpreted programs that go wrong", function()
        assert_steady(200, "m = m or mp.parse(text) pcall(m:get 'f'.run, m:get 'f') mp.interpreter(m):try 'f'",
          HUNGRY)
      end)
    end)
  end
end)
