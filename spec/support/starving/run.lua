-- lua5.4 run.lua FOLDER JOB FAILURES STRIDE, with FOLDER/allocator.so preloaded: does a job again and again, each time
-- failing a later request of Lua's for memory, and the next FAILURES - 1 too. Prints how many were tried.
local folder, failures, stride = arg[1], tonumber(arg[3]), tonumber(arg[4])
package.cpath = folder .. "/?.so;" .. package.cpath

local allocator = require "allocator"
local jobs = require "spec.support.starving.jobs"

local job, is_for_workers = jobs[arg[2]], arg[2] == "workers"
allocator.fail_after(1 << 40, 0, is_for_workers)
local expected, count = job({}, folder), 0
repeat
  local made = {}
  collectgarbage()
  allocator.fail_after(count * stride, failures, is_for_workers)
  local succeeded, result = pcall(job, made, folder)
  local has_failed = allocator.stop()
  count = count + (has_failed and 1 or 0)
  jobs.check(made, expected, succeeded, result)
until not has_failed
print(count)
