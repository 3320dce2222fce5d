-- The files of right and of wrong rules in spec/prover.
local mp = require "moonpass"
local shell = require "spec.support.shell"

local rule_files = {}

function rule_files.right()
  return mp.rules.read("spec/prover/right.rules", { sidecar = true })
end

-- A list of sets of one rule each, since in one set they would hide each other.
function rule_files.wrong()
  local sets = {}
  for text in shell.read "spec/prover/wrong.rules":gsub("\nrule ", "\0rule "):gmatch "\0([^\0]*)" do
    sets[#sets + 1] = mp.rules.parse(text)
  end
  return sets
end

return rule_files
