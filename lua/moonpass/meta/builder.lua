---@meta
-- The builder.

---The result's name, or a table with `name` and any of the instruction's settings, such as `nsw` or `align`.
---@alias moonpass.BuildOptions string|table

---Makes instructions at one place. Each method also takes a name or options last, and returns the instruction.
---@class moonpass.Builder
---@field block moonpass.Block Where it builds.
---@field before? moonpass.Instruction Nil at the block's end.
---@field debug_location? moonpass.Constant The !DILocation that it gives to each instruction. Assignable.
local Builder = {}

---A binary operation. A number takes its type from the other operand.
---@param left moonpass.Operand
---@param right moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:add(left, right, options) end

Builder.sub = Builder.add
Builder.mul = Builder.add
Builder.udiv = Builder.add
Builder.sdiv = Builder.add
Builder.urem = Builder.add
Builder.srem = Builder.add
Builder.shl = Builder.add
Builder.lshr = Builder.add
Builder.ashr = Builder.add
Builder.and_ = Builder.add
Builder.or_ = Builder.add
Builder["and"] = Builder.add
Builder["or"] = Builder.add
Builder.xor = Builder.add
Builder.fadd = Builder.add
Builder.fsub = Builder.add
Builder.fmul = Builder.add
Builder.fdiv = Builder.add
Builder.frem = Builder.add

---A unary operation.
---@param value moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:fneg(value, options) end

Builder.freeze = Builder.fneg

---A cast.
---@param value moonpass.Operand
---@param type moonpass.TypeName
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:trunc(value, type, options) end

Builder.zext = Builder.trunc
Builder.sext = Builder.trunc
Builder.fptrunc = Builder.trunc
Builder.fpext = Builder.trunc
Builder.fptoui = Builder.trunc
Builder.fptosi = Builder.trunc
Builder.uitofp = Builder.trunc
Builder.sitofp = Builder.trunc
Builder.ptrtoint = Builder.trunc
Builder.ptrtoaddr = Builder.trunc
Builder.inttoptr = Builder.trunc
Builder.bitcast = Builder.trunc
Builder.addrspacecast = Builder.trunc

---A comparison.
---@param predicate string
---@param left moonpass.Operand
---@param right moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:icmp(predicate, left, right, options) end

Builder.fcmp = Builder.icmp

---One of two values.
---@param condition moonpass.Operand
---@param if_true moonpass.Operand
---@param if_false moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:select(condition, if_true, if_false, options) end

---An address. `indices` is a list, or just one.
---@param type moonpass.TypeName
---@param pointer moonpass.Operand
---@param indices moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:gep(type, pointer, indices, options) end

Builder.getelementptr = Builder.gep

---A lane, counted from 0.
---@param vector moonpass.Operand
---@param lane moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:extractelement(vector, lane, options) end

---A vector with one lane replaced.
---@param vector moonpass.Operand
---@param element moonpass.Operand
---@param lane moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:insertelement(vector, element, lane, options) end

---Lanes of two vectors. `mask` is a list of numbers and "poison".
---@param left moonpass.Operand
---@param right moonpass.Operand
---@param mask moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:shufflevector(left, right, mask, options) end

---A member, counted from 0.
---@param aggregate moonpass.Operand
---@param indices integer|integer[]
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:extractvalue(aggregate, indices, options) end

---An aggregate with one member replaced.
---@param aggregate moonpass.Operand
---@param element moonpass.Operand
---@param indices integer|integer[]
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:insertvalue(aggregate, element, indices, options) end

---A phi, among those at the block's start. `incoming` is a list of { value, block }.
---@param type moonpass.TypeName
---@param incoming? table[]|moonpass.BuildOptions
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:phi(type, incoming, options) end

---Another instruction like it, with the same operands. Not for phis and terminators.
---@param inst moonpass.Instruction
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:copy(inst, options) end

---Stack memory. The option `count` gives an array.
---@param type moonpass.TypeName
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:alloca(type, options) end

---A read of memory.
---@param type moonpass.TypeName
---@param pointer moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:load(type, pointer, options) end

---A write. A number takes its type from an alloca or a variable.
---@param value moonpass.Operand
---@param pointer moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:store(value, pointer, options) end

---A fence; seq_cst by default.
---@param ordering? string
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:fence(ordering, options) end

---A compare-and-swap; seq_cst by default.
---@param pointer moonpass.Operand
---@param expected moonpass.Operand
---@param value moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:cmpxchg(pointer, expected, value, options) end

---An atomic update; seq_cst by default.
---@param operation string
---@param pointer moonpass.Operand
---@param value moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:atomicrmw(operation, pointer, value, options) end

---The next variable argument.
---@param list moonpass.Operand
---@param type moonpass.TypeName
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:va_arg(list, type, options) end

---A call, with its callee's convention. An indirect one needs the option `signature`. The option `bundles`
---is a list of `{ tag = "deopt", operand... }`.
---@param callee moonpass.Operand
---@param args? moonpass.Operand[]
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:call(callee, args, options) end

---A call such as "umin", declared if need be. The option `type` gives a result that the arguments do not determine.
---@param name string
---@param args? moonpass.Operand[]
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:intrinsic(name, args, options) end

---A return.
---@param value? moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:ret(value, options) end

---An unconditional branch.
---@param target moonpass.Block
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:br(target, options) end

---A conditional branch.
---@param condition moonpass.Operand
---@param if_true moonpass.Block
---@param if_false moonpass.Block
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:cond_br(condition, if_true, if_false, options) end

---A switch. `cases` is a list of { value, block }.
---@param value moonpass.Operand
---@param default moonpass.Block
---@param cases? table[]
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:switch(value, default, cases, options) end

---A branch to a block's address.
---@param address moonpass.Operand
---@param targets moonpass.Block[]
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:indirectbr(address, targets, options) end

---A place that control never reaches.
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:unreachable(options) end

---A call that catches.
---@param callee moonpass.Operand
---@param args moonpass.Operand[]
---@param normal moonpass.Block
---@param unwind moonpass.Block
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:invoke(callee, args, normal, unwind, options) end

---Inline assembly that may branch.
---@param asm moonpass.Operand
---@param args moonpass.Operand[]
---@param default moonpass.Block
---@param targets moonpass.Block[]
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:callbr(asm, args, default, targets, options) end

---The start of a handler; see the setting `cleanup`.
---@param type moonpass.TypeName
---@param clauses? moonpass.Operand[]
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:landingpad(type, clauses, options) end

---Goes on unwinding.
---@param exception moonpass.Operand
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:resume(exception, options) end

---A choice of funclets. A nil parent is "none".
---@param parent moonpass.Instruction?
---@param handlers moonpass.Block[]
---@param unwind? moonpass.Block
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:catchswitch(parent, handlers, unwind, options) end

---The start of a funclet.
---@param parent moonpass.Instruction?
---@param args? moonpass.Operand[]
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:catchpad(parent, args, options) end

Builder.cleanuppad = Builder.catchpad

---The end of a catch.
---@param pad moonpass.Instruction
---@param target moonpass.Block
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:catchret(pad, target, options) end

---The end of a cleanup.
---@param pad moonpass.Instruction
---@param unwind? moonpass.Block
---@param options? moonpass.BuildOptions
---@return moonpass.Instruction
function Builder:cleanupret(pad, unwind, options) end
