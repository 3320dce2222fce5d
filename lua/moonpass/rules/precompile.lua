-- Compiles the standard rules to the module at the path that it is given, so that using them needs no parsing.
local standard = require "moonpass.rules.standard"

local code, directory, files = {}, {}, {}
for index, topic in ipairs(standard.topics) do
  for _, entry in ipairs(standard.load(topic)) do
    if files[entry.name] then
      error(("rule %s is in both %s and %s"):format(entry.name, files[entry.name], entry.file), 0)
    end
    files[entry.name] = entry.file
    table.insert(code, entry.code)
    table.insert(directory, standard.directory_format:pack(entry.name, index, entry.line, #entry.code))
  end
end

-- As a binary chunk, the strings are read and not scanned.
local text = ("return { code = %q, directory = %q }"):format(table.concat(code), table.concat(directory))
local file <close> = assert(io.open(arg[1], "wb"))
assert(file:write(string.dump(assert(load(text)), true)))
assert(file:flush())
