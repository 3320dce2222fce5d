-- Running programs and making files from specs.
local shell = {}

function shell.quote(word)
  return "'" .. tostring(word):gsub("'", "'\\''") .. "'"
end

function shell.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

function shell.write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
  return path
end

-- Runs a list of words, and returns its standard output, its standard error and its status (128 + N for signal N).
function shell.run(words, input)
  local source, messages = shell.write(os.tmpname(), input or ""), os.tmpname()
  local quoted = {}
  for index, word in ipairs(words) do
    quoted[index] = shell.quote(word)
  end
  -- A sanitized build preloads its runtime, which is meant for Lua alone.
  local line = words[1] == "env" and table.concat(words, " ") or ""
  local program = line:match " (moonpass) " or line:match " (lua5%.4) " or words[1]
  local is_lua = program:match "moonpass$" or program:match "lua5%.4$"
  local command = ("%s %s <%s 2>%s"):format(is_lua and "exec" or "unset LD_PRELOAD; exec", table.concat(quoted, " "),
    source, messages)
  local pipe = assert(io.popen(command))
  local output = pipe:read "a"
  local _, how, status = pipe:close()
  local errors = shell.read(messages)
  os.remove(source)
  os.remove(messages)
  return output, errors, how == "signal" and 128 + status or status
end

-- The standard output of a program that must succeed.
function shell.output(words, input)
  local output, errors, status = shell.run(words, input)
  assert(status == 0, ("%s: status %d\n%s"):format(table.concat(words, " "), status, errors))
  return output
end

-- An empty folder that goes away with its variable: local folder <close> = shell.folder()
function shell.folder()
  local path = shell.output { "mktemp", "-d" }:gsub("\n$", "")
  return setmetatable({ path = path }, {
    __close = function() shell.output { "rm", "-rf", path } end,
    __div = function(_, name) return path .. "/" .. name end,
  })
end

return shell
