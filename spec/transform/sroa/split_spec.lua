local ir = require "spec.support.ir"
local sroa = require "spec.support.sroa"

local module, promoted, check = sroa.module, sroa.promoted, sroa.check

describe("sroa", function()
  describe("splitting", function()
    it("takes aggregates apart, through copies between allocas", function()
      promoted(module("i32 (i32 %x)", [[
        %a = alloca { i32, [2 x i16] }
        %b = alloca [8 x i8]
        %c = alloca { i32, [2 x i16] }
        %s = insertvalue { i32, [2 x i16] } { i32 0, [2 x i16] [i16 4, i16 5] }, i32 %x, 0
        store { i32, [2 x i16] } %s, ptr %a
        memcpy(%b, %a, 8)
        memmove(%c, %b, 8)
        %t = load { i32, [2 x i16] }, ptr %c
        %u = extractvalue { i32, [2 x i16] } %t, 0
        %v = extractvalue { i32, [2 x i16] } %t, 1, 1
        %w = zext i16 %v to i32
        %r = sub i32 %u, %w
        ret i32 %r]]), { 12 })
    end)

    it("copies field by field what was copied as one integer", function()
      local body = promoted(module("float (ptr %in, ptr %out)", [[
        %a = alloca { float, float }
        %v = load i64, ptr %in, align 8
        store i64 %v, ptr %a
        %second = %a + 4
        %x = load float, ptr %a
        store float %x, ptr %second
        %w = load i64, ptr %a
        store i64 %w, ptr %out, align 8
        ret float %x]]))
      assert.not_matches("shl", body)
      assert.not_matches("trunc", body)
      assert.matches("store i32 [^\n]*align 8\n.*store i32 [^\n]*align 4\n", body)
    end)

    it("keeps a volatile part in memory, with the alignment that it has", function()
      local body = check(module("i32 (i32 %x)", [[
        %a = alloca { i32, i32, i64 }, align 16
        call void @llvm.lifetime.start.p0(ptr %a)
        %second = %a + 4
        store i32 %x, ptr %a
        store volatile i32 %x, ptr %second
        %v = load i32, ptr %a
        call void @llvm.lifetime.end.p0(ptr %a)
        ret i32 %v]]), { 5 })
      assert.equal([[
entry:
%a.4 = alloca i32, align 4
call void @llvm.lifetime.start.p0(ptr %a.4)
store volatile i32 %x, ptr %a.4, align 4
call void @llvm.lifetime.end.p0(ptr %a.4)
ret i32 %x]], body)
    end)

    it("clamps an access that is partly outside, and erases one that is wholly outside", function()
      local _, f = promoted(module("i32 (i64 %x)", [[
        %a = alloca i32
        store i64 %x, ptr %a
        %before = getelementptr i8, ptr %a, i64 -8
        store i32 1, ptr %before
        %v = load i32, ptr %a
        ret i32 %v]]))
      assert.equal(7, f:run(0x500000007))
    end)

    it("revisits an alloca whose address or index was in another", function()
      promoted(module("i32 (i32 %x)", [[
        %holder = alloca { i64, ptr }
        %a = alloca [2 x i32]
        %field = %holder + 8
        store i64 4, ptr %holder
        store ptr %a, ptr %field
        %p = load ptr, ptr %field
        %n = load i64, ptr %holder
        %q = %p + %n
        store i32 %x, ptr %q
        %second = %a + 4
        %v = load i32, ptr %second
        ret i32 %v]]), { 3 })
    end)

    it("forwards stores past calls that only read, but not past others", function()
      local body = "%a = alloca i32\nstore i32 4, ptr %a\ncall void @CALLEE(ptr %a)\n%v = load i32, ptr %a\nret i32 %v"
      assert.matches("store i32 4.*ret i32 4", (check(module("i32 ()", (body:gsub("CALLEE", "read"))))))
      assert.matches("ret i32 %%v", (check(module("i32 ()", (body:gsub("CALLEE", "escape"))))))
    end)

    it("forwards the leaves of an aggregate likewise", function()
      assert.matches("ret i32 2", (check(module("i32 ()", [[
        %a = alloca { i32, i32 }
        store { i32, i32 } { i32 1, i32 2 }, ptr %a
        call void @read(ptr %a)
        %second = %a + 4
        %v = load i32, ptr %second
        ret i32 %v]]))))
    end)

    it("forwards no store that another write overlaps in part", function()
      assert.matches("ret i32 %%v", (check(module("i32 ()", [[
        %a = alloca i32
        store i32 4, ptr %a
        %byte = %a + 1
        store i8 1, ptr %byte
        call void @read(ptr %a)
        %v = load i32, ptr %a
        ret i32 %v]]))))
    end)

    it("treats a scalable vector as fixed where vscale is known", function()
      local body = [[
        %a = alloca <4 x i32>
        store <4 x i32> %x, ptr %a
        %v = load <vscale x 2 x i32>, ptr %a
        ret <vscale x 2 x i32> %v]]
      promoted(module("<vscale x 2 x i32> (<4 x i32> %x) vscale_range(2,2)", body))
      assert.matches("alloca", (check(module("<vscale x 2 x i32> (<4 x i32> %x) vscale_range(1,2)", body))))
    end)
  end)

  for _, layout in ipairs { sroa.LITTLE, sroa.BIG } do
    describe("with the layout " .. layout, function()
      it("widens overlapping integers", function()
        local _, f = promoted(module("i16 (i32 %x)", [[
          %a = alloca i32
          store i32 %x, ptr %a
          %middle = %a + 1
          store i16 0, ptr %middle, align 1
          %v = load i16, ptr %a
          ret i16 %v]], layout), { 0x11223344 })
        assert.equal(layout == sroa.BIG and 0x1100 or 0x44, f:run(0x11223344))
      end)

      it("widens integers that are not whole bytes", function()
        local _, f = promoted(module("i12 (i12 %x)", [[
          %a = alloca i32
          store i32 -1, ptr %a
          %middle = %a + 1
          store i16 0, ptr %a
          store i12 %x, ptr %middle, align 1
          %v = load i12, ptr %middle, align 1
          ret i12 %v]], layout))
        assert.equal(0x123, f:run(0x123))
      end)

      it("splits an integer over the lanes of a vector", function()
        promoted(module("i64 (i64 %x)", [[
          %a = alloca <4 x i16>
          store i64 %x, ptr %a
          %v = load <4 x i16>, ptr %a
          %w = add <4 x i16> %v, <i16 1, i16 2, i16 3, i16 4>
          store <4 x i16> %w, ptr %a
          %lane = %a + 2
          store i32 7, ptr %lane, align 2
          %r = load i64, ptr %a
          ret i64 %r]], layout), { 0x0102030405060708 })
      end)

      it("widens past 128 bits", function()
        local text = module("i32 ()", [[
          %a = alloca <4 x i64>
          store i256 -1, ptr %a
          %first = %a + 2
          %second = %a + 6
          store i192 0, ptr %first, align 2
          store i208 -1, ptr %second, align 2
          %v = load i8, ptr %first
          %w = load i8, ptr %a
          %d = sub i8 %v, %w
          %r = zext i8 %d to i32
          ret i32 %r]], layout)
        promoted(text)
        if layout == sroa.LITTLE then
          assert.same({ "", 1 }, { ir.execute((ir.optimize("sroa", text):gsub("@f%(", "@main("))) })
        end
      end)

      it("fills with a byte that is not constant", function()
        promoted(module("i32 (i8 %x)", [[
          %a = alloca { float, <4 x i16>, ptr }
          memset(%a, %x, 24)
          %f = load float, ptr %a
          %second = %a + 8
          %v = load <4 x i16>, ptr %second
          %lane = extractelement <4 x i16> %v, i32 3
          %bits = bitcast float %f to i32
          %wide = zext i16 %lane to i32
          %r = sub i32 %bits, %wide
          ret i32 %r]], layout), { 0x3b })
      end)
    end)
  end

  describe("conversions", function()
    local function pun(from, to)
      return (check(module(("%s (%s %%x)"):format(to, from),
        ("%%a = alloca [16 x i8]\nstore %s %%x, ptr %%a\n%%v = load %s, ptr %%a\nret %s %%v"):format(from, to, to))))
    end

    it("go between integers, floats, pointers and vectors", function()
      for _, pair in ipairs { { "double", "ptr" }, { "<2 x ptr>", "<4 x float>" }, { "i64", "<2 x float>" } } do
        assert.not_matches("alloca", pun(pair[1], pair[2]))
        assert.not_matches("alloca", pun(pair[2], pair[1]))
      end
    end)

    it("never touch a non-integral pointer", function()
      assert.matches("alloca", pun("ptr addrspace(7)", "i64"))
      assert.matches("alloca", pun("i64", "ptr addrspace(7)"))
    end)

    it("keep a pointer's provenance when it is copied", function()
      assert.equal("entry:\nret ptr %p", (promoted(module("ptr (ptr %p)", [[
        %a = alloca i64
        %b = alloca [8 x i8]
        %c = alloca [8 x i8]
        store ptr %p, ptr %a
        memcpy(%b, %a, 8)
        memcpy(%c, %b, 8)
        %v = load ptr, ptr %c
        ret ptr %v]]))))
    end)
  end)

  describe("poison", function()
    it("stays in its lane when part of a vector is loaded", function()
      local body = promoted(module("i64 (<4 x i32> %x)", [[
        %a = alloca <4 x i32>
        store <4 x i32> %x, ptr %a
        %v = load i64, ptr %a
        ret i64 %v]]))
      assert.matches("shufflevector", body)
      assert.not_matches("i128", body)
    end)

    it("is frozen before a vector is joined into an integer", function()
      assert.matches("freeze <2 x i8> %%x", (promoted(module("i32 (<2 x i8> %x)", [[
        %a = alloca float
        store float 0.0, ptr %a
        store <2 x i8> %x, ptr %a
        %v = load i32, ptr %a
        ret i32 %v]]))))
    end)

    it("that arises at run time spoils no neighbour that the program keeps apart", function()
      promoted(module("float (i32 %x)", [[
        %a = alloca double
        %bad = add nuw i32 %x, 1
        store double 1.0, ptr %a
        store float 2.0, ptr %a
        %second = %a + 4
        store i32 %bad, ptr %second
        %v = load float, ptr %a
        ret float %v]]), { -1 })
    end)

    it("in one byte of a copy spoils no other byte", function()
      local body = check(module("i8 (i8 %x)", [[
        %a = alloca float
        %from = alloca i32
        %bad = add nuw i8 %x, 1
        store volatile i32 u0x05050505, ptr %from
        %last = %from + 3
        store volatile i8 %bad, ptr %last
        store float 1.0, ptr %a
        memcpy(%a, %from, 4)
        %half = %a + 2
        store half 1.0, ptr %half
        %v = load i8, ptr %a
        ret i8 %v]]), { -1 })
      assert.matches("freeze <4 x i8>", body)
    end)

    it("is kept out of a widened integer, also when it comes through another alloca", function()
      assert.not_matches("poison", (promoted(module("i16 (i16 %x)", [[
        %a = alloca float
        %b = alloca i16
        store i16 poison, ptr %b
        %bad = load i16, ptr %b
        store float poison, ptr %a
        store i16 %x, ptr %a
        %second = %a + 2
        store i16 %bad, ptr %second
        %v = load i16, ptr %a
        ret i16 %v]]))))
    end)
  end)

  describe("copies", function()
    it("move padding too", function()
      promoted(module("i64 (i64 %x)", [[
        %in = alloca i64
        %a = alloca { i8, i32 }
        %out = alloca i64
        store i64 %x, ptr %in
        memcpy(%a, %in, 8)
        store i8 1, ptr %a
        memcpy(%out, %a, 8)
        %v = load i64, ptr %out
        ret i64 %v]]), { 0x0102030405060708 })
    end)

    it("take no bytes from a store that is not whole bytes", function()
      assert.matches("store i17", (check(module("void (i17 %x, ptr %out)", [[
        %a = alloca i24
        store i17 %x, ptr %a
        memcpy(%out, %a, 3)
        ret void]]))))
    end)

    it("move every bit of a type that is not whole bytes", function()
      assert.not_matches("load i6,", (check(module("void (ptr %in, ptr %out)", [[
        %a = alloca i6
        memcpy(%a, %in, 1)
        memcpy(%out, %a, 1)
        ret void]]))))
    end)

    it("within one alloca are split if they do not overlap, and dropped if they do nothing", function()
      promoted(module("i32 (i32 %x)", [[
        %a = alloca [2 x i32]
        store i32 %x, ptr %a
        %second = %a + 4
        memcpy(%second, %a, 4)
        memmove(%a, %a, 8)
        %v = load i32, ptr %second
        ret i32 %v]]), { 8 })
    end)

    it("that overlap or have an unknown length keep just their own bytes in memory", function()
      for _, call in ipairs { "memmove(%third, %second, 6)", "memset(%second, 1, %n)" } do
        local body = check(module("i32 (i32 %x, i64 %n)", [[
          %a = alloca [4 x i32]
          memset(%a, 2, 16)
          %second = %a + 4
          %third = %a + 8
          store i32 %x, ptr %second
          ]] .. call .. "\n" .. [[
          %u = load i32, ptr %a
          %v = load i32, ptr %third
          %r = add i32 %u, %v
          ret i32 %r]]), { 77, 5 })
        assert.same({ 1, 1 }, { ir.count(body, "alloca"), ir.count(body, "load") })
      end
    end)

    it("give each field its own alias tag, and drop facts about the whole", function()
      local body = promoted(module("float (ptr %p)", [[
        %a = alloca { i32, float }
        call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr align 8 %p, i64 8, i1 false), !tbaa.struct !0, !unknown !1
        %second = %a + 4
        %v = load float, ptr %second, !noundef !{}
        ret float %v]]) .. [[
        !0 = !{i64 0, i64 4, !1, i64 4, i64 4, !2}
        !1 = !{!3, !3, i64 0}
        !2 = !{!4, !4, i64 0}
        !3 = !{!"int", !5, i64 0}
        !4 = !{!"float", !5, i64 0}
        !5 = !{!"root"}]])
      assert.matches("align 8, !tbaa !1\n.*align 4, !tbaa !2\n", body)
    end)
  end)
end)
