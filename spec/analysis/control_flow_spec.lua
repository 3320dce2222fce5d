-- Dominators, loops and frequencies, checked against their definitions on arbitrary graphs.
local mp = require "moonpass"

-- Each block may go on to the next, so that all reach the last, which returns.
local function random_function(seed)
  math.randomseed(seed)
  local count, lines = math.random(2, 12), { "define void @f(i1 %c) {\nentry:\nbr label %b1" }
  for index = 1, count - 1 do
    lines[#lines + 1] = ("b%d:\nbr i1 %%c, label %%b%d, label %%b%d"):format(index, math.random(count), index + 1)
  end
  return mp.parse(("%s\nb%d:\nret void\n}"):format(table.concat(lines, "\n"), count)):get "f", "b" .. count
end

local function reaches(from, to, avoided, seen)
  if from == avoided or seen[from] then
    return false
  end
  seen[from] = true
  for _, next in ipairs(from.successors) do
    if from ~= to and reaches(next, to, avoided, seen) then
      return true
    end
  end
  return from == to
end

local function is_in_loop(f, header, block)
  for _, latch in ipairs(header.predecessors) do
    local is_back = not reaches(f.entry, latch, header, {})
    if is_back and (block == header or reaches(block, latch, header, {})) then
      return true
    end
  end
  return false
end

local function check_dominators(f)
  local tree = f:dominators()
  for a in f:blocks() do
    for b in f:blocks() do
      assert.equal(not reaches(f.entry, b, a, {}), tree:dominates(a, b))
    end
  end
end

describe("dominators", function()
  it("are found in a long chain whose every link leaves for one block", function()
    local count, lines = 200, { "define void @f(i1 %c) {" }
    for index = 1, count do
      lines[#lines + 1] = ("b%d:\nbr i1 %%c, label %%b%d, label %%out"):format(index, index + 1)
    end
    local f = mp.parse(("%s\nb%d:\nret void\nout:\nret void\n}"):format(table.concat(lines, "\n"), count + 1)):get "f"
    local tree = f:dominators()
    for index = 1, count do
      local link = f:block("b" .. index)
      assert.is_true(tree:dominates(link, f:block("b" .. index + 1)))
      assert.equal(index == 1, tree:dominates(link, f:block "out"))
    end
  end)
end)

describe("on random graphs", function()
  it("a block dominates those that cannot be reached without it", function()
    local irreducible = 0
    for seed = 1, 60 do
      local f = random_function(seed)
      check_dominators(f)
      irreducible = irreducible + (f:loops().has_irreducible_cycles and 1 or 0)
    end
    assert.is_true(irreducible > 5 and irreducible < 55)
  end)

  it("a block post-dominates those that cannot return without it", function()
    for seed = 1, 60 do
      local f, last = random_function(seed)
      for a in f:blocks() do
        for b in f:blocks() do
          assert(f:post_dominators():dominates(a, b) == not reaches(b, f:block(last), a, {}), seed)
        end
      end
    end
  end)

  it("a block's depth counts the headers whose back edges it reaches", function()
    for seed = 1, 100 do
      local f = random_function(seed)
      for block in f:blocks() do
        local depth = 0
        for header in f:blocks() do
          depth = depth + (is_in_loop(f, header, block) and 1 or 0)
        end
        assert(f:loops():depth(block) == depth, seed)
      end
    end
  end)

  it("a call returns at most once, and just once if its cycles are all shallow loops", function()
    local exact = 0
    for seed = 1, 300 do
      local f, last = random_function(seed)
      local returns = f:frequencies():of(f:block(last))
      assert(returns > 0 and returns < 1.001, seed)
      if not f:loops().has_irreducible_cycles and #f:loops().all <= 2 then
        assert.is_near(1, returns, 0.001, seed)
        exact = exact + 1
      end
    end
    assert.is_true(exact > 50)
  end)
end)

describe("frequencies", function()
  it("expect a loop to be entered and not skipped", function()
    for _, targets in ipairs { "label %before, label %done", "label %done, label %before" } do
      local f = mp.parse(([[
        define void @f(i1 %%c, i1 %%d) {
          br i1 %%c, %s
        before:
          br label %%loop
        loop:
          br i1 %%d, label %%loop, label %%done
        done:
          ret void
        }]]):format(targets)):get "f"
      assert.is_near(5 / 6, f:frequencies():of(f:block "before"), 1e-9)
    end
  end)

  it("follow branch weights", function()
    local f = mp.parse [[
      define void @f(i1 %c) {
      entry:
        br i1 %c, label %loop, label %done, !prof !{!"branch_weights", !"expected", i32 1, i32 3}
      loop:
        br i1 %c, label %loop, label %done, !prof !{!"branch_weights", i32 9, i32 1}
      done:
        ret void
      }]]:get "f"
    assert.is_near(2.5, f:frequencies():of(f:block "loop"), 1e-9)
  end)
end)
