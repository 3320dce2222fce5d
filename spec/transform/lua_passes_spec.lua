local check = require "spec.support.check_pass"
local mp = require "moonpass"

describe("lower-expect", function()
  local function expecting(test)
    return check("lower-expect", [[
      declare i64 @llvm.expect.i64(i64, i64)
      define i32 @f(i64 %x) {
        %e = call i64 @llvm.expect.i64(i64 %x, i64 5)
        ]] .. test .. [[

      a:
        ret i32 1
      b:
        ret i32 2
      }]]):lacks "call"
  end

  it("weighs the way that the expected value takes", function()
    expecting "%c = icmp eq i64 %e, 5\nbr i1 %c, label %a, label %b":has "i32 2000, i32 1}"
    expecting "%c = icmp ne i64 %e, 5\nbr i1 %c, label %a, label %b":has "i32 1, i32 2000}"
    expecting "%c = icmp ne i64 %e, 0\nbr i1 %c, label %a, label %b":has "i32 2000, i32 1}"
    expecting "switch i64 %e, label %a [ i64 4, label %b  i64 5, label %b ]":has "i32 1, i32 1, i32 2000}"
  end)

  it("guesses nothing about other tests", function()
    expecting "%c = icmp ult i64 %e, 3\nbr i1 %c, label %a, label %b":has "icmp ult i64 %x, 3":lacks "prof"
  end)
end)

describe("lower-is-constant", function()
  it("says yes of a number and no of anything else", function()
    local text = "declare i1 @llvm.is.constant.i32(i32)\n"
      .. "define i1 @f(i32 %%x) { %%r = call i1 @llvm.is.constant.i32(i32 %s)\n ret i1 %%r }"
    check("lower-is-constant", text:format "7"):is { "ret i1 true" }
    check("lower-is-constant", text:format "%x"):is { "ret i1 false" }
  end)

  it("leaves what only looks like the question", function()
    check("lower-is-constant", [[
      declare i8 @llvm.is.constant.i32(i32)
      define i8 @f(ptr %p) {
        %r = call i8 @llvm.is.constant.i32(i32 7)
        ret i8 %r
      }]]):is_unchanged()
  end)
end)

describe("switch-tables", function()
  local function choosing(last_case, last_value, attributes)
    return ([[
      define i32 @f(i8 %%x, i32 %%y) %s {
      entry:
        switch i8 %%x, label %%join [ i8 -2, label %%a  i8 -1, label %%b  i8 1, label %%a  i8 %d, label %%c ]
      a:
        br label %%join
      b:
        br label %%join
      c:
        br label %%join
      join:
        %%r = phi i32 [ 9, %%entry ], [ 10, %%a ], [ 20, %%b ], [ %s, %%c ]
        ret i32 %%r
      }]]):format(attributes or "", last_case, last_value)
  end

  it("gives every value the result that it had", function()
    local text = choosing(3, 30)
    local before = mp.parse(text):get "f"
    local after = mp.parse(check("switch-tables,simplifycfg", text):lacks "switch":is_valid_for_llvm().text):get "f"
    for x = -128, 127 do
      assert.are.equal(before:run(x, 0), after:run(x, 0))
    end
  end)

  it("leaves a sparse switch, one that chooses a variable, and one that must have no table", function()
    check("switch-tables", choosing(100, 30)):is_unchanged()
    check("switch-tables", choosing(3, "%y")):is_unchanged()
    check("switch-tables", choosing(3, 30, '"no-jump-tables"="true"')):is_unchanged()
  end)
end)
