-- Tells when LLVM's -O0 pipeline would change nothing, so that a run of clang can be saved. Only options that are known
-- to add no pass to it count as plain: an unknown one may ask for instrumentation.
local lowering = {}

local function set_of(text)
  local set = {}
  for word in text:gmatch "%S+" do
    set[word] = true
  end
  return set
end

-- C++ nearly always has something to lower, and is then quicker as bitcode.
local PLAIN_LANGUAGES = set_of "c cpp-output"
-- Some other targets add passes of their own.
local PLAIN_ARCHITECTURES = set_of "x86_64 i386 i686 aarch64 riscv64"

-- Options of clang -cc1, up to any "=".
local PLAIN_OPTIONS = set_of [[
  -cc1 -triple -x -o -S -emit-obj -emit-llvm -emit-llvm-bc -main-file-name -resource-dir -std -w -pedantic -pthread
  -clear-ast-before-backend -disable-free -disable-llvm-verifier -discard-value-names -vectorize-loops -vectorize-slp
  -include -internal-externc-isystem -internal-isystem -iquote -isysroot -isystem -dependency-file -sys-header-deps
  -debug-info-kind -debugger-tuning -dwarf-version -gkey-instructions --compress-debug-sections -fdwarf2-cfi-asm
  -fcoverage-compilation-dir -fcoverage-prefix-map -fdebug-compilation-dir -fdebug-prefix-map -fmacro-prefix-map
  -target-abi -target-cpu -target-feature -tune-cpu -enable-tlsdesc -mconstructor-aliases -mframe-pointer -mrelax-all
  --mrelax-relocations -mrelocation-model -pic-is-pie -pic-level -stack-protector -fstack-clash-protection
  -faddrsig -fcommon -fdata-sections -ffunction-sections -fno-plt -funwind-tables -fvisibility -fexceptions
  -fhalf-no-semantic-interposition -ffreestanding -fno-builtin -fno-signed-char -fwrapv -relaxed-aliasing
  -fgnuc-version -fskip-odr-check-in-gmf -fcolor-diagnostics -ferror-limit -fmessage-length
  -ffp-contract -fmath-errno -fno-rounding-math -mllvm -treat-scalable-fixed-error-as-warning
]]

-- What the passes of that pipeline look for, in any release.
local MARKS = { "alwaysinline", "instrument-function", "@llvm.coro.", "@llvm.matrix.", "@llvm.alloc.", "@llvm.allow." }

local function is_plain_word(word, previous)
  if previous == "-triple" then return PLAIN_ARCHITECTURES[word:match "^[^-]*"] end
  return not word:find "^[-@]" or word:find "^%-[DIMOUW]" or PLAIN_OPTIONS[word:match "^[^=]*"]
end

---Whether a job's language and options ask for no lowering.
---@param job string[]
---@return boolean
function lowering.is_plain_job(job)
  for index = 2, #job - 1 do
    if not is_plain_word(job[index], job[index - 1]) then return false end
  end
  return PLAIN_LANGUAGES[job[#job - 1]] == true
end

---Whether the front end's IR for such a job has nothing to lower.
---@param path string
---@return boolean
function lowering.is_plain_module(path)
  local file <close> = assert(io.open(path, "rb"))
  local text = file:read "a"
  for _, mark in ipairs(MARKS) do
    if text:find(mark, 1, true) then return false end
  end
  return true
end

return lowering
