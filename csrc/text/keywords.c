// The words of LLVM 14 to 22 that ir/ has no table for, and the hash table over all of them.
#include "text/keywords.h"

#include "ir/function.h"

const char *const tail_spellings[4] = {"", "tail", "musttail", "notail"};
const char *const debug_record_spellings[5] = {"value", "declare", "declare_value", "assign", "label"};

static const char *const conventions[] = {
    [0] = "ccc",
    [8] = "fastcc",
    "coldcc",
    "ghccc",
    [13] = "anyregcc",
    "preserve_mostcc",
    "preserve_allcc",
    "swiftcc",
    "cxx_fast_tlscc",
    "tailcc",
    "cfguard_checkcc",
    "swifttailcc",
    "preserve_nonecc",
    [64] = "x86_stdcallcc",
    "x86_fastcallcc",
    "arm_apcscc",
    "arm_aapcscc",
    "arm_aapcs_vfpcc",
    "msp430_intrcc",
    "x86_thiscallcc",
    "ptx_kernel",
    "ptx_device",
    [75] = "spir_func",
    "spir_kernel",
    "intel_ocl_bicc",
    "x86_64_sysvcc",
    "win64cc",
    "x86_vectorcallcc",
    "hhvmcc",
    "hhvm_ccc",
    "x86_intrcc",
    "avr_intrcc",
    "avr_signalcc",
    [87] = "amdgpu_vs",
    "amdgpu_gs",
    "amdgpu_ps",
    "amdgpu_cs",
    "amdgpu_kernel",
    "x86_regcallcc",
    "amdgpu_hs",
    [95] = "amdgpu_ls",
    "amdgpu_es",
    "aarch64_vector_pcs",
    "aarch64_sve_vector_pcs",
    [100] = "amdgpu_gfx",
    [102] = "aarch64_sme_preservemost_from_x0",
    "aarch64_sme_preservemost_from_x2",
    "amdgpu_cs_chain",
    "amdgpu_cs_chain_preserve",
    "m68k_rtdcc",
    "graalcc",
    [110] = "riscv_vector_cc",
    "aarch64_sme_preservemost_from_x1",
    [FIRST_VLS_CONVENTION] = "riscv_vls_cc",
    [124] = "amdgpu_gfx_whole_wave",
    "cheriot_compartmentcallcc",
    "cheriot_compartmentcalleecc",
    "cheriot_librarycallcc",
};

const char *convention_spelling(uint16_t convention) {
  return convention < COUNT_OF(conventions) ? conventions[convention] : NULL;
}

static const struct {
  uint16_t usage;
  const char *words;
} attributes[] = {
    {ON_FUNCTION, "alwaysinline argmemonly builtin cold convergent coro_elide_safe coro_only_destroy_when_complete "
                  "disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable inaccessiblememonly "
                  "inaccessiblemem_or_argmemonly inlinehint jumptable minsize mustprogress naked nobuiltin nocallback "
                  "nocf_check nocreateundeforpoison nodivergencesource noduplicate noimplicitfloat noinline nomerge "
                  "nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync "
                  "nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize presplitcoroutine "
                  "returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory "
                  "sanitize_memtag sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking "
                  "sanitize_thread sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening "
                  "ssp sspreq sspstrong strictfp willreturn"},
    {ON_FUNCTION | TAKES_NUMBERS, "allocsize vscale_range"},
    {ON_FUNCTION | TAKES_STRING, "allockind"},
    {ON_FUNCTION | TAKES_WORDS, "memory"},
    {ON_FUNCTION | MAY_TAKE_WORDS, "uwtable"},
    {ON_FUNCTION | ON_PARAMETER, "nofree readnone readonly writeonly"},
    {ON_FUNCTION | ON_PARAMETER | TAKES_TYPE, "preallocated"},
    {ON_FUNCTION | ON_VALUE | TAKES_ALIGNMENT, "alignstack"},
    {ON_PARAMETER, "allocalign allocptr dead_on_return dead_on_unwind immarg nest nocapture returned swiftasync "
                   "swifterror swiftself writable"},
    {ON_PARAMETER | TAKES_TYPE, "byref byval elementtype inalloca sret"},
    {ON_PARAMETER | TAKES_OFFSETS, "initializes"},
    {ON_PARAMETER | TAKES_WORDS, "captures"},
    {ON_VALUE, "inreg noalias noext nonnull noundef signext zeroext"},
    {ON_VALUE | TAKES_RANGE, "range"},
    {ON_VALUE | TAKES_ALIGNMENT, "align"},
    {ON_VALUE | TAKES_NUMBERS, "dereferenceable dereferenceable_or_null"},
    {ON_VALUE | TAKES_WORDS, "nofpclass"},
};

static void add_word(Keywords *keywords, Text word, KeywordKind kind, unsigned value) {
  char padded[8] = {0};
  memcpy(padded, word.bytes, MIN(word.length, sizeof padded));
  uint64_t head = word_head(padded, word.length);
  size_t slot = keyword_slot(head, word.length);
  while (keywords->slots[slot]) slot = (slot + 1) % KEYWORD_SLOTS;
  uint16_t index = ++keywords->count;
  INVARIANT(index < MAX_KEYWORDS);
  keywords->slots[slot] = index;
  keywords->heads[index] = head;
  keywords->entries[index] = (Keyword){word.bytes, (uint8_t)word.length, kind, (uint16_t)value};
}

Text take_word(const char **words) {
  Text word = {*words, strcspn(*words, " ")};
  *words += word.length + (word.bytes[word.length] == ' ');
  return word;
}

void keywords_add(Keywords *keywords, const char *words, KeywordKind kind, unsigned value) {
  for (Text word; (word = take_word(&words)).length;) add_word(keywords, word, kind, value);
}

static void add_table(Keywords *keywords, const char *const *words, size_t count, KeywordKind kind) {
  for (unsigned value = 0; value < count; value++)
    if (words[value] && *words[value]) add_word(keywords, text_of(words[value]), kind, value);
}

void keywords_build(Keywords *keywords) {
  static const char *const types[] = {
#define X(identifier, spelling, bits) spelling,
      SIMPLE_TYPES(X)
#undef X
  };
  for (unsigned opcode = OP_NONE + 1; opcode < OPCODE_COUNT; opcode++)
    add_word(keywords, text_of(opcode_table[opcode].spelling), WORD_OPCODE, opcode);
  for (unsigned bit = 0; bit < FLAG_COUNT; bit++)
    add_word(keywords, text_of(flag_spellings[bit]), WORD_FLAG, bit == FLAG_BIT_INBOUNDS ? FLAGS_INBOUNDS : 1U << bit);
  add_word(keywords, TEXT("fast"), WORD_FLAG, FLAGS_FAST);
  add_table(keywords, predicate_spellings, PREDICATE_COUNT, WORD_PREDICATE);
  add_table(keywords, types, COUNT_OF(types), WORD_TYPE);
  add_table(keywords, linkage_spellings, LINKAGE_COUNT, WORD_LINKAGE);
  add_table(keywords, tail_spellings, COUNT_OF(tail_spellings), WORD_TAIL);
  for (size_t row = 0; row < COUNT_OF(attributes); row++)
    keywords_add(keywords, attributes[row].words, WORD_ATTRIBUTE, attributes[row].usage);
  add_table(keywords, conventions, COUNT_OF(conventions), WORD_CONVENTION);
}
