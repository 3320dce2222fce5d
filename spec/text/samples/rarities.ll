; Named address spaces, names with a dollar, target types, numbers in disguise, and metadata in odd places.
target datalayout = "e-p(flat):64:64-p1(global):32:32-ni:1:2"

%pair$1 = type { i8, i8 }
$"cost$" = comdat any

@cost$ = addrspace("global") global %"pair$1" zeroinitializer, comdat
@"to$cost" = addrspace("flat") global ptr addrspace(1) @"cost$"
@to$block = global [2 x ptr] [ptr @to$cost, ptr blockaddress(@disguises, %end$)]

define void @targets(ptr %p, target("opaque") %unknown) {
  %count = alloca target("aarch64.svcount")
  %tuple = alloca target("riscv.vector.tuple", <vscale x 16 x i8>, 3)
  %short = alloca target("riscv.vector.tuple", <vscale x 1 x i8>, 2)
  %typed = alloca target("spirv.Type", 1, 64, 16)
  %barrier = load target("amdgcn.named.barrier", 0), ptr %p
  %lanes = load <4 x target("llvm.test.vectorelement")>, ptr %p
  %padding = load target("dx.Padding", 4), ptr %p
  %image = load target("spirv.Image"), ptr %p
  %same = bitcast target("opaque") %unknown to target("opaque")
  call void @"llvm.trap"()
  ret void
}

define ptr @disguises(ptr %p, i32 %x) {
  %member = getelementptr %pair$1, ptr %p, i32 0, i32 trunc (i64 1 to i32)
  switch i32 %x, label %end$ [ i32 add (i32 1, i32 2), label %end$ i32 ptrtoint (ptr null to i32), label %"end$" ]
end$:
  ret ptr %member
}

define void @pads() personality ptr null {
  invoke void @pads() to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none [metadata !"note", i8 1]
  cleanupret from %pad unwind to caller
done:
  ret void
}

!nodes = !{!0, !1, !2}
!0 = !DITemplateValueParameter(name: "method", value: { i64, i64 } { i64 ptrtoint (ptr @targets to i64), i64 0 })
!1 = !DITemplateValueParameter(value: target("spirv.Event") zeroinitializer)
!2 = !GenericDINode(tag: 3, operands: {!0, null})
