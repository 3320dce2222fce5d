local check = require "spec.support.check_pass"

local function sweep(text)
  return check("global-dce", text .. "\ndefine void @f() { ret void }"):is_valid_for_llvm():of()
end

describe("global-dce", function()
  it("removes what only dead code and data name", function()
    sweep [[
      @dead_table = internal global ptr @dead_a
      declare void @dead_declaration()
      define internal void @dead_a() { call void @dead_b()  ret void }
      define linkonce_odr void @dead_b() { call void @dead_a()  call void @dead_declaration()  ret void }
      define available_externally void @dead_c() { ret void }]]:lacks "dead_"
  end)

  it("keeps what is visible, and all that this names", function()
    sweep [[
      @llvm.used = appending global [1 x ptr] [ptr @a], section "llvm.metadata"
      @alias = alias void (), ptr @b
      @offset = global { i64 } { i64 ptrtoint (ptr @c to i64) }
      define internal void @a() { ret void }
      define internal void @b() { ret void }
      define internal void @c() personality ptr @d { ret void }
      define internal void @d() { ret void }
      define internal void @e() { ret void }
      define weak_odr void @g() { ret void }
      !named = !{!0}
      !0 = !{ptr @e}]]:is_unchanged()
  end)

  it("keeps or removes a comdat as a whole", function()
    sweep [[
      $kept = comdat any
      $gone = comdat any
      @user = global ptr @kept
      @guard = linkonce_odr global i8 0, comdat($kept)
      define linkonce_odr void @kept() comdat { ret void }
      define linkonce_odr void @gone() comdat { ret void }]]:has "@guard":lacks "@gone"
  end)

  it("keeps the aliases of a comdat that stays, since the linker may choose this copy", function()
    sweep [[
      $kept = comdat any
      $gone = comdat any
      @second = linkonce_odr alias void (), ptr @kept
      @dead_alias = linkonce_odr alias void (), ptr @gone
      define weak_odr void @kept() comdat { ret void }
      define linkonce_odr void @gone() comdat { ret void }]]:has "@second":lacks "@dead_alias"
  end)
end)
