-- Each limit of docs/limits.md: input at the limit works, and input past it is refused with a place.
local ir = require "spec.support.ir"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local MILLION = 1000000

local function nested(open, inside, close, depth) return open:rep(depth) .. inside .. close:rep(depth) end

-- In `step`, $n is the line's number and $p that of the line before.
local function chain(first, step, count)
  local lines = { first }
  for index = 1, count do lines[index + 1] = step:gsub("%$(%a)", { n = index, p = index - 1 }) end
  return table.concat(lines, "\n") .. "\n"
end

local function assert_refused(parse, text, place, words)
  local is_read, message = pcall(parse, text)
  assert(not is_read, "it was accepted")
  assert.matches("^[^:]*:" .. place .. ": error: ", message)
  assert.matches(words, message, 1, true)
  assert.is_true(#message < 2100)
end

-- Two functions, so that a second thread gets one, that move a value of the type through memory in every way.
local function moving(type)
  local body = [[(i1 %c, ptr %p) {
      %a = alloca $T
      store $T zeroinitializer, ptr %a
      %v = load $T, ptr %a
      %w = load $T, ptr @g
      store $T %w, ptr %p
      %byte = load i8, ptr %p
      store i8 %byte, ptr %a
      %u = freeze $T undef
      %s = select i1 %c, $T %u, $T %v
      ret $T %s
    }
  ]]
  return (("@g = constant $T zeroinitializer\ndefine $T @f" .. body .. "define $T @h" .. body):gsub("%$T", type))
end

local function assert_survives(text)
  for _, passes in ipairs { "sroa,instcombine,gvn-pre", "O1" } do
    local m = mp.parse(text, { jobs = 2 })
    mp.pipeline(passes):run(m, { jobs = 2, verify_each = true })
    local written = tostring(m)
    assert.is_true(#written < 20 * #text + MILLION)
    local f = mp.parse(written):get "f"
    assert.is_nil(f and mp.compare(mp.parse(text):get "f", f, { runs = 2 }).mismatch)
  end
end

describe("IR", function()
  setup(function() mp.on_notice(function() end) end)
  teardown(function() mp.on_notice(nil) end)

  local function returning(type, constant)
    return ("@g = global i8 0\ndefine %s @f() { ret %s %s }"):format(type, type, constant)
  end

  local nestings = {
    arrays = function(depth) return "@g = external global " .. nested("[1 x ", "i8", "]", depth) end,
    structs = function(depth) return "@g = external global " .. nested("{", "i8", "}", depth) end,
    ["function types"] = function(depth) return "@g = external global " .. nested("void (", "i8", ")*", depth) end,
    ["target types"] = function(depth) return "declare void @d(" .. nested('target("t", ', "i8", ")", depth) .. ")" end,
    ["types in attributes"] = function(depth)
      return "declare void @d(ptr byval(" .. nested("{", "i8", "}", depth) .. "))"
    end,
    ["constant expressions"] = function(depth)
      return returning("i64", nested("xor (i64 ", "ptrtoint (ptr @g to i64)", ", i64 1)", depth))
    end,
    metadata = function(depth) return "define void @f() { ret void, !note " .. nested("!{", "", "}", depth) .. " }" end,
  }
  for name, make in pairs(nestings) do
    it("nests " .. name .. " up to a limit", function()
      assert_survives(make(997))
      assert_refused(mp.parse, make(1001), "%d:%d+", "deeper than the limit of 1000")
      assert_refused(mp.parse, make(MILLION), "%d:%d+", "deeper than the limit of 1000")
    end)
  end

  it("nests named types up to the same limit, in either order", function()
    assert_survives(chain("%t0 = type { i8 }", "%t$n = type { %t$p }", 997) .. moving "%%t997")
    assert_refused(mp.parse, chain("%t0 = type { i8 }", "%t$n = type { %t$p }", 5000), "1000:1", "limit of 1000")
    assert_refused(mp.parse, chain("%t5000 = type {}", "%t$p = type { %t$n }", 5000), "%d+:%d+", "limit of 1000")
  end)

  local refusals = {
    { "@g = external global i8388609", "1:22", "from 1 to 8388608 bits" },
    { "@g = external global <4294967296 x i8>", "1:22", "from 1 to 4294967295 lanes" },
    { "@g = external global ptr addrspace(16777216)", "1:%d+", "16777215" },
    { "@g = global i8 0, align 8589934592", "1:25", "above 4294967296" },
    { "declare void @f()" .. (" cold"):rep(1001), "1:%d+", "at most 1000 attributes" },
    { chain("define void @f() { ret void", ", !a$n !{}", 1001) .. "}", "1003:1", "at most 1000 attachments" },
    { "@g = global i8 0" .. (', partition "p"'):rep(1000), "1:%d+", "limit of 4096 bytes" },
    { chain("%t0 = type i8", "%t$n = type [1 x { %t$p, %t$p }]", 50), "8:1", "over 1024 bytes" },
    { "@g = external global " .. nested("[1 x ", "{ i8" .. (", i8"):rep(50000) .. " }", "]", 900), "1:%d+", "128 MiB" },
  }
  for _, refusal in ipairs(refusals) do
    it("is refused past this limit: " .. refusal[3], function()
      assert_refused(mp.parse, table.unpack(refusal))
    end)
  end

  for _, type in ipairs {
    "i8388608", "<4294967295 x i8>", "<100000000 x i1>", "[4000000000 x i8]", "[18446744073709551615 x i64]",
    "{ i8, [18446744073709551615 x {}] }", nested("[2 x ", "i8", "]", 40), nested("{ ", "i8", " }", 997),
  } do
    it("takes " .. type:sub(1, 40) .. " through the passes", function()
      assert_survives(moving(type))
    end)
  end

  it("does not write a huge splat lane by lane for an LLVM that lacks `splat`", function()
    local text = returning("<100000 x i32>", "splat (i32 3)")
    local written = tostring(mp.parse(text, { llvm_version = 15 }))
    assert.is_true(#written < 500)
    assert.equal(tostring(mp.parse(text)), tostring(mp.parse(written)))
    assert.equal(ir.through_llvm(text), ir.through_llvm(written))
  end)

  it("does not fold a constant whose text would double with each instruction", function()
    local step = "%w$n = insertvalue %t$n poison, %t$p %v$p, 0\n%v$n = insertvalue %t$n %w$n, %t$p %v$p, 1"
    assert_survives(chain("%t0 = type { i8 }", "%t$n = type { %t$p, %t$p }", 50) .. "define %t50 @f() {\n"
      .. chain("%v0 = insertvalue %t0 poison, i8 1, 0", step, 50) .. "ret %t50 %v50 }")
  end)

  it("refines the attributes of only so many parameters, since each change copies them all", function()
    for count, refined in pairs { [256] = 256, [257] = 0 } do
      local written = ir.optimize("infer-attributes", "define void @f(" .. ("ptr"):rep(count, ", ") .. ") { ret void }")
      assert.equal(refined, ir.count(written, "captures%(none%)"))
    end
  end)

  it("does not fold a chain of instructions into one deep constant", function()
    local step = [[
      %q$n = addrspacecast ptr %p$p to ptr addrspace(1)
      %r$n = getelementptr i8, ptr addrspace(1) %q$n, i64 1
      %p$n = addrspacecast ptr addrspace(1) %r$n to ptr]]
    assert_survives("@g = global i8 0\ndefine ptr @f() {\n"
      .. chain("%p0 = getelementptr i8, ptr @g, i64 1", step, 1000) .. "ret ptr %p1000 }")
  end)

  it("does not fold an address whose text would double with each instruction", function()
    local step = "%i$n = ptrtoint ptr %p$p to i64\n%p$n = getelementptr i8, ptr %p$p, i64 %i$n"
    assert_survives("@g = global i8 0\ndefine ptr @f() {\n"
      .. chain("%p0 = getelementptr i8, ptr @g, i64 1", step, 60) .. "ret ptr %p60 }")
  end)

  it("does not let a script double a constant without end", function()
    local function doubled(leaf, count, is_by_handle)
      local m, type, value = mp.module(), "[1000000 x i8]", leaf
      for _ = 1, count do
        type = ("[2 x %s]"):format(type)
        value = is_by_handle and m:constant(type, { value, value }) or { value, value }
      end
      return m:constant(type, value)
    end
    local text = ('c"%s"'):format(("a"):rep(MILLION))
    assert.equal(2, #doubled(text, 4).parts)
    assert.is_true(doubled("zeroinitializer", 40).is_zero)
    for _, is_by_handle in ipairs { false, true } do
      assert.error_matches(function() doubled(text, 40, is_by_handle) end, "more parts than the limit of 16777216")
    end

    local m = mp.parse(chain("@user = global ptr @g1", "@g$n = external global i8", 9))
    assert.error_matches(function()
      for index = 1, 8 do
        local name = "@g" .. index + 1
        local wide = nested("getelementptr (i8, ptr ", name, (", i64 ptrtoint (ptr %s to i64))"):format(name), 200)
        m:get("g" .. index):replace_with(m:constant("ptr", wide))
      end
    end, "more parts than the limit")
    assert.is_true(m:verify())
  end)

  describe("a chain of calls that doubles at each link", function()
    local function doubling(linkage, attributes, count)
      local link = "define %s void @f$n() %s {\ncall void @f$p()\ncall void @f$p()\nret void }"
      return mp.parse(chain("declare void @f0()", link:format(linkage, attributes), count)
        .. ("define void @top() { call void @f%d()  ret void }"):format(count))
    end

    it("is refused if it is alwaysinline, and leaves valid IR", function()
      for _, linkage in ipairs { "", "internal" } do
        local m = doubling(linkage, "alwaysinline", 60)
        assert.error_matches(function() mp.pipeline "inline":run(m) end, "would copy more instructions than the limit")
        assert.is_true(m:verify())
        m = doubling(linkage, "alwaysinline", 10)
        mp.pipeline "inline":run(m)
        assert.equal(1025, m:get "top".size)
      end
    end)

    it("stops growing if a policy accepts every call", function()
      local m = doubling("", "", 60)
      mp.passes.inline { should_inline = function() return true end, max_copied = 1000 }:run(m)
      assert.is_true(m.size > 1000 and m.size < 20000)
    end)
  end)

  it("does not let a script deepen a constant without end", function()
    local m = mp.parse(chain("@user = global ptr @g1", "@g$n = external global i8", 9))
    assert.error_matches(function()
      for index = 1, 8 do
        local deep = nested("getelementptr (i8, ptr ", "@g" .. index + 1, ", i64 ptrtoint (ptr @user to i64))", 900)
        m:get("g" .. index):replace_with(m:constant("ptr", deep))
      end
    end, "constants nest deeper than the limit")
  end)

  it("is refused within 1 GB when a type nests a million deep #unsanitized", function()
    local named = chain("%t0 = type { i8 }", "%t$n = type { %t$p }", MILLION)
    -- A sanitizer needs far more address space than that.
    local command = os.getenv "LD_PRELOAD" and { "moonpass", "opt", "-" }
      or { "sh", "-c", "ulimit -v 1000000; exec moonpass opt -" }
    for place, text in pairs { ["1:5022"] = nestings.arrays(MILLION), ["1000:1"] = named } do
      local _, errors, status = shell.run(command, text)
      assert.equal(1, status)
      assert.matches("^<stdin>:" .. place .. ": error: .* deeper than the limit", errors)
    end
  end)
end)

describe("a pipeline's text", function()
  it("nests up to a limit", function()
    assert.matches("ret void", (ir.optimize(nested("fixpoint(", "dce", ")", 150), "define void @f() { ret void }")))
    assert.error_matches(function() mp.pipeline(nested("fixpoint(", "dce", ")", 10000)) end, "at most 200 deep")
  end)
end)

describe("a rule", function()
  local function guarded(condition) return "rule a: add %x, C if " .. condition .. " => %x" end

  local nestings = {
    parentheses = function(depth) return guarded(nested("(", "C", ")", depth) .. " == 1") end,
    functions = function(depth) return guarded(nested("ctpop(", "C", ")", depth) .. " == 1") end,
    ["functions in a result"] = function(depth)
      return "rule a: add %x, C => sub " .. nested("ctlz(", "C", ")", depth) .. ", %x"
    end,
    complements = function(depth) return guarded(("~"):rep(depth) .. "C == 1") end,
    negations = function(depth) return guarded(("not "):rep(depth) .. "C == 1") end,
    choices = function(depth) return guarded(("C == 1 ? true : "):rep(depth) .. "false") end,
  }
  for name, make in pairs(nestings) do
    it("nests " .. name .. " up to a limit", function()
      assert.equal(1, #mp.rules.parse(make(64)))
      assert_refused(mp.rules.parse, "\n" .. make(5000), "2:%d+", "64")
    end)
  end

  local function commuted(count) return "rule a:\n" .. chain("%v0 = add %x, %y", "%v$n = add %v$p, %y$n", count - 1) end
  local function cases(count) return "rule a " .. ("for A in 1, 2 "):rep(count) .. ": add %x, A => %x" end
  local function sum(count) return guarded("C" .. (" + C"):rep(count) .. " == 1") end

  local limits = {
    { "32 values in its pattern", 31, "1:1", function(count)
      return "rule a:\n" .. chain("%v0 = fneg %x", "%v$n = fneg %v$p", count - 1) .. "=> %x"
    end },
    { "32 values in its result", 32, "34:8", function(count)
      return "rule a: sub %x, %y =>\n" .. chain("%v0 = sub %y, %x", "%v$n = sub %v$p, %v$p", count - 1)
    end },
    { "10 commutative instructions", 10, "1:1", function(count) return commuted(count) .. "=> %x" end },
    { "1024 cases", 10, "1:148", cases },
    { "224 operations on constants", 220, "1:1", sum },
    { "deeper than 32", 32, "34:27", function(depth)
      return chain("define d0 = 1", "define d$n = d$p", depth - 1) .. guarded("C == d" .. depth - 1)
    end },
    { "4000 parts", 1999, "1:%d+", function(count)
      return "rule a: add %x, C let K = C" .. (" + C"):rep(count) .. " => %x"
    end },
    { "262144 words and signs", 131070, "1:1", function(count) return "family f = 1" .. (",1"):rep(count) end },
    { "255 characters", 255, "1:1", function(length) return "rule " .. ("a"):rep(length) .. ": add %x, 0 => %x" end },
  }
  for _, limit in ipairs(limits) do
    local words, most, place, make = table.unpack(limit)
    it("is refused past this limit: " .. words, function()
      assert.is_userdata(mp.rules.parse(make(most)):program())
      assert_refused(mp.rules.parse, make(most + 1), place, words)
    end)
  end

  it("may be as long as its names and numbers make it", function()
    local name = "%" .. ("x"):rep(200000)
    assert.equal(1, #mp.rules.parse(("rule a: add %s, 0 => %s"):format(name, name)))
  end)

  it("is refused before its other cases are checked, if the first is too large", function()
    local text = "rule a " .. ("for A in 1, 2 "):rep(10) .. sum(1900):sub(#"rule a" + 1)
    assert_refused(mp.rules.parse, text, "1:1", "224 operations")
  end)

  local doubling = chain("let B0 = P == eq", "let B$n = B$p and B$p", 60)
  local squaring = chain("let K0 = C", "let K$n = K$p * K$p", 60)
  local shared = {
    guards = "rule a: icmp P %x, %y\n" .. doubling .. "if B60 => true\nrule b: icmp P %x, 0\n" .. doubling
      .. "if B60 => false",
    flags = "rule a: add (zext (icmp P %x, %y)), %z\n" .. doubling .. "=> sub nsw[B60] %z, %z",
    ["hidden rules"] = "rule a: add %x, C\n" .. squaring .. "if K60 == C + 1 => %x\nrule b: add %x, C\n" .. squaring
      .. "if K60 == C + 2 => %x",
    families = chain("family f0 = 1, 2", "family f$n = f$p, f$p", 60) .. guarded "true",
  }
  for name, text in pairs(shared) do
    it("is not expanded where it uses a part twice, in " .. name, function()
      assert.is_userdata(mp.rules.parse(text):program())
    end)
  end

  it("is parsed once where instructions and functions alternate", function()
    local text = "rule a: add %x, C => " .. nested("(add ctpop(", "C", "), 1)", 32)
    assert_refused(mp.rules.parse, text, "1:34", "expected a constant expression")
  end)
end)
