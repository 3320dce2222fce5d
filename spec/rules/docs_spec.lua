local mp = require "moonpass"
local shell = require "spec.support.shell"

for _, page in ipairs { "docs/rules.md", "docs/writing-a-rule.md" } do
  describe(page, function()
    local number = 0
    for language, text in shell.read(page):gmatch "```([%a ]*)\n(.-)```\n" do
      number = number + 1
      if language == "lua" then
        it(("runs example %d"):format(number), function()
          assert(load(text, "=" .. page, "t", setmetatable({ print = tostring }, { __index = _G })))()
        end)
      elseif language:find "^rules" then
        it(("decides example %d as it says #unsanitized"):format(number), function()
          local proofs = mp.rules.parse(text):prove { widths = { 1, 4 }, cache = false }
          assert.is_true(#proofs > 0)
          for _, proof in ipairs(proofs) do
            assert.equal(language == "rules" and "proved" or "refuted", proof.status, proof.name)
          end
        end)
      end
    end
  end)
end
