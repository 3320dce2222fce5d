-- Asks clang's driver what it would run, so that it alone interprets its command line, and splits a compilation into
-- the steps around a pipeline.
local core = require "moonpass.core"

local clang = {}

local OLDEST = 15

---Starts a program, or raises.
---@param words string[]
---@param is_connected? boolean
---@return moonpass.Process
function clang.start(words, is_connected)
  local process, problem = core.spawn(words, is_connected)
  return process or error("cannot run " .. problem, 0)
end

---Runs a program with this one's standard streams, and returns its exit status.
---@param words string[]
---@return integer
function clang.run(words)
  local process <close> = clang.start(words)
  return process:wait()
end

---What a program prints on both of its streams, and its exit status.
---@param words string[]
---@return string
---@return integer
function clang.capture(words)
  local process <close> = clang.start({ "sh", "-c", 'exec "$@" 2>&1', "sh", table.unpack(words) }, true)
  local pieces = {}
  for piece in process.read, process do
    pieces[#pieces + 1] = piece
    if piece == "" then core.wait_for_any({ process }, 1) end
  end
  return table.concat(pieces), process:wait()
end

---A private folder that is removed when its variable goes out of scope.
---@return { path: string }
function clang.scratch_folder()
  local path, problem = core.make_unique_folder((os.getenv "TMPDIR" or "/tmp") .. "/moonpass-")
  if not path then error(problem, 0) end
  return setmetatable({ path = path }, { __close = function() core.remove_tree(path) end })
end

local function listing_grammar()
  local lpeg = require "lpeg"
  local P, rest_of_line = lpeg.P, (1 - lpeg.P "\n") ^ 0
  local word = ' "' * lpeg.Cs((P "\\" / "" * 1 + (1 - P '"')) ^ 0) * '"'
  return lpeg.Ct(((lpeg.Ct(word ^ 1) + lpeg.C(rest_of_line)) * "\n") ^ 0)
end

---The commands that the driver would run, and its own messages. None if it refuses the command line. Raises for
---gcc and for a clang that cannot read what moonpass writes.
---@param words string[] The compiler and its arguments.
---@param folder string Where the commands may keep their temporary files.
---@return string[][] jobs
---@return string messages
function clang.jobs(words, folder)
  local colors = core.is_terminal(io.stderr) and "-fcolor-diagnostics" or "-fno-color-diagnostics"
  local listing, status = clang.capture { "env", "TMPDIR=" .. folder, words[1], "-###", colors, table.unpack(words, 2) }
  if listing:find "\ngcc version " or (tonumber(listing:match "clang version (%d+)") or OLDEST) < OLDEST then
    error(("%s is not clang %d or later"):format(words[1], OLDEST), 0)
  end
  local jobs, messages = {}, {}
  for _, line in ipairs(listing_grammar():match(listing)) do
    if type(line) == "table" then
      jobs[#jobs + 1] = line
    elseif line:find "error: " then
      status = 1
    elseif line:find "warning: " or line:find "note: " then
      messages[#messages + 1] = line .. "\n"
    end
  end
  return status == 0 and jobs or {}, table.concat(messages)
end

local GENERATES_CODE = { ["-emit-obj"] = true, ["-S"] = true, ["-emit-llvm"] = true, ["-emit-llvm-bc"] = true }

---Whether a job turns a source file into code, which is where the optimizer would run.
---@param job string[]
---@return boolean
function clang.generates_code(job)
  for _, word in ipairs(job[2] == "-cc1" and job[#job - 2] == "-x" and job or {}) do
    if GENERATES_CODE[word] then return true end
  end
  return false
end

-- The last of each option wins, so a step is the job with more options before its input.
local function step(job, action, input, options)
  local words = {}
  for index = 1, #job - 3 do
    words[#words + 1] = not (action and GENERATES_CODE[job[index]]) and job[index] or nil
  end
  words[#words + 1] = action
  table.move(options, 1, #options, #words + 1, words)
  local last_words = input and { "-x", "ir", input } or { table.unpack(job, #job - 2) }
  return table.move(last_words, 1, #last_words, #words + 1, words)
end

---The first step of such a job without LLVM's optimizer.
---@param job string[]
---@param output string IR, as text if the name ends in ".ll", and else as bitcode.
---@return string[]
function clang.front_end(job, output)
  local action = output:find "%.ll$" and "-emit-llvm" or "-emit-llvm-bc"
  return step(job, action, nil, { "-disable-llvm-passes", "-disable-O0-optnone", "-o", output })
end

---The step that lowers what code generation cannot take (always_inline, coroutines) and adds the instrumentation that
---was asked for, as at -O0.
---@param job string[]
---@param input string
---@param output string IR as text.
---@return string[]
function clang.lowering(job, input, output)
  return step(job, "-emit-llvm", input, { "-O0", "-w", "-o", output })
end

---The last step, which writes what the job would.
---@param job string[]
---@param input string Optimized IR.
---@return string[]
function clang.code_generation(job, input)
  return step(job, nil, input, { "-disable-llvm-passes", "-Wno-unknown-warning-option" })
end

return clang
