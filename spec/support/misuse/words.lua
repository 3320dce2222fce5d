-- Strings that a parameter or a field of each name may well accept, and values that few do.
local lists = require "spec.support.lists"

local words = {}

local function list(text) return lists.matches(text, "%s*([^;]+)") end

words.by_name = {
  type = list [[i32; i32; i1; i8; i64; i128; i1000; ptr; ptr; void; label; token; metadata; double; half; <2 x i8>;
    <vscale x 2 x i32>; { i32, ptr }; {}; [2 x i32]; [0 x i8]; i32 (i32); void (...); ptr addrspace(1); ...]],
  constant = list [[i32 7; i32 0; i1 true; i8 -1; i64 1; ptr null; poison; undef; zeroinitializer; ptr @pick; none;
    double 1.5; <2 x i8> <i8 1, i8 poison>; { i32, ptr } undef; ptr blockaddress(@pick, %left); token none;
    i64 ptrtoint (ptr @counter to i64); <2 x i32> zeroinitializer; !{}]],
  name = list [[pick; nest; main; sum; left; entry; counter; trace; fresh; a b; umin; memset; sadd.with.overflow;
    assume; lifetime.start; llvm.umin.i32; nounwind; align; line; guarded; dce]],
  predicate = list "eq; ne; slt; ugt; oeq; uno",
  opcode = list "add; phi; call; load; alloca; br",
  operation = list "add; xchg; fadd; sadd; umul",
  ordering = list "acquire; release; monotonic; seq_cst; unordered",
  kind = list "dbg; range; tbaa; prof; noalias; nonnull; llvm.loop; mine",
  spelling = list [[nounwind; byval(i32); noundef; memory(none); align 8; returned; noreturn; alwaysinline; "a"="b";
    !{}; !{i32 1, i32 5}; !{!"branch_weights", i32 1}; !0; i32; { i8, ptr }]],
  where = list "result; start; end",
  linkage = list "internal; private; external; common; weak; appending; available_externally; extern_weak",
  visibility = list "hidden; protected",
  convention = list "ccc; fastcc",
  tail = list "tail; musttail; notail",
  data_layout = list "e; E-p:32:32; e-n8:16:32:64",
  constraints = list "=r; r; !i; =r,r",
  path = list "in.ll; in.rules; out.ll; absent/out.ll; .",
  rule = list "guarded; built",
  text = {
    "define i8 @f(i8 %x) { ret i8 %x }", "add %x, %y", "mul %x, C if lua.ask(%x)", "%x",
    "rule guarded: add %x, %y if lua.ask(%x) => sub %x, (sub 0, %y)\nrule built: mul %x, %y => lua.ask(%x, %y)",
    "rule guarded: icmp P %x, C let K = lua.ask(C) if K != C => icmp P %x, K\nrule built: add %x, %y => lua.ask(%y)",
  },
}
for alias, name in pairs { input = "path", output = "path", failure_ordering = "ordering", node = "spelling" } do
  words.by_name[alias] = words.by_name[name]
end

words.types = words.by_name.type
words.options = list [[name; name; nsw; fast; align; ordering; signature; count; initializer; cleanup; type; linkage;
  volatile; packed; dominators; bundles; tail]]

words.odd = {
  0, 1, 2, -1, 1.5, 1 << 31, 1 << 40, math.mininteger, 0 / 0, true, false, type, io.stderr, coroutine.create(type), "",
  "a\0b", "%", ("x"):rep(5000), setmetatable({}, { __index = error, __len = error, __tostring = error }),
}

return words
