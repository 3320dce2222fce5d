-- Inputs, clocks and tables for the benchmarks. `folder` keeps generated inputs between runs.
local shell = require "spec.support.shell"

local RUNS = 5

-- The nearest of opt's passes, where its name differs.
local PEER_NAMES = {
  O1 = "default<O1>", instcombine = "instcombine<no-verify-fixpoint>", gvn = "gvn<no-pre;no-load-pre>",
  ["gvn-pre"] = "gvn", ["memcpy-forward"] = "memcpyopt", ["loop-unroll"] = "loop-unroll-full",
  ["loop-delete"] = "loop-deletion", ["loop-counters"] = "indvars", ["inline-last-calls"] = "inline",
  ["infer-attributes"] = "function-attrs", ["infer-module-attributes"] = "function-attrs",
  ["propagate-arguments"] = "ipsccp", ["global-dce"] = "globaldce", ["lower-is-constant"] = "lower-constant-intrinsics",
  ["switch-tables"] = "simplifycfg<switch-to-lookup>", ["tail-calls"] = "tailcallelim",
}

local function median(numbers)
  table.sort(numbers)
  return numbers[(#numbers + 1) // 2]
end

local function exists(path)
  local file <close> = io.open(path)
  return file ~= nil
end

-- bash reads its clock without starting a process, so only the command is timed.
local function wall_seconds(words)
  local script = 'start=$EPOCHREALTIME; "$@" >/dev/null || exit; echo "$start $EPOCHREALTIME"'
  local start, finish = shell.output { "env", "LC_ALL=C", "bash", "-c", script, "-", table.unpack(words) }
    :match "(%S+) (%S+)"
  return finish - start
end

local function peak_megabytes(words)
  local _, report = shell.run { "/usr/bin/time", "-f", "%M", table.unpack(words) }
  return report:match "(%d+)%s*$" / 1024
end

return function(folder)
  shell.output { "mkdir", "-p", folder }
  local bench = { folder = folder }

  -- The path of a generated file; `make(path)` is called only if it is not there yet.
  function bench.file(name, make)
    local path = folder .. "/" .. name
    if not exists(path) then
      make(path .. ".part")
      assert(os.rename(path .. ".part", path))
    end
    return path
  end

  -- A file of spec/programs as clang emits it before optimizing: { name =, path = }.
  function bench.module(source, with_debug_information)
    local name = source:match "([^/.]*)%.%a+$" .. (with_debug_information and "-g" or "")
    return { name = name, path = bench.file(name .. ".ll", function(path)
      shell.output { "clang-22", "-w", "-idirafter", "/usr/share", "-O2", "-Xclang", "-disable-llvm-passes", "-S",
        "-emit-llvm", with_debug_information and "-g" or "-g0", "spec/programs/" .. source, "-o", path }
    end) }
  end

  -- Those of spec/programs/libraries.
  function bench.modules(with_debug_information)
    local modules = {}
    for source in shell.output { "ls", "spec/programs/libraries" }:gmatch "%S+" do
      modules[#modules + 1] = bench.module("libraries/" .. source, with_debug_information)
    end
    return modules
  end

  -- These two give commands, each with an `output` of its own: replacing a file that is being flushed waits for that.
  function bench.moonpass(passes, jobs, input)
    local output = ("%s/out%d.ll"):format(folder, jobs)
    return { "moonpass", "opt", "-p", passes, "-j", jobs, input, "-o", output, output = output }
  end

  -- It writes bitcode if it reads bitcode.
  function bench.opt(passes, input)
    local names = passes == "" and "no-op-module" or passes:gsub("[^,]+", PEER_NAMES)
    local output = folder .. "/peer." .. input:match "%a+$"
    return { "opt-22", input:find "%.bc$" and "-f" or "-S", "-disable-verify", "-passes=" .. names, input, "-o", output,
      output = output }
  end

  -- Runs commands (lists of words) in turn, so that a drift in the machine's speed falls on all alike.
  -- Returns { seconds =, megabytes = } for each: the median wall time and the peak memory.
  function bench.commands(commands, runs)
    local costs, times = {}, {}
    for index, words in ipairs(commands) do
      costs[index], times[index] = { megabytes = peak_megabytes(words) }, {}
    end
    for _ = 1, runs or RUNS do
      for index, words in ipairs(commands) do
        table.insert(times[index], wall_seconds(words))
      end
    end
    for index, cost in ipairs(costs) do
      cost.seconds = median(times[index])
    end
    return table.unpack(costs)
  end

  -- The median processor time of `work(prepare())` in this process, in seconds. `prepare` is optional and not timed.
  function bench.seconds(work, prepare, runs)
    local times = {}
    for run = 1, runs or RUNS do
      local subject = prepare and prepare()
      collectgarbage()
      local start = os.clock()
      work(subject)
      times[run] = os.clock() - start
    end
    return median(times)
  end

  function bench.geometric_mean(numbers)
    local sum = 0
    for _, number in ipairs(numbers) do
      sum = sum + math.log(number)
    end
    return math.exp(sum / #numbers)
  end

  -- Prints a table's heading, and returns a function that prints one row. Floats get three significant digits.
  function bench.table(title, headings)
    local function row(label, ...)
      local cells = { ("%-44s"):format(label) }
      for index, cell in ipairs { ... } do
        local text = math.type(cell) == "float" and (cell >= 100 and "%.0f" or "%.3g"):format(cell) or tostring(cell)
        cells[index + 1] = ("%" .. math.max(#headings[index] + 2, 9) .. "s"):format(text)
      end
      print(table.concat(cells))
    end
    print()
    row(title, table.unpack(headings))
    return row
  end

  return bench
end
