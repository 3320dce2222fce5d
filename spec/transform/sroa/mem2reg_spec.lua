local ir = require "spec.support.ir"
local shapes = require "spec.support.sroa_shapes"
local sroa = require "spec.support.sroa"

for _, pass in ipairs { "mem2reg", "sroa" } do
  local function promote(signature, body) return ir.body(ir.optimize(pass, sroa.module(signature, body)), "f") end

  local function set_on_one_path(parameter)
    return promote("i32 (i1 %c, " .. parameter .. ")", [[
      %a = alloca i32
      br i1 %c, label %set, label %join
    set:
      store i32 %x, ptr %a
      br label %join
    join:
      %v = load i32, ptr %a
      ret i32 %v]])
  end

  describe(pass .. " on scalars", function()
    it("reads undef, not poison, from unwritten memory", function()
      assert.equal("entry:\nret i32 undef", promote("i32 ()", "%a = alloca i32\n%v = load i32, ptr %a\nret i32 %v"))
    end)

    it("lets a value stand in for undef only if it cannot be poison", function()
      assert.matches("%[ undef, %%entry %]", set_on_one_path "i32 %x")
      assert.matches("ret i32 %%x", set_on_one_path "i32 noundef %x")
    end)

    it("lets it do so only if it dominates", function()
      local body = promote("i32 (i32 %x, i1 %c)", [[
        %a = alloca i32
        br label %loop
      loop:
        %old = load i32, ptr %a
        %new = freeze i32 %x
        store i32 %new, ptr %a
        br i1 %c, label %loop, label %done
      done:
        ret i32 %old]])
      assert.matches("(%%a%S*) = phi i32.*ret i32 %1", body)
    end)

    it("gives duplicate edges equal entries", function()
      local body = promote("i32 (i32 %x)", [[
        %a = alloca i32
        store i32 %x, ptr %a
        switch i32 %x, label %join [ i32 1, label %join i32 2, label %set ]
      set:
        store i32 9, ptr %a
        br label %join
      join:
        %v = load i32, ptr %a
        ret i32 %v]])
      assert.equal(2, ir.count(body, "%[ %%x, %%entry %]"))
    end)

    it("replaces no load by itself in unreachable code", function()
      local body = promote("i32 ()", [[
        %a = alloca i32
        ret i32 0
      dead:
        store i32 %v, ptr %a
        %v = load i32, ptr %a
        ret i32 %v]])
      assert.matches("dead:\nret i32 poison", body)
    end)

    it("carries no value round a loop past the start of a lifetime, and none that is not read", function()
      local body = promote("i32 (i1 %c, i32 %x)", [[
        %a = alloca i32
        %unread = alloca i32
        br label %loop
      loop:
        call void @llvm.lifetime.start.p0(ptr %a)
        %old = load i32, ptr %unread
        br i1 %c, label %set, label %latch
      set:
        store i32 %x, ptr %a
        store i32 %x, ptr %unread
        br label %latch
      latch:
        %v = load i32, ptr %a
        call void @llvm.lifetime.end.p0(ptr %a)
        br i1 %c, label %loop, label %done
      done:
        ret i32 %v]])
      assert.equal(1, ir.count(body, "phi"))
      assert.not_matches("lifetime", body)
    end)

    it("follows a chain of allocas that hold each other's addresses", function()
      assert.not_matches("alloca", (ir.optimize(pass, shapes.address_chain(50))))
    end)

    it("forgets assumptions about the address, and keeps the others", function()
      local body = promote("i32 (ptr %p)", [[
        %a = alloca i32
        call void @llvm.assume(i1 true) [ "align"(ptr %a, i64 4), "nonnull"(ptr %p) ]
        store i32 3, ptr %a
        %v = load i32, ptr %a
        ret i32 %v]])
      assert.matches('"ignore"%(ptr poison, i64 4%), "nonnull"%(ptr %%p%).*ret i32 3', body)
    end)

    it("promotes scalable vectors and atomic accesses", function()
      assert.not_matches("alloca", promote("<vscale x 2 x i32> (<vscale x 2 x i32> %x)", [[
        %a = alloca <vscale x 2 x i32>
        %b = alloca i32
        store atomic i32 1, ptr %b seq_cst, align 4
        store <vscale x 2 x i32> %x, ptr %a
        %v = load <vscale x 2 x i32>, ptr %a
        ret <vscale x 2 x i32> %v]]))
    end)

    it("leaves volatile, escaping and dynamic allocas", function()
      assert.equal(3, ir.count(promote("void (i32 %n)", [[
        %a = alloca i32
        %b = alloca ptr
        store volatile i32 1, ptr %a
        store ptr %b, ptr %b
        br label %later
      later:
        %c = alloca i32
        store i32 1, ptr %c
        ret void]]), "alloca"))
    end)

    it("puts phis only at each loop's own header in a deep nest", function()
      assert.equal(300, ir.count(ir.optimize(pass, shapes.repeat_nest(300)), "phi"))
    end)
  end)
end
