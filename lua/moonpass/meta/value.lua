---@meta
-- Values: what all have, and constants, arguments and globals.

---Anything that an operand can be, or a block. A field of one kind of value is nil on the others.
---@class moonpass.Value
---@field kind string "instruction", "argument", "block", "function", "variable", "alias", "ifunc", "constant"...
---@field type moonpass.Type For a global, the pointer.
---@field name? string Nil if it has none. Assignable; a local's gets a suffix if it is taken.
---@field ref string As an operand is spelled: "%x", "%3", "7", "@f".
---@field module moonpass.Module That it belongs to.
---@field func? moonpass.Function That an instruction, argument or block is in.
---@field is_constant boolean True of globals too.
---@field is_erased boolean The one field that can be read once it is true.
---@field use_count? integer Of an instruction or argument.
---@field has_one_use? boolean Likewise.
---@field [string] any
local Value = {}

---Iterates over the instructions that use it, and for a global, the globals too. Any other constant takes a walk of the
---whole module.
---@return fun(): any
function Value:users() end

---Makes its users use `other`, except for `other` itself. It is not erased. Not for constants but globals.
---@param other moonpass.Operand
function Value:replace_with(other) end

---Masks of the bits that are known, anywhere or at one place. For integers of up to 64 bits, and pointers.
---@param at? moonpass.Instruction
---@return { zero: integer, one: integer, width: integer, sign_bits: integer }
function Value:known_bits(at) end

---Its bounds, likewise. They are inclusive.
---@param at? moonpass.Instruction
---@return { min: integer, max: integer, unsigned_min: integer, unsigned_max: integer }
function Value:range(at) end

---Whether it is sure not to be zero or null, likewise.
---@param at? moonpass.Instruction
---@return boolean
function Value:is_known_non_zero(at) end

---Whether exactly one bit is sure to be set, likewise.
---@param at? moonpass.Instruction
---@return boolean
function Value:is_known_power_of_two(at) end

---Of a value of any type.
---@param at? moonpass.Instruction
---@return boolean
function Value:is_never_poison(at) end

---Likewise.
---@param at? moonpass.Instruction
---@return boolean
function Value:is_never_undef(at) end

---The classes that a float may be in, named as in "nofpclass": "qnan", "ninf", "pzero"...
---@param at? moonpass.Instruction
---@return table<string, boolean>
function Value:float_classes(at) end

---What an icmp or fcmp with `other` would give; nil if that is unknown.
---@param predicate string
---@param other moonpass.Operand
---@param at? moonpass.Instruction
---@return boolean?
function Value:known_comparison(predicate, other, at) end

---Whether "sadd", "uadd", "ssub", "usub", "smul" or "umul" with `other` overflows; nil if it may or may not.
---@param operation string
---@param other moonpass.Operand
---@param at? moonpass.Instruction
---@return boolean?
function Value:known_overflow(operation, other, at) end

---What another condition is wherever this one is true, or is `holds`; nil if that is unknown.
---@param other moonpass.Operand
---@param holds? boolean
---@return boolean?
function Value:implies(other, holds) end

---A constant that is not a global, a metadata node (kind "metadata"), or inline assembly (kind "asm").
---@class moonpass.Constant: moonpass.Value
---@field value? number|boolean Of a scalar or a splat that Lua can hold: signed, or for i1 a boolean.
---@field unsigned_value? integer Zero-extended.
---@field is_zero boolean Whether all its bits are.
---@field is_undef boolean Not true of poison.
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

---Whether it has it. A call also has those of its callee.
---@param name string
---@param where? string|integer
---@return boolean
function Attributed:has_attribute(name, where) end

---Its argument, true if it has none, or nil if it is absent.
---@param name string
---@param where? string|integer
---@return (string|integer|boolean)?
function Attributed:attribute(name, where) end

---The spellings of its own.
---@param where? string|integer
---@return string[]
function Attributed:attributes(where) end

---Adds one or several, such as "nounwind memory(read)", in place of any of the same name.
---@param spelling string
---@param where? string|integer
function Attributed:add_attribute(spelling, where) end

---Removes one, and returns whether it was there.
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
---@class moonpass.Argument: moonpass.Value, moonpass.Attributed
---@field index integer Its position.

---A variable, an alias, an ifunc or a function.
---@class moonpass.Global: moonpass.Value, moonpass.Annotated
---@field value_type moonpass.Type What it points to.
---@field is_declaration boolean Whether it is defined elsewhere.
---@field is_interposable boolean Whether the linker may put something that behaves differently in its place.
---@field is_exact boolean Whether this very definition is the one that is used.
---@field comdat? string Its group, as in "$name".
---@field initializer? any A variable's contents, or an alias's target. Assignable.
---@field linkage string "external", "internal", "private", "linkonce_odr"... Assignable.
---@field visibility? string "hidden" or "protected". Assignable.
---@field dso_local boolean Assignable.
---@field unnamed_addr boolean Assignable.
---@field read_only? boolean Whether a variable is "constant". Assignable.
---@field thread_local? boolean Of a variable. Assignable.
---@field align? integer In bytes. Assignable.
---@field section? string Assignable.
local Global = {}

---Removes it from the module. Raises if anything else uses it.
function Global:erase() end
