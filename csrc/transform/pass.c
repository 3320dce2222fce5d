#include "transform/pass.h"

#define PASSES(X) \
  X(sroa) \
  X(mem2reg) \
  X(instcombine) X(gvn_pre) X(dce) X(simplifycfg) X(inline) X(licm) X(dse) X(inline_last_calls) X(global_dce) \
      X(infer_attributes) X(loop_rotate) X(loop_unroll) X(loop_delete) X(tail_calls) X(memcpy_forward) \
          X(propagate_arguments)

#define X(name) extern const Pass name##_pass __attribute__((weak));
PASSES(X)
#undef X

const Pass *pass_named(Text name) {
#define X(name) &name##_pass,
  static const Pass *const passes[] = {PASSES(X)};
#undef X
  for (size_t i = 0; i < COUNT_OF(passes); i++)
    if (passes[i] && text_equal(text_of(passes[i]->name), name)) return passes[i];
  return NULL;
}
