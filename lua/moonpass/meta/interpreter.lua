---@meta
-- The interpreter, which is implemented in C.

---A value of the interpreted program. An integer is signed, and a decimal string if it needs over 64 bits; an i1 is a
---boolean; a pointer is an address; a vector or an aggregate is a list. Going in, a string is text in new memory where
---a pointer is wanted and otherwise a constant's spelling, and a handle of a constant or a global stands for its value.
---@alias moonpass.RunValue integer|number|boolean|string|table|userdata

---The options of `mp.interpreter`.
---@class moonpass.InterpreterOptions
---@field externals? table<string, function> Functions without a body, by name. They come before the built-in ones.
---@field output? fun(text: string, stream: "stdout"|"stderr") Takes what the program prints, in place of the streams.
---@field max_steps? integer Instructions in one run; 200 million. Bulk work, such as a long copy, uses up more.
---@field max_memory? integer Bytes of objects, frames and constants; 256 MiB. The host needs three times as much.

---How a run ended.
---@class moonpass.Outcome
---@field status "returned"|"exited"|"aborted"|"undefined"|"limit"|"unsupported" Which way.
---@field text string The result as a typed constant, or why and where the run stopped.
---@field value? moonpass.RunValue The result.
---@field type? string The result's type.
---@field instruction? moonpass.Instruction Where it stopped.
---@field exit_status? integer What was passed to `exit`.

---Runs the functions of one module, in a memory that lasts from one run to the next.
---@class moonpass.Interpreter
---@field steps integer The instructions that the latest run executed. Phis and branches count.
---@field counts table<string, integer> Those instructions by opcode, with every opcode present.
local Interpreter = {}

---Calls a function and returns its result. Raises if it does not return.
---@param f moonpass.Function|string
---@param ... moonpass.RunValue
---@return moonpass.RunValue?
function Interpreter:run(f, ...) end

---Calls a function and says how that ended.
---@param f moonpass.Function|string
---@param ... moonpass.RunValue
---@return moonpass.Outcome
function Interpreter:try(f, ...) end

---Makes a heap block of so many undef bytes, or one that holds a string and a NUL.
---@param contents integer|string
---@return integer address
function Interpreter:allocate(contents) end

---The bytes at an address: `size` of them, or those before the next NUL.
---@param address moonpass.RunValue
---@param size? integer
---@return string
function Interpreter:read(address, size) end

---Puts bytes at an address.
---@param address moonpass.RunValue
---@param bytes string
function Interpreter:write(address, bytes) end

---Loads a value. Here, as for any address, a global stands for its own.
---@param address moonpass.RunValue
---@param type moonpass.Type|string
---@return moonpass.RunValue
function Interpreter:load(address, type) end

---Stores a value.
---@param address moonpass.RunValue
---@param type moonpass.Type|string
---@param value moonpass.RunValue
function Interpreter:store(address, type, value) end

---@class moonpass.Function
local Function = {}

---Calls the function in a fresh interpreter and returns its result. Raises on undefined behaviour.
---@param ... moonpass.RunValue
---@return moonpass.RunValue?
function Function:run(...) end

---The options of `mp.compare`.
---@class moonpass.CompareOptions
---@field runs? integer How many sets of arguments and memory to try; 100.
---@field seed? integer Chooses them; 0.
---@field max_steps? integer For each run of the original; 20,000.
---@field enter_callees? boolean If false, every call counts as a call of an external function.

---Arguments on which two functions differ.
---@class moonpass.Mismatch
---@field arguments string As IR spells them.
---@field before string What the original does with them.
---@field after string What the other does instead.

---What `mp.compare` found.
---@class moonpass.Comparison
---@field compared integer The runs that had one defined outcome, and agreed.
---@field obstacle? string Why some other run could not be compared.
---@field mismatch? moonpass.Mismatch If they differ.

---@class moonpass.core
local core = {}

---Makes an interpreter for a module.
---@param m moonpass.Module
---@param options? moonpass.InterpreterOptions
---@return moonpass.Interpreter
function core.interpreter(m, options) end

---Runs two functions on the same made-up arguments and memory, to see whether the second may stand in for the first.
---@param before moonpass.Function
---@param after moonpass.Function
---@param options? moonpass.CompareOptions
---@return moonpass.Comparison
function core.compare(before, after, options) end

---The values that stand for poison and undef.
---@return table poison
---@return table undef
function core.markers() end
