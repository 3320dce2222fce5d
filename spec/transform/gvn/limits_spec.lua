-- The limits that keep the pass linear leave no full redundancy in long functions.
local ir = require "spec.support.ir"

-- `count` copies of `text`, with each one's number for "#" and the one before for "$".
local function repeated(text, count)
  local copies = {}
  for index = 1, count do
    copies[index] = text:gsub("[#$]", { ["#"] = index, ["$"] = index - 1 })
  end
  return table.concat(copies, "\n")
end

local function loads_left(step, tags)
  local text = ir.optimize("gvn", ([[
    define void @f(ptr noalias %%p, ptr %%q, i32 %%a) {
    %s
      ret void
    }
    !0 = !{!1, !1, i64 0}
    !1 = !{!"int", !{!"root"}, i64 0}]]):format(repeated(step .. "\n%v# = load i32, ptr %p" .. (tags or "")
    .. "\nstore i32 %v#, ptr %q", 1000)))
  return ir.count(text, "load")
end

describe("GVN on long functions", function()
  it("keeps one load of an address among a thousand other stores", function()
    assert.equal(1, loads_left "")
    assert.equal(1, loads_left("", ", !tbaa !0"))
  end)

  it("and among a thousand branches", function()
    assert.equal(1, loads_left [[
      %c# = icmp ult i32 %a, #
      br i1 %c#, label %write#, label %join#
    write#:
      store i32 #, ptr %q
      br label %join#
    join#:]])
  end)

  for places, address in pairs { elements = "getelementptr i16, ptr %p, i64 #", variables = "alloca i16" } do
    it("reads back a thousand " .. places, function()
      local text = ir.optimize("gvn", ("define i16 @f(ptr %%p) {\n%%sum0 = add i16 0, 0\n%s\n%s\nret i16 %%sum1000\n}")
        :format(repeated("%at# = " .. address .. "\nstore i16 #, ptr %at#", 1000),
          repeated("%v# = load i16, ptr %at#\n%sum# = xor i16 %sum$, %v#", 1000)))
      assert.matches("ret i16 1000", text, 1, true)
    end)
  end

  it("finds the one store among many that overlaps a load", function()
    for _, write in ipairs { "store i64 -1, ptr %before, align 1", "store i8 1, ptr %within", "store i8 1, ptr %q" } do
      assert.not_matches("ret i32 77", ir.optimize("gvn", ([[
        define i32 @f(ptr %%p, ptr %%q) {
          %%at = getelementptr i8, ptr %%p, i64 -10
          %%before = getelementptr i8, ptr %%p, i64 -17
          %%within = getelementptr i8, ptr %%p, i64 -7
          store i32 77, ptr %%at, align 1
          %s
          %s
          %%r = load i32, ptr %%at, align 1
          store i32 77, ptr %%at, align 1
          ret i32 %%r
        }]]):format(write, repeated("%at# = getelementptr i8, ptr %p, i64 #\nstore i8 0, ptr %at#", 100))))
    end
  end)

  it("follows a constant through a long chain of loops", function()
    local text = ir.optimize("gvn", ([[
      declare i1 @again()
      define i32 @f() {
      loop0:
        %%v0 = add i32 0, 1
        br label %%after0
      after0:
      %s
        ret i32 %%v30
      }]]):format(repeated([[
        br label %loop#
      loop#:
        %i# = phi i32 [ 1, %after$ ], [ %v#, %loop# ]
        %v# = mul i32 %i#, %v$
        %c# = call i1 @again()
        br i1 %c#, label %loop#, label %after#
      after#:]], 30)))
    assert.matches("ret i32 1", text, 1, true)
  end)
end)
