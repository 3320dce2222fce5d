; Variables, aliases, function headers and the other top-level entities.
source_filename = "dir/a \22b\22.c"
target datalayout = "e-p1:32:32-i64:64-A3-G1"
target triple = "x86_64-unknown-linux-gnu"
module asm "first"
module asm "second\09line"

$group = comdat any
$"odd name" = comdat largest
$kept = comdat nodeduplicate

@early = global ptr @late
@0 = private unnamed_addr constant [3 x i8] c"a\\\00", align 1
define internal void @1() { ret void }
@5 = internal local_unnamed_addr global ptr @1
@"" = global ptr @5
@"7" = global ptr @6
@"odd name" = linkonce_odr dso_local hidden global i8 1, comdat
@"plain" = weak protected dllexport global i8 2, section "data,\22x\22", comdat($group), align 16
@"\01raw" = external dllimport global i32
@absent = extern_weak global i8
@tls = thread_local global i32 0
@tls.ie = external thread_local(initialexec) global i32, align 4
@far = addrspace("G") externally_initialized global i64 9, partition "p", code_model "large"
@common = common global [4 x i16] zeroinitializer
@unchecked = global i32 1, no_sanitize_address, sanitize_address_dyninit, align 4, !note !0, !note !1 #2
@placed = global i32 1 "bss-section"="b"
@llvm.used = appending global [2 x ptr] [ptr @plain, ptr @late], section "llvm.metadata"
@late = available_externally constant i32 3

@alias = weak_odr hidden unnamed_addr alias i8, ptr @plain
@alias.of.alias = internal alias i8, ptr @alias, partition "q"
@alias.inside = alias i16, getelementptr inbounds ([4 x i16], ptr @table, i64 0, i64 2)
@alias.moved = alias i8, addrspacecast (ptr @plain to ptr addrspace(1))
@table = global [4 x i16] [i16 1, i16 -2, i16 65535, i16 4]
@picked = ifunc void (), ptr @resolver

define ptr @resolver() { ret ptr @1 }

declare !note !0 extern_weak preserve_mostcc noundef signext i8 @declared(ptr nocapture readonly %named, ...) unnamed_addr #0
declare cc 77 void @by.number(ptr sret(i64) "key"="value", i32 inreg, ptr byval({ i32, i8 }) align(8))
declare cc1023 void @largest.convention()
declare riscv_vls_cc(256) void @vector.convention()
declare void @elsewhere() addrspace(2) align 8 cold gc "shadow-stack"
declare range(i8 -3, 4) i8 @ranged(ptr dereferenceable(8) initializes((0, 4), (6, 8)) captures(address, ret: provenance),
                                   float nofpclass(nan pinf), <2 x double> nofpclass(3))
declare noalias ptr @allocate(i64 allocalign, i64) allocsize(1, 0) allockind("alloc,aligned") "alloc-family"="mine"
declare void @effects() memory(read, argmem: readwrite, inaccessiblemem: none) vscale_range(1,4) uwtable(sync) #1 #99
declare void @old.effects() argmemonly readonly alignstack(16)

define linkonce hidden x86_stdcallcc void @everything(i32 %0, i32, i32 %"a b") local_unnamed_addr nounwind #1
    section ".text.x" partition "p" comdat($kept) align 32 gc "erlang" prefix i32 7 prologue [2 x i8] c"\90\90"
    personality ptr @resolver !note !0 {
  ret void
}

attributes #0 = { nounwind "a"="b" "flag" }
attributes #1 = { "replaced"="later" }
attributes #1 = { noinline alignstack=8 }
attributes #2 = { "data-section"="d" }

!0 = !{}
!1 = !{i32 1}
