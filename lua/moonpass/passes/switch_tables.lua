-- Replaces a switch that only chooses among numbers by a load from a table. Run simplifycfg afterwards.
-- A model of a pass over each function: it reads the graph, adds a global and a block, and rewires a terminator.
local mp = require "moonpass"

-- Where an edge of the switch leads once an empty block is skipped, and the block that it arrives from.
local function follow(block, target)
  local first = target.first
  if first.opcode == "br" and first.target then
    return first.target, target
  end
  return target, block
end

-- The block where all cases meet, their lowest value, and for each value from there on the block that it arrives from.
local function find_rows(switch, options)
  local cases, low, high = switch.cases, math.maxinteger, math.mininteger
  local width = switch.condition.type.width
  if #cases < math.max(options.min_cases, 1) or width == 1 or width > 64 then
    return
  end
  for _, case in ipairs(cases) do
    low, high = math.min(low, case.value.value), math.max(high, case.value.value)
  end
  local span = high - low
  if span < 0 or span >= #cases * options.max_sparseness or (width < 63 and span + 1 == 1 << width) then
    return
  end

  local join, rows = follow(switch.block, cases[1].block), {}
  for _, case in ipairs(cases) do
    local target, from = follow(switch.block, case.block)
    if target ~= join then
      return
    end
    rows[case.value.value - low + 1] = from
  end
  local target, otherwise = follow(switch.block, switch.default)
  local filler = target == join and otherwise or switch.default.first.opcode == "unreachable" and rows[1]
  for index = 1, span + 1 do
    rows[index] = rows[index] or filler
    if not rows[index] then
      return
    end
  end
  return join, low, rows
end

-- For each phi of the join, its values by row, or the one value that they all share.
local function find_columns(join, rows)
  local columns, phi = {}, join.first
  while phi.opcode == "phi" do
    local by_block, column = {}, { phi = phi }
    for _, entry in ipairs(phi.incoming) do
      by_block[entry.block] = entry.value
    end
    local is_uniform, is_numeric = true, true
    for index, from in ipairs(rows) do
      column[index] = by_block[from]
      is_uniform = is_uniform and column[index] == column[1]
      is_numeric = is_numeric and column[index].kind == "constant" and column[index].value ~= nil
    end
    if not is_uniform and not is_numeric then
      return
    end
    column.shared = is_uniform and column[1]
    columns[#columns + 1], phi = column, phi.next
  end
  return columns
end

local function add_table(f, column, counters)
  local m, type = f.module, column.phi.type:array(#column)
  counters.tables = counters.tables + 1
  local name = ("%s.table.%d"):format(f.name or "", counters.tables)
  while m:get(name) do
    name = name .. "_"
  end
  return m:add_global(name, type, {
    initializer = m:constant(type, table.move(column, 1, #column, 1, {})),
    linkage = "private",
    read_only = true,
    unnamed_addr = true,
  })
end

local function replace(switch, join, low, count, columns, counters)
  local block, default = switch.block, switch.default
  local at = mp.builder(switch)
  local index = at:sub(switch.condition, low)
  local is_inside = at:icmp("ule", index, count - 1)
  switch:erase()

  local lookup = block.func:add_block()
  mp.builder(block):cond_br(is_inside, lookup, default)
  at = mp.builder(lookup)
  index = index.type.width < 64 and at:zext(index, "i64") or index
  for _, column in ipairs(columns) do
    local type = column.phi.type
    local value = column.shared or at:load(type, at:gep(type, add_table(block.func, column, counters), index))
    column.phi:add_incoming(value, lookup)
  end
  at:br(join)
end

return {
  description = "Replaces switches that only choose among numbers by loads from tables.",
  defaults = { min_cases = 4, max_sparseness = 3 },
  run = function(f, options, counters)
    if f.block_count < 3 or f:attribute "no-jump-tables" == "true" then
      return false
    end
    local changed = false
    for switch in f:instructions "switch" do
      local join, low, rows = find_rows(switch, options)
      local columns = rows and find_columns(join, rows)
      if columns then
        replace(switch, join, low, #rows, columns, counters)
        counters.switches, changed = counters.switches + 1, true
      end
    end
    return changed
  end,
}
