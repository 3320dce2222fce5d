-- Edits of IR text that keep it valid, and give it the control flow that passes find hardest: unreachable code,
-- duplicate edges, edges that cannot be split, values that terminators define, and exception pads.
local text = require "spec.fuzz.text"

local pick, LOCAL = text.pick, text.LOCAL

-- In these templates $ stands for a fresh name, and a capital word for a part that the edit supplies.
local CATCH = "catchswitch within none [label %$c] unwind to caller\n$c:\n%$p = catchpad within %$s []\n"
local PADS = {
  "%$l = landingpad i8 cleanup\nbr label %$",
  "%$s = " .. CATCH .. "catchret from %$p to label %$",
}
local DEAD_ENDS = { "%$l = landingpad i8 cleanup\nresume i8 %$l", "%$l = cleanuppad within none []\nunreachable" }
local DETOURS = {
  "unreachable", "br label %$", "br i1 TRUTH, label %$, label %$",
  "br label %$l\n$l:\nbr i1 TRUTH, label %$l, label %$",
  "br i1 TRUTH, label %$l, label %$\n$l:\ncall void @effect()\nbr label %$", "indirectbr ptr @effect, [label %$]",
  "invoke void @effect() to label %$ unwind label %$u\n$u:\nPAD",
}
local BRANCHES = {
  "indirectbr ptr @effect, [FIRST, SECOND]", 'callbr void asm "", "!i"() to FIRST [SECOND]',
  "switch i1 CONDITION, SECOND [i1 true, FIRST]",
}

local function filled(template, name, parts)
  return "\n" .. template:gsub("%u%u+", parts):gsub("%$", name)
end

local function fresh_name() return "b" .. math.random(999) end

local function with_declarations(ir)
  if not ir:find "declare void @effect%(%)" then ir = ir .. "\ndeclare void @effect()" end
  return (ir:gsub("(define [^\n]*) {\n", function(head)
    return not head:find "personality" and head .. " personality ptr @effect {\n" or nil
  end))
end

-- Ends the block at `before` with some code, and goes on in a new one, from which the phis then take their values.
local function join(before, code, name, after)
  local label = before:match ".*\n%s*([%w_.]+):"
  local whole = before .. code .. "\n" .. name .. ":" .. after
  if label then whole = whole:gsub("%%" .. label:gsub("%.", "%%.") .. " *%]", "%%" .. name .. " ]") end
  return with_declarations(whole)
end

local function add_detour(ir)
  local before, line, after = text.split(ir, text.LINE)
  local name, truth = fresh_name(), pick(text.matches(ir, "i1 (" .. LOCAL .. ")")) or "undef"
  return before and join(before, filled(pick(DETOURS), name, { TRUTH = truth, PAD = pick(PADS) }), name, line .. after)
end

local function invoke_instead(ir)
  local before, line, after = text.split(ir, "\n[^\n]*call [^\n]*%)")
  local name, pad = fresh_name(), pick(DEAD_ENDS)
  local code = line and line:gsub("call", "invoke", 1) .. filled("to label %$ unwind label %$u\n$u:\n" .. pad, name, {})
  return before and join(before, code, name, after)
end

local function branch_otherwise(ir)
  local edited = text.replace_one(ir, "\n%s*br i1 [^\n]*", function(line)
    local condition, first, second = line:match "i1 (.-), (label .-), (label [^,]*)"
    return first and filled(pick(BRANCHES), "", { CONDITION = condition, FIRST = first, SECOND = second })
  end)
  return edited and with_declarations(edited)
end

-- Every plain branch to a block unwinds to it instead, so that its phis stand before a pad.
local function unwind_instead(ir)
  local target = pick(text.matches(ir, "br label %%([%w_]+)"))
  local name = fresh_name()
  ir = target and ir:gsub("br label %%" .. target .. "%f[^%w_.]",
    ("invoke void @effect() to label %%%%%se unwind label %%%%%s"):format(name, target))
  local stop = ir and ir:match("\n%s*" .. target .. ":[^\n]*()")
  if not stop then return nil end
  while ir:find("^\n[^\n]*= phi ", stop) do stop = ir:match("^\n[^\n]*()", stop) end
  local after = ir:sub(stop):gsub("\n%s*}", ("\n%se:\nunreachable\n}"):format(name), 1)
  return join(ir:sub(1, stop - 1), filled(pick(PADS), name, {}), name, after)
end

return { add_detour, invoke_instead, branch_otherwise, unwind_instead }
