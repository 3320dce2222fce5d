-- f:loops(). A loop object stands for the natural loop of one header, and follows edits for as long as there is one.
local core = require "moonpass.core"
local expect = require "moonpass.expect"
local view = require "moonpass.analyses.view"

local loops_of

-- A loop object's header. What is known of the loop now is its `shape`: a slice of the forest's list of blocks.
local headers = setmetatable({}, { __mode = "k" })

local function contains(shape, block)
  local position = shape.forest.position[view.block_of(shape.forest.f, block)]
  return position ~= nil and position >= shape.first and position < shape.first + shape.count
end

local function blocks(shape)
  return table.move(shape.forest.blocks, shape.first, shape.first + shape.count - 1, 1, {})
end

-- The distinct neighbours of some blocks that are inside the loop, or outside it.
local function neighbours(shape, sources, direction, are_inside)
  local found, seen = {}, {}
  for _, source in ipairs(sources) do
    for _, block in ipairs(source[direction]) do
      if not seen[block] and contains(shape, block) == are_inside then
        found[#found + 1], seen[block] = block, true
      end
    end
  end
  return found
end

local function objects(shapes)
  local list = {}
  for index, shape in ipairs(shapes) do
    list[index] = shape.loop
  end
  return list
end

local loop_fields = { blocks = blocks }

function loop_fields.header(shape)
  return shape.header
end

function loop_fields.depth(shape)
  return shape.depth
end

function loop_fields.parent(shape)
  return shape.parent and shape.parent.loop
end

function loop_fields.children(shape)
  return objects(shape.children)
end

function loop_fields.latches(shape)
  return neighbours(shape, { shape.header }, "predecessors", true)
end

function loop_fields.preheader(shape)
  local entries = neighbours(shape, { shape.header }, "predecessors", false)
  return #entries == 1 and entries[1].terminator.opcode == "br" and #entries[1].successors == 1 and entries[1] or nil
end

function loop_fields.exits(shape)
  return neighbours(shape, blocks(shape), "successors", false)
end

function loop_fields.exiting(shape)
  return neighbours(shape, loop_fields.exits(shape), "predecessors", true)
end

local loop_methods = {}

function loop_methods.contains(shape, value)
  local kind = expect.type("a value or a block", value, "userdata").kind
  return (kind == "block" or kind == "instruction") and contains(shape, value.block or value)
end

function loop_methods.make_preheader(shape)
  return core.make_preheader(shape.header)
end

local forests = setmetatable({}, { __mode = "k" })

local function current_shape(loop)
  local header = headers[loop]
  local is_current = not header.is_erased and loops_of(header.func):innermost(header) == loop
  return is_current and forests[header.func].innermost[header] or expect.fail "this loop is no longer there"
end

local Loop = view.class("loop", current_shape, loop_fields, loop_methods)

function Loop.__tostring(loop)
  return "loop at " .. (headers[loop].is_erased and "an erased block" or headers[loop].ref)
end

local function compute(f, earlier)
  local shapes, list, is_irreducible = core.loops(f)
  local forest = {
    f = f, shapes = shapes, blocks = list, is_irreducible = is_irreducible, position = {}, innermost = {}, roots = {},
    loops = earlier and earlier.loops or {},
  }
  local starting_at, open = {}, {}
  for _, shape in ipairs(shapes) do
    shape.forest, shape.header, shape.children, shape.parent = forest, list[shape.first], {}, open[shape.depth - 1]
    shape.loop = forest.loops[shape.header] or setmetatable({}, Loop)
    forest.loops[shape.header], headers[shape.loop] = shape.loop, shape.header
    table.insert(shape.parent and shape.parent.children or forest.roots, shape)
    open[shape.depth], starting_at[shape.first] = shape, shape
  end
  local shape
  for position, block in ipairs(list) do
    while shape and position >= shape.first + shape.count do
      shape = shape.parent
    end
    shape = starting_at[position] or shape
    forest.position[block], forest.innermost[block] = position, shape
  end
  forests[f] = forest
  return forest
end

local fields, methods = {}, {}

function fields.all(forest)
  return objects(forest.shapes)
end

function fields.outermost(forest)
  return objects(forest.roots)
end

function fields.has_irreducible_cycles(forest)
  return forest.is_irreducible
end

function methods.innermost(forest, block)
  local shape = forest.innermost[view.block_of(forest.f, block)]
  return shape and shape.loop
end

function methods.depth(forest, block)
  local shape = forest.innermost[view.block_of(forest.f, block)]
  return shape and shape.depth or 0
end

loops_of = view.define { name = "loops", subject = "function", compute = compute, fields = fields, methods = methods }

return loops_of
