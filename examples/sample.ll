; What a front end emits for sample.c before any optimization, with readable names: every variable is in memory.

%struct.point = type { i32, i32 }

@last_bonus = global i32 0, align 4
@format = private unnamed_addr constant [4 x i8] c"%d\0A\00"

define i32 @distance(i32 %x, i32 %y, i32 %scaled) {
entry:
  %x.addr = alloca i32, align 4
  %y.addr = alloca i32, align 4
  %scaled.addr = alloca i32, align 4
  %p = alloca %struct.point, align 4
  %bonus = alloca i32, align 4
  store i32 %x, ptr %x.addr, align 4
  store i32 %y, ptr %y.addr, align 4
  store i32 %scaled, ptr %scaled.addr, align 4
  %p.x = getelementptr inbounds %struct.point, ptr %p, i32 0, i32 0
  %0 = load i32, ptr %x.addr, align 4
  store i32 %0, ptr %p.x, align 4
  %p.y = getelementptr inbounds %struct.point, ptr %p, i32 0, i32 1
  %1 = load i32, ptr %y.addr, align 4
  store i32 %1, ptr %p.y, align 4
  store i32 0, ptr %bonus, align 4
  %2 = load i32, ptr %scaled.addr, align 4
  %is_scaled = icmp ne i32 %2, 0
  br i1 %is_scaled, label %if.then, label %if.end

if.then:
  %3 = load i32, ptr %p.x, align 4
  %4 = load i32, ptr %p.y, align 4
  %sum = add nsw i32 %3, %4
  %times8 = mul nsw i32 %sum, 8
  store i32 %times8, ptr %bonus, align 4
  store i32 %times8, ptr @last_bonus, align 4
  br label %if.end

if.end:
  %5 = load i32, ptr %p.x, align 4
  %6 = load i32, ptr %p.y, align 4
  %sum.again = add nsw i32 %5, %6
  %7 = load i32, ptr %bonus, align 4
  %result = add nsw i32 %sum.again, %7
  ret i32 %result
}

define i32 @main() {
entry:
  %total = alloca i32, align 4
  %i = alloca i32, align 4
  store i32 0, ptr %total, align 4
  store i32 0, ptr %i, align 4
  br label %for.cond

for.cond:
  %0 = load i32, ptr %i, align 4
  %goes_on = icmp slt i32 %0, 10
  br i1 %goes_on, label %for.body, label %for.end

for.body:
  %1 = load i32, ptr %i, align 4
  %2 = load i32, ptr %i, align 4
  %is_odd = and i32 %2, 1
  %step = call i32 @distance(i32 %1, i32 3, i32 %is_odd)
  %3 = load i32, ptr %total, align 4
  %total.next = add nsw i32 %3, %step
  store i32 %total.next, ptr %total, align 4
  br label %for.inc

for.inc:
  %4 = load i32, ptr %i, align 4
  %i.next = add nsw i32 %4, 1
  store i32 %i.next, ptr %i, align 4
  br label %for.cond

for.end:
  %5 = load i32, ptr %total, align 4
  %printed = call i32 (ptr, ...) @printf(ptr @format, i32 %5)
  ret i32 0
}

declare i32 @printf(ptr, ...)
