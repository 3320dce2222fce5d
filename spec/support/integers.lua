-- Integer operations at small widths, written from the LangRef, as the oracle for the value analyses.
-- Operands are unsigned. A result of nil is poison or undefined behaviour.
local integers = {}

function integers.signed(bits, width)
  return bits >= 1 << (width - 1) and bits - (1 << width) or bits
end

local signed = integers.signed

local function quotient(a, b)
  local magnitude = math.abs(a) // math.abs(b)
  return (a < 0) == (b < 0) and magnitude or -magnitude
end

local function count_from(bits, first, last, step)
  local count = 0
  for place = first, last, step do
    if bits >> place & 1 == 1 then break end
    count = count + 1
  end
  return count
end

-- A list of { text, evaluate }. In the text, A and B stand for the operands and T for their type.
function integers.operations(width)
  local size, list = 1 << width, {}
  local function add(text, evaluate)
    list[#list + 1] = { text = text, evaluate = function(a, b)
      local result = evaluate(a, b, signed(a, width), signed(b, width))
      return result and result % size or nil
    end }
  end
  local function clamp(number, least) return math.max(least, math.min(least + size - 1, number)) end
  local function call(name, evaluate) add("call T @llvm." .. name .. ".T(T A, T B)", evaluate) end

  for name, exact in pairs {
    add = function(a, b) return a + b end,
    sub = function(a, b) return a - b end,
    mul = function(a, b) return a * b end,
    shl = function(a, b) return b >= 0 and b < width and a * (1 << b) end,
  } do
    for _, flags in ipairs { "", "nuw", "nsw", "nuw nsw" } do
      add(("%s %s T A, B"):format(name, flags), function(a, b, sa, sb)
        local plain, with_signs = exact(a, b), exact(sa, sb)
        if not plain or (flags:find "nuw" and plain ~= clamp(plain, 0)) then return nil end
        return not (flags:find "nsw" and with_signs ~= clamp(with_signs, -size // 2)) and plain
      end)
    end
    if name == "add" or name == "sub" then
      call("u" .. name .. ".sat", function(a, b) return clamp(exact(a, b), 0) end)
      call("s" .. name .. ".sat", function(_, _, a, b) return clamp(exact(a, b), -size // 2) end)
    end
  end
  for _, flag in ipairs { "", "exact" } do
    local function divides(a, b) return b ~= 0 and (flag == "" or a % b == 0) end
    add("udiv " .. flag .. " T A, B", function(a, b) return divides(a, b) and a // b end)
    add("sdiv " .. flag .. " T A, B", function(_, _, a, b)
      return divides(a, b) and quotient(a, b) < size // 2 and quotient(a, b)
    end)
    add("lshr " .. flag .. " T A, B", function(a, b) return b < width and divides(a, 1 << b) and a >> b end)
    add("ashr " .. flag .. " T A, B", function(a, b, sa) return b < width and divides(a, 1 << b) and sa // (1 << b) end)
  end
  add("urem T A, B", function(a, b) return b ~= 0 and a % b end)
  add("srem T A, B", function(_, _, a, b) return b ~= 0 and quotient(a, b) < size // 2 and a - quotient(a, b) * b end)
  add("and T A, B", function(a, b) return a & b end)
  add("or T A, B", function(a, b) return a | b end)
  add("xor T A, B", function(a, b) return a ~ b end)
  call("umin", function(a, b) return math.min(a, b) end)
  call("umax", function(a, b) return math.max(a, b) end)
  call("smin", function(_, _, a, b) return math.min(a, b) end)
  call("smax", function(_, _, a, b) return math.max(a, b) end)
  add("call T @llvm.fshl.T(T A, T B, T 1)", function(a, b) return (a << width | b) >> (width - 1 % width) end)
  add("call T @llvm.fshr.T(T A, T B, T 1)", function(a, b) return (a << width | b) >> 1 % width end)
  for _, strict in ipairs { false, true } do
    local function unary(name, awkward, evaluate)
      add(("call T @llvm.%s.T(T A, i1 %s)"):format(name, strict), function(a, _, sa)
        return not (strict and a == awkward) and evaluate(a, sa)
      end)
    end
    unary("abs", size // 2, function(_, a) return math.abs(a) end)
    unary("ctlz", 0, function(a) return count_from(a, width - 1, 0, -1) end)
    unary("cttz", 0, function(a) return count_from(a, 0, width - 1, 1) end)
  end
  local function over_bits(weight)
    return function(a)
      local total = 0
      for place = 0, width - 1 do total = total + (a >> place & 1) * weight(place) end
      return total
    end
  end
  add("call T @llvm.ctpop.T(T A)", over_bits(function() return 1 end))
  add("call T @llvm.bitreverse.T(T A)", over_bits(function(place) return 1 << (width - 1 - place) end))
  table.sort(list, function(a, b) return a.text < b.text end)
  return list
end

return integers
