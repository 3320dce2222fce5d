local mp = require "moonpass"
local rules = require "spec.support.rules"
local shell = require "spec.support.shell"

local function sets()
  return mp.rules.parse("rule div_a: sdiv %x, 3 => srem %x, 5  rule div_b: sdiv %x, 7 => %x",
    { name = "lib/div.rules" }),
    mp.rules.parse("rule other: sdiv %x, C => 0", { name = "other.rules" })
end

local function module() return rules.module("i8 %x", "%r = sdiv i8 %x, 3") end

local function run(set, target, options)
  mp.pipeline { mp.passes.instcombine { rules = set } }:run(target or module(), options)
end

describe("a rule set", function()
  it("tries the rules of a combination in order", function()
    local div, other = sets()
    assert.equal("srem i8 %x, 5", (rules.rewrite(div + other, module())))
    assert.equal("i8 0", (rules.rewrite(mp.rules.combine { other, { div } }, module())))
  end)

  it("numbers, counts and calls the rules on both sides of the standard ones", function()
    local asked, functions = {}, {}
    for _, name in ipairs { "first", "last" } do
      functions[name] = function() asked[name] = true return name == "last" end
    end
    local function guarded(name)
      local text = ("rule %s: sdiv %%x, 3 if lua.%s(%%x) => add %%x, 0"):format(name, name)
      return mp.rules.parse(text, { lua = functions })
    end
    local fired, set = {}, guarded "first" + mp.rules.standard + guarded "last"
    run(set:traced(function(firing) fired[#fired + 1] = firing.rule end))
    assert.same({ first = true, last = true }, asked)
    assert.same({ "last", "plus_zero" }, fired)
    assert.same({ 0, 1 }, { set:firings().first, set:firings().last })
  end)

  it("is filtered by name, file or function, and stays as it was", function()
    local all = mp.rules.combine(sets())
    assert.same({ "div_a", "div_b" }, all:filter "div_*":names())
    assert.same({ "div_a", "div_b" }, all:filter { file = "div" }:names())
    assert.same({ "other" }, all:filter(function(rule) return rule.file == "other.rules" end):names())
    assert.equal("i8 0", (rules.rewrite(all:without "div_a", module())))
    assert.equal(3, #all)
    assert.error_matches(function() all:without "div_c" end, "unknown rule 'div_c'; did you mean 'div_a'")
    assert.error_matches(function() return all + 3 end, "expected a rule set")
  end)

  it("describes its rules", function()
    local rule = mp.rules.parse "; why\nrule a:\n  add %x, 0 => %x\n\n; next\nrule b: sub %x, 0 => %x":get "a"
    assert.same({ "rules", 2, "rule a:\n  add %x, 0 => %x" }, { rule.file, rule.line, rule.text })
    assert.matches("^rule add_self", mp.rules.standard:get "add_self".text)
  end)

  it("counts firings, also inside a list that is gone", function()
    local div, other = sets()
    for _ = 1, 20 do
      run { div, other }
      collectgarbage()
    end
    assert.same({ div_a = 20, div_b = 0 }, div:firings())
    assert.same({ "div_b", "other" }, (div + other):never_fired())
    div:reset_firings()
    assert.equal(0, div:firings().div_a)
  end)

  it("counts the firings of all threads", function()
    local div, functions = sets(), {}
    for index = 1, 200 do
      functions[index] = ("define i8 @f%d(i8 %%x) {\n%%r = sdiv i8 %%x, 3\nret i8 %%r\n}"):format(index)
    end
    run(div, mp.parse(table.concat(functions, "\n")), { jobs = 4 })
    assert.equal(200, div:firings().div_a)
  end)

  it("traces only the part that is traced", function()
    local div, other = sets()
    local seen = {}
    local function note(firing) seen[#seen + 1] = tostring(firing) end
    run { other, div:traced(note) }
    assert.same({}, seen)
    run { div:traced(note), other }
    assert.matches("^div_a in @f:\n%- %%r = sdiv i8 %%x, 3\n%+ %%%d = srem i8 %%x, 5$", seen[1])
  end)

  it("tells a global watcher until that is removed", function()
    local div, names = sets(), {}
    mp.rules.on_firing(function(firing) names[#names + 1] = firing.rule end)
    run(div)
    mp.rules.on_firing(nil)
    run(div)
    assert.same({ "div_a" }, names)
  end)

  it("is compiled again only if its text, its compiler or its place in the cache has changed", function()
    local folder <close> = shell.folder()
    local path, cache = folder / "a.rules", folder / "deep/cache"
    local function read(text)
      local set = mp.rules.read(shell.write(path, "; kept\n" .. text), { cache = cache, lua = { yes = type } })
      return rawget(set:entries()[1], "rule") == nil, (rules.rewrite(set, module())), set
    end
    local function expect(is_kept, result, text)
      assert.same({ is_kept, result }, { table.unpack({ read(text) }, 1, 2) })
    end
    expect(false, "i8 1", "rule a: sdiv %x, 3 => 1")
    expect(true, "i8 1", "rule a: sdiv %x, 3 => 1")
    expect(false, "i8 2", "rule a: sdiv %x, 3 => 2")
    local rule = select(3, read "rule a: sdiv %x, 3 => 2"):get "a"
    assert.same({ path, 2, "rule a: sdiv %x, 3 => 2" }, { rule.file, rule.line, rule.text })

    local place = cache .. "/" .. shell.output { "ls", cache }:match "%S+"
    local kept = shell.read(place)
    for _, damaged in ipairs { "", kept:sub(1, -2), kept:sub(1, -2) .. "?", kept:sub(1, 40) .. "?" .. kept:sub(42) } do
      shell.write(place, damaged)
      expect(false, "i8 2", "rule a: sdiv %x, 3 => 2")
      assert.equal(kept, shell.read(place))
    end
    for _ = 1, 2 do expect(false, "i8 3", "rule a: sdiv %x, 3 if lua.yes(%x) => 3") end
    cache = path .. "/not a folder"
    for _ = 1, 2 do expect(false, "i8 4", "rule a: sdiv %x, 3 => 4") end
  end)

  it("runs the Lua file beside it only if a rule needs it", function()
    local folder <close> = shell.folder()
    shell.write(folder / "a.lua", "error 'it ran'")
    shell.write(folder / "b.lua", "return { yes = function() return true end }")
    local input = tostring(module())
    local plain = shell.write(folder / "a.rules", "rule a: sdiv %x, 3 => 41")
    local scripted = shell.write(folder / "b.rules", "rule b: sdiv %x, 3 if lua.yes() => 42")
    assert.matches("ret i8 41", shell.output({ "moonpass", "opt", "-r", plain, "-" }, input))
    assert.matches("ret i8 42", shell.output({ "moonpass", "opt", "-r", scripted, "-" }, input))
  end)
end)

describe("the standard rules", function()
  it("run without the parser", function()
    local script = [[
      local mp = require "moonpass"
      local m = mp.parse "define i8 @f(i8 %x) {\n%r = mul i8 %x, 4\nret i8 %r\n}"
      mp.pipeline "instcombine":run(m)
      print(package.loaded.lpeg, m)]]
    assert.matches("^nil\t.*shl i8 %%x, 2", shell.output({ "lua5.4", "-" }, script))
  end)

  it("are what their text compiles to", function()
    local standard = require "moonpass.rules.standard"
    local compiled = mp.rules.standard:filter { file = "shift" }:entries()
    for index, entry in ipairs(standard.load "shift") do
      assert(entry.code == compiled[index].code, entry.name)
    end
  end)
end)
