---@meta
-- Programs, files, folders and terminals, which are implemented in C.

---A running program. It is killed when it is closed or collected.
---@class moonpass.Process
local Process = {}

---Queues text for its standard input, without waiting.
---@param text string
function Process:write(text) end

---What has arrived from its standard output, without waiting; nil at the end.
---@return string?
function Process:read() end

---Ends its input and waits for it to end.
---@return integer status 128 + N for signal N.
function Process:wait() end

---Ends it at once.
function Process:kill() end

---An empty file whose readers wait until it is opened, or until this process ends.
---@class moonpass.Gate
local Gate = {}

---Lets its readers go on.
function Gate:open() end

---@class moonpass.core
local core = {}

---Starts a program from the PATH, without a shell.
---@param words string[] Its name and arguments.
---@param is_connected? boolean Its standard input and output are for `write` and `read`, rather than inherited.
---@return moonpass.Process? process
---@return string? problem
---@return integer? error_number
function core.spawn(words, is_connected) end

---Sends queued input, and waits until one of the processes can be read or written, or for so many seconds.
---@param processes moonpass.Process[]
---@param seconds number
function core.wait_for_any(processes, seconds) end

---A gate, and its path for the programs that are started before it opens. Nothing on a system without `/dev/fd`.
---@return moonpass.Gate? gate
---@return string? path
function core.make_gate() end

---The absolute path of a file, with no links in it.
---@param path string
---@return string? resolved
---@return string? problem
function core.real_path(path) end

---Whether a stream is a terminal.
---@param stream file*
---@return boolean
function core.is_terminal(stream) end

---Writes a file as `Module:write` does: whatever happens, it has its old text or all of the new. Raises on failure.
---@param path string "-" is standard output.
---@param text string
function core.write_file(path, text) end

---Makes a private folder, unless it exists.
---@param path string
---@return boolean? done
---@return string? problem
function core.make_folder(path) end

---Makes a new private folder whose path starts with `prefix`.
---@param prefix string
---@return string? path
---@return string? problem
function core.make_unique_folder(prefix) end

---Removes a file, or a folder with all that is in it. Links are not followed.
---@param path string
---@return boolean? done
---@return string? problem
function core.remove_tree(path) end

---How many processors this process may use.
---@return integer
function core.processor_count() end
