-- Whether a function can keep an argument after it returns, read from its Lua 5.4 bytecode. A parameter lives in one
-- register, so it escapes only through an instruction that copies that register. Anything unclear counts as keeping.

local MOVE, GET_UPVALUE, MM_BIN, MM_BIN_K, JUMP, TEST = 0, 9, 46, 48, 56, 66
local CALL, TAIL_CALL, RETURN, CLOSURE = 68, 69, 70, 79

-- The operands through which an instruction stores a register, or hands it to a metamethod or a caller.
local exposing = {
  [10] = { a = true }, -- SETUPVAL
  [12] = { c = true }, -- GETTABLE
  [15] = { c = true }, -- SETTABUP
  [16] = { b = true, c = true }, -- SETTABLE
  [17] = { c = true }, -- SETI
  [18] = { c = true }, -- SETFIELD
  [20] = { b = true }, -- SELF
  [46] = { a = true, b = true }, -- MMBIN
  [57] = { a = true, b = true }, -- EQ
  [58] = { a = true, b = true }, -- LT
  [59] = { a = true, b = true }, -- LE
  [67] = { b = true }, -- TESTSET
  [72] = { a = true }, -- RETURN1
}

local HEADER_SIZE, JUMP_BIAS = 32, (1 << 24) - 1

-- A number's last byte has its top bit set.
local function read_number(dump, at)
  local number = 0
  repeat
    local byte = dump:byte(at)
    number, at = number << 7 | byte & 127, at + 1
  until byte >= 128
  return number, at
end

-- Gives the instructions, and the set of positions that are jumped to. `c` is false where it names a constant.
local function decode(func)
  local dump, at = string.dump(func, true), HEADER_SIZE + 1
  for _ = 1, 3 do -- The source, and its first and last lines.
    at = select(2, read_number(dump, at))
  end
  local count, first = read_number(dump, at + 3)
  local code, targets = {}, {}
  for position = 1, count do
    local word = ("I4"):unpack(dump, first + 4 * (position - 1))
    local is_constant = word >> 15 & 1 == 1
    code[position] = { op = word & 127, a = word >> 7 & 255, b = word >> 16 & 255, c = not is_constant and word >> 24 }
    if word & 127 == JUMP then targets[position + 1 + (word >> 7) - JUMP_BIAS] = true end
  end
  return code, targets
end

-- The nearest instruction in one direction that may write a register up to `highest`. Jumps, tests and the fallbacks to
-- metamethods write none.
local function nearest_write(code, position, direction, highest)
  repeat
    position = position + direction
    local op = code[position] and code[position].op
  until not op or code[position].a <= highest and not (op >= JUMP and op <= TEST or op >= MM_BIN and op <= MM_BIN_K)
  return code[position] or {}, position
end

-- If the copy made at `position` is an argument for an upvalue, gives that one's index and the parameter's register.
-- Until a call is made, nothing writes to the registers of its function and its earlier arguments.
local function receiver(code, targets, position)
  local copy = code[position].a
  local call = nearest_write(code, position, 1, copy)
  if call.op ~= CALL and call.op ~= TAIL_CALL or call.a == copy then return nil end
  local loading, loaded_at = nearest_write(code, position, -1, call.a)
  if loading.op ~= GET_UPVALUE or loading.a ~= call.a or targets[loaded_at + 1] then return nil end
  return loading.b + 1, copy - call.a - 1
end

local function exposes(instruction, register)
  for operand in pairs(exposing[instruction.op] or {}) do
    if instruction[operand] == register then return true end
  end
  return instruction.op == CLOSURE or instruction.op == RETURN and instruction.b ~= 1 and instruction.a == register
end

local function may_keep(search, func, register)
  if search.is_trusted(func) then return false end
  local seen = search.seen
  local facts = type(func) == "function" and debug.getinfo(func, "Su")
  if not facts or facts.what == "C" or facts.isvararg then return true end
  seen[func] = seen[func] or {}
  if register >= facts.nparams or seen[func][register] then return false end
  seen[func][register] = true
  local code, targets = decode(func)
  for position, instruction in ipairs(code) do
    if instruction.op == MOVE and instruction.b == register then
      local upvalue, parameter = receiver(code, targets, position)
      local callee = upvalue and select(2, debug.getupvalue(func, upvalue))
      if not callee or may_keep(search, callee, parameter) then return true end
      table.move({ func, upvalue, callee }, 1, 3, #search.callees + 1, search.callees)
    elseif exposes(instruction, register) then
      return true
    end
  end
  return false
end

---False if a function only reads fields of its first argument, and passes it only to upvalues that do likewise.
---@param func function
---@param is_trusted fun(callee: any): any Whether a function is known to keep nothing.
---@return boolean
---@return any[] callees What the answer rests on, in threes: a function, the index of an upvalue, and its value.
return function(func, is_trusted)
  local search = { is_trusted = is_trusted, seen = {}, callees = {} }
  return may_keep(search, func, 0), search.callees
end
