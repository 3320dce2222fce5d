local mp = require "moonpass"

-- Braces at the ends of lines that open no body, and bodies and metadata that are laid out oddly.
local PIECES = {
  "define i8 @f#(i8 %x) {\n  ret i8 %x\n}\n",
  "define i8 @f#(i8 %x) { ret i8 %x }\n",
  "; not a body {\ndefine void @f#() {\r\n  ret void ; }\r\n}\r\n",
  "@g# = global {\n  i8, i8\n} {\n  i8 1, i8 2\n}\n",
  "define {\n  i8\n} @f#() {\n  ret {\n  i8\n} zeroinitializer\n}\n",
  "define ptr @f#() {\n  br label %next\nnext:\n  ret ptr blockaddress(@f#, %next)\n}\n",
  "define void @\"f# } {\"() {\n  /* }\n} */ ret void\n}\n",
  "!# = !{!\"(\", !\"}\"}\n!1000# = !DIExpression(\n)\n",
  "!#=distinct!{ ; }\n} !1000# = !{!#}\n",
  "/*\n!# = !{\n} */\n",
}

local function module_text(seed, last)
  math.randomseed(seed)
  local parts = {}
  for index = 1, 6000 do
    local piece = PIECES[math.random(#PIECES)]:gsub("#", index)
    -- The scout keeps only so many sightings for a text's length.
    parts[index] = piece .. ";" .. ("-"):rep(100) .. "\n"
  end
  return table.concat(parts) .. last
end

local function outcome(text, jobs)
  local is_read, result = pcall(mp.parse, text, "in.ll", { jobs = jobs })
  return tostring(result), is_read
end

describe("the first pass over a module, with a thread ahead of it", function()
  it("finds the same bodies and nodes", function()
    local text = module_text(1, "")
    local alone, is_read = outcome(text, 1)
    assert.is_true(is_read, alone)
    assert.is_true(alone == outcome(text, 2))
  end)

  it("blames the same place for what is never closed", function()
    for seed, last in ipairs {
      "define void @last() {\n  ret void\n",
      "!0 = !{!\"}\"\n",
      "define void @stray() {\n  call void @\"f()\n  ret void ; \"\n}\n@s = global [1 x i8] c\"a\n",
    } do
      local text = module_text(seed, last)
      local alone = outcome(text, 1)
      assert.matches("^in%.ll:%d+:%d+: error: this '.' is never closed", alone)
      assert.equal(alone, (outcome(text, 2)))
    end
  end)
end)
