-- Prints the line coverage of the C and of the Lua, and fails if either is too low. Its argument is the build in
-- which the specs ran; the lines that never ran go to missed.txt there.
local lists = require "spec.support.lists"
local shell = require "spec.support.shell"

local LEAST_PERCENT = 90
local build = arg[1]

local function find(...)
  return lists.matches(shell.output { "find", ... }, "[^\n]+")
end

-- Each of these gives, for each file and each of its lines that holds code, whether that ran.

local function lines_of_c()
  local files, lines = {}, nil
  local listing = shell.output { "gcov", "--stdout", table.unpack(find(build .. "/objects", "-name", "*.o")) }
  for count, number, text in listing:gmatch " *([^:\n]*): *(%d+):([^\n]*)\n" do
    local path = number == "0" and text:match "^Source:(.*)"
    if path then
      lines = files[path] or {}
      files[path] = path:find "^csrc/" and lines or nil
    elseif count ~= "-" then
      lines[tonumber(number)] = lines[tonumber(number)] or count:find "^%d" ~= nil
    end
  end
  return files
end

local function lines_of_lua()
  local files = {}
  for _, path in ipairs(find("lua/moonpass", "-name", "*.lua", "!", "-path", "*/meta/*")) do
    local was_loaded, marks = pcall(shell.read, build .. "/lines/" .. path:match "moonpass/(.*)":gsub("/", "."))
    files[path] = {}
    -- The compiler ends each function with a return of its own, which follows the written one and cannot run.
    local listing = shell.output { "luac5.4", "-p", "-l", path }:gsub("[^\n]*\n\n", "\n"):gsub("[^\n]*\n$", "")
    for number, opcode in listing:gmatch "\t%[(%d+)%]\t(%w+)" do
      if opcode ~= "VARARGPREP" then files[path][tonumber(number)] = was_loaded and marks:byte(number + 1) == 1 end
    end
  end
  return files
end

local missed, is_enough = {}, true
for _, language in ipairs { { "C", lines_of_c() }, { "Lua", lines_of_lua() } } do
  local name, files = table.unpack(language)
  local ran, total = 0, 0
  for path, lines in pairs(files) do
    for number, has_run in pairs(lines) do
      ran, total = ran + (has_run and 1 or 0), total + 1
      missed[#missed + 1] = not has_run and ("%s:%d\n"):format(path, number) or nil
    end
  end
  print(("%-3s %5.1f%% of %d lines"):format(name, 100 * ran / total, total))
  is_enough = is_enough and 100 * ran >= LEAST_PERCENT * total
end
shell.output({ "sort", "-V", "-o", build .. "/missed.txt" }, table.concat(missed))
print(("The lines that never ran are listed in %s/missed.txt."):format(build))
assert(is_enough, ("each must be at least %d%%"):format(LEAST_PERCENT))
