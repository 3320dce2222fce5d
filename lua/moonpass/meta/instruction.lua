---@meta
-- Instructions.

---An instruction. A part or a setting that its opcode lacks is nil. Single parts and settings are assignable.
---@class moonpass.Instruction: moonpass.Value, moonpass.Analysed, moonpass.Attributed, moonpass.Annotated
---@field opcode string As in IR: "add", "getelementptr".
---@field block moonpass.Block The block that it is in.
---@field next? moonpass.Instruction The one after it in its block.
---@field previous? moonpass.Instruction The one before it in its block.
---@field operands moonpass.AnyValue[] All but a callee and the blocks.
---@field successors? moonpass.Block[] Of a terminator.
---@field left moonpass.AnyValue The first operand of a binary operation, a comparison or a shufflevector.
---@field right moonpass.AnyValue The second operand of a binary operation, a comparison or a shufflevector.
---@field value moonpass.AnyValue What is cast, negated, frozen, stored, inserted, swapped in, returned or resumed.
---@field pointer moonpass.AnyValue Of a memory access, a getelementptr, a va_arg or an indirectbr.
---@field condition moonpass.AnyValue Of a br, a select or a switch.
---@field if_true moonpass.AnyValue A select's value, or a br's block, where the condition holds.
---@field if_false moonpass.AnyValue A select's value, or a br's block, where it does not.
---@field target moonpass.Block The block of an unconditional br or a catchret.
---@field default moonpass.Block The block of a switch or a callbr.
---@field cases? { value: moonpass.Constant, block: moonpass.Block }[] Of a switch.
---@field incoming? { value: moonpass.AnyValue, block: moonpass.Block }[] Of a phi: one for each edge.
---@field callee moonpass.AnyValue Of a call, an invoke or a callbr.
---@field args moonpass.AnyValue[] Of a call, an invoke, a callbr, a catchpad or a cleanuppad.
---@field bundles? table[] Of a call: lists of operands, each with a `tag`.
---@field signature? moonpass.Type A call's function type.
---@field intrinsic? string The name of a known intrinsic that it calls, such as "memcpy".
---@field normal moonpass.Block The block that an invoke returns to.
---@field unwind moonpass.Block The block that an invoke, a catchswitch or a cleanupret unwinds to.
---@field clauses? moonpass.Constant[] Of a landingpad.
---@field parent_pad moonpass.AnyValue Of a funclet's instruction.
---@field indices? (moonpass.AnyValue|integer)[] Of a getelementptr, an extractvalue or an insertvalue.
---@field source_type? moonpass.Type What a getelementptr indexes.
---@field allocated_type? moonpass.Type Of an alloca.
---@field count moonpass.AnyValue Of an alloca.
---@field expected moonpass.AnyValue Of a cmpxchg.
---@field aggregate moonpass.AnyValue Of an extractvalue or an insertvalue.
---@field vector moonpass.AnyValue Of an extractelement or an insertelement.
---@field lane moonpass.AnyValue Of an extractelement or an insertelement.
---@field mask moonpass.AnyValue Of a shufflevector.
---@field predicate? string Of a comparison: "eq", "slt", "oge"...
---@field align? integer Of an alloca or a memory access, in bytes.
---@field volatile? boolean Of a memory access.
---@field ordering? string Of an atomic: "monotonic", "seq_cst"...
---@field failure_ordering? string Of a cmpxchg.
---@field weak? boolean Of a cmpxchg.
---@field operation? string Of an atomicrmw: "add", "xchg"...
---@field sync_scope? string Of an atomic.
---@field tail? string Of a call: "tail", "musttail" or "notail".
---@field convention? string Of a call.
---@field cleanup? boolean Of a landingpad.
---@field flags table<string, boolean> The flags that it has, in a form that serves as a builder's options.
---@field nuw boolean No unsigned wrap.
---@field nsw boolean No signed wrap.
---@field nusw boolean No signed wrap of an offset.
---@field inbounds boolean An offset stays in its object.
---@field exact boolean No bits are lost.
---@field disjoint boolean The operands of an or share no bit.
---@field nneg boolean The operand is not negative.
---@field samesign boolean The operands have one sign.
---@field reassoc boolean It may be reassociated.
---@field nnan boolean No NaNs.
---@field ninf boolean No infinities.
---@field nsz boolean The sign of zero does not matter.
---@field arcp boolean A reciprocal may be used.
---@field contract boolean It may be fused.
---@field afn boolean Functions may be approximated.
---@field fast boolean All seven fast-math flags.
---@field is_terminator boolean Whether it ends a block.
---@field is_binary boolean Whether it is arithmetic or logic on two operands.
---@field is_commutative boolean Whether its two operands may be exchanged.
---@field is_cast boolean Whether it is a conversion.
---@field is_call boolean Whether it is a call, an invoke or a callbr.
---@field is_pad boolean Whether it starts an exception handler.
---@field is_pure boolean Whether its opcode depends on its operands alone. A division may still trap.
---@field is_speculatable boolean Whether it may run where it did not before.
---@field has_side_effects boolean Whether it must stay even if nothing uses it.
---@field may_read boolean Whether it may read memory.
---@field may_write boolean Whether it may write memory.
---@field may_unwind boolean Whether it may throw.
---@field always_continues boolean Whether control is sure to pass on.
local Instruction = {}

---One of `operands`.
---@param position integer
---@return moonpass.AnyValue
function Instruction:operand(position) end

---Replaces one of `operands` by a value of the same type.
---@param position integer
---@param value moonpass.Operand
function Instruction:set_operand(position, value) end

---Moves one edge. The phis of its new target then need values.
---@param position integer
---@param block moonpass.Block
function Instruction:set_successor(position, block) end

---Sets a phi's value for a predecessor, which need not branch there yet.
---@param value moonpass.Operand
---@param from moonpass.Block
function Instruction:add_incoming(value, from) end

---A phi's value for a predecessor, or nil.
---@param from moonpass.Block
---@return moonpass.AnyValue
function Instruction:value_for(from) end

---Adds a case to a switch.
---@param value moonpass.Operand
---@param block moonpass.Block
function Instruction:add_case(value, block) end

---Removes a case from a switch.
---@param value moonpass.Operand
function Instruction:remove_case(value) end

---Erases it. Raises if it still has users.
function Instruction:erase() end

---Erases it if nothing needs it, then whichever operands that leaves dead, and returns how many went.
---@return integer
function Instruction:erase_if_dead() end

---Moves it before another. Raises if a definition would no longer dominate a use.
---@param other moonpass.Instruction
function Instruction:move_before(other) end

---Moves it after another. Raises if a definition would no longer dominate a use.
---@param other moonpass.Instruction
function Instruction:move_after(other) end

---Whether it is above another instruction of its block.
---@param other moonpass.Instruction
---@return boolean
function Instruction:comes_before(other) end

---Replaces a call by its callee's body, and returns the calls in that; or returns nil and the reason why not.
---@return moonpass.Instruction[]?
---@return string?
function Instruction:inline() end
