-- Compiles the standard rules into the folder that it is given, so that using them needs no parsing.
local core = require "moonpass.core"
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

core.write_file(arg[1] .. "/standard.directory", table.concat(directory))
core.write_file(arg[1] .. "/standard.image", core.link_rules(table.concat(code), {}):image())
