local handles = require "spec.support.handles"
local ir = require "spec.support.ir"
local mp = require "moonpass"

local names, raises = handles.names, handles.raises

describe("editing an instruction", function()
  local f, m, sum, twice
  before_each(function()
    f, m = handles.first_function(handles.diamond)
    sum, twice = f:value "sum", f:value "twice"
  end)

  it("sets operands by position and by role", function()
    sum:set_operand(2, 7)
    twice.left = f.args[2]
    assert.equal("%sum = add nsw i32 %a, 7", tostring(sum))
    assert.equal(f.args[2], twice:operand(1))
    twice.next.callee = m:declare("other", "void", { "i32" }, { convention = "fastcc" })
    assert.equal("call fastcc void @other(i32 %twice)", tostring(twice.next))
  end)

  it("changes nothing when it raises", function()
    local text = tostring(m)
    raises("expected i32, got i1", sum.set_operand, sum, 1, f.args[3])
    raises("3 is not in 1..2", sum.set_operand, sum, 3, 0)
    raises("2 is not in 1..1", twice.next.set_operand, twice.next, 2, m:get "trace")
    raises("a block cannot be an operand", sum.set_operand, sum, 1, f.entry)
    raises("but @pick has type", function() twice.next.callee = f end)
    raises("add cannot be 'exact'", function() sum.exact = true end)
    raises("a store cannot be acquire", function() f:block "right".first.ordering = "acquire" end)
    raises("power of two", function() f:block "right".first.align = 3 end)
    raises("still has users", sum.erase, sum)
    assert.equal(text, tostring(m))
  end)

  it("refuses a flag that the module's LLVM lacks", function()
    m.llvm_version = 17
    raises("LLVM 17 has no 'or disjoint'", function() mp.builder(twice):or_(sum, 1, { disjoint = true }) end)
  end)

  it("replaces uses, but not those of the replacement", function()
    local frozen = mp.builder(sum.next):freeze(sum, "frozen")
    sum:replace_with(frozen)
    assert.equal("frozen", names(sum:users()))
    assert.equal(frozen, twice.left)
    frozen:replace_with(0)
    frozen:erase()
    assert.equal("%twice = mul i32 0, 2", tostring(twice))
    assert.is_true(m:verify())
  end)

  it("moves it only where it stays valid", function()
    twice:move_after(sum)
    assert.equal("sum twice br", names(f.entry:instructions()))
    raises("its operand %sum would not dominate it", twice.move_before, twice, sum)
    raises("would not dominate its user", twice.move_before, twice, f:block "right".first)
    raises("only phis can come before a phi", twice.move_before, twice, f:value "result")
    assert.is_true(sum:comes_before(twice))
  end)

  it("is verified before a C pass or a file sees it", function()
    sum.left = twice
    local is_valid, message = m:verify()
    assert.is_nil(is_valid)
    assert.matches("@pick: .*dominate.*\n  %%sum = add", message)
    raises("invalid IR in @pick", function() mp.pipeline "sroa":run(m) end)
    raises("invalid IR in @pick", m.write, m, "/dev/null")
  end)

  it("removes what is dead", function()
    local at = mp.builder(twice)
    assert.equal(2, at:add(at:add(sum, 1), 2):erase_if_dead())
    at:add(at:add(sum, 1), 2)
    assert.equal(2, f:remove_dead_code())
    assert.equal(9, f.size)
  end)
end)

describe("editing edges", function()
  local f, m, left, right, join, phi
  before_each(function()
    f, m = handles.first_function(handles.diamond)
    left, right, join, phi = f:block "left", f:block "right", f:block "join", f:value "result"
  end)

  it("keeps a phi's value when a terminator is rebuilt", function()
    left.terminator:erase()
    mp.builder(left):cond_br(f.args[3], join, right)
    assert.equal(f:value "twice", phi:value_for(left))
    assert.is_true(m:verify())
  end)

  it("reports a value that a new edge has not been given", function()
    f.entry.terminator.if_false = join
    assert.matches("the phi has no value for %%entry", select(2, m:verify()))
    phi:add_incoming(5, f.entry)
    right:erase()
    assert.is_true(m:verify())
    assert.equal(2, #phi.incoming)
  end)

  it("redirects an edge with the values that it would have brought", function()
    f.entry:redirect(right, join)
    assert.equal(f:value "sum", phi:value_for(f.entry))
    assert.equal(1, f:remove_unreachable_blocks())
    assert.is_true(m:verify())
  end)

  it("asks for a value that it cannot infer", function()
    raises("needs a value for %result", f.entry.redirect, f.entry, left, join)
    f.entry:redirect(left, join, { [phi] = 9 })
    assert.equal(9, phi:value_for(f.entry).value)
  end)

  it("splits and merges", function()
    local text = tostring(m)
    local rest, between = left:split(left.first.next, "rest"), right:split_edge(join, "between")
    assert.equal("rest between", names(join.predecessors))
    assert.is_true(m:verify())
    assert.equal(left, rest:merge_into_predecessor())
    between:merge_into_predecessor()
    assert.equal(text, tostring(m))
    assert.is_false(join.can_merge)
    raises("only way in", join.merge_into_predecessor, join)
  end)

  it("adds and removes cases", function()
    f.entry.terminator:erase()
    local switch = mp.builder(f.entry):switch(f.args[1], left, { { 1, right } })
    switch:add_case(2, join)
    phi:add_incoming(0, f.entry)
    switch:add_case(3, join)
    raises("already has this case", switch.add_case, switch, 3, left)
    switch:remove_case(2)
    assert.equal("left right join", names(switch.successors))
    assert.is_true(m:verify())
  end)

  it("refuses to leave something dangling", function()
    raises("still has predecessors", left.erase, left)
    raises("entry block", left.terminator.set_successor, left.terminator, 1, f.entry)
    raises("has predecessors", join.move_before, join, f.entry)
    right:move_before(left)
    assert.equal("entry right left join", names(f:blocks()))
  end)
end)

describe("globals", function()
  local f, m
  before_each(function() f, m = handles.first_function(handles.diamond) end)

  it("are made with options, and changed", function()
    local g = m:add_global("a table", "[2 x ptr]", { initializer = { f, "null" }, read_only = true, align = 16 })
    g.linkage, g.section, g.unnamed_addr = "internal", 'my "data"', true
    assert.equal('my "data"', g.section)
    f.name, f.visibility = "choose", "hidden"
    local text = ir.through_llvm(tostring(m))
    assert.truthy(text:find('@"a table" = internal unnamed_addr constant [2 x ptr] [ptr @choose, ptr null], '
      .. 'section "my \\22data\\22", align 16', 1, true))
    assert.matches("define hidden i32 @choose", text)
    assert.equal(f, m:get "choose")
  end)

  it("are not made at all if an option is wrong", function()
    raises("did you mean 'linkage'", m.add_global, m, "g", "i8", { linkge = "internal" })
    raises("did you mean 'internal'", m.add_global, m, "g", "i8", { linkage = "intern" })
    assert.is_nil(m:get "g")
    raises("already has @pick", m.define, m, "pick", "void", {})
    assert.equal(m:get "trace", m:declare("trace", "void (i32)"))
  end)

  it("know their users, through constants too", function()
    local counter = m:get "counter"
    m:add_global("holder", "ptr", { initializer = "getelementptr (i8, ptr @counter, i64 1)" })
    assert.equal("holder store", names(counter:users()))
    raises("still has users", counter.erase, counter)
    counter:replace_with(m:add_global("other", "i32", { initializer = 1 }))
    counter:erase()
    assert.equal(3, ir.count(ir.through_llvm(tostring(m)), "@other"))
    raises("has been erased", function() return counter.name end)
  end)

  it("can lose their body", function()
    local sum = f:value "sum"
    f.linkage = "internal"
    f:erase_body()
    assert.is_true(f.is_declaration and sum.is_erased)
    assert.matches("declare i32 @pick", ir.through_llvm(tostring(m)))
  end)

  it("fail to verify as an internal declaration", function()
    m:define("unfinished", "void", {}, { linkage = "internal" })
    assert.matches("@unfinished", select(2, m:verify()))
  end)
end)

describe("attributes", function()
  it("are read and changed on functions, arguments, results and calls", function()
    local f, m = handles.first_function(handles.diamond)
    local call = f:value "twice".next
    f:add_attribute 'noinline "my-key"="my value"'
    f:add_attribute("noundef", "result")
    f.args[3]:add_attribute "zeroext"
    call.callee:add_attribute "memory(read) cold"
    call:add_attribute("signext", 1)
    assert.same({ "my value", "read", true }, { f:attribute "my-key", call:attribute "memory", f:attribute "noinline" })
    assert.is_true(f:has_attribute("zeroext", 3))
    assert.is_false(call.may_write)
    raises("'nonnull' on i32 is only for pointers", f.add_attribute, f, "nonnull", 1)
    raises("'returned' is not an attribute of a result", f.add_attribute, f, "returned", "result")
    assert.is_true(f:remove_attribute "noinline")
    assert.same({ '"my-key"="my value"' }, f:attributes())
    local text = ir.through_llvm(tostring(m))
    assert.matches("define noundef i32 @pick%(i32 %%a, i32 %%b, i1 zeroext %%c%)", text)
    assert.matches("@trace%(i32 signext", text)
  end)
end)

describe("metadata", function()
  local f, m = handles.first_function [[
    define i32 @f(ptr %p) !dbg !3 {
      %x = load i32, ptr %p, !dbg !4
      ret i32 %x
    }
    !llvm.module.flags = !{!0}
    !llvm.dbg.cu = !{!1}
    !0 = !{i32 2, !"Debug Info Version", i32 3}
    !1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
    !2 = !DIFile(filename: "caf\C3\A9.c", directory: "/src")
    !3 = distinct !DISubprogram(name: "f", file: !2, line: 3, unit: !1, spFlags: DISPFlagDefinition)
    !4 = !DILocation(line: 4, column: 9, scope: !3)
  ]]
  local load = f:value "x"

  it("gives source locations, which new instructions inherit", function()
    local place = { file = "café.c", directory = "/src", line = 4, column = 9 }
    assert.same(place, load.location)
    assert.same(place, mp.builder(load):load("i8", f.args[1]).location)
    assert.equal(3, f.location.line)
    assert.equal("f", load:metadata "dbg":field "scope":field "name")
    assert.is_nil(load.next.location)
  end)

  it("gives a new call a location even where there is none to inherit", function()
    assert.equal(0, mp.builder(load.next):call(f, f.args).location.line)
    assert.matches("DISubprogram", ir.through_llvm(tostring(m)))
  end)

  it("is attached and removed", function()
    load:set_metadata("range", "!{i32 0, i32 10}")
    local alias = mp.parse "@a = global i8 0\n@b = alias i8, ptr @a":get "b"
    raises("an alias cannot have metadata", alias.set_metadata, alias, "range", "!{}")
    load:set_metadata("mine", m:metadata '!{!"note", null}')
    assert.equal(10, load:metadata "range".parts[2].value)
    assert.equal("note", load:metadata "mine".parts[1].string)
    assert.equal(9, load:range().max)
    assert.matches("!range !%d+, !mine", ir.through_llvm(tostring(m)))
    load:set_metadata("range", nil)
    assert.is_nil(load:metadata "range")
    raises("expected DILocation", load.set_metadata, load, "dbg", "!{}")
    raises("not the name of a kind", load.set_metadata, load, "a b", "!{}")
  end)
end)

describe("copying", function()
  it("clones a function, with a map", function()
    local f, m = handles.first_function(handles.nest)
    local copy, map = f:clone "copy"
    map[f:value "scale"].right = 1
    assert.same({ 3 * 4 * 10, 4 * 10 }, { f:run(4), copy:run(4) })
    assert.equal(copy.entry, map[f.entry])
    assert.is_true(m:verify())
  end)

  it("duplicates a block for one predecessor, and repairs later uses", function()
    local f, m = handles.first_function(handles.diamond)
    local left, join, phi = f:block "left", f:block "join", f:value "result"
    local more = mp.builder(join.terminator):add(phi, 1)
    join.terminator.value = more
    join:split(join.terminator, "exit")
    local map = f:clone_blocks({ join }, { [phi] = phi:value_for(left) })
    left:redirect(join, map[join])
    f:repair_uses({ join }, map)
    assert.is_true(m:verify())
    assert.equal(f:value "twice", map[more].left)
    assert.equal("phi", f:block "exit".terminator.value.opcode)
  end)

  it("inlines a call, or says why not", function()
    local m = mp.parse(handles.diamond
      .. "define i32 @g() {\n %r = call i32 @pick(i32 1, i32 2, i1 true)\n ret i32 %r\n}")
    local exposed = m:get "g":value "r":inline()
    assert.equal("trace", exposed[1].callee.name)
    local result, reason = exposed[1]:inline()
    assert.same({ nil, "string" }, { result, type(reason) })
    assert.is_true(m:verify())
    assert.equal("call", names(m:get "g":instructions "call"))
  end)
end)
