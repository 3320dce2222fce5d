-- All three ways of building SSA form, on random control-flow graphs, against plain reaching definitions.
local mp = require "moonpass"

-- Any block may have up to three successors, so there are duplicate edges, irreducible loops and unreachable code.
local function random_graph(seed)
  math.randomseed(seed)
  local graph = { size = math.random(2, 14), successors = {}, defined = {} }
  for block = 1, graph.size do
    graph.successors[block] = {}
    for index = 1, math.random(block == 1 and 1 or 0, 3) do
      graph.successors[block][index] = math.random(2, graph.size)
    end
    graph.defined[block] = math.random(3) == 1 and math.random(4) or nil
  end
  return graph
end

-- Each block has "%useN", which stands for a read above its definition.
local function text_of(graph, in_memory)
  local lines = { "define void @f(i32 %way) {" }
  local function emit(format, ...) lines[#lines + 1] = format:format(...) end
  for block, targets in ipairs(graph.successors) do
    emit("b%d: %s", block, in_memory and block == 1 and "%slot = alloca i32" or "")
    emit(in_memory and "%%v%d = load i32, ptr %%slot" or "%%v%d = add i32 0, 0", block)
    emit("%%use%d = freeze i32 %%v%d", block, block)
    if in_memory and graph.defined[block] then
      emit("store i32 %d, ptr %%slot", graph.defined[block])
    end
    local cases = {}
    for index = 2, #targets do
      cases[index - 1] = ("i32 %d, label %%b%d"):format(index, targets[index])
    end
    emit(targets[1] and "switch i32 %%way, label %%b%s [ %s ]" or "ret void", targets[1], table.concat(cases, " "))
  end
  return table.concat(lines, "\n") .. "\n}"
end

-- For each reachable block, the set of definitions that reach its start.
local function reaching(graph)
  local sets, changed = { { undef = true } }, true
  while changed do
    changed = false
    for block, targets in ipairs(graph.successors) do
      local out = sets[block] and graph.defined[block] and { [tostring(graph.defined[block])] = true } or sets[block]
      for _, target in ipairs(out and targets or {}) do
        sets[target] = sets[target] or {}
        for definition in pairs(out) do
          changed = changed or not sets[target][definition]
          sets[target][definition] = true
        end
      end
    end
  end
  return sets
end

local function leaves(value, sets, found, seen)
  if value.kind ~= "instruction" then
    found[value.ref] = true
  elseif not seen[value] then
    seen[value] = true
    for _, incoming in ipairs(value.incoming) do
      if sets[tonumber(incoming.block.name:sub(2))] then
        leaves(incoming.value, sets, found, seen)
      end
    end
  end
  return found
end

-- Undef may have been given the value of what it met.
local function check_reads(f, sets, may_absorb)
  for block, expected in pairs(sets) do
    local found = leaves(f:value("use" .. block).operands[1], sets, {}, {})
    found.undef = found.undef or may_absorb and expected.undef or nil
    assert.same(expected, found)
  end
end

-- Sets alone would not notice a phi whose entries are the wrong way round.
local function check_path(f, graph)
  local block, held, phis = 1, "undef", {}
  local function evaluate(value) return phis[value] or value.ref end
  for _ = 1, 30 do
    assert(held == "undef" or held == evaluate(f:value("use" .. block).operands[1]))
    held = graph.defined[block] and tostring(graph.defined[block]) or held
    local targets, entered = graph.successors[block], {}
    if #targets == 0 then
      return
    end
    local from = f:block("b" .. block)
    block = targets[math.random(#targets)]
    for inst in f:block("b" .. block):instructions() do
      entered[inst] = inst.opcode == "phi" and evaluate(inst:value_for(from)) or nil
    end
    for phi, value in pairs(entered) do
      phis[phi] = value
    end
  end
end

local function check_no_trivial_phi(f)
  for phi in f:instructions() do
    local distinct, count = { [phi] = true }, 0
    for _, incoming in ipairs(phi.opcode == "phi" and phi.incoming or {}) do
      count, distinct[incoming.value] = count + (distinct[incoming.value] and 0 or 1), true
    end
    assert(phi.opcode ~= "phi" or count > 1, "a trivial phi")
  end
end

local function shuffled(size)
  local order = {}
  for index = 1, size do
    table.insert(order, math.random(index), index)
  end
  return order
end

local function with_updater(f, graph)
  local updater = mp.ssa_updater(f, "i32")
  for _, block in ipairs(shuffled(graph.size)) do
    updater:value_at_end(f:block("b" .. math.random(graph.size))) -- An answer that the definitions make stale.
    if graph.defined[block] then
      updater:define(f:block("b" .. block), graph.defined[block])
    end
  end
  for _, block in ipairs(shuffled(graph.size)) do
    updater:rewrite_use(f:value("use" .. block), 1)
  end
end

local function with_batch(f, graph)
  local variable = { type = "i32", definitions = {}, uses = {} }
  for block = 1, graph.size do
    variable.definitions[f:block("b" .. block)] = graph.defined[block]
    variable.uses[block] = { f:value("use" .. block), 1 }
  end
  mp.rewrite_ssa(f, { variable })
  assert.same({}, mp.rewrite_ssa(f, { variable }))
end

local function with_mem2reg(f) mp.pipeline "mem2reg":run(f) end

describe("SSA form agrees with reaching definitions", function()
  local ways = { { "the updater", with_updater }, { "mp.rewrite_ssa", with_batch }, { "mem2reg", with_mem2reg } }
  for _, way in ipairs(ways) do
    it("when built by " .. way[1], function()
      for seed = 1, 250 do
        local graph = random_graph(seed)
        local m = mp.parse(text_of(graph, way[2] == with_mem2reg))
        local f = m:get "f"
        way[2](f, graph)
        assert(m:verify())
        check_reads(f, reaching(graph), way[2] ~= with_updater)
        check_path(f, graph)
        check_no_trivial_phi(f)
      end
    end)
  end
end)
