local core = require "moonpass.core"
local mp = require "moonpass"
local rules = require "spec.support.rules"

local PARAMETERS = "i8 %x, i8 %y, i1 %c, <2 x i8> %v, float %f, i200 %w"

local function rewrite(text, lines)
  return (rules.rewrite(text, rules.module(PARAMETERS, lines)))
end

-- The rules here need not be right: they show what the engine makes.
describe("a result", function()
  it("keeps a marked flag only if every marked instruction had it", function()
    local rule = "rule r: mul nsw? nuw? (sub nsw? nuw? %a, %b), %b => add nsw? nuw? %a, %b"
    assert.equal("add nsw i8 %x, %y", rewrite(rule, "%t = sub nsw i8 %x, %y; %r = mul nuw nsw i8 %t, %y"))
  end)

  it("sets a flag on a condition", function()
    local rule = "rule r: mul %a, C => sdiv exact[C u< 9] %a, C"
    assert.equal("sdiv exact i8 %x, 7", rewrite(rule, "%r = mul i8 %x, 7"))
    assert.equal("sdiv i8 %x, 11", rewrite(rule, "%r = mul i8 %x, 11"))
  end)

  it("carries fast-math flags", function()
    assert.equal("frem nnan arcp float %f, 6.000000e+00",
      rewrite("rule r: fmul fast? %a, C => frem fast? %a, (C + C)", "%r = fmul nnan arcp float %f, 3.0"))
  end)

  it("declares the intrinsic that it calls", function()
    assert.equal("call <2 x i8> @llvm.ctlz.v2i8(<2 x i8> %v, i1 true)",
      rewrite("rule r: mul %a, 3 => call @llvm.ctlz(%a, true)", "%r = mul <2 x i8> %v, splat (i8 3)"))
  end)

  for result, made in pairs {
    ["%r = %a"] = "i8 %x", ["%r = C + 1"] = "i8 8", ["i8 5"] = "i8 5", ["%r = i8 %a"] = "i8 %x",
    ["sdiv C - 1, %a"] = "sdiv i8 6, %x", ["%r = sdiv %a, C*2 | 1"] = "sdiv i8 %x, 15",
  } do
    it("may be written " .. result, function()
      assert.equal(made, rewrite("rule r: %r = mul %a, C => " .. result, "%r = mul i8 %x, 7"))
    end)
  end

  it("has literals at any width", function()
    assert.equal("i200 -1", rewrite("rule r: mul %a, %a => -1", "%r = mul i200 %w, %w"))
  end)

  it("computes each lane under the pragma", function()
    local rule, lines = "rule r: mul %a, C if C u< 9 => sdiv %a, (C + 2)", "%r = mul <2 x i8> %v, <i8 3, i8 5>"
    assert.is_nil(rewrite(rule, lines))
    assert.equal("sdiv <2 x i8> %v, <i8 5, i8 7>", rewrite("pragma per_lane " .. rule, lines))
    assert.is_nil(rewrite("pragma per_lane " .. rule, "%r = mul <2 x i8> %v, <i8 3, i8 11>"))
  end)

  it("does not reuse an instruction whose poison lane it has overlooked", function()
    local lines = "%t = mul <2 x i8> %v, <i8 3, i8 poison>; %r = select i1 %c, <2 x i8> %v, <2 x i8> %t"
    local root = rules.root(PARAMETERS, lines)
    assert.is_nil(mp.rules.parse "rule r: select %c, %a, (mul %a, 3) => %a":why_not("r", root))
    assert.is_string(mp.rules.parse "rule r: select %c, %a, (%t = mul %a, 3) => %t":why_not("r", root))
  end)

  it("does not grow the code under the pragma", function()
    local set = mp.rules.parse "pragma no_growth  rule r: sdiv (mul %a, %b), %c => udiv (sub %a, %b), %b"
    assert.is_nil(set:why_not("r", rules.root(PARAMETERS, "%t = mul i8 %x, %y; %r = sdiv i8 %t, %t")))
    assert.equal("it would make more instructions than it leaves dead",
      set:why_not("r", rules.root(PARAMETERS, "%t = mul i8 %x, %y; %r = sdiv i8 %t, 3; %u = add i8 %t, 1")))
  end)

  it("has nothing that the module's LLVM lacks", function()
    local function in_llvm_15(rule)
      local module = rules.module(PARAMETERS, "%r = mul i8 %x, %y")
      module.llvm_version = 15
      return (rules.rewrite(rule, module))
    end
    assert.equal("or i8 %x, %y", in_llvm_15 "rule r: mul %a, %b => or disjoint %a, %b")
    assert.is_nil(in_llvm_15 "rule r: mul %a, %b => scmp %a, %b")
  end)

  it("is not made if it would be the instruction again", function()
    assert.is_nil(rewrite("rule r: sdiv %a, %b => sdiv %a, %b", "%r = sdiv i8 %x, %y"))
  end)

  it("ends in an error that names rules that undo each other", function()
    local _, message = pcall(rewrite, "rule there: sdiv %a, %b => srem %a, %b  rule back: srem %a, %b => sdiv %a, %b",
      "%r = sdiv i8 %x, %y")
    assert.matches("there", message)
    assert.matches("back", message)
  end)
end)

describe("the index", function()
  it("finds a rule among many that differ in a literal", function()
    local lines = {}
    for number = 2, 255 do
      lines[#lines + 1] = ("rule r%d: sdiv (sdiv %%a, %d), %%b => srem %%b, %d"):format(number, number, number)
    end
    local set = mp.rules.parse(table.concat(lines, "\n"))
    assert.equal("srem i8 %y, 77", rewrite(set, "%t = sdiv i8 %x, 77; %r = sdiv i8 %t, %y"))
    assert.equal("srem i8 %y, -56", rewrite(set, "%t = sdiv i8 %x, -56; %r = sdiv i8 %t, %y"))
    assert.equal("srem i200 %w, 9", rewrite(set, "%t = sdiv i200 %w, 9; %r = sdiv i200 %t, %w"))
    assert.is_nil(rewrite(set, "%z = sext i8 %x to i16; %t = sdiv i16 %z, -56; %r = sdiv i16 %t, %z"))
  end)
end)

describe("Lua in a rule", function()
  local function with(text, functions)
    return rewrite(mp.rules.parse("rule r: " .. text, { lua = functions }), "%r = mul i8 %x, -3")
  end

  it("guards, and is given values, constants, types and predicates", function()
    local given
    assert.is_nil(with("mul T %a, C if lua.p(%a, C, T, ult, C s< 0) => %a", { p = function(...) given = { ... } end }))
    assert.same({ "x", -3, "i8", "ult", true }, { given[1].name, given[2], tostring(given[3]), given[4], given[5] })
    assert.equal("i8 %x", with("mul %a, C if lua.p() => %a", { p = function() return true end }))
  end)

  it("computes a constant, which wraps, or declines", function()
    local rule = "mul %a, C let K = lua.k(C) => sdiv %a, K"
    assert.equal("sdiv i8 %x, 7", with(rule, { k = function(c) return c + 266 end }))
    assert.is_nil(with(rule, { k = function() end }))
  end)

  it("names the rule whose answer cannot be used", function()
    local _, problem = pcall(with, "mul %a, C => sdiv %a, lua.k(C)", { k = function(c) return c / 2 end })
    assert.matches("in rule r, Lua gave -1.5, which is not a value of type i8", problem, 1, true)
  end)

  it("builds a result, or declines", function()
    local rule = "mul %a, C => lua.build(%a, C)"
    assert.equal("sdiv i8 %x, -3", with(rule, { build = function(a, c, at) return at:sdiv(a, c) end }))
    assert.is_nil(with(rule, { build = function() end }))
  end)

  it("cannot break the IR", function()
    local function problem(build)
      return select(2, pcall(with, "%r = mul %a, C => lua.build(%r)", { build = build }))
    end
    assert.matches("expected i8", problem(function(r) return r.block.func:value "c" end))
    assert.matches("not available", problem(function(r) return r end))
    assert.matches("read%-only", problem(function(r) r:erase() end))
    assert.matches("my own words", problem(function() error "my own words" end))
  end)

  it("suggests a function's name", function()
    assert.error_matches(function() with("mul %a, C if lua.od(C) => %a", { odd = print }) end, "did you mean 'odd'")
  end)
end)

describe("bytecode", function()
  it("is refused or harmless, however it is damaged", function()
    local code = mp.rules.parse [[
      pragma per_lane, no_growth
      rule a: add nsw? (mul nsw? %x, C1), C2 if known_zero(%x, C1 u/ C2) => shl nsw?[C1 s< 0] (smax %x, 1), ctpop(C2)
      rule b: select (icmp P %x, C), %y, %x if known(P, %y, C + 1) => zext_or_trunc (icmp swapped(P) %x, %y)
      rule c: fcmp P (fmul %x, 2.0), C if C * C > 1.0 => fcmp P %x, -C
    ]]:entries()
    code = code[1].code .. code[2].code .. code[3].code
    local text = tostring(rules.module(PARAMETERS,
      "%m = mul nsw i8 %x, 3; %a = add nsw i8 %m, 5; %k = icmp ult i8 %y, 9; "
      .. "%s = select i1 %k, i8 %a, i8 %y; %d = fmul float %f, 2.0; %g = fcmp olt float %d, 3.0; "
      .. "%r = select i1 %g, i8 %s, i8 %x"))
    math.randomseed(4)
    local linked = 0
    for _ = 1, 3000 do
      local at = math.random(#code)
      local byte = math.random(3) == 1 and math.random(0, 255) or math.random(0, 40)
      local damaged = code:sub(1, at - 1) .. string.char(byte) .. code:sub(at + 1)
      local is_valid, program = pcall(core.link_rules, damaged, {})
      if is_valid then
        linked = linked + 1
        local module, set = mp.parse(text), require("moonpass.rules.set").precompiled(program, function() return {} end)
        local ran, message = pcall(function() mp.pipeline { mp.passes.instcombine { rules = set } }:run(module) end)
        assert(ran or not message:find "internal", message)
        assert(module:verify())
      end
    end
    assert.is_true(linked > 500 and linked < 3000)
    for length = 1, 20 do
      assert.error_matches(function() core.link_rules(code:sub(1, length), {}) end, "cut short")
    end
  end)

  it("restores its image, and refuses one that is damaged", function()
    local code, path = mp.rules.standard:entries()[1].code, os.tmpname()
    finally(function() os.remove(path) end)
    local function restore(image)
      core.write_file(path, image)
      return core.restore_rules(path)
    end
    local image = core.link_rules(code, {}):image()
    assert.equal(code, restore(image):code())
    assert.equal(image, restore(image):image())
    for _, damaged in ipairs { "", image:sub(1, -9), image:sub(1, 10) .. "\255" .. image:sub(12) } do
      assert.error_matches(function() restore(damaged) end, "it is damaged")
    end
  end)
end)
