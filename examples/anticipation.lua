-- Prints the sets that GVN-PRE works from, for a textbook graph, and then what it makes of that graph.
--   lua5.4 examples/anticipation.lua
local mp = require "moonpass"

-- Only "left" has a + b. After the phi, v + b is that same value on one path and a new one on the other.
local m = mp.parse [[
declare void @use(i32) nounwind willreturn

define i32 @textbook(i1 %c, i32 %a, i32 %b, i32 %d) {
entry:
  br i1 %c, label %left, label %right
left:
  %sum = add i32 %a, %b
  %product = mul i32 %sum, %d
  call void @use(i32 %product)
  br label %join
right:
  br label %join
join:
  %v = phi i32 [ %a, %left ], [ %d, %right ]
  %again = add i32 %b, %v
  %result = mul i32 %again, %d
  ret i32 %result
}
]]
local f = m:get "textbook"
local view = mp.value_numbers(f)

local function show(title, items, spell)
  local texts = {}
  for index, item in ipairs(items) do
    texts[index] = spell(item)
  end
  print(("  %-22s{ %s }"):format(title, table.concat(texts, "; ")))
end

local function leader(value)
  return ("v%d = %s"):format(view:number(value), value.ref)
end

local function expression(number)
  return ("v%d = %s"):format(number, view:describe(number))
end

for block in f:blocks() do
  print(block.name)
  show("temporaries", view:temporaries(block), leader)
  show("generated", view:generated(block), expression)
  show("anticipated at start", view:anticipated(block, "start"), expression)
  show("anticipated at end", view:anticipated(block, "end"), expression)
  show("available at end", view:available(block), leader)
end

mp.pipeline { mp.passes.gvn_pre { should_insert = function() return true end } }:run(m)
print()
print(f)
