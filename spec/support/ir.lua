-- Optimizing and reading IR in specs, with LLVM as the oracle.
local mp = require "moonpass"
local shell = require "spec.support.shell"

local ir = {}

-- The text after a pipeline (a string or a list of passes), verified after each pass, and the run's report.
function ir.optimize(passes, text)
  local m = mp.parse(text)
  local report = mp.pipeline(passes):run(m, { verify_each = true })
  return tostring(m), report
end

-- How often a Lua pattern occurs.
function ir.count(text, pattern)
  return select(2, text:gsub(pattern, ""))
end

-- The instructions and labels of a function (the first, unless named), each trimmed, one to a line.
function ir.body(text, name)
  local header = name and "@" .. name:gsub("%p", "%%%0") .. "%(" or ""
  local body = assert(text:match("define [^\n]-" .. header .. "[^\n]*\n(.-)\n}"), "no such function")
  local lines = {}
  for line in body:gmatch "[^\n]+" do
    lines[#lines + 1] = line:gsub("%s*; preds.*", ""):match "^%s*(.-)%s*$"
  end
  return table.concat(lines, "\n")
end

-- The module as LLVM prints it, without comments and the file's name. Raises if LLVM's verifier refuses it.
function ir.through_llvm(text)
  local printed = shell.output({ "opt-22", "-S" }, text)
  return (printed:gsub("; ModuleID[^\n]*\n", ""):gsub("source_filename[^\n]*\n", ""):gsub(" *; preds[^\n]*", ""))
end

-- What @main prints, and its exit status, under LLVM's JIT.
function ir.execute(text)
  local output, errors, status = shell.run({ "lli-22" }, text)
  assert(errors == "", errors)
  return output, status
end

return ir
