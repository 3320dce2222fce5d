-- Each allocation fails in turn. Where there are thousands, a sample does, unless MOONPASS_THOROUGH is set.
local core = require "moonpass.core"
local jobs = require "spec.support.starving.jobs"
local shell = require "spec.support.shell"

local IS_THOROUGH = os.getenv "MOONPASS_THOROUGH"

local function assert_many_failed(count, least)
  assert.is_true(count >= least, count)
  if IS_THOROUGH then print(count .. " allocations failed") end
end

describe("when the core runs out of memory", function()
  after_each(function() core.fail_allocation_after(-1) end)

  for _, name in ipairs { "pipeline", "stream" } do
    for threads = 1, 2 do
      it(("the %s job with jobs = %d gives an error, and leaves the old output"):format(name, threads), function()
        local folder <close> = shell.folder()
        local expected, failures, successes = jobs[name]({}, folder.path, threads), -1, -1
        repeat
          failures, successes = failures + 1, successes + (IS_THOROUGH and 1 or 1 + (successes + 1) // 32)
          local made, output = {}, shell.write(folder / "streamed.ll", "old")
          core.fail_allocation_after(successes)
          local succeeded, result = pcall(jobs[name], made, folder.path, threads)
          core.fail_allocation_after(-1)
          jobs.check(made, expected, succeeded, result)
          assert.is_true(succeeded or shell.read(output) == "old")
        until succeeded
        assert_many_failed(failures, 5)
      end)
    end
  end
end)

describe("when Lua runs out of memory", function()
  local folder

  lazy_setup(function()
    folder = shell.folder()
    shell.output { "cc", "-D_GNU_SOURCE", "-I", os.getenv "LUA_INCDIR" or "/usr/include/lua5.4", "-shared", "-fPIC",
      "spec/support/starving/allocator.c", "-o", folder / "allocator.so" }
  end)

  lazy_teardown(function() local _ <close> = folder end)

  -- Lua collects and asks again after one failure, so that tries a collection at each point.
  for manner, failures in pairs { ["for a moment"] = 1, once = 2, ["for good"] = math.maxinteger } do
    for name, stride in pairs { pipeline = 11, stream = 11, workers = 41 } do
      it(("%s, the %s job finishes or gives an error"):format(manner, name), function()
        local count = shell.output {
          "env", ("LD_PRELOAD=%s %s"):format(folder / "allocator.so", os.getenv "LD_PRELOAD" or ""),
          "ASAN_OPTIONS=verify_asan_link_order=0:" .. (os.getenv "ASAN_OPTIONS" or ""),
          "lua5.4", "spec/support/starving/run.lua", folder.path, name, failures, IS_THOROUGH and 1 or stride,
        }
        assert_many_failed(tonumber(count), 10)
      end)
    end
  end
end)
