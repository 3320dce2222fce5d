-- Runs the steps of compilations. Loading clang takes longer than compiling a small file, so the clang for the next
-- step is loaded while this one works. It waits at a gate, and then reads its arguments from a response file.
local clang = require "moonpass.clang"
local core = require "moonpass.core"

---@class moonpass.clang.Launcher
---@field folder string For temporary files.
---@field started integer How many clangs have been loaded ahead.
---@field waiting? { program: string, process: moonpass.Process, gate: moonpass.Gate, file: string }
local Launcher = {}
Launcher.__index = Launcher

-- What the response file holds at first. If moonpass is killed the gate opens, and clang then ends in silence.
local NOTHING_TO_DO = "-cc1 -fsyntax-only -x c /dev/null"

local function find_program(name)
  if name:find "/" then return core.real_path(name) end
  for folder in (os.getenv "PATH" or ""):gmatch "[^:]+" do
    local path = core.real_path(folder .. "/" .. name)
    if path then return path end
  end
end

-- A wrapper such as ccache or a script must see only the command that the user wrote.
local function is_clang_itself(path)
  local file <close> = path:find "/clang[-%d.]*$" and io.open(path, "rb") or nil
  return file and file:read(4) == "\127ELF"
end

local function names_a_source(words)
  for _, word in ipairs(words) do
    if word:find "%.[cC][cpx]*$" then return true end
  end
  return false
end

-- Nil if there is an empty word, which a response file would lose.
local function response_text(words)
  local lines = {}
  for index = 2, #words do
    if words[index] == "" then return nil end
    lines[index - 1] = words[index]:gsub("[%s\"'\\]", "\\%0")
  end
  return table.concat(lines, "\n")
end

---Stops the clang that is waiting, if there is one.
function Launcher:dismiss()
  if self.waiting then
    self.waiting.process:kill()
    self.waiting.gate:open()
    self.waiting = nil
  end
end

Launcher.__close = Launcher.dismiss

---Loads a clang ahead, where that can gain time.
---@param program string
function Launcher:load(program)
  if core.processor_count() == 1 then return end
  local gate, gate_path = core.make_gate()
  if not gate then return end
  self.started = self.started + 1
  local file = ("%s/%d.rsp"):format(self.folder, self.started)
  local process = core.spawn { program, "@" .. gate_path, "@" .. file }
  self.waiting = process and { program = program, process = process, gate = gate, file = file }
  core.write_file(file, NOTHING_TO_DO)
end

---Runs a step with this program's standard streams, and returns its exit status.
---@param words string[]
---@param is_last? boolean No step will follow.
---@return integer
function Launcher:run(words, is_last)
  local waiting = self.waiting
  local text = waiting and waiting.program == words[1] and response_text(words)
  if waiting and text then
    core.write_file(waiting.file, text)
    waiting.gate:open()
    self.waiting = nil
  end
  self:dismiss()
  local process <close> = waiting and text and waiting.process or clang.start(words)
  if not is_last then self:load(words[1]) end
  return process:wait()
end

---A launcher, with the first clang loading already if the command seems to compile something.
---@param command string[] The compiler and its arguments.
---@param folder string
---@return moonpass.clang.Launcher
function Launcher.new(command, folder)
  local launcher = setmetatable({ folder = folder, started = 0 }, Launcher)
  local program = names_a_source(command) and find_program(command[1])
  if program and is_clang_itself(program) then launcher:load(program) end
  return launcher
end

return Launcher
