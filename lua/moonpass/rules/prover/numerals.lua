-- Spells the bits of a model, which are strings of 0 and 1 with the most significant first.
local c_locale = require "moonpass.c_locale"

local numerals = {}

local function unsigned_decimal(binary)
  local digits = { 0 }
  for bit in binary:gmatch "." do
    local carry = bit == "1" and 1 or 0
    for index, digit in ipairs(digits) do
      digits[index], carry = (2 * digit + carry) % 10, (2 * digit + carry) // 10
    end
    digits[#digits + 1] = carry > 0 and carry or nil
  end
  return table.concat(digits):reverse()
end

local function hexadecimal(binary)
  return ((("0"):rep(-#binary % 4) .. binary):gsub("....", function(four) return ("%X"):format(tonumber(four, 2)) end))
end

local function signed_decimal(binary)
  if binary:sub(1, 1) == "0" then return unsigned_decimal(binary) end
  local upper, lower = binary:match "^(.*)(10*)$"
  return "-" .. unsigned_decimal(upper:gsub(".", { ["0"] = "1", ["1"] = "0" }) .. lower)
end

-- Nil for a NaN, and where a double has too few bits.
local function float_value(format, binary)
  local exponent, fraction = tonumber(binary:sub(2, 1 + format.exponent), 2), binary:sub(2 + format.exponent)
  local sign, largest = binary:sub(1, 1) == "1" and -1.0 or 1.0, (1 << format.exponent) - 1
  if format.width > 64 or exponent == largest and fraction:find "1" then return nil end
  if exponent == largest then return sign * math.huge end
  local significand = tonumber((exponent > 0 and "1" or "0") .. fraction, 2) * 2.0 ^ -#fraction
  return sign * significand * 2.0 ^ (math.max(exponent, 1) - (largest >> 1))
end

local function float_constant(format, binary)
  if format.name == "half" or format.name == "bfloat" then
    return (format.name == "half" and "0xH" or "0xR") .. hexadecimal(binary)
  elseif format.name == "fp128" then
    return "0xL" .. hexadecimal(binary:sub(65) .. binary:sub(1, 64))
  end
  local value = float_value(format, binary)
  if not value then
    local fraction = binary:sub(2 + format.exponent)
    return "0x" .. hexadecimal(binary:sub(1, 1) .. ("1"):rep(11) .. fraction .. ("0"):rep(52 - #fraction))
  end
  return ("0x%016X"):format((string.unpack("<i8", string.pack("<d", value))))
end

---A scalar as IR spells it.
---@param scalar moonpass.prover.Scalar
---@param binary string
---@return string
function numerals.constant(scalar, binary)
  if scalar.format then return float_constant(scalar.format, binary) end
  if scalar.class == "pointer" then
    return binary:find "1" and ("inttoptr (i%d %s to ptr)"):format(scalar.width, unsigned_decimal(binary)) or "null"
  end
  return scalar.width == 1 and tostring(binary == "1") or signed_decimal(binary)
end

---A scalar for people to read.
---@param scalar moonpass.prover.Scalar
---@param binary string
---@return string
function numerals.readable(scalar, binary)
  if scalar.class == "pointer" then return binary:find "1" and "0x" .. hexadecimal(binary):gsub("^0+", "") or "null" end
  if not scalar.format then return numerals.constant(scalar, binary) end
  local value = float_value(scalar.format, binary)
  if not value then return (scalar.width <= 64 and "nan 0x" or "0x") .. hexadecimal(binary) end
  local text = c_locale.number("%.6g", value)
  if tonumber(text) and tonumber(text) ~= value then text = c_locale.number("%.17g", value) end
  return text:find "^%-?%d+$" and text .. ".0" or text
end

return numerals
