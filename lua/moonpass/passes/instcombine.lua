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
