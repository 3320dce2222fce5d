local handles = require "spec.support.handles"
local mp = require "moonpass"

local names, raises = handles.names, handles.raises

local function sorted(values)
  table.sort(values, function(a, b) return a.name < b.name end)
  return names(values)
end

describe("the analyses of control flow", function()
  local f, m, outer, inner, step, done
  before_each(function()
    f, m = handles.first_function(handles.nest)
    outer, inner, step, done = f:block "outer", f:block "inner", f:block "step", f:block "done"
  end)

  it("order blocks", function()
    assert.equal("entry outer inner step done", names(f:reverse_postorder()))
    assert.equal("done step inner outer entry", names(f:postorder()))
  end)

  it("give dominators and their frontiers", function()
    local tree = f:dominators()
    assert.equal(tree, f:dominators())
    assert.same({ true, false }, { tree:dominates(outer, step), tree:dominates(outer, done) })
    local scale, more = f:value "scale", f:value "more"
    assert.same({ true, false }, { tree:dominates(scale, more), tree:dominates(more, scale) })
    assert.equal(f.entry, tree:parent(done))
    assert.equal(f.entry, tree:common(step, done))
    assert.equal("outer done", names(tree:children(f.entry)))
    assert.equal("done inner outer", sorted(tree:frontier(inner)))
    assert.equal("entry outer inner step done", names(tree:preorder()))
    assert.equal(3, tree:depth(step))
    local island = f:add_block "island"
    mp.builder(island):br(island)
    assert.same({ true, false }, { tree:is_reachable(done), tree:is_reachable(island) })
  end)

  it("give post-dominators, whose frontiers are control dependences", function()
    local tree = f:post_dominators()
    assert.same({ true, false }, { tree:dominates(step, outer), tree:dominates(step, f.entry) })
    assert.equal(done, tree:parent(f.entry))
    assert.equal("entry step", sorted(tree:frontier(outer)))
  end)

  it("give loops", function()
    local loops = f:loops()
    local big, small = table.unpack(loops.all)
    assert.equal("outer inner step", names(big.blocks))
    assert.is_true(#loops.outermost == 1 and loops.outermost[1] == big)
    assert.is_true(small == loops:innermost(inner) and small.parent == big and big.children[1] == small)
    assert.same({ "step", "step", "done" }, { names(big.latches), names(big.exiting), names(big.exits) })
    assert.same({ 2, 1, 0 }, { loops:depth(inner), loops:depth(step), loops:depth(done) })
    assert.same({ true, false }, { small:contains(f:value "scale"), small:contains(f.args[1]) })
    assert.equal(outer, small.preheader)
    assert.is_nil(big.preheader)
    assert.is_true(f:frequencies():of(inner) > f:frequencies():of(outer))
    raises("did you mean 'header'", function() return big.head end)
  end)

  it("give liveness", function()
    local liveness = f:liveness()
    assert.equal("i n", sorted(liveness:live_in(inner)))
    assert.equal("i j.next n sum.next", sorted(liveness:live_out(inner)))
    local n = f.args[1]
    assert.same({ true, false }, { liveness:is_live_out(n, step), liveness:is_live_in(n, done) })
  end)

  it("follow edits by themselves", function()
    local tree, liveness, big, small = f:dominators(), f:liveness(), table.unpack(f:loops().all)
    local scale = f:value "scale"
    assert.is_false(liveness:is_live_in(scale, inner))
    local preheader = big:make_preheader()
    assert.is_true(big.preheader == preheader and tree:parent(outer) == preheader)
    scale:move_before(preheader.terminator)
    assert.is_true(liveness:is_live_in(scale, inner))
    inner.terminator.condition = false
    mp.pipeline "simplifycfg":run(m)
    raises("no longer there", function() return small.depth end)
    assert.equal(1, #f:loops().all)
  end)

  it("raise on an unfinished function, and for a block of another", function()
    local tree = f:dominators()
    raises("expected a block of @nest", tree.parent, tree, f:clone "other".entry)
    f:add_block "open"
    raises("must end with a terminator", tree.parent, tree, done)
  end)

  it("draw graphs in which names stay text", function()
    done.name = 'say "hi" &lt;'
    local graph = f:dot()
    assert.truthy(graph:find([[label="\"say \\22hi\\22 &amp;lt;\":\l]], 1, true))
    assert.truthy(graph:find('b3 -> b3 [label="true"]', 1, true))
    local tree = f:dot { dominators = true, instructions = false }
    assert.equal(4, select(2, tree:gsub("%->", "")))
    assert.is_nil(tree:find "phi")
  end)
end)

describe("the analyses of values", function()
  local f = handles.first_function [[
    define void @f(i8 %x, ptr %p) {
    entry:
      %low = and i8 %x, 12
      %odd = or i8 %low, 1
      %a = alloca [2 x i32]
      %b = alloca i32
      %a1 = getelementptr i32, ptr %a, i64 1
      %from_a = load i32, ptr %a
      %from_a1 = load i32, ptr %a1
      %whole = load i64, ptr %a
      %call = call i32 @keep(ptr %b)
      %small = icmp ult i8 %x, 10
      %large = icmp ugt i8 %x, 50
      %bit = shl nuw i8 1, %x
      %real = uitofp i8 %x to float
      br i1 %small, label %guarded, label %done
    guarded:
      br label %done
    done:
      ret void
    }
    declare i32 @keep(ptr)
  ]]

  it("give known bits and ranges, also under a branch", function()
    local known = f:value "odd":known_bits()
    assert.same({ 0xf2, 1, 8 }, { known.zero, known.one, known.width })
    assert.is_true(f:value "odd":is_known_non_zero())
    assert.equal(-128, f.args[1]:range().min)
    assert.equal(9, f.args[1]:range(f:block "guarded".first).unsigned_max)
  end)

  it("decide comparisons, overflow and implications where they can", function()
    local x, low, guarded = f.args[1], f:value "low", f:block "guarded".first
    assert.same({ true, false }, { x:known_comparison("ult", 20, guarded), low:known_comparison("eq", f:value "odd") })
    assert.is_nil(x:known_comparison("ult", 20))
    assert.same({ false, true }, { low:known_overflow("sadd", 100), f:value "odd":known_overflow("uadd", 255) })
    assert.is_false(f:value "small":implies(f:value "large"))
    assert.is_nil(f:value "small":implies(f:value "large", false))
  end)

  it("know of poison, powers of two and classes of floats", function()
    assert.same({ false, true }, { f.args[1]:is_never_poison(), f:value "a":is_never_undef() })
    assert.same({ true, false }, { f:value "bit":is_known_power_of_two(), f:value "odd":is_known_power_of_two() })
    assert.same({ pzero = true, pnorm = true }, f:value "real":float_classes())
  end)

  it("tell what may alias", function()
    local aliases, a, b, call = f:aliases(), f:value "a", f:value "b", f:value "call"
    assert.equal("no", aliases:alias(f:value "from_a", f:value "from_a1"))
    assert.equal("partial", aliases:alias(f:value "whole", f:value "from_a1"))
    assert.equal("must", aliases:alias(f:value "from_a", { a, 4 }))
    assert.equal(a, aliases:object(f:value "a1"))
    assert.same({ false, true }, { aliases:escapes(a), aliases:escapes(b) })
    assert.same({ false, true }, { aliases:may_write(call, a), aliases:may_read(call, b) })
  end)
end)

describe("the call graph", function()
  it("gives components callees first, and follows edits", function()
    local m = mp.parse [[
      define void @top() { call void @even()  ret void }
      define void @even() { call void @odd()  ret void }
      define void @odd() { call void @even()  call void @leaf(ptr null)  ret void }
      define void @leaf(ptr %p) { call void %p()  ret void }
    ]]
    local graph, odd = m:call_graph(), m:get "odd"
    assert.same({ "leaf", "even odd", "top" }, { names(graph.components[1]), sorted(graph.components[2]),
      names(graph.components[3]) })
    assert.same({ "even leaf", "top odd" }, { names(graph:callees(odd)), names(graph:callers(m:get "even")) })
    assert.is_true(graph:is_recursive(odd) and graph:has_indirect_calls(m:get "leaf"))
    odd.entry.first:erase()
    assert.is_false(graph:is_recursive(odd))
    assert.equal("leaf odd even top", names(graph.order))
  end)
end)
