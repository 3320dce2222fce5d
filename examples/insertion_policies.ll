; A loop with an invariant load, a quotient that one path computes twice, and a comparison that is cheaper to repeat.
@limit = global i32 1000
@scale = global i32 7
@rare = global i32 0

define i32 @main() {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  %sum = phi i32 [ 0, %entry ], [ %new, %join ]
  %scale = load i32, ptr @scale
  %low = and i32 %i, 3
  %is_rare = icmp eq i32 %low, 0
  br i1 %is_rare, label %sometimes, label %join

sometimes:
  %early = udiv i32 %i, %scale
  %is_large = icmp ugt i32 %sum, 5000
  %noted = select i1 %is_large, i32 %early, i32 %i
  store i32 %noted, ptr @rare
  br label %join

join:
  %quotient = udiv i32 %i, %scale
  %is_still_large = icmp ugt i32 %sum, 5000
  %kept = select i1 %is_still_large, i32 0, i32 %sum
  %new = add i32 %kept, %quotient
  %next = add i32 %i, 1
  %limit = load i32, ptr @limit
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %loop, label %done

done:
  ret i32 %new
}
