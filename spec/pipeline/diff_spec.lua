local diff = require "moonpass.diff"
local lists = require "spec.support.lists"

local function split(text) return lists.matches(text, "(.-)\n") end

local function apply(text, hunks)
  local old, new, at = split(text), {}, 1
  for _, line in ipairs(split(hunks)) do
    local mark, rest, start = line:sub(1, 1), line:sub(2), tonumber(line:match "^@@ %-(%d+)")
    if start then
      table.move(old, at, start - 1, #new + 1, new)
      at = start
    elseif mark ~= "+" then
      assert.equal(old[at], rest)
      at = at + 1
    end
    new[#new + 1] = (mark == " " or mark == "+") and rest or nil
  end
  return table.concat(table.move(old, at, #old, #new + 1, new), "\n") .. "\n"
end

describe("a diff", function()
  it("shows a change with three lines around it", function()
    assert.equal("@@ -2,7 +2,7 @@\n b\n c\n d\n-e\n+E\n f\n g\n h\n",
      diff.unified("a\nb\nc\nd\ne\nf\ng\nh\ni\n", "a\nb\nc\nd\nE\nf\ng\nh\ni\n"))
    assert.equal("", diff.unified("a\na\n", "a\na\n"))
  end)

  it("turns the old text into the new", function()
    math.randomseed(7)
    for _ = 1, 200 do
      local old, new = { "start" }, { "start" }
      for _ = 1, math.random(40) do
        local line, fate = tostring(math.random(30)), math.random(10)
        old[#old + 1], new[#new + 1] = fate ~= 1 and line or nil, fate ~= 2 and line or nil
      end
      local before, after = table.concat(old, "\n") .. "\n", table.concat(new, "\n") .. "\n"
      assert.equal(after, apply(before, diff.unified(before, after)))
    end
  end)
end)
