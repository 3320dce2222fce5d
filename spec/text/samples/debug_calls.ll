; Debug intrinsics and typed pointers, as LLVM 14 writes them.
%node = type { %node*, i32 (%node*, i8 addrspace(1)*)* }

@text = constant [2 x i8] c"a\00"
@first = global i8* getelementptr inbounds ([2 x i8], [2 x i8]* @text, i64 0, i64 1)
@cast = global i8* bitcast (i32 (%node*)* @f to i8*)

declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.dbg.label(metadata)
declare void @copy(i32** byval(i32*))

define i32 @f(%node* %n) !dbg !3 {
  tail call void @llvm.dbg.value(metadata %node* %n, metadata !4, metadata !DIExpression()) nounwind, !dbg !5
  %raw = bitcast %node* %n to i32**
  call void @llvm.dbg.value(metadata !DIArgList(i32** %raw), metadata !4, metadata !DIExpression(DW_OP_LLVM_arg, 0)), !dbg !5
  call void @llvm.dbg.label(metadata !6), !dbg !5
  call void @copy(i32** byval(i32*) %raw)
  %r = call i32 bitcast (i32 (%node*)* @f to i32 ()*)(), !dbg !5
  ret i32 %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!kept = !{!7}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "n", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !DILabel(scope: !3, name: "out", file: !1, line: 2)
!7 = !{i32 (%node*)* @f, !"times", i8* bitcast ([2 x i8]* @text to i8*)}
