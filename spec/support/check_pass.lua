-- Running one pipeline on a snippet of IR and reading the result.
local assert = require "luassert"
local ir = require "spec.support.ir"

local DECLARATIONS = {
  effect = "declare void @effect(i32)",
  escape = "declare void @escape(ptr)",
  personality = "declare i32 @personality(...)",
  ["llvm.memcpy.p0.p0.i64"] = "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)",
  ["llvm.memset.p0.i64"] = "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)",
  ["llvm.lifetime.start.p0"] = "declare void @llvm.lifetime.start.p0(ptr)",
  ["llvm.lifetime.end.p0"] = "declare void @llvm.lifetime.end.p0(ptr)",
}

local function completed(text)
  local lines = {}
  for name, declaration in pairs(DECLARATIONS) do
    if text:find("@" .. name, 1, true) then
      lines[#lines + 1] = declaration
    end
  end
  table.sort(lines)
  return text .. "\n" .. table.concat(lines, "\n")
end

local Result = {}
Result.__index = Result

-- Each of these takes plain text, looks in @f unless `of` chose another function, and returns the result again.
function Result:has(wanted)
  assert(self.body:find(wanted, 1, true), ("no '%s' in:\n%s"):format(wanted, self.body))
  return self
end

function Result:lacks(unwanted)
  assert(not self.body:find(unwanted, 1, true), ("'%s' in:\n%s"):format(unwanted, self.body))
  return self
end

function Result:counts(wanted, count)
  assert.are.equal(count, ir.count(self.body, (wanted:gsub("%p", "%%%0"))), self.body)
  return self
end

function Result:is(lines)
  assert.are.equal(table.concat(lines, "\n"), self.body)
  return self
end

function Result:is_unchanged()
  assert.are.equal(ir.optimize("", self.input), self.text)
  return self
end

-- Looks at another function, or with no name at the whole module.
function Result:of(name)
  local body = name and ir.body(self.text, name) or self.text
  return setmetatable({ input = self.input, text = self.text, body = body }, Result)
end

-- Looks at one block of the function.
function Result:block(label)
  local rest = assert(("\n" .. self.body):match("\n" .. label:gsub("%p", "%%%0") .. ":\n(.*)"), self.body)
  return setmetatable({ input = self.input, text = self.text, body = rest:match "^(.-)\n%S+:\n" or rest }, Result)
end

function Result:is_valid_for_llvm()
  ir.through_llvm(self.text)
  return self
end

-- Optimizes a module that has a function @f, after declaring the usual helpers that it calls.
return function(passes, text)
  local input = completed(text)
  return setmetatable({ input = input, text = ir.optimize(passes, input) }, Result):of "f"
end
