local core = require "moonpass.core"
local ir = require "spec.support.ir"
local shell = require "spec.support.shell"

local function identified(identification, rest, options)
  return core.parse(('%s\n!llvm.ident = !{!0}\n!0 = !{!"%s"}'):format(rest or "", identification), "in.ll", options)
end

describe("a module's LLVM", function()
  it("is that of the compiler that made it", function()
    for identification, version in pairs {
      ["Debian clang version 14.0.6"] = 15,
      ["clang version 17.0.1 (https://example.org 12)"] = 17,
      ["Ubuntu clang version 21.1.0"] = 21,
      ["clang version 30.0.0git"] = 22,
      ["rustc version 1.63.0"] = 15,
      ["rustc version 1.77.2 (25ef9e3d8 2024-04-09)"] = 17,
      ["rustc version 1.78.0"] = 18,
      ["rustc version 1.90.0-nightly"] = 20,
      ["rustc version 1.95.0"] = 22,
      ["another compiler 16"] = 22,
    } do
      assert.equal(version, identified(identification).llvm_version, identification)
    end
  end)

  it("can be overridden", function()
    assert.equal(16, identified("clang version 21.0.0", "", { llvm_version = 16 }).llvm_version)
  end)

  it("decides how a splat is written", function()
    local text = [[
      define void @f(ptr %p) {
        store <2 x i8> <i8 1, i8 1>, ptr %p
        store <vscale x 2 x i8> splat (i8 1), ptr %p
        ret void
      }]]
    assert.equal(2, ir.count(tostring(identified("clang version 20.1.0", text)), "splat"))
    local old = tostring(identified("clang version 15.0.6", text))
    assert.equal(0, ir.count(old, "splat"))
    assert.matches("<i8 1, i8 1>", shell.output({ "clang-15", "-w", "-S", "-emit-llvm", "-o-", "-xir", "-" }, old))
  end)

  it("decides whether an intrinsic needs a declaration", function()
    local text = "define void @f() { call void @llvm.trap() ret void }"
    assert.matches("declare void @llvm.trap()", tostring(identified("clang version 19.1.0", text)), 1, true)
    assert.equal(0, ir.count(tostring(core.parse(text)), "declare"))
  end)
end)

describe("a module without a data layout", function()
  local ACCESSES = {}
  local TYPES = { "i1", "i8", "i16", "i32", "i64", "i128", "ptr", "double", "fp128", "<4 x i32>", "{ i8 }" }
  for index, type in ipairs(TYPES) do
    ACCESSES[index] = ("  %%a%d = alloca %s\n  %%v%d = load %s, ptr %%p\n"):format(index, type, index, type)
  end

  for triple in ([[x86_64-pc-linux-gnu x86_64-pc-linux-gnux32 i686-pc-linux-gnu i386-apple-darwin i686-pc-windows-msvc
    aarch64-unknown-linux-gnu aarch64_be-none-elf arm64-apple-macosx thumbv7m-none-eabi armeb-none-eabi armv7-apple-ios
    riscv32 riscv64 powerpc-unknown-linux powerpc64le-unknown-linux mips mips64el s390x sparc wasm32 nvptx64 hexagon
    avr msp430 m68k ve]]):gmatch "%S+" do
    it("takes that of " .. triple .. ", and is written without one #unsanitized", function()
      local text = ('target triple = "%s"\ndefine void @f(ptr %%p) {\n%s  ret void\n}')
        :format(triple, table.concat(ACCESSES))
      local m, expected = core.parse(text), ir.through_llvm(text)
      assert.equal(ir.body(expected), ir.body(tostring(m)))
      assert.equal(expected:find 'datalayout = "E' ~= nil, m.is_big_endian)
      assert.equal(0, ir.count(tostring(m), "datalayout"))
    end)
  end
end)

describe("what clang emits #unsanitized", function()
  local PROGRAM = [[
    extern "C" int printf(const char *, ...);
    typedef int Lanes __attribute__((vector_size(16)));
    struct Shape { virtual int area() const { return 1; } virtual ~Shape() {} };
    struct Square : Shape { int side = 3; int area() const override { if (side > 9) throw side; return side * side; } };
    thread_local long double scale = 1.5;
    int counter;
    int jump(int which) { static void *to[] = {&&a, &&b}; goto *to[which]; a: return 1; b: return 2; }
    int skip(int n) { asm goto("" : "+r"(n) : "r"(5) : "memory" : one, two); return n; one: return 7; two: return 8; }
    int main(int count, char **) {
      Square square;
      Shape &shape = square;
      Lanes lanes = {count, 2, 3, 4};
      lanes = lanes * 3 + 1;
      __atomic_fetch_add(&counter, shape.area(), __ATOMIC_SEQ_CST);
      try { square.side += 7 * count; shape.area(); } catch (int side) { counter += side; }
      printf("%d %d %d %.1Lf\n", counter, lanes[0], jump(skip(count)), scale * count);
    }]]

  for version, consumer in pairs { [14] = 15, [15] = 15, [19] = 19, [22] = 22 } do
    for _, level in ipairs { "-O0", "-O2" } do
      it(("goes from clang %d %s -g to clang %d"):format(version, level, consumer), function()
        local folder <close> = shell.folder()
        local compile = { "clang-" .. version, level, "-g", "-S", "-emit-llvm", "-o-", "-xc++", "-" }
        local emitted = shell.output(compile, PROGRAM)
        local m = core.parse(emitted)
        assert.equal(consumer, m.llvm_version)
        assert.equal(version == 14, m.had_typed_pointers)
        m:write(folder / "out.ll")
        local written = shell.read(folder / "out.ll")
        assert.equal(ir.count(emitted, "call void @llvm%.dbg"), ir.count(written, "call void @llvm%.dbg"))
        assert.equal(ir.count(emitted, "#dbg_"), ir.count(written, "#dbg_"))
        shell.output { "clang-" .. consumer, folder / "out.ll", "-lstdc++", "-o", folder / "out" }
        assert.equal("19 4 2 1.5\n", shell.output { folder / "out" })
      end)
    end
  end
end)
