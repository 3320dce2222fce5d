---@meta moonpass.core
-- The C module. Scripts use `moonpass` instead; this is what the library's own Lua is built on.

---@class moonpass.core
local core = {}

---Reads and verifies a file.
---@param path string
---@param options? moonpass.ReadOptions
---@return moonpass.Module
function core.read(path, options) end

---Reads and verifies a string.
---@param text string
---@param name? string
---@param options? moonpass.ReadOptions
---@return moonpass.Module
function core.parse(text, name, options) end

---An empty module.
---@param name? string What messages call it.
---@return moonpass.Module
function core.module(name) end

---A builder at a block's end, or before an instruction, whose source location it takes.
---@param place moonpass.Block|moonpass.Instruction
---@return moonpass.Builder
function core.builder(place) end

---C passes with their options, made ready for one module.
---@class moonpass.core.Plan
---@field run fun(self: self, functions: any[], jobs: integer): any # Those it changed; for a module pass, a boolean.
---@field size_after fun(self: self, f: moonpass.Function): integer? # What it would leave of a copy of `f`.
---@field tallies fun(self: self): table, boolean # A tree of numbers, and whether it left an optnone function alone.

---@param m moonpass.Module
---@param steps table
---@param settings { verify_each?: boolean, path: string, cpath: string }
---@return moonpass.core.Plan
function core.plan(m, steps, settings) end

---Reads a file into a module whose nodes passes may move and reuse. No handle to an instruction or a block may be kept
---from one pass to the next.
---@param path string
---@param options moonpass.ReadOptions
---@return moonpass.Module
function core.read_unwatched(path, options) end

---Reads a file, and takes each function through a plan on the way if that can run on any thread.
---@param path string
---@param options moonpass.ReadOptions
---@param make_plan fun(m: moonpass.Module): moonpass.core.Plan|false
---@param output string
---@return moonpass.Module
---@return boolean is_streamed If so, the module can only be written to `output`.
function core.stream(path, options, make_plan, output) end

---Closes the draft of a streamed module's output, if writing has not taken it. The module is then of no more use.
---@param m moonpass.Module
function core.end_stream(m) end

---What a C pass is given.
---@param name string
---@return "function"|"module"
function core.pass_scope(name) end

---What is wrong with the functions that Lua has edited since they were last verified, if anything.
---@param unit moonpass.Module|moonpass.Function
---@param is_for_bodies? boolean Whether to leave out what is outside the bodies.
---@return string?
function core.problem_in_edits(unit, is_for_bodies) end

---Eight bytes for each unnamed argument, block and instruction, in the order of their numbers. They identify it.
---@param f moonpass.Function
---@return string
function core.numbered_locals(f) end

---A number that rises with each edit.
---@param m moonpass.Module
---@return integer
function core.edit_count(m) end

---Numbers that change when the edges do, and when anything does.
---@param unit moonpass.Module|moonpass.Function
---@return integer edges
---@return integer everything
function core.versions(unit) end

---From each block to its immediate dominator or post-dominator.
---@param f moonpass.Function
---@param is_post boolean
---@return table<moonpass.Block, moonpass.Block>
function core.tree_parents(f, is_post) end

---@param f moonpass.Function
---@param a moonpass.Value
---@param b moonpass.Block|moonpass.Instruction
---@return boolean
function core.dominates(f, a, b) end

---The loops, outer ones first, each a slice of the list of blocks.
---@param f moonpass.Function
---@return table[] loops
---@return moonpass.Block[] blocks
---@return boolean has_irreducible_cycles
function core.loops(f) end

---@param header moonpass.Block
---@return moonpass.Block?
function core.make_preheader(header) end

---@param f moonpass.Function
---@return table<moonpass.Block, number>
function core.frequencies(f) end

---The definitions, callees first.
---@param m moonpass.Module
---@return moonpass.Function[]
function core.call_order(m) end

---@param m moonpass.Module
---@return table[] components
---@return table<moonpass.Function, table> nodes
function core.call_graph(m) end

---The message for a name that is not a key of `known`, with the nearest that is.
---@param what string
---@param name any
---@param known table<string, any>
---@return string
function core.unknown_name(what, name, known) end

---Gives a class of handles a method.
---@param class string "module", "function", "block", "instruction", "argument", "global" or "constant".
---@param name string
---@param method function
function core.add_method(class, name, method) end

---The names of an object's fields and methods, in no order.
---@param object any
---@return string[]
function core.members(object) end

---Has `require` take the modules of moonpass from the bytecode beside them, where that is up to date.
function core.prefer_bytecode() end

---The names in a folder, in no order.
---@param path string
---@return string[]
function core.list_folder(path) end

---A monotonic clock.
---@return integer
function core.nanoseconds() end

---For tests: makes the core's allocation after so many more fail, once. -1 turns this off.
---@param successes integer
function core.fail_allocation_after(successes) end

return core
