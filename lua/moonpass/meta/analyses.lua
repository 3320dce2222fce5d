---@meta
-- Analyses. Each follows edits by itself.

---A dominator or post-dominator tree of the reachable blocks.
---@class moonpass.Dominators
local Dominators = {}

---Whether every path to `b` (or on from it) passes `a`. The dominator tree also takes instructions.
---@param a any
---@param b any
---@return boolean
function Dominators:dominates(a, b) end

---A block's immediate dominator.
---@param block moonpass.Block
---@return moonpass.Block?
function Dominators:parent(block) end

---The blocks whose parent a block is.
---@param block moonpass.Block
---@return moonpass.Block[]
function Dominators:children(block) end

---A block's depth in the tree; 0 for a root.
---@param block moonpass.Block
---@return integer?
function Dominators:depth(block) end

---The nearest block that dominates both.
---@param a moonpass.Block
---@param b moonpass.Block
---@return moonpass.Block?
function Dominators:common(a, b) end

---Where a block's dominance ends. For post-dominators, the branches that decide whether it runs.
---@param block moonpass.Block
---@return moonpass.Block[]
function Dominators:frontier(block) end

---Whether a path from the entry leads to a block.
---@param block moonpass.Block
---@return boolean
function Dominators:is_reachable(block) end

---The blocks, each before its children.
---@return moonpass.Block[]
function Dominators:preorder() end

---The natural loops of a function.
---@class moonpass.Loops
---@field all moonpass.Loop[] Each before those inside it.
---@field outermost moonpass.Loop[] Those inside no other.
---@field has_irreducible_cycles boolean Whether some cycle has two ways in, and so is not among them.
local Loops = {}

---The innermost loop around a block.
---@param block moonpass.Block
---@return moonpass.Loop?
function Loops:innermost(block) end

---How many loops are around a block.
---@param block moonpass.Block
---@return integer
function Loops:depth(block) end

---The loop of one header. It raises once that block no longer heads a loop.
---@class moonpass.Loop
---@field header moonpass.Block It dominates the loop.
---@field blocks moonpass.Block[] The header first, and inner loops included.
---@field latches moonpass.Block[] Those that branch back to the header.
---@field exiting moonpass.Block[] Those that branch out.
---@field exits moonpass.Block[] Those outside that they branch to.
---@field preheader? moonpass.Block The one block that enters it, if that does nothing else.
---@field parent? moonpass.Loop The loop around it.
---@field children moonpass.Loop[] The loops directly inside it.
---@field depth integer 1 for an outermost loop.
local Loop = {}

---Whether a block or a value's definition is inside it.
---@param value any
---@return boolean
function Loop:contains(value) end

---Its preheader, made if need be; nil if an edge into it cannot be split.
---@return moonpass.Block?
function Loop:make_preheader() end

---How often blocks run, as estimated from branch weights, or else from the shape of the code.
---@class moonpass.Frequencies
local Frequencies = {}

---How often a block runs in one call.
---@param block moonpass.Block
---@return number
function Frequencies:of(block) end

---Which values are live where. A phi's operand is live out of its predecessor, and not into the phi's block.
---@class moonpass.Liveness
local Liveness = {}

---The instructions and arguments that are live at a block's start.
---@param block moonpass.Block
---@return moonpass.AnyValue[]
function Liveness:live_in(block) end

---The instructions and arguments that are live at a block's end.
---@param block moonpass.Block
---@return moonpass.AnyValue[]
function Liveness:live_out(block) end

---Whether a value is live at a block's start.
---@param value any
---@param block moonpass.Block
---@return boolean
function Liveness:is_live_in(value, block) end

---Whether a value is live at a block's end.
---@param value any
---@param block moonpass.Block
---@return boolean
function Liveness:is_live_out(value, block) end

---Which accesses may touch the same bytes. A place is a load, store or atomic, for the bytes that it touches;
---`{ pointer, size }`; or another pointer, for its whole object.
---@class moonpass.Aliases
local Aliases = {}

---Whether two places overlap, within one iteration of any loop around them. "must" means that they start together.
---@param a any
---@param b any
---@return "no"|"may"|"partial"|"must"
function Aliases:alias(a, b) end

---Whether an instruction may read a place.
---@param inst moonpass.Instruction
---@param place any
---@return boolean
function Aliases:may_read(inst, place) end

---Whether an instruction may write a place.
---@param inst moonpass.Instruction
---@param place any
---@return boolean
function Aliases:may_write(inst, place) end

---The alloca, global or other pointer that a place is derived from.
---@param place any
---@return moonpass.AnyValue
function Aliases:object(place) end

---Whether other code may learn the address of the object that a place is in.
---@param place any
---@return boolean
function Aliases:escapes(place) end

---Direct calls between a module's functions.
---@class moonpass.CallGraph
---@field order moonpass.Function[] The definitions, callees before their callers except within a component.
---@field components moonpass.Function[][] The strongly connected components, in the same order.
local CallGraph = {}

---The functions that `f` calls, each once; declarations too, but no intrinsics.
---@param f moonpass.Function
---@return moonpass.Function[]
function CallGraph:callees(f) end

---The functions that call `f`, each once.
---@param f moonpass.Function
---@return moonpass.Function[]
function CallGraph:callers(f) end

---`f`, and the functions that both reach it and are reached from it.
---@param f moonpass.Function
---@return moonpass.Function[]
function CallGraph:component(f) end

---Whether `f` may reach itself by direct calls.
---@param f moonpass.Function
---@return boolean
function CallGraph:is_recursive(f) end

---Whether `f` calls through a pointer.
---@param f moonpass.Function
---@return boolean
function CallGraph:has_indirect_calls(f) end
