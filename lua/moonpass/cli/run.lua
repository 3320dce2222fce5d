-- moonpass run: calls one function of a module in the interpreter.
local c_locale = require "moonpass.c_locale"
local mp = require "moonpass"

-- C's main gets the words as its argc and argv, after the file's name.
local function main_arguments(interpreter, f, input, words)
  local pointer = f.args[2].type
  local size = pointer.size
  local list = interpreter:allocate((#words + 2) * size)
  for index, word in ipairs { input, table.unpack(words) } do
    interpreter:store(list + (index - 1) * size, pointer, word)
  end
  interpreter:store(list + (#words + 1) * size, pointer, 0)
  return { #words + 1, list }
end

local function takes_argv(f)
  return f.name == "main" and #f.args == 2 and tostring(f.args[1].type) == "i32" and tostring(f.args[2].type) == "ptr"
end

-- A word is a constant as IR spells it, or any decimal number, or for a pointer the text that it points to.
local function argument_from(word, type)
  local spelling = tostring(type)
  if word == "poison" or word == "undef" then
    return mp[word]
  elseif spelling == "ptr" then
    return word == "null" and 0 or word
  elseif spelling == "float" or spelling == "double" then
    return ({ inf = math.huge, ["-inf"] = -math.huge, nan = -(0 / 0) })[word]
      or not word:find "^0x" and tonumber(word:find "[.e]" and word or word .. ".0") or word
  end
  return word:find "^0x%x+$" and #word <= 18 and tonumber(word) or word
end

local function arguments_for(interpreter, f, args)
  if takes_argv(f) then
    return main_arguments(interpreter, f, args.input, args.args)
  end
  local values = { table.unpack(args.args) }
  for index = 1, math.min(#values, #f.args) do
    local wanted = f.args[index].type
    local value = argument_from(values[index], wanted)
    if type(value) ~= "table" and wanted.kind ~= "pointer" and math.type(value) ~= "float"
      and not pcall(f.module.constant, f.module, wanted, value) then
      error(("%s: error: argument %d of %s must be a constant of type %s, and is '%s'")
        :format(args.input, index, f.ref, wanted, values[index]), 0)
    end
    values[index] = value
  end
  return values
end

local function print_counts(interpreter)
  local counts, opcodes = interpreter.counts, {}
  for opcode, count in pairs(counts) do
    opcodes[#opcodes + 1] = count > 0 and opcode or nil
  end
  table.sort(opcodes, function(a, b)
    return counts[a] > counts[b] or counts[a] == counts[b] and c_locale.before(a, b)
  end)
  for _, opcode in ipairs(opcodes) do
    io.stderr:write(("%12d %s\n"):format(counts[opcode], opcode))
  end
  io.stderr:write(("%12d instructions\n"):format(interpreter.steps))
end

local function run(args)
  local m = mp.read(args.input)
  local interpreter = mp.interpreter(m, { max_steps = args.max_steps, max_memory = args.max_memory })
  local name = args["function"]:gsub("^@", "")
  local f = m:get(name)
  local values = f and f.kind == "function" and f.entry and arguments_for(interpreter, f, args) or {}
  local started, outcome = pcall(interpreter.try, interpreter, name, table.unpack(values))
  if not started then
    error(("%s: error: %s"):format(args.input, outcome), 0)
  end
  io.stdout:flush()
  if args.count then
    print_counts(interpreter)
  end
  if outcome.status == "exited" then
    return outcome.exit_status & 255
  elseif outcome.status ~= "returned" then
    error(("%s: error: %s"):format(args.input, outcome.text), 0)
  elseif outcome.value ~= nil and not args.quiet then
    print((outcome.text:sub(#outcome.type + 2)))
  end
  return 0
end

return {
  description = "Run a function in the interpreter, and print its result.",
  arguments = {
    { name = "input", help = "A file of LLVM IR; - is standard input." },
    { name = "function", help = "The function to call." },
    { name = "args", many = true, help = "Its arguments: constants as IR spells them, or text for a pointer." },
  },
  options = {
    { name = "count", help = "Print how many instructions ran, by opcode, on standard error." },
    { name = "quiet", short = "q", help = "Print only what the program prints, and not the result." },
    { name = "max_steps", value = "N", integer = true, help = "Stop after N instructions (200 million)." },
    { name = "max_memory", value = "BYTES", integer = true, help = "Stop if the program needs more (256 MiB)." },
  },
  run = run,
}
