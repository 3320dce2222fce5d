; Landing pads and funclets.
@kind = external global ptr

declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)
declare i32 @risky(i32)

define i32 @landing() personality ptr @__gxx_personality_v0 {
  %r = invoke fastcc noundef i32 @risky(i32 1) cold [ "deopt"() ] to label %to unwind label %catch
to:
  invoke i32 @risky(i32 %r) to label %done unwind label %cleanup
catch:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @kind catch ptr null filter [1 x ptr] [ptr @kind]
                                    filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
cleanup:
  %left = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %left
done:
  ret i32 %1
}

define void @funclets(ptr %slot) personality ptr @__CxxFrameHandler3 {
entry:
  %a = invoke i32 @risky(i32 1) to label %done unwind label %dispatch
dispatch:
  %outer = catchswitch within none [label %first, label %second] unwind label %tidy
first:
  %one = catchpad within %outer [ptr @kind, i32 0, ptr %slot]
  %b = call i32 @risky(i32 2) [ "funclet"(token %one) ]
  catchret from %one to label %done
second:
  %two = catchpad within %outer []
  catchret from %two to label %done
tidy:
  %three = cleanuppad within none []
  cleanupret from %three unwind label %last
last:
  %inner = catchswitch within none [label %any] unwind to caller
any:
  %four = catchpad within %inner [ptr null]
  %c = invoke i32 @risky(i32 3) [ "funclet"(token %four) ] to label %stop unwind label %nested
nested:
  %five = cleanuppad within %four [i32 5]
  cleanupret from %five unwind to caller
stop:
  unreachable
done:
  ret void
}
