-- Two `!tbaa` tags that exclude each other: !0 for an int and !1 for a float.
return [[
  !0 = !{!2, !2, i64 0}
  !1 = !{!3, !3, i64 0}
  !2 = !{!"int", !4, i64 0}
  !3 = !{!"float", !4, i64 0}
  !4 = !{!"root"}
]]
