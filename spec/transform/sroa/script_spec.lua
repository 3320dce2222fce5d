local mp = require "moonpass"
local ir = require "spec.support.ir"
local sroa = require "spec.support.sroa"

local MIXED = sroa.module("i32 (i32 %x, i1 %c)", [[
  %pair = alloca { i32, i32 }
  %scalar = alloca i32
  %escaping = alloca i32
  call void @escape(ptr %escaping)
  store i32 %x, ptr %scalar
  store { i32, i32 } { i32 1, i32 2 }, ptr %pair
  %second = %pair + 4
  %p = select i1 %c, ptr %second, ptr %scalar
  %v = load i32, ptr %p
  ret i32 %v]])

local function fields(records, ...)
  local rows = {}
  for index, record in ipairs(records) do
    local words = {}
    for at, name in ipairs { ... } do
      words[at] = tostring(record[name])
    end
    rows[index] = table.concat(words, " ")
  end
  return rows
end

local function optimize_with(options) return (ir.optimize({ mp.passes.sroa(options) }, MIXED)) end

describe("sroa's policies", function()
  it("asks should_split once about each alloca that it could rewrite", function()
    local asked = {}
    local function should_split(candidate)
      asked[#asked + 1] = ("%s %d %d %d"):format(candidate.alloca.name, candidate.size, #candidate.slices,
        #candidate.partitions)
      return true
    end
    optimize_with { should_split = should_split }
    table.sort(asked)
    assert.same({ "pair 8 3 2", "scalar 4 2 1" }, asked)
  end)

  it("leaves all untouched if should_split declines", function()
    assert.equal(tostring(mp.parse(MIXED)), optimize_with { should_split = function() return false end })
  end)

  it("asks should_speculate once, and obeys", function()
    local asked = {}
    local function should_speculate(candidate)
      asked[#asked + 1] = { candidate.inst.name, candidate.loads[1].name, #candidate.stores, candidate.branches }
      return false
    end
    assert.matches("load i32, ptr %%p", optimize_with { should_speculate = should_speculate })
    assert.same({ { "p", "v", 0, 0 } }, asked)
  end)

  it("stops at a consistent point if a policy raises", function()
    local m = mp.parse(MIXED)
    assert.error_matches(function()
      mp.pipeline { mp.passes.sroa { should_speculate = function() error "no opinion" end } }:run(m)
    end, "no opinion")
    assert.is_true(m:verify())
  end)

  it("by default declines many copies of a wide struct", function()
    local lines = { "%a = alloca [600 x float]", ("memcpy(%a, %p, 2400)\n"):rep(600) }
    for index = 0, 599 do
      lines[#lines + 1] = ("%p# = %a + " .. 4 * index .. "\n%v# = load volatile float, ptr %p#"):gsub("#", index)
    end
    local after = ir.optimize("sroa", sroa.module("void (ptr %p)", table.concat(lines, "\n") .. "\nret void"))
    assert.equal(1, ir.count(after, "alloca"))
  end)

  it("tells on_keep why each alloca stays", function()
    local kept = {}
    optimize_with {
      should_split = function(candidate) return candidate.size < 8 end,
      on_keep = function(record) kept[record.alloca.name] = record.reason .. " " .. record.cause.opcode end,
    }
    assert.same({ pair = "declined alloca", escaping = "escapes call" }, kept)
  end)
end)

describe("mp.sroa", function()
  it("inspects an alloca without changing it", function()
    local m = mp.parse(MIXED)
    local record = mp.sroa.inspect(m:get "f":value "pair")
    assert.same({ "0 4 store", "4 4 merge", "4 4 store" }, fields(record.slices, "offset", "size", "kind"))
    assert.same({ "0 i32 true nil", "4 i32 false merged" },
      fields(record.partitions, "offset", "type", "promotable", "reason"))
    assert.equal(tostring(mp.parse(MIXED)), tostring(m))
  end)

  it("splits one alloca, and promotes a list", function()
    local f = mp.parse(MIXED):get "f"
    assert.same({ nil, "its address escapes" }, { mp.sroa.split(f:value "escaping") })
    assert.same({ false, f:value "second" }, { mp.sroa.can_promote(f:value "pair") })
    local pieces = assert(mp.sroa.split(f:value "pair"))
    assert.same({ "pair.0", "pair.4" }, fields(pieces, "name"))
    assert.equal(0, mp.sroa.promote { pieces[2], f:value "scalar", pieces[2] })
    assert.matches("select i1 %%c, i32 2, i32 %%x", tostring(f))
  end)

  it("refuses what it cannot promote, and changes nothing", function()
    local f = mp.parse(MIXED):get "f"
    assert.error_matches(function() mp.sroa.promote { f:value "escaping" } end, "%%escaping cannot be .*@escape")
    assert.error_matches(function() mp.sroa.inspect(f:value "v") end, "expected an alloca, got load")
    assert.equal(tostring(mp.parse(MIXED)), tostring(f.module))
  end)

  for _, case in ipairs {
    { "dynamic", "alloca", "%b = alloca i8, i64 %n\nmemset(%b, 0, 1)" },
    { "escapes", "ptrtoint", "%i = ptrtoint ptr %a to i64" },
    { "variable_offset", "getelementptr", "%q = %a + %n\nstore i8 0, ptr %q" },
    { "variable_length", "call", "memset(%a, 0, %n)" },
    { "volatile", "store", "store volatile i8 0, ptr %a" },
    { "merged", "select", "%q = select i1 %c, ptr %a, ptr %p\nstore volatile i8 0, ptr %q" },
    { "overlapping_copy", "call", "%q = %a + 1\nmemmove(%q, %a, 4)" },
    { "mixed_types", "store", "store ptr addrspace(7) null, ptr %a\n%i = load i64, ptr %a\nstore i64 %i, ptr %p" },
    { "only_copied", "call", "memcpy(%a, %p, 64)\nmemcpy(%p, %a, 64)" },
  } do
    it("gives the reason " .. case[1] .. ", with its cause", function()
      local body = "%a = alloca [64 x i8]\n" .. case[3] .. "\nret void"
      local f = mp.parse(sroa.module("void (ptr %p, i64 %n, i1 %c)", body)):get "f"
      mp.pipeline "sroa":run(f)
      local record = mp.sroa.reasons(f)[1]
      assert.same({ case[1], case[2] }, { record.reason, record.cause.opcode })
    end)
  end
end)
