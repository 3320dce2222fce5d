-- Every transfer function of known bits, sign bits, ranges and "non-zero", on every input at small widths.
local mp = require "moonpass"
local integers = require "spec.support.integers"

-- An input is a set of numbers, and the parameter and instructions that make %NAME any one of them.
local function bit_patterns(width)
  local inputs, size = {}, 1 << width
  for open = 0, size - 1 do
    for ones = 0, size - 1 do
      if open & ones == 0 then
        local code = ("%%NAME.open = and T %%NAME.any, %d\n%%NAME = or T %%NAME.open, %d"):format(open, ones)
        local input = { parameter = "T %NAME.any", code = code }
        for number = 0, size - 1 do
          if number & ~open == ones then input[#input + 1] = number end
        end
        inputs[#inputs + 1] = input
      end
    end
  end
  return inputs
end

local function intervals(width)
  local inputs, size = {}, 1 << width
  for low = 0, size - 1 do
    for count = 1, low == 0 and size or size - 1 do
      local first, past = integers.signed(low, width), integers.signed((low + count) % size, width)
      local range = ("range(T %d, %d)"):format(first, past)
      local input = { parameter = ("T %s %%NAME"):format(count < size and range or ""), code = "" }
      for step = 0, count - 1 do input[#input + 1] = (low + step) % size end
      inputs[#inputs + 1] = input
    end
  end
  return inputs
end

-- A function with one instruction, named "rI.J", for each pair of inputs.
local function on_all_pairs(text, inputs, width)
  local parameters, lines = {}, {}
  for _, side in ipairs { "a", "b" } do
    for index, input in ipairs(inputs) do
      parameters[#parameters + 1] = input.parameter:gsub("NAME", side .. index)
      lines[#lines + 1] = input.code:gsub("NAME", side .. index)
    end
  end
  for i = 1, #inputs do
    for j = 1, #inputs do
      lines[#lines + 1] = ("%%r%d.%d = %s"):format(i, j, text:gsub("[AB]", { A = "%a" .. i, B = "%b" .. j }))
    end
  end
  local source = ("define void @f(%s) {\n%s\nret void\n}"):format(table.concat(parameters, ", "),
    table.concat(lines, "\n"))
  return mp.parse((source:gsub("T", "i" .. width))):get "f"
end

local function admits(value, width)
  local bits, range, is_non_zero = value:known_bits(), value:range(), value:is_known_non_zero()
  local function test(number)
    local signed, limit = integers.signed(number, width), 1 << (width - bits.sign_bits)
    return number & bits.zero == 0 and number & bits.one == bits.one and signed >= -limit and signed < limit
        and signed >= range.min and signed <= range.max and number >= range.unsigned_min
        and number <= range.unsigned_max and not (is_non_zero and number == 0)
  end
  return test, bits.zero | bits.one ~= 0 or range.unsigned_max - range.unsigned_min < (1 << width) - 1
end

local function check(operation, inputs, width)
  local f, results, learned = on_all_pairs(operation.text, inputs, width), {}, 0
  for pair = 0, (1 << 2 * width) - 1 do results[pair] = operation.evaluate(pair >> width, pair & (1 << width) - 1) end
  for i, left in ipairs(inputs) do
    for j, right in ipairs(inputs) do
      local test, knows_something = admits(f:value(("r%d.%d"):format(i, j)), width)
      learned = learned + (knows_something and 1 or 0)
      for _, a in ipairs(left) do
        for _, b in ipairs(right) do
          local result = results[a << width | b]
          if result and not test(result) then
            error(("%s at i%d: %d and %d give %d, which is ruled out for {%s} and {%s}"):format(operation.text, width,
              a, b, result, table.concat(left, " "), table.concat(right, " ")))
          end
        end
      end
    end
  end
  assert.is_true(learned > 0, "nothing is ever known of " .. operation.text)
end

describe("transfer functions", function()
  for width = 1, 3 do
    for kind, inputs in pairs { ["known bits"] = bit_patterns(width), ranges = intervals(width) } do
      it(("admit every result from %s at i%d"):format(kind, width), function()
        for _, operation in ipairs(integers.operations(width)) do check(operation, inputs, width) end
      end)
    end
  end
end)
