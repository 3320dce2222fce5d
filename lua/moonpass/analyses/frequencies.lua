-- f:frequencies()
local core = require "moonpass.core"
local view = require "moonpass.analyses.view"

return view.define {
  name = "frequencies",
  subject = "function",
  reads_instructions = true,
  compute = function(f)
    return { f = f, of_block = core.frequencies(f) }
  end,
  methods = {
    of = function(result, block)
      return result.of_block[view.block_of(result.f, block)]
    end,
  },
}
