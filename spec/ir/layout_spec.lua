local ir = require "spec.support.ir"
local shell = require "spec.support.shell"

local LAYOUTS = {
  "",
  "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
  "e-m:e-p:32:32-f64:32:64-f80:32-n8:16:32-S128",
  "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
  "e-p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8-a:32",
}
local SCALARS = { "i1", "i8", "i16", "i24", "i32", "i64", "i65", "i128", "half", "float", "double", "x86_fp80", "ptr" }

local function random_type(depth)
  local choice = depth == 0 and 1 or math.random(5)
  if choice == 1 then return SCALARS[math.random(#SCALARS)] end
  if choice == 2 then return ("<%d x %s>"):format(math.random(5), random_type(0)) end
  if choice == 3 then return ("[%d x %s]"):format(math.random(0, 3), random_type(depth - 1)) end
  local members = {}
  for index = 1, math.random(0, 4) do
    members[index] = random_type(depth - 1)
  end
  return (math.random(4) == 1 and "<{ %s }>" or "{ %s }"):format(table.concat(members, ", "))
end

describe("the data layout", function()
  for _, layout in ipairs(LAYOUTS) do
    it(("gives LLVM's sizes and offsets under %q"):format(layout), function()
      math.randomseed(3)
      local lines = { ('target datalayout = "%s"'):format(layout) }
      for index = 1, 150 do
        lines[index + 1] = ([[
          define i16 @f%d() {
            %%end = getelementptr { i8, %s, %s }, ptr null, i32 1, i32 2
            %%offset = ptrtoint ptr %%end to i16
            ret i16 %%offset
          }]]):format(index, random_type(3), random_type(2))
      end
      local text = table.concat(lines, "\n")
      local expected = shell.output({ "opt-22", "-S", "-passes=instcombine" }, text)
      assert.equal(150, ir.count(expected, "ret i16 %-?%d"))
      assert.equal(ir.through_llvm(expected), ir.through_llvm((ir.optimize("instcombine", text))))
    end)
  end
end)
