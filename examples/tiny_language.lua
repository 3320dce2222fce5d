-- A front end for a tiny language, which builds SSA form directly: no alloca, load or store.
--
--   lua5.4 examples/tiny_language.lua [SOURCE]     prints the IR of a file, or of the sample below
local lpeg = require "lpeg"
local mp = require "moonpass"

local SAMPLE = [[
fn gcd(a, b) {
  while b > 0 { t = b; b = a % b; a = t; }
  return a;
}
fn collatz(n) {
  steps = 0;
  while n > 1 {
    if n % 2 == 0 { n = n / 2; } else { n = 3 * n + 1; }
    steps = steps + 1;
  }
  return steps;
}
]]

local function grammar()
  local P, V, C, Cc, Ct = lpeg.P, lpeg.V, lpeg.C, lpeg.Cc, lpeg.Ct
  local space, letter = lpeg.S " \t\r\n" ^ 0, lpeg.R("az", "AZ", "__")
  local name = C(letter * (letter + lpeg.R "09") ^ 0) * space
  local function word(text) return P(text) * -letter * space end
  local function mark(text) return P(text) * space end
  local function chain(operand, operator)
    return lpeg.Cf(operand * lpeg.Cg(C(operator) * space * operand) ^ 0, function(left, sign, right)
      return { sign, left, right }
    end)
  end
  return P {
    space * Ct(V "definition" ^ 0) * lpeg.Cp(),
    definition = Ct(word "fn" * name * mark "(" * Ct((name * mark "," ^ -1) ^ 0) * mark ")" * V "body"),
    body = mark "{" * Ct(V "statement" ^ 0) * mark "}",
    statement = Ct(Cc "loop" * word "while" * V "test" * V "body"
      + Cc "choose" * word "if" * V "test" * V "body" * (word "else" * V "body") ^ -1
      + Cc "leave" * word "return" * V "sum" * mark ";"
      + Cc "assign" * name * mark "=" * V "sum" * mark ";"),
    test = V "sum" * C(P "==" + "!=" + lpeg.S "<>") * space * V "sum" / function(left, sign, right)
      return { sign, left, right }
    end,
    sum = chain(V "product", lpeg.S "+-"),
    product = chain(V "atom", lpeg.S "*/%"),
    atom = lpeg.R "09" ^ 1 / tonumber * space + name + mark "(" * V "sum" * mark ")",
  }
end

local OPCODES = { ["+"] = "add", ["-"] = "sub", ["*"] = "mul", ["/"] = "sdiv", ["%"] = "srem" }
local PREDICATES = { ["=="] = "eq", ["!="] = "ne", ["<"] = "slt", [">"] = "sgt" }

local function compile(m, name, parameters, body)
  local types = {}
  for index in ipairs(parameters) do
    types[index] = "i64"
  end
  local f = m:define(name, "i64", types)
  local block = f:add_block "entry"
  local variables, stand_ins = {}, {}

  local function variable(key)
    variables[key] = variables[key] or mp.ssa_updater(f, "i64", key)
    return variables[key]
  end

  -- What reaches a block is not known while a loop around it is unfinished, so a stand-in waits for it.
  local function read(key)
    if variable(key):has_value(block) then
      return variable(key):value_at_end(block)
    end
    local stand_in = mp.builder(block):freeze(m:constant("i64", 0))
    stand_ins[#stand_ins + 1] = { inst = stand_in, variable = variable(key) }
    return stand_in
  end

  local function evaluate(node)
    if type(node) ~= "table" then
      return type(node) == "string" and read(node) or m:constant("i64", node)
    end
    local sign, left, right, at = node[1], evaluate(node[2]), evaluate(node[3]), mp.builder(block)
    return PREDICATES[sign] and at:icmp(PREDICATES[sign], left, right) or at[OPCODES[sign]](at, left, right)
  end

  local statements = {}

  local function run(list, first, next_block)
    block = first
    for _, statement in ipairs(list) do
      statements[statement[1]](table.unpack(statement, 2))
    end
    mp.builder(block):br(next_block)
    block = next_block
  end

  function statements.assign(key, node)
    variable(key):define(block, evaluate(node))
  end

  function statements.leave(node)
    mp.builder(block):ret(evaluate(node))
    block = f:add_block "unreachable"
  end

  function statements.choose(test, if_true, if_false)
    local yes, no, join = f:add_block "then", f:add_block "else", f:add_block "join"
    mp.builder(block):cond_br(evaluate(test), yes, no)
    run(if_true, yes, join)
    run(if_false or {}, no, join)
  end

  function statements.loop(test, list)
    local head, inside, done = f:add_block "head", f:add_block "body", f:add_block "done"
    run({}, block, head)
    mp.builder(head):cond_br(evaluate(test), inside, done)
    run(list, inside, head)
    block = done
  end

  for index, key in ipairs(parameters) do
    f.args[index].name = key
    variable(key):define(block, f.args[index])
  end
  local finish = f:add_block "end"
  run(body, block, finish)
  mp.builder(finish):ret(0)

  -- A stand-in may itself define a variable, as in "t = b". The updaters follow its replacement.
  for _, stand_in in ipairs(stand_ins) do
    stand_in.inst:replace_with(stand_in.variable:value_at_start(stand_in.inst.block))
    stand_in.inst:erase()
  end
end

local source = arg[1] and assert(io.open(arg[1])):read "a" or SAMPLE
local definitions, position = grammar():match(source)
if position <= #source then
  error(("cannot read the function on line %d"):format(select(2, source:sub(1, position):gsub("\n", "")) + 1), 0)
end

local m = mp.module "tiny"
for _, definition in ipairs(definitions) do
  compile(m, table.unpack(definition))
end
assert(m:verify())
io.write(tostring(m))
