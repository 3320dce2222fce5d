local handles = require "spec.support.handles"
local ir = require "spec.support.ir"
local mp = require "moonpass"

local raises = handles.raises

describe("the builder", function()
  local m, f, at, x, p
  before_each(function()
    m = mp.module()
    f = m:define("f", "void", { "i32", "ptr", "double", "<2 x i32>" })
    for index, name in ipairs { "x", "p", "d", "v" } do
      f.args[index].name = name
    end
    at, x, p = mp.builder(f:add_block "entry"), f.args[1], f.args[2]
  end)

  local function makes(text, inst)
    assert.equal(text, (tostring(inst):gsub("^%%%d+ = ", ""):gsub("%s+", " ")))
    return inst
  end

  local function is_accepted_by_llvm()
    assert.is_true(m:verify())
    assert.matches("define void @f", ir.through_llvm(tostring(m)))
  end

  it("makes arithmetic, comparisons and casts", function()
    local d = f.args[3]
    for opcode in ("add sub mul udiv sdiv urem srem shl lshr ashr and or xor"):gmatch "%S+" do
      makes(opcode .. " i32 3, %x", at[opcode](at, 3, x))
    end
    for opcode in ("fadd fsub fmul fdiv frem"):gmatch "%S+" do
      makes(opcode .. " fast double %d, %d", at[opcode](at, d, d, { fast = true }))
    end
    makes("%both = add nuw nsw i32 %x, -1", at:add(x, -1, { name = "both", nsw = true, nuw = true }))
    makes("and i32 %x, 1", at:and_(x, 1))
    makes("fneg nnan double %d", at:fneg(d, { nnan = true }))
    makes("fcmp ult double %d, %d", at:fcmp("ult", d, d))
    local null = makes("%null = icmp eq ptr %p, null", at:icmp("eq", p, "null", "null"))
    makes("select i1 %null, i32 1, i32 %x", at:select(null, 1, x))
    makes("freeze i32 %x", at:freeze(x))
    for opcode, cast in pairs {
      trunc = { x, "i8" }, zext = { x, "i64" }, sext = { x, "i64" }, fptrunc = { d, "float" }, fpext = { d, "fp128" },
      fptoui = { d, "i8" }, fptosi = { d, "i8" }, uitofp = { x, "half" }, sitofp = { x, "half" },
      ptrtoint = { p, "i64" }, ptrtoaddr = { p, "i64" }, inttoptr = { x, "ptr" },
      bitcast = { d, "i64" }, addrspacecast = { p, "ptr addrspace(1)" },
    } do
      makes(("%s %s to %s"):format(opcode, cast[1], cast[2]), at[opcode](at, cast[1], cast[2]))
    end
    at:ret()
    is_accepted_by_llvm()
  end)

  it("makes vector and aggregate operations", function()
    local v = f.args[4]
    makes("extractelement <2 x i32> %v, i64 1", at:extractelement(v, 1))
    makes("insertelement <2 x i32> %v, i32 7, i32 %x", at:insertelement(v, 7, x))
    makes("shufflevector <2 x i32> %v, <2 x i32> poison, <3 x i32> <i32 1, i32 poison, i32 0>",
      at:shufflevector(v, "poison", { 1, "poison", 0 }))
    local pair = makes("%pair = insertvalue { i8, [2 x i16] } poison, i16 5, 1, 0",
      at:insertvalue("{ i8, [2 x i16] } poison", 5, { 1, 0 }, "pair"))
    makes("extractvalue { i8, [2 x i16] } %pair, 0", at:extractvalue(pair, 0))
    at:ret()
    is_accepted_by_llvm()
  end)

  it("makes memory operations", function()
    local slot = makes("%slot = alloca i16, align 2", at:alloca("i16", "slot"))
    makes("alloca i8, i32 %x, align 16", at:alloca("i8", { count = x, align = 16 }))
    makes("store i16 5, ptr %slot, align 2", at:store(5, slot))
    local load = makes("load atomic volatile i32, ptr %p acquire, align 4",
      at:load("i32", p, { volatile = true, ordering = "acquire" }))
    makes("load atomic volatile i32, ptr %p acquire, align 4", at:copy(load))
    makes("getelementptr inbounds { i8, [4 x i32] }, ptr %p, i64 0, i32 1, i32 %x",
      at:gep("{ i8, [4 x i32] }", p, { 0, 1, x }, { inbounds = true }))
    makes('fence syncscope("singlethread") release', at:fence("release", { sync_scope = "singlethread" }))
    makes("cmpxchg weak ptr %p, i32 0, i32 %x seq_cst seq_cst, align 4", at:cmpxchg(p, 0, x, { weak = true }))
    makes("atomicrmw add ptr %slot, i16 1 monotonic, align 2", at:atomicrmw("add", slot, 1, { ordering = "monotonic" }))
    makes("va_arg ptr %p, i32", at:va_arg(p, "i32"))
    at:unreachable()
    is_accepted_by_llvm()
  end)

  it("makes calls", function()
    local printf = m:declare("printf", "i32", { "ptr", "..." })
    makes("call i32 (ptr, ...) @printf(ptr %p, i32 1, i32 %x)", at:call(printf, { p, 1, x }))
    makes("tail call i8 %p(i64 2)", at:call(p, { 2 }, { signature = "i8 (i64)", tail = true }))
    makes('call void asm sideeffect "nop \\22", ""()', at:call(m:asm('nop "', ""), {}, { signature = "void ()" }))
    makes("call i32 @llvm.umin.i32(i32 4, i32 %x)", at:intrinsic("umin", { 4, x }))
    makes("call i32 @llvm.abs.i32(i32 %x, i1 true)", at:intrinsic("llvm.abs", { x, true }))
    local narrow = m:declare("narrow", "void", { "i8" })
    narrow:add_attribute("signext", 1)
    makes("call void @narrow(i8 signext 1)", at:call(narrow, { 1 }))
    at:ret()
    is_accepted_by_llvm()
  end)

  it("makes branches", function()
    local a, b, c, d = f:add_block "a", f:add_block "b", f:add_block "c", f:add_block "done"
    makes("switch i32 %x, label %a [ i32 1, label %b i32 2, label %b ]",
      at:switch(x, a, { { 1, b }, { value = 2, block = b } }))
    makes("indirectbr ptr blockaddress(@f, %c), [label %c]", mp.builder(a):indirectbr(c:address(), { c }))
    makes("br i1 true, label %c, label %done", mp.builder(b):cond_br(true, c, d))
    local e = f:add_block "e"
    makes('callbr void asm sideeffect "", "!i"() to label %e [label %done]',
      mp.builder(c):callbr(m:asm("", "!i"), {}, e, { d }, { signature = "void ()" }))
    makes("br label %done", mp.builder(e):br(d))
    makes("ret void", mp.builder(d):ret())
    is_accepted_by_llvm()
  end)

  it("makes landing pads", function()
    f.personality = m:declare("__gxx_personality_v0", "i32 (...)")
    local done, pad = f:add_block "done", f:add_block "pad"
    makes("invoke void @g() to label %done unwind label %pad", at:invoke(m:declare("g", "void ()"), {}, done, pad))
    mp.builder(done):ret()
    at = mp.builder(pad)
    makes("resume { ptr, i32 } %e", at:resume(makes("%e = landingpad { ptr, i32 } cleanup catch ptr null",
      at:landingpad("{ ptr, i32 }", { "ptr null" }, { cleanup = true, name = "e" }))))
    is_accepted_by_llvm()
  end)

  it("makes funclets", function()
    f.personality = m:declare("__CxxFrameHandler3", "i32 (...)")
    local done, test, catch, clean = f:add_block "done", f:add_block "test", f:add_block "catch", f:add_block "clean"
    at:invoke(m:declare("g", "void ()"), {}, done, test)
    mp.builder(done):ret()
    local switch = makes("%s = catchswitch within none [label %catch] unwind label %clean",
      mp.builder(test):catchswitch(nil, { catch }, clean, "s"))
    at = mp.builder(catch)
    makes("catchret from %c to label %done", at:catchret(at:catchpad(switch, { "ptr null", x }, "c"), done))
    at = mp.builder(clean)
    makes("cleanupret from %u unwind to caller", at:cleanupret(at:cleanuppad(nil, {}, "u")))
    is_accepted_by_llvm()
  end)

  it("changes nothing when it raises", function()
    local other = f:add_block "other"
    local text = tostring(m)
    raises("expected i32, got ptr", at.add, at, x, p)
    raises("invalid add", at.add, at, p, p)
    raises("nothing to take its type from", at.add, at, 1, 2)
    raises("invalid zext", at.zext, at, x, "i8")
    raises("void cannot be indexed", at.gep, at, "void", p, {})
    raises("did you mean 'sgt'", at.icmp, at, "sgtt", x, x)
    raises("did you mean 'nsw'", at.add, at, x, x, { nsww = true })
    raises("expected a pointer", at.load, at, "i32", x)
    raises("expected 4 arguments, got 1", at.call, at, f, { x })
    raises("option 'signature'", at.call, at, p, {})
    raises("expected void, got i32", at.ret, at, x)
    raises("already has this case", at.switch, at, x, other, { { 1, other }, { 1, other } })
    raises("entry block", at.br, at, f.entry)
    raises("no such member", at.extractvalue, at, "{ i8 } undef", 1)
    assert.equal(text, tostring(m))
    assert.same({ 0, 0 }, { x.use_count, #other.predecessors })
  end)

  it("refuses a place where the instruction cannot be", function()
    local ret = at:ret()
    raises("nothing can follow", at.add, at, x, 1)
    local before = mp.builder(ret)
    raises("must come last", before.unreachable, before)
    ret:erase()
    raises("has been erased", before.add, before, x, 1)
  end)
end)

describe("a phi", function()
  local m, f, entry, loop, done
  before_each(function()
    m = mp.module()
    f = m:define("factorial", "i32", { "i32" })
    entry, loop, done = f:add_block "entry", f:add_block "loop", f:add_block "done"
  end)

  -- Builds all but the entry's branch, and the counter's value on the back edge.
  local function build_loop()
    local at = mp.builder(loop)
    local i, product = at:phi("i32", { { 1, entry } }, "i"), at:phi("i32", "product")
    local next_product, next_i = at:mul(product, i), at:add(i, 1, "next")
    product:add_incoming(next_product, loop)
    product:add_incoming(1, entry)
    at:cond_br(at:icmp("sle", next_i, f.args[1]), loop, done)
    mp.builder(done):ret(next_product)
    return i, next_i
  end

  it("takes values before or after their edges", function()
    local i, next_i = build_loop()
    i:add_incoming(next_i, loop)
    mp.builder(entry):br(loop)
    assert.is_true(m:verify())
    assert.equal(120, f:run(5))
  end)

  it("does not verify with a value missing", function()
    build_loop()
    mp.builder(entry):br(loop)
    assert.matches("the phi has no value for %%loop\n  %%i = phi", select(2, m:verify()))
  end)

  it("does not verify with a value for an edge that never came", function()
    local i, next_i = build_loop()
    i:add_incoming(next_i, loop)
    i:add_incoming(3, done)
    mp.builder(entry):br(loop)
    assert.matches("a value for %%done, which does not branch to it", select(2, m:verify()))
  end)

  it("holds on to a value that waits for its edge", function()
    local at = mp.builder(entry)
    local first, second = at:add(f.args[1], 1), at:add(f.args[1], 2)
    local phi = mp.builder(done):phi("i32", { { first, entry } })
    raises("still has users", first.erase, first)
    first:replace_with(second)
    first:erase()
    at:br(done)
    assert.equal(second, phi.operands[1])
  end)
end)
