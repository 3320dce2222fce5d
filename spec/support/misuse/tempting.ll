; Something for each pass to ask its policies about.
@counter = global i32 0
@leaked = global ptr null
@other = alias i32, ptr @counter

declare void @trace(i32)

define internal i32 @pick(i32 %a, i32 %b, i1 %c) {
entry:
  %pair = alloca { i32, i32 }
  %one = alloca i32
  %two = alloca i32
  %escaping = alloca i32
  %second = getelementptr { i32, i32 }, ptr %pair, i32 0, i32 1
  store i32 %a, ptr %pair
  store i32 %b, ptr %second
  store i32 %a, ptr %one
  store i32 %b, ptr %two
  store ptr %escaping, ptr @leaked
  %either = select i1 %c, ptr %one, ptr %two
  %chosen = load i32, ptr %either
  br i1 %c, label %left, label %right
left:
  %early = mul i32 %a, %b
  call void @trace(i32 %early)
  br label %join
right:
  br label %join
join:
  %flag = phi i1 [ true, %left ], [ false, %right ]
  %late = mul i32 %a, %b
  br i1 %flag, label %more, label %done
more:
  %part = load i32, ptr %second
  %sum = add i32 %late, %part
  br label %done
done:
  %result = phi i32 [ %sum, %more ], [ %chosen, %join ]
  ret i32 %result
}

define i32 @nest(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 3
  br i1 %more, label %body, label %done
body:
  %scale = mul i32 %n, 3
  %picked = call i32 @pick(i32 %i, i32 %scale, i1 %more)
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %i
}

define i32 @main(i32 %n, <2 x i8> %v, { i32, ptr } %s, double %d) {
entry:
  %narrow = fptrunc double %d to float
  %address = extractvalue { i32, ptr } %s, 1
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %fixed = add i32 %n, 7
  call void @trace(i32 %fixed)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 2
  br i1 %again, label %body, label %choose
choose:
  %small = icmp ult i32 %n, 9
  br i1 %small, label %cheap, label %merge
cheap:
  %twice = shl i32 %n, 1
  br label %merge
merge:
  %value = phi i32 [ %twice, %cheap ], [ %n, %choose ]
  switch i32 %value, label %exit [ i32 1, label %exit ]
exit:
  %result = call i32 @nest(i32 %value)
  ret i32 %result
}
