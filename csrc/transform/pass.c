// The passes that are written in C, by name.
#include "transform/pass.h"

#include "transform/cfg/simplify.h"
#include "transform/combine/instcombine.h"
#include "transform/dce.h"
#include "transform/gvn/gvn.h"
#include "transform/inline/inline.h"
#include "transform/loop/counters.h"
#include "transform/loop/licm.h"
#include "transform/loop/reshape.h"
#include "transform/memory/dse.h"
#include "transform/memory/memcpy_forward.h"
#include "transform/module/global_dce.h"
#include "transform/module/infer_attributes.h"
#include "transform/module/propagate_arguments.h"
#include "transform/sroa/mem2reg.h"
#include "transform/sroa/sroa.h"
#include "transform/tail_calls.h"

const Pass *pass_named(Text name) {
  static const Pass *const passes[] = {
      &dce_pass,
      &dse_pass,
      &global_dce_pass,
      &gvn_pre_pass,
      &infer_attributes_pass,
      &inline_last_calls_pass,
      &inline_pass,
      &instcombine_pass,
      &licm_pass,
      &loop_counters_pass,
      &loop_delete_pass,
      &loop_rotate_pass,
      &loop_unroll_pass,
      &mem2reg_pass,
      &memcpy_forward_pass,
      &propagate_arguments_pass,
      &simplifycfg_pass,
      &sroa_pass,
      &tail_calls_pass,
  };
  for (size_t i = 0; i < COUNT_OF(passes); i++)
    if (text_equal(text_of(passes[i]->name), name)) return passes[i];
  return NULL;
}
