---@meta
-- Values: what all have, and constants, arguments and globals.

---A value whose kind shows only when the script runs. An editor offers the members of every kind.
---@class moonpass.AnyValue: moonpass.Instruction, moonpass.Constant, moonpass.Function, moonpass.Block
---@field index? integer Of an argument.

---Anything that an operand can be, or a block. A field of one kind of value is nil on the others.
---@class moonpass.Value
---@field kind string "instruction", "argument", "block", "function", "variable", "alias", "ifunc", "constant"...
---@field type moonpass.Type Its type; for a global, the pointer.
---@field name? string Nil if it has none. Assignable; a local's gets a suffix if it is taken.
---@field ref string As an operand is spelled: "%x", "%3", "7", "@f".
---@field module moonpass.Module The module that it belongs to.
---@field func? moonpass.Function The function that an instruction, argument or block is in.
---@field is_constant boolean Whether it is a constant or a global.
---@field is_erased boolean Whether it is gone; the one field that can then be read.
---@field use_count? integer Of an instruction or argument.
---@field has_one_use? boolean Whether `use_count` is 1.
---@field [string] any
local Value = {}

---Iterates over the instructions that use it, and for a global, the globals too. Any other constant takes a walk of the
---whole module.
---@return fun(): moonpass.AnyValue
function Value:users() end

---Makes its users use `other`, except for `other` itself. It is not erased. Raises for a constant that is not a
---global.
---@param other moonpass.Operand
function Value:replace_with(other) end

---What the analyses know of a value that is not a block. With `at`, they also use the branches and assumptions that
---dominate that instruction.
---@class moonpass.Analysed
local Analysed = {}

---Masks of the bits that are known. For integers of up to 64 bits, and pointers.
---@param at? moonpass.Instruction
---@return { zero: integer, one: integer, width: integer, sign_bits: integer }
function Analysed:known_bits(at) end

---An integer's inclusive bounds.
---@param at? moonpass.Instruction
---@return { min: integer, max: integer, unsigned_min: integer, unsigned_max: integer }
function Analysed:range(at) end

---Whether it is sure not to be zero or null.
---@param at? moonpass.Instruction
---@return boolean
function Analysed:is_known_non_zero(at) end

---Whether exactly one bit is sure to be set.
---@param at? moonpass.Instruction
---@return boolean
function Analysed:is_known_power_of_two(at) end

---Whether it is sure not to be poison.
---@param at? moonpass.Instruction
---@return boolean
function Analysed:is_never_poison(at) end

---Whether it is sure not to be undef.
---@param at? moonpass.Instruction
---@return boolean
function Analysed:is_never_undef(at) end

---The classes that a float may be in, named as in "nofpclass": "qnan", "ninf", "pzero"...
---@param at? moonpass.Instruction
---@return table<string, boolean>
function Analysed:float_classes(at) end

---What an icmp or fcmp with `other` would give; nil if that is unknown.
---@param predicate string
---@param other moonpass.Operand
---@param at? moonpass.Instruction
---@return boolean?
function Analysed:known_comparison(predicate, other, at) end

---Whether "sadd", "uadd", "ssub", "usub", "smul" or "umul" with `other` overflows; nil if it may or may not.
---@param operation string
---@param other moonpass.Operand
---@param at? moonpass.Instruction
---@return boolean?
function Analysed:known_overflow(operation, other, at) end

---What another condition is wherever this one is true, or is `holds`; nil if that is unknown.
---@param other moonpass.Operand
---@param holds? boolean
---@return boolean?
function Analysed:implies(other, holds) end

---A constant that is not a global, a metadata node (kind "metadata"), or inline assembly (kind "asm").
---@class moonpass.Constant: moonpass.Value, moonpass.Analysed
---@field value? number|boolean Of a scalar or a splat that Lua can hold: signed, or for i1 a boolean.
---@field unsigned_value? integer `value`, zero-extended.
---@field is_zero boolean Whether all its bits are zero.
---@field is_undef boolean Whether it is "undef"; not true of poison.
---@field is_poison boolean Whether it is "poison".
---@field operation? string The opcode of a constant expression.
---@field parts? moonpass.Constant[] Of an aggregate, a vector, an expression or a tuple, in which "null" is false.
---@field string? string The bytes of an array of i8, or of a metadata string.
local Constant = {}

---A field of a node such as !DILocation(...): a node, a number or a string.
---@param name string
---@return any
function Constant:field(name) end

---What has attributes: a function, an argument or a call. `where` is "result" or an argument's position.
---@class moonpass.Attributed
local Attributed = {}

---Whether it has an attribute. A call also has those of its callee.
---@param name string
---@param where? string|integer
---@return boolean
function Attributed:has_attribute(name, where) end

---An attribute's argument, true if it takes none, or nil if it is absent.
---@param name string
---@param where? string|integer
---@return (string|integer|boolean)?
function Attributed:attribute(name, where) end

---The spellings of its own attributes.
---@param where? string|integer
---@return string[]
function Attributed:attributes(where) end

---Adds attributes, such as "nounwind memory(read)", in place of any of the same name.
---@param spelling string
---@param where? string|integer
function Attributed:add_attribute(spelling, where) end

---Removes an attribute, and returns whether it was there.
---@param name string
---@param where? string|integer
---@return boolean
function Attributed:remove_attribute(name, where) end

---What has metadata: an instruction, a function or a variable.
---@class moonpass.Annotated
---@field location? { file?: string, directory?: string, line?: integer, column?: integer } In the source.
local Annotated = {}

---The node of a kind such as "tbaa" or "dbg".
---@param kind string
---@return moonpass.Constant?
function Annotated:metadata(kind) end

---Attaches a node, or with nil removes it.
---@param kind string
---@param node (moonpass.Constant|string)?
function Annotated:set_metadata(kind, node) end

---A parameter of a function that has a body.
---@class moonpass.Argument: moonpass.Value, moonpass.Analysed, moonpass.Attributed
---@field index integer Its position.

---A variable, an alias, an ifunc or a function.
---@class moonpass.Global: moonpass.Value, moonpass.Analysed, moonpass.Annotated
---@field value_type moonpass.Type What it points to.
---@field is_declaration boolean Whether it is defined elsewhere.
---@field is_interposable boolean Whether the linker may put something that behaves differently in its place.
---@field is_exact boolean Whether this very definition is the one that is used.
---@field comdat? string Its group, as in "$name".
---@field initializer? moonpass.AnyValue A variable's contents, or an alias's target. Assignable.
---@field linkage string "external", "internal", "private", "linkonce_odr"... Assignable.
---@field visibility? string "hidden" or "protected". Assignable.
---@field dso_local boolean Whether it is sure to be in the same program or library. Assignable.
---@field unnamed_addr boolean Whether its address is insignificant. Assignable.
---@field read_only? boolean Whether a variable is "constant". Assignable.
---@field thread_local? boolean Of a variable. Assignable.
---@field align? integer In bytes. Assignable.
---@field section? string Where the linker puts it. Assignable.
---@field convention? string Of a function: "ccc", "fastcc"... Assignable.
---@field personality? moonpass.AnyValue A function's exception handler. Assignable.
local Global = {}

---Removes it from the module. Raises if anything else uses it.
function Global:erase() end
