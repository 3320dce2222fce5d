-- The limits that keep the pass linear leave no full redundancy in long functions.
local gvn = require "spec.support.gvn"
local ir = require "spec.support.ir"
local random_accesses = require "spec.support.random_accesses"

-- `count` copies of `text`, with each one's number for "#" and the one before for "$".
local function repeated(text, count)
  local copies = {}
  for index = 1, count do
    copies[index] = text:gsub("[#$]", { ["#"] = index, ["$"] = index - 1 })
  end
  return table.concat(copies, "\n")
end

local function loads_left(step, tags)
  local text = ir.optimize("gvn", ([[
    define void @f(ptr noalias %%p, ptr %%q, i32 %%a) {
    %s
      ret void
    }
    !0 = !{!1, !1, i64 0}
    !1 = !{!"int", !{!"root"}, i64 0}]]):format(repeated(step .. "\n%v# = load i32, ptr %p" .. (tags or "")
    .. "\nstore i32 %v#, ptr %q", 1000)))
  return ir.count(text, "load")
end

-- Ways to name many different places. Each makes %at#, and has the metadata for its accesses.
local PLACES = {
  globals = { before = "@g# = global i32 0", address = "getelementptr i8, ptr @g#, i64 0" },
  variables = { address = "alloca i32" },
  allocations = { address = "call noalias ptr @allocate()" },
  fields = { address = "getelementptr i32, ptr %p, i64 #" },
  ["loaded pointers"] = { address = "call ptr @find(i32 #)", tags = ", !tbaa !0", is_read = true },
}

-- Steps that leave all of those alone.
local OBSTACLES = {
  calls = "call void @use(i32 #)",
  ["calls with an argument"] = "call void @fill(ptr %q)",
  stores = "%q# = getelementptr i32, ptr %q, i32 %a\nstore i32 #, ptr %q#",
  branches = [[
    %c# = icmp ult i32 %a, #
    br i1 %c#, label %write#, label %join#
  write#:
    store i32 #, ptr %q
    br label %join#
  join#:]],
  ["early exits"] = [[
    call void @use(i32 #)
    %c# = icmp eq i32 %a, #
    br i1 %c#, label %fail#, label %join#
  fail#:
    call void @clobber()
    ret i32 0
  join#:]],
  loops = [[
    br label %loop#
  loop#:
    store i32 #, ptr %q
    %c# = call i1 @again()
    br i1 %c#, label %loop#, label %join#
  join#:]],
}

local DECLARATIONS = [[
  declare void @use(i32) memory(inaccessiblemem: readwrite)
  declare i1 @again() memory(inaccessiblemem: readwrite)
  declare ptr @allocate() memory(inaccessiblemem: readwrite)
  declare ptr @find(i32) memory(none)
  declare void @fill(ptr captures(none)) memory(argmem: write)
  declare void @clobber()
  !0 = !{!1, !1, i64 0}
  !1 = !{!"int", !2, i64 0}
  !2 = !{!"root"}
  !3 = !{!4, !4, i64 0}
  !4 = !{!"float", !2, i64 0}]]

-- Writes or reads `count` places, runs `between`, and reads them all. Gives the loads that are left of those last.
local function reloads_left(place, between, count)
  local tags = place.tags or ""
  local first = place.is_read and "%old# = load i32, ptr %at#" .. tags .. "\ncall void @use(i32 %old#)"
    or "store i32 #, ptr %at#" .. tags
  local text = ir.optimize("gvn", table.concat({
    repeated(place.before or "", count), "define i32 @f(ptr %p, ptr noalias %q, ptr %r, i32 %a) {",
    repeated("%at# = " .. place.address, count), repeated(first, count), between,
    repeated("%new# = load i32, ptr %at#" .. tags .. "\ncall void @use(i32 %new#)", count), "ret i32 1\n}",
    DECLARATIONS,
  }, "\n"))
  return select(2, text:gsub("%%new%d+ = load", ""))
end

-- Enough that to look at each obstacle for each place would use up all spare steps.
local MANY = 2000

describe("GVN on many values", function()
  for places, place in pairs(PLACES) do
    for obstacles, obstacle in pairs(OBSTACLES) do
      it(("remembers %s across as many %s"):format(places, obstacles), function()
        assert.equal(0, reloads_left(place, repeated(obstacle, MANY), MANY))
      end)
    end

    it(("remembers %s across stores of another type"):format(places), function()
      local tagged = { before = place.before, address = place.address, is_read = place.is_read, tags = ", !tbaa !0" }
      assert.equal(0, reloads_left(tagged, repeated("store float 0.0, ptr %r, !tbaa !3", MANY), MANY))
    end)

    it(("forgets those of the %s that may be written"):format(places), function()
      local branches = repeated(OBSTACLES.branches, 300):gsub("store i32 150, ptr %%q", "call void @fill(ptr %%at7)")
      local is_separate = places ~= "fields" and places ~= "loaded pointers"
      assert.equal(is_separate and 1 or 300, reloads_left(place, branches, 300))
    end)
  end

  it("remembers variables across unknown calls, unless they have escaped", function()
    local calls = repeated("call void @clobber()", MANY)
    assert.equal(0, reloads_left(PLACES.variables, calls, MANY))
    assert.equal(1, reloads_left(PLACES.variables, "store ptr %at1500, ptr %r\n" .. calls, MANY))
  end)

  it("joins what both arms of a distant branch have computed or loaded", function()
    local arm = repeated("%ARM# = load i32, ptr @g#\n%ARM.# = mul i32 %ARM#, %a\ncall void @use(i32 %ARM.#)", MANY)
    local text = ir.optimize("gvn", table.concat({
      repeated(PLACES.globals.before, MANY), "define void @f(ptr noalias %q, i32 %a, i1 %c) {",
      "br i1 %c, label %left, label %right\nleft:", arm:gsub("ARM", "l"),
      "br label %join\nright:", arm:gsub("ARM", "r"),
      "br label %join\njoin:", repeated(OBSTACLES.branches, MANY), arm:gsub("ARM", "j"), "ret void\n}", DECLARATIONS,
    }, "\n"))
    assert.same({ 2 * MANY, 2 * MANY }, { ir.count(text, "load"), ir.count(text, "mul") })
  end)

  it("reads parts of many earlier loads", function()
    local text = ir.optimize("gvn", table.concat({
      "define void @f(ptr %p, ptr noalias %q) {",
      repeated("%at# = getelementptr i32, ptr %p, i64 #\n%old# = load i32, ptr %at#, !noundef !{}\n"
        .. "call void @use(i32 %old#)", MANY),
      repeated("%in# = getelementptr i8, ptr %at#, i64 2\n%new# = load i16, ptr %in#\nstore i16 %new#, ptr %q", MANY),
      "ret void\n}", DECLARATIONS,
    }, "\n"))
    assert.equal(MANY, ir.count(text, "load"))
  end)

  it("translates through phis what looks like another expression, or folds", function()
    local _, counters = gvn.optimize(gvn.diamond {
      entry = "%x0 = add i32 %a, %b\n" .. repeated("%x# = xor i32 %x$, #", 600),
      left = "%l = mul i32 %a, 77\n%l2 = sub i32 %l, %b\ncall void @use(i32 %l2)",
      join = [[
        %v = phi i32 [ %a, %left ], [ %x600, %right ]
        %k = phi i32 [ 1, %left ], [ 2, %right ]
        %j = mul i32 %v, 77
        %j2 = sub i32 %j, %b
        %folds = shl i32 %k, 9
        call void @use(i32 %folds)
        ret i32 %j2]],
    })
    assert.equal(3, counters.eliminated)
  end)

  it("keeps the results of long random runs of accesses", function()
    local eliminated = 0
    for seed = 1, 12 do
      local _, counters = gvn.optimize(random_accesses(seed))
      eliminated = eliminated + counters.loads_eliminated
    end
    assert.is_true(eliminated > 1000)
  end)
end)

describe("GVN on long functions", function()
  it("keeps one load of an address among a thousand other stores", function()
    assert.equal(1, loads_left "")
    assert.equal(1, loads_left("", ", !tbaa !0"))
  end)

  it("and among a thousand branches", function()
    assert.equal(1, loads_left [[
      %c# = icmp ult i32 %a, #
      br i1 %c#, label %write#, label %join#
    write#:
      store i32 #, ptr %q
      br label %join#
    join#:]])
  end)

  for places, address in pairs { elements = "getelementptr i16, ptr %p, i64 #", variables = "alloca i16" } do
    it("reads back a thousand " .. places, function()
      local text = ir.optimize("gvn", ("define i16 @f(ptr %%p) {\n%%sum0 = add i16 0, 0\n%s\n%s\nret i16 %%sum1000\n}")
        :format(repeated("%at# = " .. address .. "\nstore i16 #, ptr %at#", 1000),
          repeated("%v# = load i16, ptr %at#\n%sum# = xor i16 %sum$, %v#", 1000)))
      assert.matches("ret i16 1000", text, 1, true)
    end)
  end

  it("finds the one store among many that overlaps a load", function()
    for _, write in ipairs { "store i64 -1, ptr %before, align 1", "store i8 1, ptr %within", "store i8 1, ptr %q" } do
      assert.not_matches("ret i32 77", ir.optimize("gvn", ([[
        define i32 @f(ptr %%p, ptr %%q) {
          %%at = getelementptr i8, ptr %%p, i64 -10
          %%before = getelementptr i8, ptr %%p, i64 -17
          %%within = getelementptr i8, ptr %%p, i64 -7
          store i32 77, ptr %%at, align 1
          %s
          %s
          %%r = load i32, ptr %%at, align 1
          store i32 77, ptr %%at, align 1
          ret i32 %%r
        }]]):format(write, repeated("%at# = getelementptr i8, ptr %p, i64 #\nstore i8 0, ptr %at#", 100))))
    end
  end)

  it("uses what an equality says of a loop variable that turns out to be needless", function()
    local body = gvn.optimize [[
      declare i32 @next(i32)
      define i32 @f(i32 %a) {
      entry:
        br label %loop
      loop:
        %same = phi i32 [ %a, %entry ], [ %copy, %again ]
        %got = call i32 @next(i32 %same)
        %is_equal = icmp eq i32 %got, %same
        br i1 %is_equal, label %again, label %differs
      again:
        %copy = or i32 %same, 0
        %more = call i32 @next(i32 1)
        %goes_on = icmp eq i32 %more, 7
        br i1 %goes_on, label %loop, label %done
      done:
        ret i32 %got
      differs:
        ret i32 0
      }]]
    assert.matches("done:\nret i32 %a", body, 1, true)
  end)

  it("follows a constant through a long chain of loops", function()
    local text = ir.optimize("gvn", ([[
      declare i1 @again()
      define i32 @f() {
      loop0:
        %%v0 = add i32 0, 1
        br label %%after0
      after0:
      %s
        ret i32 %%v2000
      }]]):format(repeated([[
        br label %loop#
      loop#:
        %i# = phi i32 [ 1, %after$ ], [ %v#, %loop# ]
        %v# = mul i32 %i#, %v$
        %c# = call i1 @again()
        br i1 %c#, label %loop#, label %after#
      after#:]], 2000)))
    assert.matches("ret i32 1", text, 1, true)
  end)
end)
