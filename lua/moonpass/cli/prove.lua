-- moonpass prove: decides rules with z3, and explains each one that is not proved.
local core = require "moonpass.core"
local mp = require "moonpass"
local prover = require "moonpass.rules.prover"
local report = require "moonpass.rules.prover.report"

local BAR_WIDTH = 30

local function chosen_rules(args)
  local sets, rules, wanted, known = { #args.files == 0 and mp.rules.standard or nil }, {}, {}, {}
  for index, path in ipairs(args.files) do
    sets[index] = mp.rules.read(path, { sidecar = true })
  end
  for _, name in ipairs(args.only) do
    wanted[name] = true
  end
  for _, set in ipairs(sets) do
    for _, rule in ipairs(set:rules()) do
      rules[#rules + 1], known[rule.name] = (#args.only == 0 or wanted[rule.name]) and rule or nil, true
    end
  end
  for _, name in ipairs(args.only) do
    if not known[name] then error("error: " .. core.unknown_name("rule", name, known), 0) end
  end
  return rules
end

local function parse_widths(text)
  local widths = {}
  for word in (text .. ","):gmatch "([^,]*)," do
    widths[#widths + 1] = math.tointeger(tonumber(word)) or error("error: --widths takes a list such as 1,4,8", 0)
  end
  return widths
end

local function write_counterexample(folder, proof)
  assert(core.make_folder(folder))
  local path = ("%s/%s.ll"):format(folder, proof.name:gsub("[^%w_.-]", "_"))
  local file <close>, problem = io.open(path, "wb")
  local comments = { proof.name .. ": " .. proof.reason, table.unpack(report.counterexample(proof.counterexample)) }
  if not (file and file:write("; ", table.concat(comments, "\n; "), "\n\n", proof.counterexample.ir) and file:flush()) then
    error("error: cannot write " .. (problem or path), 0)
  end
  return path
end

-- Prints proofs in the order of the rules, as soon as those before them are in.
local function printer(args, rules)
  local has_bar, ready, printed = core.is_terminal(io.stderr), {}, 0
  return function(proof, done, total)
    ready[proof.rule] = proof
    if has_bar then io.stderr:write "\r\27[K" end
    while ready[rules[printed + 1]] do
      printed = printed + 1
      local next_proof = ready[rules[printed]]
      local text = report.proof(next_proof) .. (args.times and (" [%.2f s]"):format(next_proof.seconds) or "")
      if next_proof.counterexample and args.counterexamples then
        text = text .. "\n  written to " .. write_counterexample(args.counterexamples, next_proof)
      end
      if next_proof.status ~= "proved" or not args.quiet then io.stdout:write(text, "\n"):flush() end
    end
    if has_bar and done < total then
      local filled = done * BAR_WIDTH // total
      io.stderr:write(("[%s%s] %d/%d"):format(("#"):rep(filled), ("."):rep(BAR_WIDTH - filled), done, total))
    end
  end
end

local function run(args)
  local rules = chosen_rules(args)
  local proofs = prover.prove(rules, {
    jobs = args.jobs, timeout = args.timeout, widths = args.widths and parse_widths(args.widths),
    cache = not args.no_cache, on_result = printer(args, rules),
  })
  print(report.summary(proofs))
  for _, proof in ipairs(proofs) do
    if proof.status ~= "proved" then
      io.stdout:flush()
      local place = ("%s:%d:%d"):format(proof.rule.file, proof.rule.line, proof.rule.column or 1)
      error(("%s: error: rule %s is not proved: %s"):format(place, proof.name, proof.reason), 0)
    end
  end
  return 0
end

return {
  description = "Prove rules with z3, or find counterexamples.",
  arguments = { { name = "files", many = true, help = "Files of rules; with none, the standard rules." } },
  options = {
    { name = "only", value = "NAME", many = true, help = "Prove only the rule of this name." },
    { name = "widths", value = "LIST", help = "Cover only these integer widths, such as 1,4,8, for a quick pass." },
    { name = "timeout", value = "SECONDS", integer = true, help = "The time for each query (120)." },
    { name = "jobs", short = "j", value = "N", integer = true, help = "How many z3 processes to run (one a processor)." },
    { name = "counterexamples", value = "DIR", help = "Write each counterexample there, as NAME.ll." },
    { name = "no_cache", help = "Neither use nor keep earlier proofs." },
    { name = "quiet", short = "q", help = "Do not list the rules that are proved." },
    { name = "times", help = "Show the time that each rule took." },
  },
  run = run,
}
