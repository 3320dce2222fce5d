-- The difference between two texts, by lines. Lines that occur once on each side anchor it, as in patience diff, which
-- suits IR, where nearly every line is unique, and takes n log n time.
local diff = {}

local CONTEXT = 3

local function split(text)
  local lines = {}
  for line in (text:gsub("\n$", "") .. "\n"):gmatch "(.-)\n" do
    lines[#lines + 1] = line
  end
  return lines
end

-- From each line to its position, or to false if it is repeated.
local function positions(lines)
  local found = {}
  for at, line in ipairs(lines) do
    found[line] = found[line] == nil and at
  end
  return found
end

-- The longest chain of unique lines that is in order on both sides, as a list linked from its end.
local function anchors(old, new)
  local in_old, in_new, piles = positions(old), positions(new), {}
  for at, line in ipairs(old) do
    local other = in_old[line] and in_new[line]
    if other then
      local low, high = 1, #piles + 1
      while low < high do
        local middle = (low + high) // 2
        if piles[middle].new < other then
          low = middle + 1
        else
          high = middle
        end
      end
      piles[low] = { old = at, new = other, previous = piles[low - 1] }
    end
  end
  return { old = #old + 1, new = #new + 1, previous = piles[#piles] }
end

-- The runs of lines that differ, in order: old[old_first..old_last] became new[new_first..new_last].
local function changes_between(old, new)
  local reversed, anchor = {}, anchors(old, new)
  while anchor do
    local previous = anchor.previous or { old = 0, new = 0 }
    local a, b, a_last, b_last = previous.old + 1, previous.new + 1, anchor.old - 1, anchor.new - 1
    while a <= a_last and b <= b_last and old[a] == new[b] do
      a, b = a + 1, b + 1
    end
    while a <= a_last and b <= b_last and old[a_last] == new[b_last] do
      a_last, b_last = a_last - 1, b_last - 1
    end
    if a <= a_last or b <= b_last then
      reversed[#reversed + 1] = { old_first = a, old_last = a_last, new_first = b, new_last = b_last }
    end
    anchor = anchor.previous
  end
  local changes = {}
  for index = #reversed, 1, -1 do
    changes[#changes + 1] = reversed[index]
  end
  return changes
end

local function add_hunk(out, old, new, changes, first, last)
  local function add(mark, lines, from, to)
    for at = from, to do
      out[#out + 1] = mark .. lines[at] .. "\n"
    end
  end
  local head, tail = changes[first], changes[last]
  local lead, trail = math.min(CONTEXT, head.old_first - 1), math.min(CONTEXT, #old - tail.old_last)
  out[#out + 1] = ("@@ -%d,%d +%d,%d @@\n"):format(
    head.old_first - lead, tail.old_last - head.old_first + 1 + lead + trail,
    head.new_first - lead, tail.new_last - head.new_first + 1 + lead + trail)
  local at = head.old_first - lead
  for index = first, last do
    local change = changes[index]
    add(" ", old, at, change.old_first - 1)
    add("-", old, change.old_first, change.old_last)
    add("+", new, change.new_first, change.new_last)
    at = change.old_last + 1
  end
  add(" ", old, at, at + trail - 1)
end

---The hunks of a unified diff; empty if the texts have the same lines.
---@param before string
---@param after string
---@return string
function diff.unified(before, after)
  local old, new, out, first = split(before), split(after), {}, 1
  local changes = changes_between(old, new)
  for index, change in ipairs(changes) do
    local following = changes[index + 1]
    if not following or following.old_first - change.old_last > 2 * CONTEXT + 1 then
      add_hunk(out, old, new, changes, first, index)
      first = index + 1
    end
  end
  return table.concat(out)
end

return diff
