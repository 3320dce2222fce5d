-- Prints functions so that each unnamed value keeps its number from one printing to the next. IR numbers them afresh
-- each time, which would make every line of a diff differ.

local function is_number(ref)
  return ref and ref:find "^%%%d"
end

local function each_local(f, visit)
  for _, argument in ipairs(f.args) do
    visit(argument)
  end
  for block in f:blocks() do
    visit(block)
    for inst in block:instructions() do
      visit(inst)
    end
  end
end

local function renumbered(text, numbers)
  local function outside_quotes(code, quoted)
    return code:gsub("%%(%d+)", function(number) return "%" .. (numbers[number] or number) end) .. quoted
  end
  return (text:gsub('([^"]*)("?[^"]*"?)', outside_quotes):gsub("\n(%d+):", function(number)
    return "\n" .. (numbers[number] or number) .. ":"
  end))
end

---A printer with a memory of its own.
---@return fun(f: moonpass.Function): string
return function()
  local given, counts = {}, {}
  return function(f)
    local numbers = {}
    each_local(f, function(value)
      if is_number(value.ref) then
        if not given[value] then
          given[value] = tostring(counts[f] or 0)
          counts[f] = (counts[f] or 0) + 1
        end
        numbers[value.ref:sub(2)] = given[value]
      end
    end)
    return renumbered(tostring(f), numbers)
  end
end
