-- moonpass prove: decides rules with z3, and explains each one that is not proved.
local c_locale = require "moonpass.c_locale"
local core = require "moonpass.core"
local mp = require "moonpass"
local prover = require "moonpass.rules.prover"
local report = require "moonpass.rules.prover.report"

local BAR_WIDTH = 30

local function chosen_rules(args)
  local sets, wanted, known = { #args.files == 0 and mp.rules.standard or nil }, {}, {}
  for index, path in ipairs(args.files) do
    sets[index] = mp.rules.read(path, { sidecar = true })
  end
  local set = mp.rules.combine(sets)
  for _, name in ipairs(set:names()) do
    known[name] = true
  end
  for _, name in ipairs(args.only) do
    wanted[name] = known[name] or error(core.unknown_name("rule", name, known), 0)
  end
  return #args.only == 0 and set or set:filter(function(rule) return wanted[rule.name] end)
end

local function parse_widths(text)
  local widths = {}
  for word in (text .. ","):gmatch "([^,]*)," do
    widths[#widths + 1] = math.tointeger(tonumber(word)) or error("--widths takes a list such as 1,4,8", 0)
  end
  return widths
end

local function write_file(folder, name, text)
  local path = ("%s/%s.ll"):format(folder, name)
  core.make_folder(folder)
  core.write_file(path, text)
  return path
end

local function write_counterexample(folder, proof)
  local comments = { proof.name .. ": " .. proof.reason, table.unpack(report.counterexample(proof.counterexample)) }
  return write_file(folder, proof.name, ("; %s\n\n%s"):format(table.concat(comments, "\n; "), proof.counterexample.ir))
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
      local text = report.proof(next_proof) .. (args.times and c_locale.number(" [%.2f s]", next_proof.seconds) or "")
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

local function prove(set, args)
  local rules = set:rules()
  local proofs = prover.prove(rules, {
    jobs = args.jobs, timeout = args.timeout, widths = args.widths and parse_widths(args.widths),
    cache = not args.no_cache, on_result = printer(args, rules),
  })
  io.stdout:write(report.summary(proofs), "\n"):flush()
  local failures = {}
  for _, proof in ipairs(proofs) do
    failures[#failures + 1] = proof.status ~= "proved" and report.failure(proof) or nil
  end
  return failures
end

local function fire(set, args)
  local trials = require "moonpass.rules.prover.firing".try(set, { jobs = args.jobs or core.processor_count() })
  local failures = {}
  for _, trial in ipairs(trials) do
    for index, pair in ipairs(args.pairs and trial.pairs or {}) do
      write_file(args.pairs, ("%s.%d.src"):format(trial.name, index), pair.before)
      write_file(args.pairs, ("%s.%d.tgt"):format(trial.name, index), pair.after)
    end
    if trial.status ~= "agreed" or not args.quiet then print(report.trial(trial)) end
    failures[#failures + 1] = trial.mismatch and report.failure(trial) or nil
  end
  io.stdout:write(report.trials(trials), "\n"):flush()
  return failures
end

local function run(args)
  if args.jobs and args.jobs < 1 then error("--jobs must be at least 1", 0) end
  local failures = ((args.fire or args.pairs) and fire or prove)(chosen_rules(args), args)
  if #failures > 0 then error(table.concat(failures, "\n"), 0) end
  return 0
end

return {
  description = "Prove rules with z3, or find counterexamples.",
  arguments = { { name = "files", many = true, help = "Files of rules; with none, the standard rules." } },
  options = {
    { name = "only", value = "NAME", many = true, help = "Prove only the rule of this name." },
    { name = "widths", value = "LIST", help = "Cover only these integer widths, such as 1,4,8, for a quick pass." },
    { name = "timeout", value = "SECONDS", integer = true, help = "The time for each query (120)." },
    { name = "jobs", short = "j", value = "N", integer = true,
      help = "How many z3 processes to run (one a processor)." },
    { name = "counterexamples", value = "DIR", help = "Write each counterexample there, as NAME.ll." },
    { name = "no_cache", help = "Neither use nor keep earlier proofs." },
    { name = "quiet", short = "q", help = "Do not list the rules that are proved." },
    { name = "fire", help = "Instead of proving, fire each rule on made-up IR and compare in the interpreter." },
    { name = "pairs", value = "DIR", help = "Like --fire, and write each function before and after there." },
    { name = "times", help = "Show the time that each rule took." },
  },
  run = run,
}
