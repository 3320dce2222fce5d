; Debug records of each kind, specialized nodes, and metadata that names other things.
@counter = global i32 0, !dbg !20

define i32 @f(i32 %x) !dbg !4 {
  %slot = alloca i32, !DIAssignID !10
    #dbg_declare(ptr %slot, !7, !DIExpression(), !9)
    #dbg_assign(i32 %x, !8, !DIExpression(), !10, ptr %slot, !DIExpression(), !9)
    #dbg_value(i32 %y, !11, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !9)
  %y = add i32 %x, 1, !odd\20name !4000000000, !dbg !DILocation(line: 3, column: 65535, scope: !4)
    #dbg_value(!DIArgList(i32 %x, i32 7), !11,
               !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !9)
    #dbg_value(!{}, !11, !DIExpression(), !9)
    #dbg_value(i32 poison, !11, !DIExpression(), !9)
    #dbg_label(!12, !9)
  ret i32 %y, !dbg !9
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!more = !{!30, !31,
          !32}
!more = !{!DIExpression()}
!\31st = !{}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, producer: "a (b), \22c\22", emissionKind: FullDebug,
                             flags: "-O2", globals: !{!20})
!1 = !DIFile(directory: "/", filename: "a.c")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "f", scope: !1, file: !1, type: !DISubroutineType(types: !{!6, null}), unit: !0,
                            flags: DIFlagPrototyped | DIFlagArtificial, ; A comment, with a ) in it.
                            spFlags: DISPFlagDefinition|DISPFlagOptimized)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocalVariable(name: "slot", scope: !4, type: !6)
!8 = !DILocalVariable(name: "x", arg: 1, scope: !4, type: !6)
!9 = !DILocation(line: 2, scope: !4)
!10 = distinct !DIAssignID()
!11 = !DILocalVariable(name: "y", scope: !4, type: !6)
!12 = !DILabel(scope: !4, name: "out", file: !1, line: 4)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "counter", scope: !0, type: !6, isLocal: false, isDefinition: true)
!30 = distinct !{!30, ptr @f, { i8, ptr } { i8 1, ptr @counter }, <2 x i8> <i8 1, i8 2>, float 0.5, !"}\00"}
!31 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!6, null, i32 1})
!32 = !{!DITemplateValueParameter(type: !6, value: i32 -7), !DISubrange(count: -1, lowerBound: !DIExpression()),
        !DIEnumerator(name: "e", value: 340282366920938463463374607431768211455, isUnsigned: true)}
!4000000000 = !{}
