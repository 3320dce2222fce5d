; Every instruction outside exception handling, with its flags, and each way to name a local.
target datalayout = "i64:64-a:0:32"

declare i32 @printf(ptr, ...)
declare float @measure(float)
declare void @llvm.observe(metadata, metadata)

define i32 @arithmetic(i32 %a, i32 %b, float %x, <4 x i32> %v, { i32, [2 x i8] } %s) {
  %1 = add nsw nuw i32 %a, %b
  sub i32 %1, 1
  %7 = mul nuw i32 %2, %2
  udiv exact i32 %7, 3
  %-dash = sdiv i32 %8, %b
  %"9 lives" = urem i32 %-dash, %a
  %"10" = srem i32 %"9 lives", %a
  %$.x_ = shl nsw i32 %"10", 1
  %"\22" = lshr exact i32 %$.x_, 1
  %"bare" = ashr i32 %"\22", 1
  %and = and i32 %bare, 1
  %or = or disjoint i32 %and, 2
  %xor = xor i32 %or, -1
  %f = fadd fast float %x, 1.0
  %g = fsub nnan ninf float %f, %x
  %h = fmul reassoc nsz arcp contract afn float %g, %g
  %i = fdiv float %h, %x
  %j = frem float %i, %x
  %k = fneg nsz float %j
  %narrow = trunc nuw nsw i32 %xor to i8
  %z = zext nneg i8 %narrow to i64
  %sx = sext i8 %narrow to i16
  %d = fpext nnan float %k to double
  %hf = fptrunc double %d to half
  %u = fptoui half %hf to i32
  %si = fptosi half %hf to i32
  %uf = uitofp nneg i32 %u to float
  %sf = sitofp i32 %si to float
  %p = inttoptr i64 %z to ptr
  %far = addrspacecast ptr %p to ptr addrspace(4)
  %n = ptrtoint ptr addrspace(4) %far to i64
  %address = ptrtoaddr ptr %p to i64
  %halves = bitcast i64 %n to <2 x i32>
  %lt = icmp samesign ult i32 %a, %b
  %lanes = icmp sge <4 x i32> %v, zeroinitializer
  %unordered = fcmp nnan ult float %uf, %sf
  %never = fcmp false float %uf, %sf
  %chosen = select nsz i1 %lt, float %uf, float %sf
  %frozen = freeze { i32, [2 x i8] } %s
  %lane = extractelement <4 x i32> %v, i64 1
  %w = insertelement <4 x i32> %v, i32 %lane, i8 0
  %alike = shufflevector <4 x i32> %v, <4 x i32> %w, <2 x i32> <i32 5, i32 5>
  %holes = shufflevector <4 x i32> %v, <4 x i32> poison, <3 x i32> <i32 0, i32 poison, i32 undef>
  %part = extractvalue { i32, [2 x i8] } %frozen, 1, 1, !note !0
  %whole = insertvalue { i32, [2 x i8] } %s, i8 %part, 1, 0
  ret i32 %lane
}

define void @memory(ptr %p, i64 %n, <2 x i64> %offsets) {
  %plain = alloca { i8 }
  %many = alloca i32, i64 %n, align 32
  %one = alloca i32, i64 1, !note !0
  %far = alloca i8, align 1, addrspace(5)
  %error = alloca swifterror ptr
  %arguments = alloca inalloca i32, addrspace(0)
  %a = load i64, ptr %p
  %b = load atomic volatile i32, ptr %p syncscope("single\22thread") acquire, align 4, !note !0, !note !1
  store volatile i64 %a, ptr %p, align 4294967296, !nontemporal !1
  store atomic i32 %b, ptr %p release, align 8
  fence syncscope("agent") seq_cst
  %swapped = cmpxchg weak volatile ptr %p, i32 0, i32 %b acq_rel monotonic
  %old = atomicrmw volatile usub_sat ptr %p, i16 1 monotonic
  %sum = atomicrmw fadd ptr %p, <2 x half> zeroinitializer syncscope("") seq_cst, align 16
  %q = getelementptr nuw inbounds { i8, [4 x i32] }, ptr %p, i64 0, i32 1, i64 %n, !note !0
  %same = getelementptr nusw i8, ptr %q
  %each = getelementptr i32, ptr %p, <2 x i64> %offsets
  %next = va_arg ptr %p, double
  ret void
}

define i32 @control(i32 %x, i1 %c) {
  switch i32 %x, label %"the end" [ i32 1, label %-1 i32 2, label %-1
                                    i32 3, label %5 ]
5:
  br i1 %c, label %-1, label %"the end", !prof !2
-1:
  %y = phi i32 [ 7, %0 ], [ 7, %0 ], [ %x, %5 ], [ %z, %-1 ]
  %z = add i32 %y, 1
  switch i32 %z, label %-1 []
cold:
  %nothing = phi float, !note !0
  %loops = add i32 %loops, 1
  unreachable
  ret i32 %loops
"the end":
  ret i32 0
  uselistorder i32 %x, { 1, 0 }
}

define i32 @calls(ptr %f, ptr addrspace(1) %g, ...) {
  %a = call i32 (ptr, ...) @printf(ptr noundef nonnull %f, i32 signext 1, double 2.0) nounwind "k"="v"
  %b = tail call nnan coldcc nofpclass(inf) float @measure(float 1.0) #0
  notail call void @printf()
  call addrspace(1) void %g() [ "deopt"(i32 %a, float %b), "empty"() ]
  %c = call i32 asm sideeffect alignstack inteldialect unwind "mov $0, $1; }", "=r,r"(i32 %a)
  call void @llvm.observe(metadata i32 %later, metadata !"text")
  call void @llvm.observe(metadata i8 1, metadata !{!0, null})
  %later = call i32 @llvm.umax.i32(i32 %a, i32 %c)
  %short = call i8 @llvm.smin(i8 1, i8 2)
  %long = call i64 @llvm.smin(i64 1, i64 2)
  callbr void asm "", "!i"() to label %on [label %off]
on:
  %r = musttail call i32 (ptr, ptr addrspace(1), ...) @calls(ptr %f, ptr addrspace(1) %g, ...)
  ret i32 %r
off:
  ret i32 %later
}

define void @one.line(i1 %c) { br i1 %c, label %a, label %b a: ret void /* } */ b: ret void ; }"
}

attributes #0 = { memory(none) }

!0 = !{}
!1 = !{i32 1}
!2 = !{!"branch_weights", i32 1, i32 9}
