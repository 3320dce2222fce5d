local mp = require "moonpass"

-- The body's first line is line 2.
local function refusal(body, header)
  local text = (header or "define i32 @f(i32 %x, i1 %c, ptr %p)") .. " {\n" .. body .. "\n}\ndeclare i32 @g(i32)\n"
  local accepted, message = pcall(mp.parse, text, "in.ll")
  assert.is_false(accepted)
  local line, reason = message:match "in%.ll:(%d+):%d+: error: ([^\n]*)"
  return tonumber(line), reason
end

describe("the verifier", function()
  local cases = {
    { "a use before its definition", 2, "dominate", "%a = add i32 %b, 1\n%b = add i32 %x, 1\nret i32 %a" },
    { "an instruction that uses itself", 2, "dominate", "%a = add i32 %a, 1\nret i32 %a" },
    { "a use beside its definition", 7, "dominate",
      "br i1 %c, label %l, label %r\nl:\n%a = add i32 %x, 1\nret i32 %a\nr:\nret i32 %a" },
    { "a phi operand that does not reach its edge", 7, "dominate",
      "br i1 %c, label %l, label %m\nl:\n%a = add i32 %x, 1\nbr label %m\nm:\n"
        .. "%v = phi i32 [ %a, %0 ], [ %a, %l ]\nret i32 %v" },
    { "a phi after an instruction", 5, "phi",
      "br label %m\nm:\n%a = add i32 %x, 1\n%v = phi i32 [ 1, %0 ]\nret i32 %v" },
    { "two values for one predecessor", 4, "different values",
      "br i1 %c, label %m, label %m\nm:\n%v = phi i32 [ 1, %0 ], [ 2, %0 ]\nret i32 %v" },
    { "a branch to the entry", 3, "entry", "start:\nbr label %start" },
    { "a repeated case", 2, "already", "switch i32 %x, label %m [ i32 1, label %m i32 1, label %m ]\nm:\nret i32 0" },
    { "a wrong result", 2, "returns i32", "ret i1 %c" },
    { "an impossible cast", 2, "cast", "%a = zext i32 %x to i8\nret i32 0" },
    { "a float operation on integers", 2, "floating", "%a = fadd i32 %x, %x\nret i32 %a" },
    { "a struct index out of range", 2, "indices", "%q = getelementptr { i8 }, ptr %p, i32 0, i32 1\nret i32 0" },
    { "a releasing load", 2, "release", "%a = load atomic i32, ptr %p release, align 4\nret i32 %a" },
    { "an unwind edge to a plain block", 2, "unwind",
      "%a = invoke i32 @g(i32 1) to label %ok unwind label %bad\nok:\nret i32 %a\nbad:\nret i32 0" },
  }
  for _, case in ipairs(cases) do
    it("refuses " .. case[1], function()
      local line, reason = refusal(case[4])
      assert.matches(case[3], reason)
      assert.equal(case[2], line)
    end)
  end

  it("refuses an invoke's result on its unwind edge", function()
    local line, reason = refusal("%a = invoke i32 @g(i32 1) to label %ok unwind label %pad\nok:\nret i32 %a\n"
      .. "pad:\n%e = landingpad ptr cleanup\nret i32 %a", "define i32 @f() personality ptr @g")
    assert.equal(7, line)
    assert.matches("dominate", reason)
  end)

  it("lets unreachable code refer to itself", function()
    assert.is_true(mp.parse "define void @f() {\nret void\ndead:\n%a = add i32 %a, 1\nbr label %dead\n}":verify())
  end)

  -- A block dominates another exactly when the other cannot be reached without it.
  it("agrees with plain reachability about dominance, on random graphs", function()
    math.randomseed(7)
    local seen = { [true] = 0, [false] = 0 }
    for _ = 1, 1500 do
      local count, targets = math.random(3, 14), {}
      for block = 1, count do
        targets[block] = { math.min(block + 1, count), math.random(2, count) }
        if math.random(4) == 1 then targets[block][1] = math.random(2, count) end
      end
      local definer, user = math.random(count), math.random(count)
      local reached, pending = {}, { 1 }
      while #pending > 0 do
        local block = table.remove(pending)
        if block ~= definer and not reached[block] then
          reached[block] = true
          table.move(targets[block], 1, 2, #pending + 1, pending)
        end
      end

      local lines = { "define void @f(i1 %c) {" }
      for block = 1, count do
        lines[#lines + 1] = ("b%d:%s%s br i1 %%c, label %%b%d, label %%b%d"):format(block,
          block == definer and " %v = freeze i1 %c" or "", block == user and " %u = freeze i1 %v" or "",
          table.unpack(targets[block]))
      end
      local text = table.concat(lines, "\n") .. "\n}"
      local dominates = not reached[user]
      assert.equal(dominates, (pcall(mp.parse, text)), text)
      seen[dominates] = seen[dominates] + 1
    end
    assert.is_true(seen[true] > 300 and seen[false] > 300)
  end)
end)
