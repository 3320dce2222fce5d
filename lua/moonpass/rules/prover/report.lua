-- Proofs as text.

local report = {}

local function ranges(numbers)
  local parts, index = {}, 1
  while numbers[index] do
    local last = index
    while numbers[last + 1] == numbers[last] + 1 do
      last = last + 1
    end
    parts[#parts + 1] = last > index and numbers[index] .. "-" .. numbers[last] or numbers[index]
    index = last + 1
  end
  return table.concat(parts, ", ")
end

local function coverage(proof)
  local parts = {}
  parts[1] = #proof.widths > 0 and (#proof.widths == 1 and "width " or "widths ") .. ranges(proof.widths) or nil
  parts[#parts + 1] = proof.over_reals and "over the reals" or nil
  parts[#parts + 1] = #proof.lanes > 0 and "vectors of " .. ranges(proof.lanes) or nil
  parts[#parts + 1] = #proof.open_widths > 0 and "left open: " .. ranges(proof.open_widths) or nil
  return table.concat(parts, "; ")
end

---The lines that show a counterexample's constants, inputs and results.
---@param example moonpass.Counterexample
---@return string[]
function report.counterexample(example)
  local lines = {}
  for _, group in ipairs { example.constants, example.inputs } do
    for _, item in ipairs(group) do
      lines[#lines + 1] = item.name .. " = " .. item.value
    end
  end
  lines[#lines + 1] = "the pattern gives " .. example.before
  lines[#lines + 1] = "the result gives  " .. example.after
  return lines
end

---One line for a proved rule, and an explanation for any other.
---@param proof moonpass.Proof
---@return string
function report.proof(proof)
  if proof.status == "proved" then
    local idle = #proof.idle_members > 0 and "; never fires for " .. table.concat(proof.idle_members, " or ") or ""
    return ("%s: proved (%s%s)"):format(proof.name, coverage(proof), idle)
  end
  local lines = { ("%s: %s%s: %s"):format(proof.name, proof.never_fires and "never fires" or proof.status,
    proof.member and " for " .. proof.member or "", proof.reason) }
  if proof.counterexample then
    lines[2] = table.concat(report.counterexample(proof.counterexample), "\n  ")
  elseif coverage(proof) ~= "" then
    lines[2] = (#proof.widths > 0 and "it holds at " or "") .. coverage(proof)
  end
  return table.concat(lines, "\n  ")
end

---The totals.
---@param proofs moonpass.Proof[]
---@return string
function report.summary(proofs)
  local counts = { proved = 0, refuted = 0, unknown = 0, open = 0 }
  for _, proof in ipairs(proofs) do
    counts[proof.status] = counts[proof.status] + 1
    counts.open = counts.open + (proof.status == "proved" and #proof.open_widths > 0 and 1 or 0)
  end
  return ("%d of %d rules proved%s%s%s"):format(counts.proved, #proofs,
    counts.open > 0 and (" (%d with widths left open)"):format(counts.open) or "",
    counts.refuted > 0 and (", %d refuted"):format(counts.refuted) or "",
    counts.unknown > 0 and (", %d unknown"):format(counts.unknown) or "")
end

---The error for a rule that is not proved, or that the interpreter found wrong.
---@param result moonpass.Proof|moonpass.Trial
---@return string
function report.failure(result)
  local rule = result.rule
  local verdict = result.never_fires and "can never fire" or result.status == "unknown" and "is not proved"
    or "is wrong"
  return ("%s:%d:%d: error: rule %s %s: %s"):format(rule.file, rule.line, rule.column, rule.name, verdict,
    result.reason or "its result differs in the interpreter")
end

---What firing a rule showed.
---@param trial moonpass.Trial
---@return string
function report.trial(trial)
  local mismatch, pair = trial.mismatch, trial.pairs[#trial.pairs]
  if mismatch then
    return ("%s: differed\n  arguments: %s\n  before: %s\n  after:  %s\n%s\n%s"):format(trial.name, mismatch.arguments,
      mismatch.before, mismatch.after, pair.before:match "define.-\n}", pair.after:match "define.-\n}")
  end
  return pair and ("%s: agreed (%d instances, %d inputs)"):format(trial.name, #trial.pairs, trial.runs)
    or trial.name .. ": fired on no instance"
end

---The totals of firing.
---@param trials moonpass.Trial[]
---@return string
function report.trials(trials)
  local counts, instances, runs = { agreed = 0, differed = 0, idle = 0 }, 0, 0
  for _, trial in ipairs(trials) do
    counts[trial.status], instances, runs = counts[trial.status] + 1, instances + #trial.pairs, runs + trial.runs
  end
  return ("%d of %d rules agreed, on %d instances and %d inputs; %d differed, %d fired on no instance")
    :format(counts.agreed, #trials, instances, runs, counts.differed, counts.idle)
end

return report
