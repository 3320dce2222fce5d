-- f:dot(): a function's control-flow graph, or its dominator tree, in Graphviz's language.
local expect = require "moonpass.expect"

-- IR text is ASCII, since it escapes other bytes itself. Graphviz reads entities and backslashes in labels.
local function escaped(text)
  return (text:gsub('[\\"&]', { ["\\"] = "\\\\", ['"'] = '\\"', ["&"] = "&amp;" }):gsub("\n", "\\l"))
end

local function label_of(block, shows_instructions)
  local lines = { block.ref:sub(2) .. ":" }
  for inst in block:instructions() do
    lines[#lines + 1] = shows_instructions and "  " .. tostring(inst) or nil
  end
  return escaped(table.concat(lines, "\n") .. "\n")
end

local function edge_labels(terminator)
  if terminator.cases then
    local labels = { "default" }
    for index, case in ipairs(terminator.cases) do
      labels[index + 1] = case.value.ref
    end
    return labels
  end
  return terminator.if_true and { "true", "false" } or terminator.normal and { "normal", "unwind" } or {}
end

local function add_edges(lines, block, numbers)
  local labels = block.terminator and edge_labels(block.terminator)
  for index, target in ipairs(block.successors) do
    local label = labels[index] and (' [label="%s"]'):format(escaped(labels[index])) or ""
    lines[#lines + 1] = ("  b%d -> b%d%s;"):format(numbers[block], numbers[target], label)
  end
end

return function(f, options)
  options = expect.options(options, { dominators = "boolean", instructions = "boolean" })
  local name = escaped(expect.type("a function", f, "userdata").ref)
  local lines, numbers = { ('digraph "%s" {'):format(name), '  node [shape=box, fontname="monospace"];' }, {}
  for block in f:blocks() do
    numbers[block] = #lines - 1
    lines[#lines + 1] = ('  b%d [label="%s"];'):format(numbers[block], label_of(block, options.instructions ~= false))
  end
  for block in f:blocks() do
    local parent = options.dominators and f:dominators():parent(block)
    if parent then
      lines[#lines + 1] = ("  b%d -> b%d;"):format(numbers[parent], numbers[block])
    elseif not options.dominators then
      add_edges(lines, block, numbers)
    end
  end
  return table.concat(lines, "\n") .. "\n}\n"
end
