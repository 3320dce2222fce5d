-- What rules cost: loading them, and having many that never match.
local mp = require "moonpass"
local shell = require "spec.support.shell"

local OPCODES = { "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "icmp eq", "icmp ult" }

local function idle_rules(count)
  local lines = {}
  for index = 1, count do
    local opcode, literal = OPCODES[index % #OPCODES + 1], 1000003 + 7 * index
    local operand = index % 3 == 0 and "%x" or ("(%s %%x, %%y)"):format(OPCODES[index % 7 + 1])
    lines[index] = ("rule idle_%d: %s %s, %d => %s %%x, 1"):format(index, opcode, operand, literal, opcode)
  end
  return table.concat(lines, "\n")
end

local function ten_rules()
  local texts = {}
  for _, name in ipairs { "and_plus_or", "mul_pow2", "add_to_sub_from", "xor_own_or", "zext_trunc", "plain_and",
    "funnel_constant", "select_same", "udiv_pow2", "fsub_constant" } do
    texts[#texts + 1] = mp.rules.standard:get(name).text
  end
  return table.concat(texts, "\n")
end

return function(bench)
  local row, text = bench.table("Loading rules", { "ms" }), ten_rules()
  row("ten rules, from their text", 1000 * bench.seconds(function() mp.rules.parse(text):program() end))
  row(("%d standard rules, compiled"):format(#mp.rules.standard),
    1000 * bench.seconds(require "moonpass.rules.standard".program))

  local bare, first = bench.commands({
    { "lua5.4", "-l", "moonpass", "-e", "" },
    { "lua5.4", "-l", "moonpass", "-e", ("moonpass.rules.parse(%q):program()"):format(text) },
  }, 31)
  row("the ten as a process's first, with the parser", 1000 * (first.seconds - bare.seconds))
  row("baseline: a process that loads none", 1000 * bare.seconds)

  local function command(cache, ...)
    return { "env", "MOONPASS_CACHE=" .. cache, "moonpass", "opt", "examples/sample.ll", ... }
  end
  local path = shell.write(bench.folder .. "/ten.rules", text)
  local without, kept, compiled = bench.commands({
    command "/dev/null", command(bench.folder, "-r", path), command("/dev/null", "-r", path),
  }, 31)
  row("the ten given to -r, from the cache", 1000 * (kept.seconds - without.seconds))
  row("the ten given to -r, without a cache", 1000 * (compiled.seconds - without.seconds))
  row("baseline: the command without -r", 1000 * without.seconds)

  row = bench.table("instcombine with 1,000 rules that never match", { "without, ms", "with, ms", "ratio" })
  local sets = { mp.rules.standard, mp.rules.parse(idle_rules(1000)) + mp.rules.standard }
  for _, module in ipairs(bench.modules(false)) do
    local promoted, times = mp.read(module.path), {}
    mp.pipeline "sroa":run(promoted)
    for index, set in ipairs(sets) do
      local pipeline = mp.pipeline { mp.passes.instcombine { rules = set } }
      times[index] = 1000 * bench.seconds(function(copy) pipeline:run(copy, { jobs = 1 }) end,
        function() return promoted:clone() end)
    end
    row(module.name, times[1], times[2], times[2] / times[1])
  end
end
