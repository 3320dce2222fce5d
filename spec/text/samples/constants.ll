; Every kind of type and constant.
%pair = type { i32, %later }
%later = type <{ i8, ptr }>
%0 = type { }
%3 = type opaque
%"a b" = type { [2 x %0], <{}> }
%word = type i32
%lanes = type <2 x %word>

@target = global [8 x i32] zeroinitializer
@opaque = external global %3
@ints = global { i1, i1, i8, i8, i33, i64, i128, i128 } {
  i1 true, i1 0, i8 -128, i8 255, i33 u0x1FFFFFFFF, i64 s0x80, i128 -170141183460469231731687303715884105728,
  i128 18446744073709551616 }
@wide = global [4 x i300] [i300 0, i300 -1, i300 u0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF,
                           i300 -123456789012345678901234567890123456789012345678901234567890]
@halves = global [5 x half] [half 1.5, half 0xH7C01, half 0x3E70000000000000, half -0.0, half 0x7FF8000000000000]
@brain = global <2 x bfloat> <bfloat 0xR3F80, bfloat -2.0>
@floats = global [6 x float] [float 1., float +2.5e-1, float 0x36A0000000000000, float 0x7FF4000020000000,
                              float 0xFFF0000000000000, float 1.6777216E+7]
@doubles = global [7 x double] [double 0.1, double 0x1, double 1.0e400, double 4.9406564584124654e-324,
                                double 123456.0, double 1234567.0, double 1.7976931348623157e+308]
@long = global { x86_fp80, fp128, ppc_fp128 } {
  x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000,
  ppc_fp128 0xM3FF00000000000003C90000000000000 }
@named = global %pair { i32 1, %later <{ i8 2, ptr null }> }
@empty = global { %"a b", {}, [0 x i8], [0 x i32] } { %"a b" zeroinitializer, {} {}, [0 x i8] c"", [0 x i32] [] }
@mixed = global [3 x i32] [i32 1, i32 undef, i32 poison]
@nearly.numbers = global [2 x i64] [i64 1, i64 ptrtoint (ptr @target to i64)]
@bytes = global [2 x [2 x i8]] [[2 x i8] [i8 104, i8 105], [2 x i8] c"\FF;"]
@vectors = global { %lanes, <3 x i1>, <2 x ptr>, <4 x float> } {
  %lanes <%word 7, i32 7>, <3 x i1> <i1 true, i1 undef, i1 false>, <2 x ptr> splat (ptr @target),
  <4 x float> splat (float -0.0) }

@offset = global ptr getelementptr inbounds nuw ([8 x i32], ptr @target, i64 0, i64 3)
@table = global ptr getelementptr nusw inrange(-8, 16) (i8, ptr @target, i64 8)
@spread = global <2 x ptr> getelementptr (i32, ptr @target, <2 x i64> <i64 1, i64 2>)
@difference = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @offset to i64), i64 ptrtoint (ptr @target to i64)) to i32)
@flipped = global i64 xor (i64 add nuw (i64 ptrtoaddr (ptr @target to i64), i64 1), i64 -1)
@fixed = global ptr addrspace(1) addrspacecast (ptr inttoptr (i64 4096 to ptr) to ptr addrspace(1))
@lane = global i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr @target to i64) to <2 x i32>), i32 1)
@wrapped = global [2 x ptr] [ptr dso_local_equivalent @jumps, ptr no_cfi @jumps]
@signed = global [2 x ptr] [ptr ptrauth (ptr @target, i32 2), ptr ptrauth (ptr @jumps, i32 0, i64 9, ptr @signed)]
@labels = global [2 x ptr] [ptr blockaddress(@jumps, %"named one"), ptr blockaddress(@jumps, %20)]

define ptr @before() {
  ret ptr blockaddress(@jumps, %20)
}

define void @jumps(ptr %to) {
  indirectbr ptr %to, [label %"named one", label %20]
"named one":
  ret void
20:
  store ptr blockaddress(@jumps, %20), ptr %to
  ret void
}

define { <vscale x 2 x i32>, <vscale x 2 x i32> } @scalable(ptr %p, target("spirv.Image", float, 1, 0) %image) {
  store <vscale x 2 x i32> splat (i32 3), ptr %p
  store <vscale x 2 x i8> shufflevector (<vscale x 2 x i8> insertelement (<vscale x 2 x i8> poison, i8 5, i64 0),
      <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer), ptr %p
  %slot = alloca target("spirv.Event")
  store target("spirv.Event") zeroinitializer, ptr %slot
  ret { <vscale x 2 x i32>, <vscale x 2 x i32> } poison
}
