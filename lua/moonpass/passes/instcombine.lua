---@class moonpass.InstcombineOptions
---@field rules? moonpass.RuleSet|moonpass.RuleSet[] The rules to apply, in order. The default is the standard set.
---@field fuel? integer How many rewrites each instruction pays for, before the rules are taken to be in a loop.
---@field max_rewrites? integer Stops after so many in each function, which serves to find a wrong one by bisection.
---@field sink? boolean Whether to move a computation into the one block that uses it.

---@type moonpass.PassDefinition
return {
  description = "Applies peephole rules and local simplifications until nothing changes.",
  native = "instcombine",
  defaults = { fuel = 50, sink = true },
  optional = { "rules", "max_rewrites" },
  ---@param options moonpass.InstcombineOptions
  ---@param settings { rules?: table[], max_rewrites?: integer } The checker sets the limit when it bisects.
  ---@return table options What the pass in C takes.
  prepare = function(options, settings)
    local rules = require "moonpass.rules"
    local set = rules.combine(options.rules or rules.standard)
    if settings.rules then
      set = rules.combine { rules.combine(settings.rules), set }
    end
    return {
      rules = set:program(), fuel = options.fuel, sink = options.sink,
      max_rewrites = settings.max_rewrites or options.max_rewrites or math.maxinteger,
    }
  end,
}
