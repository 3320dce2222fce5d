local check = require "spec.support.check_pass"
local mp = require "moonpass"

local DEFAULTS = { flag = "nsw", extension = "sext", guard = "icmp slt i32 %start, %n", test = "slt" }

local function counters(words)
  local result = check("loop-counters,dce", (([[
    target datalayout = "n8:16:32:64"
    define i64 @f(i32 %start, i32 %n) {
    entry:
      %enters = GUARD
      br i1 %enters, label %loop, label %done
    loop:
      %i = phi i32 [ %start, %entry ], [ %next, %loop ]
      %sum = phi i64 [ 0, %entry ], [ %new, %loop ]
      %scaled = mul FLAG i32 %i, 3
      %wide = EXTENSION i32 %scaled to i64
      %new = add i64 %sum, %wide
      call void @effect(i32 %i)
      %next = add FLAG i32 %i, 1
      %more = icmp TEST i32 %next, %n
      br i1 %more, label %loop, label %done
    done:
      %r = phi i64 [ 0, %entry ], [ %new, %loop ]
      ret i64 %r
    }]]):gsub("%u%u+", function(key) return words[key:lower()] or DEFAULTS[key:lower()] end)))
  local comparison = mp.compare(mp.parse(result.input):get "f", mp.parse(result.text):get "f", { max_steps = 500 })
  assert.is_nil(comparison.mismatch)
  assert.is_true(comparison.compared > 10)
  return result
end

describe("loop-counters", function()
  it("widens a counter that cannot wrap, with what is computed from it", function()
    counters {}:lacks "phi i32":has "mul nsw i64":has "trunc nsw i64"
    counters { flag = "nuw", extension = "zext" }:lacks "phi i32":has "mul nuw i64"
  end)

  it("leaves one that may wrap in the way that matters", function()
    counters { flag = "" }:has "phi i32"
    counters { flag = "nuw" }:has "phi i32"
    counters { extension = "zext" }:has "phi i32"
  end)

  it("tests for equality only if the counter starts below its limit", function()
    counters {}:has "icmp ne i64"
    counters { guard = "icmp sle i32 %start, %n" }:has "icmp slt i64"
    counters { test = "ult" }:has "icmp ult i64"
  end)
end)
