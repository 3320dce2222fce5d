local handles = require "spec.support.handles"
local mp = require "moonpass"
local shell = require "spec.support.shell"

local names, raises = handles.names, handles.raises

describe("handles", function()
  local f, m
  before_each(function() f, m = handles.first_function(handles.diamond) end)

  it("show a function's structure", function()
    assert.equal("a b c", names(f.args))
    assert.equal("entry left right join", names(f:blocks()))
    assert.equal("sum br twice call br store br result ret", names(f:instructions()))
    assert.equal("br br br", names(f:instructions "br"))
    assert.equal("left right", names(f.entry.successors))
    assert.equal("left right", names(f:block "join".predecessors))
    assert.same({ 9, 4, 2 }, { f.size, f.block_count, f.args[2].index })
    assert.equal(m, f.entry.terminator.block.func.module)
    assert.is_nil(f:block "sum")
  end)

  it("are equal, and work as keys, across a collection", function()
    local seen = { [f:value "sum"] = true }
    collectgarbage()
    assert.is_true(seen[f:value "twice".left])
    assert.equal(f.args[1].type, f:value "sum".type)
  end)

  it("print as IR", function()
    assert.equal("%twice = mul i32 %sum, 2", tostring(f:value "twice"))
    assert.equal("i32 2", tostring(f:value "twice".right))
    assert.equal("i32 %a", tostring(f.args[1]))
    assert.matches("^join:.*\n  ret i32 %%result$", tostring(f:block "join"))
    assert.matches("^define i32 @pick.*}$", tostring(f))
    assert.equal("@counter", m:get "counter".ref)
  end)

  it("find unnamed values by the numbers that they print with", function()
    f:value "sum".name = nil
    f:value "twice".name = nil
    assert.equal("%1 = mul i32 %0, 2", tostring(f:value(1)))
    assert.equal(f:value(0), f:value "%0")
    assert.is_nil(f:value(0).name)
  end)

  it("keep names unique", function()
    local twice = f:value "twice"
    twice.name = "sum"
    assert.not_equal("sum", twice.name)
    assert.equal(twice, f:value(twice.name))
    raises("has no name", function() twice.next.name = "x" end)
  end)

  it("list each user once", function()
    local sum, twice = f:value "sum", f:value "twice"
    twice.right = sum
    local users = {}
    for user in sum:users() do
      users[#users + 1] = user.opcode
    end
    table.sort(users)
    assert.same({ "mul", "phi", "store" }, users)
    assert.same({ 4, true }, { sum.use_count, f.args[1].has_one_use })
  end)

  it("give nil for a field of another kind of value, and raise for an unknown one", function()
    assert.is_nil(f.args[1].opcode)
    assert.is_nil(f:value "sum".callee)
    assert.is_nil(f:value "twice".right.name)
    raises("unknown instruction member 'opcod'; did you mean 'opcode'?", function() return f:value "sum".opcod end)
    raises("did you mean 'predecessors'?", function() return f.entry.preds end)
    raises("cannot assign", function() f:value "sum".opcode = "sub" end)
    raises("did you mean 'fixpoint'?", function() return mp.fixpiont end)
  end)

  it("raise once erased", function()
    local call = f:value "twice".next
    call:erase()
    assert.is_true(call.is_erased)
    assert.equal("<erased instruction>", tostring(call))
    raises("has been erased", function() return call.opcode end)
    raises("has been erased", call.erase, call)
    raises("has been erased", mp.builder, call)
  end)

  it("raise in another module or function", function()
    local stranger = handles.first_function(handles.diamond)
    local sum = f:value "sum"
    raises("cannot be used in another", sum.set_operand, sum, 1, stranger.args[1])
    raises("belongs to @g, not to @pick", sum.set_operand, sum, 1, m:define("g", "void", { "i32" }).args[1])
  end)

  it("are refused in a finalizer, and after their module has been collected", function()
    local outcome, revived
    setmetatable({ handles.first_function(handles.diamond).entry }, {
      __gc = function(holder)
        revived, outcome = holder[1], select(2, pcall(holder[1].instructions, holder[1]))
      end,
    })
    collectgarbage()
    assert.matches("cannot be used from a finalizer", outcome)
    raises("has been collected", function() return revived.name end)
  end)

  it("have all their members though a finalizer needs another class while theirs is made", function()
    local script = [[
      local f = require "moonpass".parse "define void @f() { ret void }":get "f"
      local countdown, watcher = DELAY, {}
      function watcher.__gc()
        countdown = countdown - 1
        return countdown == 0 and f.opcode or countdown > 0 and setmetatable({}, watcher)
      end
      collectgarbage("incremental", 4, 1000, 30)
      collectgarbage()
      setmetatable({}, watcher)
      print(require "moonpass.core".builder(f.entry).ret ~= nil, f.entry.terminator.opcode)
    ]]
    for _, delay in ipairs { 16, 32, 64, 128 } do
      assert.equal("true\tret\n", shell.output { "lua5.4", "-e", (script:gsub("DELAY", delay)) })
    end
  end)

  it("raise in the coroutine that misuses them", function()
    local walk = coroutine.wrap(function()
      for inst in f:instructions() do
        coroutine.yield(inst.opcode, pcall(m.type, m, "i32 junk"))
      end
    end)
    local opcode, succeeded = walk()
    assert.same({ "add", false }, { opcode, succeeded })
    assert.has_error(function() m:type "junk" end)
    assert.equal("br", (walk()))
  end)
end)

describe("an iterator", function()
  it("passes over what is erased, and does not see what is added", function()
    local f = handles.first_function(handles.diamond)
    local seen = {}
    for inst in f:instructions() do
      seen[#seen + 1] = inst
      if inst.opcode == "mul" then
        inst.next:erase()
        mp.builder(inst.next):add(inst, 1, "added")
      end
    end
    assert.equal("sum br twice br store br result ret", names(seen))
  end)
end)

describe("named parts", function()
  local f = handles.first_function [[
    define void @f(ptr %p, i32 %x, <2 x i32> %v, { i32, i1 } %s) personality ptr null {
    entry:
      %slot = alloca i16, i32 %x, align 8
      %load = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4
      %gep = getelementptr inbounds [4 x i32], ptr %p, i32 %x, i32 1
      %cmp = icmp slt i32 %x, %load
      %pick = select i1 %cmp, i32 %x, i32 %load
      %wide = zext nneg i32 %x to i64
      %swap = cmpxchg weak ptr %p, i32 %x, i32 %load seq_cst monotonic
      %rmw = atomicrmw umax ptr %p, i32 %x release
      %put = insertelement <2 x i32> %v, i32 %x, i32 %load
      %mix = shufflevector <2 x i32> %v, <2 x i32> %put, <2 x i32> <i32 0, i32 3>
      %set = insertvalue { i32, i1 } %s, i1 %cmp, 1
      %max = tail call i32 @llvm.smax.i32(i32 %x, i32 %load)
      switch i32 %x, label %calls [ i32 5, label %done ]
    calls:
      %call = invoke fastcc i32 %p(i32 %x) [ "deopt"(i32 %load) ] to label %done unwind label %pad
    pad:
      %caught = landingpad { ptr, i32 } cleanup catch ptr null
      resume { ptr, i32 } %caught
    done:
      ret void
    }
    declare i32 @llvm.smax.i32(i32, i32)
  ]]

  local expected = {
    slot = { count = "%x", allocated_type = "i16", align = 8 },
    load = { pointer = "%p", volatile = true, ordering = "acquire", sync_scope = "agent", may_read = true },
    gep = { pointer = "%p", source_type = "[4 x i32]", inbounds = true, indices = "x 1" },
    cmp = { left = "%x", right = "%load", predicate = "slt", has_side_effects = false },
    pick = { condition = "%cmp", if_true = "%x", if_false = "%load" },
    wide = { value = "%x", nneg = true, is_cast = true },
    swap = { pointer = "%p", expected = "%x", value = "%load", weak = true, failure_ordering = "monotonic" },
    rmw = { operation = "umax", value = "%x", may_write = true },
    put = { vector = "%v", value = "%x", lane = "%load" },
    mix = { left = "%v", right = "%put", mask = "<i32 0, i32 3>" },
    set = { aggregate = "%s", value = "%cmp", indices = "1" },
    max = { intrinsic = "smax", tail = "tail", args = "x load", operands = "x load", convention = "ccc" },
    call = { callee = "%p", normal = "%done", unwind = "%pad", convention = "fastcc", signature = "i32 (i32)" },
    caught = { cleanup = true, clauses = "null", is_pad = true },
  }

  local function shown(part)
    if type(part) == "userdata" then
      return getmetatable(part) == "type" and tostring(part) or part.ref
    end
    return type(part) == "table" and names(part) or part
  end

  it("are there for each opcode", function()
    for name, parts in pairs(expected) do
      local found = {}
      for part in pairs(parts) do
        found[part] = shown(f:value(name)[part])
      end
      assert.same(parts, found, name)
    end
  end)

  it("include cases and bundles", function()
    local switch, bundle = f.entry.terminator, f:value "call".bundles[1]
    local case = switch.cases[1]
    assert.same({ "calls", 5, "done" }, { switch.default.name, case.value.value, case.block.name })
    assert.same({ "deopt", "load" }, { bundle.tag, names(bundle) })
  end)
end)
