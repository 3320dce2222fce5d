---@meta
-- Functions and blocks.

---A definition or a declaration.
---@class moonpass.Function: moonpass.Global, moonpass.Attributed
---@field args moonpass.Argument[] Its parameters; empty for a declaration.
---@field entry moonpass.Block Its first block; nil for a declaration.
---@field signature moonpass.Type Its function type.
---@field return_type moonpass.Type Its result.
---@field size integer How many instructions it has.
---@field block_count integer How many blocks it has.
---@field is_intrinsic boolean Whether its name starts with "llvm.".
local Function = {}

---Iterates over its blocks.
---@return fun(): moonpass.Block?
function Function:blocks() end

---Iterates over its instructions, or over those of one opcode.
---@param opcode? string
---@return fun(): moonpass.Instruction?
function Function:instructions(opcode) end

---A block, by its name or by the number that it prints with.
---@param name string|integer
---@return moonpass.Block?
function Function:block(name) end

---An instruction, argument or block, by its name or by the number that it prints with.
---@param name string|integer
---@return moonpass.AnyValue
function Function:value(name) end

---A new, empty block, last by default.
---@param name? string
---@param before? moonpass.Block
---@return moonpass.Block
function Function:add_block(name, before) end

---Whether it is valid: true, or nil and a message.
---@return boolean?
---@return string?
function Function:verify() end

---Erases its blocks, and leaves an external declaration.
function Function:erase_body() end

---Erases the instructions that nothing needs, and returns how many.
---@return integer
function Function:remove_dead_code() end

---Erases the blocks that the entry does not reach, and returns how many.
---@return integer
function Function:remove_unreachable_blocks() end

---An internal copy without debug information, and a map from each local to its copy.
---@param name string
---@return moonpass.Function
---@return table<any, any>
function Function:clone(name) end

---Copies blocks with the edges between and out of them, and returns the map. An instruction with a stand-in is not
---copied.
---@param blocks moonpass.Block[]
---@param stand_ins? table<any, any>
---@return table<any, any>
function Function:clone_blocks(blocks, stand_ins) end

---Once the copies have edges, makes later code use the original or the copy, whichever ran last.
---@param blocks moonpass.Block[]
---@param map table<any, any>
function Function:repair_uses(blocks, map) end

---The reachable blocks, each before its successors but for loops.
---@return moonpass.Block[]
function Function:reverse_postorder() end

---The reachable blocks, each after its successors but for loops.
---@return moonpass.Block[]
function Function:postorder() end

---Its dominator tree.
---@return moonpass.Dominators
function Function:dominators() end

---Its post-dominator tree.
---@return moonpass.Dominators
function Function:post_dominators() end

---Its natural loops.
---@return moonpass.Loops
function Function:loops() end

---An estimate of how often each block runs.
---@return moonpass.Frequencies
function Function:frequencies() end

---Which values are live at the ends of each block.
---@return moonpass.Liveness
function Function:liveness() end

---Which accesses may touch the same bytes.
---@return moonpass.Aliases
function Function:aliases() end

---Its control-flow graph, or its dominator tree, for Graphviz.
---@param options? { dominators?: boolean, instructions?: boolean }
---@return string
function Function:dot(options) end

---A basic block. Its lists of edges have a block twice if two edges lead there.
---@class moonpass.Block: moonpass.Value
---@field terminator moonpass.Instruction Its last instruction; nil while it is being built.
---@field first moonpass.Instruction Its first instruction; nil while it is empty.
---@field insertion_point moonpass.Instruction The first instruction after its phis and its pad.
---@field predecessors moonpass.Block[] In the order of each phi's operands.
---@field successors moonpass.Block[] In the order of its terminator's text.
---@field next? moonpass.Block The block after it in the function's text.
---@field previous? moonpass.Block The block before it in the function's text.
---@field size integer How many instructions it has.
---@field is_address_taken boolean Whether a blockaddress names it.
---@field can_merge boolean Whether its only way in is an unconditional branch from another block.
---@field can_be_cloned boolean Whether nothing in it forbids a second copy.
local Block = {}

---Iterates over its instructions, or over those of one opcode.
---@param opcode? string
---@return fun(): moonpass.Instruction?
function Block:instructions(opcode) end

---Its blockaddress.
---@return moonpass.Constant
function Block:address() end

---Moves `inst` and all after it to a new block, which this one branches to.
---@param inst moonpass.Instruction
---@param name? string
---@return moonpass.Block
function Block:split(inst, name) end

---Puts a new block on the edge to a successor, or on the edge at a position.
---@param to moonpass.Block|integer
---@param name? string
---@return moonpass.Block
function Block:split_edge(to, name) end

---Moves its edges from one block to another. Phis that `values` leaves out get what would have come through `old`.
---@param old moonpass.Block
---@param new moonpass.Block
---@param values? table<moonpass.Instruction, moonpass.Operand>
function Block:redirect(old, new, values) end

---Appends it to its predecessor, and returns that.
---@return moonpass.Block
function Block:merge_into_predecessor() end

---Puts it before another block in the text.
---@param other moonpass.Block
function Block:move_before(other) end

---Puts it after another block in the text.
---@param other moonpass.Block
function Block:move_after(other) end

---Erases it. Raises if it has predecessors, or if another block uses a value in it.
function Block:erase() end
