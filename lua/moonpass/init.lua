-- The public interface. What a short run does not need is loaded on first use.
local core = require "moonpass.core"

-- The command, which gives no path, has done this already.
if select(2, ...) then core.prefer_bytecode() end

local expect = require "moonpass.expect"
local notice = require "moonpass.notice"
local passes = require "moonpass.passes"
local steps = require "moonpass.steps"

require "moonpass.methods"

---A Lua-scriptable optimizer toolkit for LLVM IR.
---@class moonpass
---@field version string The release, such as "0.1.0".
---@field passes moonpass.passes The named passes. Assigning to it is `define_pass`.
---@field rules moonpass.rules Peephole rules.
---@field sroa moonpass.sroa The steps of SROA on their own.
---@field value_numbers fun(f: moonpass.Function): moonpass.ValueNumbers # Which values GVN finds equal.
---@field help fun(subject: any): string # Says what a name, a function, a pass or an object is for.
---@field poison any Stands for poison among the arguments and results of `f:run`.
---@field undef any Stands for undef there.
local mp = {
  module = core.module,
  builder = core.builder,
  ssa_updater = core.ssa_updater,
  rewrite_ssa = core.rewrite_ssa,
  interpreter = core.interpreter,
  compare = core.compare,
  passes = passes.constructors,
  define_pass = passes.define,
  pipeline = steps.pipeline,
  fixpoint = steps.fixpoint,
  bottom_up = steps.bottom_up,
  if_changed = steps.if_changed,
  when = steps.when,
  try = steps.try,
  function_pass = steps.function_pass,
  module_pass = steps.module_pass,
  on_notice = notice.redirect,
}

---Reads and verifies a file of LLVM IR; "-" is standard input.
---@param path string
---@param options? moonpass.ReadOptions
---@return moonpass.Module
function mp.read(path, options)
  return notice.of_input(core.read(expect.type("the path", path, "string"), options))
end

---Reads and verifies LLVM IR from a string.
---@param text string
---@param name? string What error messages call it.
---@param options? moonpass.ReadOptions
---@return moonpass.Module
function mp.parse(text, name, options)
  return notice.of_input(core.parse(expect.type("the text", text, "string"), name, options))
end

mp.poison, mp.undef = core.markers()

local on_demand = {
  rules = "moonpass.rules", sroa = "moonpass.sroa", value_numbers = "moonpass.value_numbers",
  version = "moonpass.version", help = "moonpass.help",
}

return setmetatable(mp, {
  members = on_demand,
  __tostring = function()
    return ("moonpass %s; mp.help() lists what is in it"):format(mp.version)
  end,
  __index = function(_, name)
    if on_demand[name] then
      mp[name] = require(on_demand[name])
      return mp[name]
    end
    error(core.unknown_name("name", name, require "moonpass.names"(mp)), 2)
  end,
})
