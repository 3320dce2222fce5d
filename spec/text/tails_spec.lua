-- What follows the head of a global is read in batches, on any thread.
local mp = require "moonpass"

local GROUP = [[
  $c@N = comdat any
  @a@N = global { ptr, [@N x i8] } { ptr getelementptr (i8, ptr @a@M, i64 @N), [@N x i8] zeroinitializer }, comdat($c@N)
  @b@N = constant i64 ptrtoint (ptr @alias@M to i64), section "s@N", partition "p@N", align 8, !note !{ptr @a@M, i32 @N}
  @label@N = global ptr blockaddress(@f@M, %1), code_model "large" "key"="@N"
  @alias@N = alias i8, ptr @f@M
  declare !note !@M void @d@N(i32) nounwind "key"="@M"
  define void @f@N(ptr %p) #0 align 4 prefix i32 @N personality ptr @d@M !note !@N {
    indirectbr ptr %p, [label %1]
  1:
    ret void
  }
  !@N = !{ptr @b@M, !@M}
]]

local function module_text()
  local COUNT, groups = 300, {}
  for number = 1, COUNT do
    groups[number] = GROUP:gsub("@([NM])", { N = number, M = COUNT + 1 - number })
  end
  return table.concat(groups) .. "attributes #0 = { cold }\n"
end

describe("the tails of globals", function()
  it("give the same module on any number of threads", function()
    local expected = tostring(mp.parse(module_text(), "m", { jobs = 1 }))
    assert.matches('@label7 = global ptr blockaddress(@f294, %1), code_model "large" "key"="7"', expected, 1, true)
    for jobs = 2, 5 do
      assert.is_true(expected == tostring(mp.parse(module_text(), "m", { jobs = jobs })))
    end
  end)

  it("blame the first fault in the text", function()
    local text = module_text():gsub("ptr @d(%d*0) !note", "ptr @missing%1 !note")
    for jobs = 1, 5 do
      assert.matches("^m:7:%d+: error: '@missing300' is not", select(2, pcall(mp.parse, text, "m", { jobs = jobs })))
    end
  end)
end)
