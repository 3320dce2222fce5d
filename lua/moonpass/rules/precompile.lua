-- Compiles the standard rules into the folder that it is given, so that using them needs no parsing.
local core = require "moonpass.core"
local keeping = require "moonpass.rules.keeping"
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

local compiler = { core.rule_tables(), keeping.sources_beside "moonpass.rules.compiler", table.concat(code) }
core.write_file(arg[1] .. "/standard.directory", keeping.digest_of_table(compiler) .. table.concat(directory))
core.write_file(arg[1] .. "/standard.image", core.link_rules(table.concat(code), {}):image())
