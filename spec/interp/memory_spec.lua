local check = require "spec.support.interpret".check

local LIBRARY = [[
@table = global { i8, i32, ptr } { i8 1, i32 2, ptr getelementptr (i8, ptr @text, i64 1) }
@text = constant [6 x i8] c"hello\00"
@same = alias i8, ptr @text
@elsewhere = external global i32
declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
declare i64 @strlen(ptr)
declare ptr @strrchr(ptr, i32)
declare ptr @strcpy(ptr, ptr)
declare i32 @strncmp(ptr, ptr, i64)
declare double @pow(double, double)
declare ptr @fopen(ptr, ptr)
define ptr @dangling() {
  %p = alloca i8
  ret ptr %p
}
define void @clobber(ptr byval(i32) %p) {
  store i32 9, ptr %p
  ret void
}
]]

local UNDEFINED = "i8 ! undefined behaviour: "

describe("the interpreter's memory", function()
  it("lays values out as the target does", function()
    local bytes = "%p = alloca i32; store i32 16909060, ptr %p; %r = load i8, ptr %p"
    check {
      { "i8 4", bytes },
      { "i8 1", bytes, 'target datalayout = "E-p:32:32"' },
      { "i4 5", "%p = alloca i8; store <4 x i1> <i1 1, i1 0, i1 1, i1 0>, ptr %p; %r = load i4, ptr %p" },
      { "i16 0x1 with undef bits 0xff00",
        "%p = alloca i64; store { i8, i32 } { i8 1, i32 2 }, ptr %p; %r = load i16, ptr %p" },
      { "<2 x i8> <i8 poison, i8 2>",
        "%p = alloca i16; store <2 x i8> <i8 poison, i8 2>, ptr %p; %r = load <2 x i8>, ptr %p" },
      { "i16 poison", "%p = alloca i16; store <2 x i8> <i8 poison, i8 2>, ptr %p; %r = load i16, ptr %p" },
    }
  end)

  it("has globals, a stack, a heap and some of the C library", function()
    check({
      { "i8 101",
        "%p = load ptr, ptr getelementptr ({ i8, i32, ptr }, ptr @table, i32 0, i32 2); %r = load i8, ptr %p" },
      { "i64 5", "%r = call i64 @strlen(ptr @same)" },
      { "i8 111",
        "%l = call ptr @strrchr(ptr @text, i32 108); %o = getelementptr i8, ptr %l, i8 1; %r = load i8, ptr %o" },
      { "i32 0", "%p = call ptr @malloc(i64 6); call ptr @strcpy(ptr %p, ptr @text);"
        .. "%q = call ptr @realloc(ptr %p, i64 3); %r = call i32 @strncmp(ptr %q, ptr @text, i64 3)" },
      { "double 8.0", "%r = call double @pow(double 2.0, double 3.0)" },
      { "i32 1", "%p = alloca i32; store i32 1, ptr %p; call void @clobber(ptr byval(i32) %p); %r = load i32, ptr %p" },
      { "i8 3", "%p = alloca i8; store i8 1, ptr %p; atomicrmw add ptr %p, i8 1 seq_cst;"
        .. "cmpxchg ptr %p, i8 2, i8 3 seq_cst seq_cst; cmpxchg ptr %p, i8 2, i8 4 seq_cst seq_cst;"
        .. "%r = load i8, ptr %p" },
      { "i8 104", "%n = ptrtoint ptr @text to i64; %p = inttoptr i64 %n to ptr; %r = load i8, ptr %p" },
      { "i8 poison", "%r = load i8, ptr @text, !range !{i8 0, i8 9}" },
      { "ptr poison", "%r = getelementptr inbounds i8, ptr @text, i64 7" },
      { "i8 undef",
        "%p = alloca i8; store i8 1, ptr %p; call void @llvm.lifetime.start.p0(ptr %p); %r = load i8, ptr %p" },
    }, LIBRARY)
  end)

  it("refuses every access outside a live object", function()
    local freed = "%p = call ptr @malloc(i64 1); call void @free(ptr %p);"
    check({
      { UNDEFINED .. "a read through a null pointer", "%r = load i8, ptr null" },
      { UNDEFINED .. "a read at ADDRESS, where no object lives", "%r = load i8, ptr inttoptr (i64 4194304 to ptr)" },
      { UNDEFINED .. "a read at ADDRESS, where no object lives", "%p = call ptr @dangling(); %r = load i8, ptr %p" },
      { UNDEFINED .. "a read of 8 bytes at offset 0 of an object of 6 bytes", "load i64, ptr @text; %r = add i8 0, 0" },
      { UNDEFINED .. "a write to a constant", "store i8 0, ptr @text; %r = add i8 0, 0" },
      { UNDEFINED .. "a read of freed memory", freed .. "%r = load i8, ptr %p" },
      { UNDEFINED .. "freeing a block twice", freed .. "call void @free(ptr %p); %r = add i8 0, 0" },
      { UNDEFINED .. "a read of a variable outside its lifetime",
        "%p = alloca i8; call void @llvm.lifetime.end.p0(ptr %p); %r = load i8, ptr %p" },
      { UNDEFINED .. "an access at ADDRESS, which is not aligned to 2",
        "load i16, ptr getelementptr (i8, ptr @text, i64 1); %r = add i8 0, 0" },
      { UNDEFINED .. "a read of 2 bytes at offset 0 of an object of 1 bytes",
        "%p = alloca i8; store i8 1, ptr %p; call i64 @strlen(ptr %p); %r = add i8 0, 0" },
      { UNDEFINED .. "a copy between ranges that overlap", "%p = alloca i64; %q = getelementptr i8, ptr %p, i8 1;"
        .. "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false); %r = add i8 0, 0" },
      { UNDEFINED .. "a call of ADDRESS, which is not a function", "%r = call i8 @text()" },
    }, LIBRARY)
  end)

  it("reaches nothing of the host's, and has a limit", function()
    check({
      { "ptr ! the external function @fopen is not known", "%r = call ptr @fopen(ptr @text, ptr @text)" },
      { "i32 ! @elsewhere is defined in another module", "%r = load i32, ptr @elsewhere" },
      { "i32 ! inline assembly is not supported", '%r = call i32 asm "nop", "=r"()' },
      { "ptr ! the program needs more than 1048576 bytes of memory", "%r = call ptr @malloc(i64 2000000)" },
      { "ptr ! the program needs more than 1048576 bytes of memory", "%r = alloca i64, i64 -1" },
      { "ptr null", "%r = call ptr @malloc(i64 -1)" },
    }, LIBRARY)
  end)
end)
