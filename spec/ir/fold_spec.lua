local ir = require "spec.support.ir"
local lists = require "spec.support.lists"

-- What `ret` is left with when one instruction on constants has been folded.
local function folded(type, instruction, prelude)
  local text = ("%s\ndefine %s @f() {\n  %%r = %s\n  ret %s %%r\n}"):format(prelude or "", type, instruction, type)
  return ir.body(ir.optimize("instcombine", text), "f"):match("^ret " .. type:gsub("%p", "%%%0") .. " (.*)")
end

describe("constant folding", function()
  it("gives poison where a flag or a range is broken", function()
    for _, instruction in ipairs {
      "add nsw i8 127, 1", "sub nuw i8 0, 1", "mul nuw i8 16, 16", "shl nsw i8 64, 1", "shl i8 1, 8",
      "lshr exact i8 3, 1", "sdiv exact i8 7, 2", "or disjoint i8 3, 1", "trunc nuw i16 256 to i8",
      "trunc nsw i16 128 to i8", "zext nneg i4 -1 to i8", "fptoui float -1.0 to i8", "fptosi double 128.0 to i8",
      "extractelement <2 x i8> <i8 1, i8 2>, i32 2", "call i8 @llvm.abs.i8(i8 -128, i1 true)",
    } do
      assert.equal("poison", folded("i8", instruction, "declare i8 @llvm.abs.i8(i8, i1)"), instruction)
    end
  end)

  it("never gives undef more freedom than it had", function()
    assert.equal("0", folded("i8", "and i8 undef, 5"))
    assert.equal("-1", folded("i8", "or i8 undef, 5"))
    assert.equal("0", folded("i16", "zext i8 undef to i16"))
    assert.equal("undef", folded("i8", "add i8 undef, 5"))
    assert.equal("0", folded("i8", "freeze i8 poison"))
  end)

  it("keeps poison in its own lane", function()
    assert.equal("<i8 poison, i8 5>", folded("<2 x i8>", "add <2 x i8> <i8 poison, i8 2>, <i8 1, i8 3>"))
  end)

  it("follows the byte order", function()
    local table = "@t = constant { i8, i16, [2 x i8] } { i8 1, i16 515, [2 x i8] c\"\\04\\05\" }\n"
    local load = "load i32, ptr getelementptr (i8, ptr @t, i64 2), align 1"
    local cast = "bitcast <2 x i8> <i8 1, i8 2> to i16"
    assert.equal(tostring(0x05040203), folded("i32", load, 'target datalayout = "e"\n' .. table))
    assert.equal(tostring(0x02030405), folded("i32", load, 'target datalayout = "E"\n' .. table))
    assert.equal(tostring(0x0201), folded("i16", cast, 'target datalayout = "e"'))
    assert.equal(tostring(0x0102), folded("i16", cast, 'target datalayout = "E"'))
  end)

  it("reads no global that may be replaced or changed", function()
    assert.equal("7", folded("i32", "load i32, ptr @g", "@g = linkonce_odr constant i32 7"))
    for _, kind in ipairs { "weak constant", "global", "externally_initialized constant" } do
      assert.is_nil(folded("i32", "load i32, ptr @g", "@g = " .. kind .. " i32 7"), kind)
    end
  end)

  it("tells addresses apart only where they must differ", function()
    local globals = "@a = global i32 0\n@b = global i32 0\n@weak = extern_weak global i32\n"
      .. "@same = unnamed_addr constant i32 0"
    assert.equal("false", folded("i1", "icmp eq ptr @a, @b", globals))
    assert.equal("true", folded("i1", "icmp ne ptr @a, null", globals))
    assert.is_nil(folded("i1", "icmp eq ptr @weak, null", globals))
    assert.is_nil(folded("i1", "icmp eq ptr @a, @same", globals))
    assert.is_nil(folded("i1", "icmp eq ptr getelementptr (i8, ptr @a, i64 4), @b", globals))
  end)

  it("treats subnormals as the function's mode says, and leaves them if that is dynamic", function()
    local text = 'define double @f() %s {\n  %%r = fmul double 0x0000000000000003, 5.0\n  ret double %%r\n}'
    assert.matches("fmul", (ir.optimize("instcombine", text:format '"denormal-fp-math"="dynamic"')))
    assert.matches("ret double 0%.0+e", (ir.optimize("instcombine", text:format '"denormal-fp-math"="preserve-sign"')))
    assert.not_matches("fmul", (ir.optimize("instcombine", text:format "")))
  end)

  -- LLVM's JIT computes each operation on operands that it loads, so its own folder has no say.
  it("agrees with running the instruction, on edge and random operands", function()
    math.randomseed(20)
    local pick = lists.pick
    local function integer(width)
      local top = width < 64 and 1 << (width - 1) or math.mininteger
      local bits = pick { 0, 1, 2, -1, top, top - 1, math.random(0), math.random(0), math.random(-99, 99) }
      return width < 64 and (bits + top & 2 * top - 1) - top or bits
    end
    local function real()
      local number = pick { 0.0, -0.0, 1.5, -2.5, 1 / 0, 2.0 ^ -140, 2.0 ^ 100, math.random(-1e6, 1e6) / 64 }
      return ("0x%016X"):format(("<i8"):unpack(("<d"):pack(number)))
    end

    local lines, globals, declared = {}, {}, {}
    local function case(result, template, type, ...)
      local constants, loaded = { ... }, {}
      for index, constant in ipairs(constants) do
        loaded[index] = ("%%in%d"):format(#globals)
        lines[#lines + 1] = ("%s = load %s, ptr @in%d"):format(loaded[index], type, #globals)
        globals[#globals + 1] = ("@in%d = constant %s %s"):format(#globals, type, constant)
      end
      local id = #lines
      lines[#lines + 1] = ("%%r%d = %s"):format(id, template:gsub("T", type):format(table.unpack(loaded)))
      lines[#lines + 1] = ("call void @show.%s(%s %%r%d)"):format(result, result, id)
      declared[result] = true
    end

    for _ = 1, 500 do
      local width = pick { 1, 7, 8, 32, 33, 64, 128 }
      local T, a, b = "i" .. width, integer(width), integer(width)
      case(T, pick { "add", "sub", "mul", "and", "or", "xor" } .. " T %s, %s", T, a, b)
      case(T, pick { "shl", "lshr", "ashr" } .. " T %s, %s", T, a, math.random(0, width - 1))
      if b ~= 0 and b ~= -1 then case(T, pick { "udiv", "sdiv", "urem", "srem" } .. " T %s, %s", T, a, b) end
      case("i1", "icmp " .. pick { "eq", "ult", "uge", "slt", "sle", "sgt" } .. " T %s, %s", T, a, b)
      local binary = pick { "smin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat" }
      case(T, "call T @llvm." .. binary .. ".T(T %s, T %s)", T, a, b)
      case(T, "call T @llvm." .. pick { "fshl", "fshr" } .. ".T(T %s, T %s, T %s)", T, a, b, integer(width))
      case(T, "call T @llvm." .. pick { "ctlz", "cttz", "abs" } .. ".T(T %s, i1 false)", T, a)
      local F = pick { "float", "double" }
      case(F, pick { "sitofp", "uitofp" } .. " T %s to " .. F, T, a)
      case(F, pick { "fadd", "fsub", "fmul", "fdiv" } .. " T %s, %s", F, real(), real())
      case("i1", "fcmp " .. pick { "oeq", "olt", "uge", "one", "uno" } .. " T %s, %s", F, real(), real())
      case("float", "fptrunc T %s to float", "double", ("0x%016X"):format(math.random(0x3600 << 48, 0x4800 << 48)))
    end

    for type in pairs(declared) do
      -- The sign of a NaN is not defined, so a float is shown as its value with every NaN made alike.
      local to_bits = type:match "^i" and (type == "i128" and "%w = add i128 %x, 0" or "%w = zext T %x to i128")
        or ("%nan = fcmp uno T %x, 0.0\n%b = bitcast T %x to I\n%z = zext I %b to i128\n"
          .. "%w = select i1 %nan, i128 -1, i128 %z"):gsub("I", type == "float" and "i32" or "i64")
      globals[#globals + 1] = (("define void @show.T(T %x) {\n" .. to_bits .. [[

        %low = trunc i128 %w to i64
        %shifted = lshr i128 %w, 64
        %high = trunc i128 %shifted to i64
        call i32 (ptr, ...) @printf(ptr @format, i64 %high, i64 %low)
        ret void
      }]]):gsub("T", type))
    end
    local text = table.concat(globals, "\n") .. '\n@format = constant [11 x i8] c"%llx %llx\\0A\\00"\n'
      .. "declare i32 @printf(ptr, ...)\ndefine i32 @main() {\n" .. table.concat(lines, "\n") .. "\nret i32 0\n}"

    local optimized = ir.optimize("instcombine", text)
    assert.not_matches("%%", ir.body(optimized, "main"))
    local running = text:gsub("= load ", "= load volatile ")
    assert.equal(ir.execute(running), (ir.execute(optimized)))
  end)
end)
