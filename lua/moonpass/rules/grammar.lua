-- Parses rule text to a syntax tree, in which each node has a `tag` and its position `at`. Words are not told apart
-- here: whether one is an opcode, a flag, a type or a family's variable is for the checker to say.
local lpeg = require "lpeg"

local P, R, S, V = lpeg.P, lpeg.R, lpeg.S, lpeg.V
local C, Cc, Cf, Cg, Cp, Ct = lpeg.C, lpeg.Cc, lpeg.Cf, lpeg.Cg, lpeg.Cp, lpeg.Ct

-- A pattern is copied wherever it is used. The common ones become rules of the grammar, which is then quicker to make.
local shared = {}
local function share(name, pattern)
  shared[name] = pattern
  return V(name)
end

local comment = ";" * (1 - P "\n") ^ 0
local space = share("space", (S " \t\n" + comment) ^ 0)
local digits = R "09" ^ 1
local letter = R("az", "AZ") + "_"
local name_part = letter + R "09" + "."
local name = letter * name_part ^ 0

local function symbol(text) return text * space end
local function keyword(text) return text * -name_part * space end

-- For what is found where a habit from another language goes wrong.
local LOGIC = "; conditions are written with 'and', 'or' and 'not'"
local COMMENT = "; a comment starts with ';'"
local HINTS = { ["&"] = LOGIC, ["|"] = LOGIC, ["!"] = LOGIC, ["#"] = COMMENT, ["/"] = COMMENT,
  ["if"] = "; a guard comes before '=>'" }

local function refuse(what)
  return lpeg.Cmt(lpeg.Carg(1), function(text, at, source)
    local found = text:match("^[%%@]?[%w_.]+", at) or text:match("^=>", at) or text:match("^.[\128-\191]*", at)
    local place = found and at or text:match "^.*[^ \t\n]()" or 1
    found = found and ("'%s'%s"):format(found, HINTS[found] or "")
    source:fail(place, ("expected %s, found %s"):format(what, found or "the end of the text"))
  end)
end

local function expect(pattern, what) return pattern + refuse(what) end
local function closing(text) return expect(symbol(text), "'" .. text .. "'") end
local function node(tag, fields) return Ct(Cg(Cc(tag), "tag") * Cg(Cp(), "at") * fields) end
local function list(item, what) return Ct(item * (symbol "," * expect(item, what)) ^ 0) end

-- Builds a tree as soon as it is matched, since LPeg can put off only so many nested captures.
local function at_once(pattern) return lpeg.Cmt(pattern, function(_, at, tree) return at, tree end) end

local function enclosed(item, what)
  return symbol "(" * at_once(list(item, what) + Ct "") * expect(symbol ")", "',' or ')'")
end

local reserved = P(false)
for word in ("rule define family pragma for in if let to and or not"):gmatch "%a+" do
  reserved = reserved + word * -name_part
end

local signed_operator = S "us" * (P "<=" + ">=" + ">>" + S "<>/%")
local plain_name = share("plain_name", -reserved * -signed_operator * name)
local word = share("word", node("word", Cg(plain_name, "name")) * space)
local any_word = node("word", Cg(P "@" ^ -1 * name, "name")) * space
local local_name = "%" * name_part ^ 1
local value = node("local", Cg(local_name, "name")) * space
local assigns = share("assigns", local_name * space * "=" * -S "=>")

local exponent = S "eE" * S "+-" ^ -1 * digits
local float = node("float", Cg(P "-" ^ -1 * (digits * ("." * digits ^ -1 * exponent ^ -1 + exponent) + "inf"), "text"))
local integer = node("integer", Cg(P "-" ^ -1 * ("0x" * R("09", "af", "AF") ^ 1 + digits), "text"))
local number = share("number", (float + integer) * -name_part * space)

local vector_start = "<" * space * digits * space * keyword "x"
local vector_type = share("vector_type", #vector_start * node("vector", symbol "<" * Cg(digits, "lanes") * space
  * keyword "x" * Cg(expect(word, "a type"), "element") * closing ">"))
local type_name = vector_type + word
local concrete_type = vector_start * name * space * ">"
  + ("i" * digits + "half" + "bfloat" + "float" + "double" + "fp128" + "ptr") * -name_part

-- A minus sign starts an operand only if it touches it: "sub -1, %x" is an instruction and "C - 1" is not.
local operand_start = share("operand_start",
  -assigns * (S "%({~@" + R "09" + "-" * (name_part + "(") + vector_start + plain_name))
local gap = #S " \t\n;" * space
local head = plain_name + (P "and" + "or") * -name_part + "@" * name

local function binary(left, at, operator, right)
  return { tag = "binary", at = at, operator = operator, left, right }
end

local function chain(operator, operand)
  return Cf(operand * Cg(Cp() * C(operator) * space * expect(operand, "an expression")) ^ 0, binary)
end

local function prefixed(operator, operand)
  return node("unary", Cg(operator, "operator") * space * expect(operand, "an expression"))
end

local function with_choice(condition, at, if_true, if_false)
  return at and { tag = "choice", at = at, condition, if_true, if_false } or condition
end

local function with_members(subject, at, members)
  return at and { tag = "in", at = at, subject = subject, members = members } or subject
end

local function with_span(at, tree, stop)
  tree.from, tree.stop = at, stop
  return tree
end

local function assignment(body, what)
  return #assigns * node("assignment", Cg(local_name, "name") * space * symbol "=" * Cg(expect(body, what), "body"))
end

local expression = expect(V "expression", "an expression")
local arguments = Cg(enclosed(V "expression", "an expression"), "arguments")
local member = number + any_word
local variables = enclosed(word, "a variable") + Ct(word)
local members = list(enclosed(member, "a word or a number") + Ct(member), "another member of the family")

local rules = {
  item = expect(V "rule" + V "define" + V "family" + V "pragma", "'rule'"),
  pattern = node("rule", V "families" * symbol ":" ^ -1 * V "left") * expect(P(-1), "the end of the pattern"),

  pragma = node("pragma", keyword "pragma" * Cg(expect(list(word, "a pragma"), "a pragma"), "words")),
  family = node("family", keyword "family" * Cg(expect(word, "the family's name"), "name") * closing "="
    * Cg(expect(members, "the family's members"), "members")),
  define = node("define", keyword "define" * V "definition"),
  definition = Cg(expect(node("word", Cg(plain_name, "name")), "a name"), "name") * space
    * Cg(enclosed(word + value, "a parameter") + Ct "", "parameters") * closing "=" * Cg(expression, "body"),
  rule = node("rule", keyword "rule" * Cg(expect((name_part + "-") ^ 1, "the rule's name"), "name") * space
    * V "families" * closing ":" * V "left" * expect(symbol "=>", "'=>'")
    * Cg(expect(Ct(V "result" ^ 1) + Ct(V "outcome"), "a result"), "right")
    * Cg(Cp(), "stop")),

  families = Cg(Ct(node("for", keyword "for" * Cg(expect(variables, "a variable"), "variables")
    * expect(keyword "in", "'in'") * Cg(expect(members, "the family's members"), "members")) ^ 0), "families"),
  left = Cg(expect(V "assignments" + Ct(V "instruction" + V "parenthesized"), "an instruction to match"), "left")
    * Cg(Ct((V "let" + node("if", keyword "if" * Cg(expression, "body"))) ^ 0), "clauses"),
  let = node("let", keyword "let" * Cg(expect(word, "a name"), "name") * closing "=" * Cg(expression, "body")),
  assignments = Ct(V "assignment" ^ 1),
  assignment = assignment(V "instruction", "an instruction"),
  result = assignment(V "outcome", "a result"),
  outcome = #(concrete_type * gap * operand_start) * V "typed_operand" + V "instruction" + V "pair" + V "expression",

  starts_instruction = head * (gap * operand_start + "(" * space * V "starts_instruction")
    + keyword "not" * (S "%(" + "one_use"),
  instruction = #V "starts_instruction" * (Cp() * node("instruction", V "call" + V "operation") * Cp() / with_span),
  call = keyword "call" * Cg(Ct((-(name * space * "(") * V "modifier") ^ 0), "modifiers")
    * Cg(expect(any_word, "an intrinsic such as @llvm.smax"), "head") * Cg(Cc(true), "is_call")
    * Cg(expect(enclosed(V "typed_operand", "an operand"), "'('"), "operands") * V "to",
  operation = Cg(any_word, "head") * Cg(Ct(V "modifier" ^ 0), "modifiers")
    * Cg(expect(list(V "typed_operand", "an operand"), "an operand"), "operands") * V "to",
  to = (keyword "to" * Cg(expect(type_name, "a type"), "to")) ^ -1,
  -- Parsing a call to see what follows it would double the work with each level of nesting.
  skipped = "(" * (comment + V "skipped" + (1 - S "()")) ^ 0 * ")",
  -- A flag, a predicate or a type. A computed predicate is written like a call.
  modifier = vector_type + #(plain_name * V "skipped" * space * operand_start) * V "application"
    + node("word", -keyword "call" * Cg(plain_name, "name")
    * (#S "?[" + #(gap * operand_start)) * Cg("?" * Cc(true), "is_optional") ^ -1
    * (symbol "[" * Cg(expression, "condition") * closing "]") ^ -1) * space,
  typed_operand = -keyword "call"
    * node("typed", Cg(#(vector_start + plain_name * gap * operand_start) * type_name, "type")
    * Cg(expect(V "operand", "an operand"), "operand")) + V "operand",
  operand = V "pair" + -assigns * value + #keyword "call" * V "instruction"
    + #(symbol "(" * (assigns + V "starts_instruction")) * V "parenthesized" + V "union",
  pair = node("instruction", symbol "{" * Cg(Cc { tag = "word", name = "pair" }, "head") * Cg(Ct "", "modifiers")
    * Cg(expect(list(V "typed_operand", "an operand"), "an operand"), "operands") * closing "}"),

  expression = V "disjunction" * (Cp() * symbol "?" * expression * closing ":" * expression) ^ -1 / with_choice,
  disjunction = Cp() * chain("or" * -name_part, V "conjunction") * Cp() / with_span,
  conjunction = chain("and" * -name_part, Cp() * V "negation" * Cp() / with_span),
  negation = prefixed("not" * -name_part, V "negation") + V "membership",
  membership = V "comparison" * (Cp() * keyword "in" * expect(enclosed(V "expression", "an expression"), "'('")) ^ -1
    / with_members,
  comparison = chain(P "==" + "!=" + S "us" ^ -1 * S "<>" * -S "<>" * P "=" ^ -1, V "union"),
  union = chain(P "|", chain(P "^", V "intersection")),
  intersection = chain(P "&", V "shift"),
  shift = chain(P "<<" + S "us" ^ -1 * ">>", V "sum"),
  sum = chain(S "+-" - "->", V "product"),
  product = chain(S "*/" + S "us" * S "/%" + "%" * -name_part, V "unary"),
  unary = number + prefixed(S "-~", V "unary") + V "application" + word + -assigns * value + V "parenthesized",
  application = node("application", Cg(plain_name, "name") * #P "(" * arguments),
  parenthesized = symbol "(" * at_once(V "assignment" + V "instruction" + expression) * closing ")",
}

-- One grammar serves all three entries, since making it is most of the cost of loading a small file.
rules[1] = "entry"
rules.entry = lpeg.Cmt(lpeg.Carg(2), function(_, _, entry) return entry == "file" end) * V "item"
  + lpeg.Cmt(lpeg.Carg(2), function(_, _, entry) return entry == "pattern" end) * V "pattern"
  + node("define", V "definition")
for key, pattern in pairs(shared) do
  rules[key] = pattern
end
local language = P(rules) * Cp()

local MAX_NESTING, MAX_ITEM_TOKENS = 64, 1 << 18
local STARTS_ITEM = { rule = true, define = true, family = true, pragma = true }

local grammar = {}

-- `code` is the text with blanks for comments.
local function check_nesting(source, code)
  local depth = 0
  for at, bracket in code:gmatch "()([()])" do
    depth = math.max(0, depth + (bracket == "(" and 1 or -1))
    if depth > MAX_NESTING then source:fail(at, ("more than %d parentheses are open"):format(MAX_NESTING)) end
  end
end

-- A tree takes hundreds of bytes for each word and sign, so a huge rule is refused before it is parsed.
local function check_lengths(source, code)
  local start, length = 1, 0
  for at, text, signs in code:gmatch "()([%w_.%%@]*)([^%w_.%%@%s]*)%s*" do
    if STARTS_ITEM[text] then start, length = at, 0 end
    length = length + math.min(#text, 1) + #signs
    if length > MAX_ITEM_TOKENS then
      source:fail(start, ("this is longer than the limit of %d words and signs"):format(MAX_ITEM_TOKENS))
    end
  end
end

-- One tree, and where the next starts. What is not a diagnosed error is one of LPeg's stacks running out.
local function parse_one(source, entry, at)
  local parsed, tree, stop = pcall(language.match, language, source.text, at, source, entry)
  if parsed then return tree, stop end
  if tree:sub(1, #source.name + 1) == source.name .. ":" or tree:find "memory" then error(tree, 0) end
  source:fail(at, ("this nests operators or brackets deeper than the limit of %d"):format(MAX_NESTING))
end

---Parses a whole source, or raises.
---@param source moonpass.rules.Source
---@param entry "file"|"pattern"|"definition" A list of items, a rule's left side, or what follows `define`.
---@return table
function grammar.parse(source, entry)
  local code = source.text:gsub(";[^\n]*", function(skipped) return (" "):rep(#skipped) end)
  check_nesting(source, code)
  if #code > MAX_ITEM_TOKENS then check_lengths(source, code) end
  lpeg.setmaxstack(MAX_NESTING * 200)
  local items, at = {}, shared.space:match(source.text)
  if entry ~= "file" then return (parse_one(source, entry, at)) end
  while at <= #source.text do items[#items + 1], at = parse_one(source, entry, at) end
  return items
end

return grammar
