-- What the dominator tree and the post-dominator tree have in common. Unreachable blocks are in neither.
local core = require "moonpass.core"
local view = require "moonpass.analyses.view"

local tree = {}

local ROOT = {}

-- Numbers the tree, so that a block's descendants are preorder[enter[block] .. leave[block]].
local function number(t)
  local stack = { ROOT }
  while #stack > 0 do
    local block = table.remove(stack)
    local children = t.children[block] or {}
    if block ~= ROOT then
      t.preorder[#t.preorder + 1] = block
      t.enter[block], t.leave[block] = #t.preorder, #t.preorder
    end
    for index = #children, 1, -1 do
      stack[#stack + 1], t.depth[children[index]] = children[index], t.depth[block] + 1
    end
  end
  for index = #t.preorder, 1, -1 do
    local parent = t.parents[t.preorder[index]]
    if parent then
      t.leave[parent] = math.max(t.leave[parent], t.leave[t.preorder[index]])
    end
  end
  return t
end

---@param f moonpass.Function
---@param is_post boolean
---@return table
function tree.compute(f, is_post)
  local t = {
    f = f, order = f:reverse_postorder(), parents = core.tree_parents(f, is_post), inward = is_post and "successors"
      or "predecessors", children = {}, preorder = {}, enter = {}, leave = {}, depth = { [ROOT] = -1 },
  }
  for _, block in ipairs(t.order) do
    local parent = t.parents[block] or ROOT
    t.children[parent] = t.children[parent] or {}
    table.insert(t.children[parent], block)
  end
  return number(t)
end

---Whether a block is another or one of its ancestors.
---@param t table
---@param a moonpass.Block
---@param b moonpass.Block
---@return boolean
function tree.is_ancestor(t, a, b)
  local place, enter = t.enter[view.block_of(t.f, b)], t.enter[view.block_of(t.f, a)]
  return a == b or place ~= nil and enter ~= nil and enter <= place and place <= t.leave[a]
end

-- A join is in the frontier of each block between the far end of one of its edges and its own parent.
local function frontiers(t)
  local found = {}
  for _, join in ipairs(t.order) do
    for _, neighbour in ipairs(join[t.inward]) do
      local block = t.enter[neighbour] and neighbour
      while block and block ~= t.parents[join] do
        local frontier = found[block] or {}
        if frontier[#frontier] == join then
          break
        end
        frontier[#frontier + 1], found[block], block = join, frontier, t.parents[block]
      end
    end
  end
  return found
end

local methods = {}

function methods.parent(t, block)
  return t.parents[view.block_of(t.f, block)]
end

function methods.children(t, block)
  return view.copy(t.children[view.block_of(t.f, block)])
end

function methods.depth(t, block)
  return t.depth[view.block_of(t.f, block)]
end

function methods.is_reachable(t, block)
  return t.enter[view.block_of(t.f, block)] ~= nil
end

function methods.common(t, a, b)
  while a and not tree.is_ancestor(t, a, b) do
    a = t.parents[a]
  end
  return a
end

function methods.frontier(t, block)
  t.frontiers = t.frontiers or frontiers(t)
  return view.copy(t.frontiers[view.block_of(t.f, block)])
end

function methods.preorder(t)
  return view.copy(t.preorder)
end

---Defines one of the two trees.
---@param name string
---@param is_post boolean
---@param dominates function
---@return function
function tree.define(name, is_post, dominates)
  local own = { dominates = dominates }
  for key, method in pairs(methods) do
    own[key] = method
  end
  return view.define {
    name = name, subject = "function", methods = own, compute = function(f) return tree.compute(f, is_post) end,
  }
end

return tree
