---@meta
-- Modules and types.

---A type or its spelling.
---@alias moonpass.TypeName moonpass.Type|string

---A value, or where the type is known a number, a boolean, a list of parts or a spelling such as "null". Where it is
---not, a spelling starts with the type: "i32 7".
---@alias moonpass.Operand moonpass.Value|number|boolean|string|table

---The options of `mp.read` and `mp.parse`.
---@class moonpass.ReadOptions
---@field jobs? integer Threads; by default, as many as the input's size repays.
---@field llvm_version? integer The LLVM, 15 to 22, that must accept the output; by default, the input's own.

---One file of IR. It prints as that file.
---@class moonpass.Module
---@field kind "module" Tells it from a function.
---@field name string What messages call it.
---@field size integer How many instructions its functions have.
---@field triple? string The target. Assignable.
---@field data_layout? string Assignable while the module is empty.
---@field is_big_endian boolean By the data layout.
---@field native_widths integer[] The integer widths that the data layout calls native.
---@field llvm_version integer Nothing newer than this LLVM is added. Assignable.
---@field had_typed_pointers boolean Whether the input came from LLVM 14 or older.
local Module = {}

---Iterates over the definitions.
---@return fun(): moonpass.Function?
function Module:functions() end

---Iterates over the functions that have no body.
---@return fun(): moonpass.Function?
function Module:declarations() end

---Iterates over the variables, aliases and ifuncs.
---@return fun(): moonpass.Global?
function Module:globals() end

---The function or global of that name, or of a spelling such as "@0"; nil if there is none.
---@param name string
---@return moonpass.AnyValue
function Module:get(name) end

---An independent copy, as if written and read again. Passes may then meet edges and uses in another order.
---@return moonpass.Module
function Module:clone() end

---Whether it is valid: true, or nil and a message.
---@return boolean?
---@return string?
function Module:verify() end

---Verifies it and writes it; "-" is standard output.
---@param path string
---@param options? { jobs?: integer }
function Module:write(path, options) end

---A function that awaits its blocks. The last parameter may be "...". The options are its assignable fields.
---@param name string
---@param result moonpass.TypeName
---@param params? moonpass.TypeName[]
---@param options? table
---@return moonpass.Function
function Module:define(name, result, params, options) end

---Declares a function, or gives the one that has that name and type. `result` may be the whole function type, and
---`params` is then left out. The options are its assignable fields.
---@param name string
---@param result moonpass.TypeName
---@param params? moonpass.TypeName[]
---@param options? table
---@return moonpass.Function
function Module:declare(name, result, params, options) end

---A variable. The options are its assignable fields.
---@param name string
---@param type moonpass.TypeName
---@param options? table
---@return moonpass.Global
function Module:add_global(name, type, options) end

---The type of that spelling.
---@param spelling moonpass.TypeName
---@return moonpass.Type
function Module:type(spelling) end

---A struct type.
---@param members moonpass.TypeName[]
---@param options? { name?: string, packed?: boolean }
---@return moonpass.Type
function Module:struct(members, options) end

---A constant. Alone, the first argument is a spelling such as "i32 7".
---@param type moonpass.TypeName
---@param value? moonpass.Operand
---@return moonpass.Constant
function Module:constant(type, value) end

---An array of i8: the bytes and a NUL.
---@param bytes string
---@return moonpass.Constant
function Module:string(bytes) end

---Inline assembly, as a callee. It has side effects by default.
---@param code string
---@param constraints string
---@param options? { side_effects?: boolean }
---@return moonpass.Constant
function Module:asm(code, constraints, options) end

---A node, such as "!{i32 1}" or "!7".
---@param spelling string
---@return moonpass.Constant
function Module:metadata(spelling) end

---The direct calls between its functions.
---@return moonpass.CallGraph
function Module:call_graph() end

---A type. It prints and concatenates as its spelling. A fact that it lacks is nil.
---@class moonpass.Type
---@field kind string "integer", "float", "pointer", "vector", "array", "struct", "function", "void", "token"...
---@field width? integer The bits of a scalar, or of one lane.
---@field size? integer The bytes between elements of an array of it.
---@field store_size? integer The bytes that a store may write.
---@field align? integer In bytes.
---@field count? integer Of lanes, elements or members.
---@field element? moonpass.Type Of a vector or an array.
---@field scalar moonpass.Type A vector's element; otherwise the type itself.
---@field members? moonpass.Type[] Of a struct.
---@field offsets? integer[] Of a struct's members, in bytes.
---@field params? moonpass.Type[] Of a function type.
---@field result? moonpass.Type Of a function type.
---@field address_space? integer Of a pointer.
---@field is_packed boolean Of a struct.
---@field is_vararg boolean Of a function type.
---@field is_scalable boolean Whether its size is a multiple of vscale.
local Type = {}

---An array of it.
---@param count integer
---@return moonpass.Type
function Type:array(count) end

---A vector of it.
---@param lanes integer
---@return moonpass.Type
function Type:vector(lanes) end
