// Private to instcombine: its transforms in C, by the file that holds them.
#pragma once

#include "transform/combine/combiner.h"

// control.c
Transform combine_branch, combine_switch, combine_unreachable, combine_return;
// For an instruction that is undefined behaviour: erases it and all that only it leads to.
Value *combine_undefined(Combiner *combiner, Inst *inst);
// Turns an invoke into a call, once the worklist is empty.
Transform combine_without_unwinding;
// Removes the edges and blocks that were found dead, and queues what that affects.
void combine_remove_dead_edges(Combiner *combiner);

// sink.c: moves instructions to the one block that uses them, and queues them. Returns how many moved.
uint32_t combine_sink(Combiner *combiner);

// arithmetic.c
Transform combine_reassociated, combine_integer_facts;

// demanded_bits.c
Transform combine_demanded_bits;
// Simplifies an operand of which only some bits matter.
bool combine_demanded_operand(Combiner *combiner, Inst *user, uint32_t index, uint128 demanded);

// demanded_classes.c: simplifies an operand that has these attributes, by any "nofpclass" among them.
bool combine_demanded_classes(Combiner *combiner, Inst *user, uint32_t index, const AttributeSet *attributes);

// bitcast.c
Transform combine_bitcast;

// inverse.c: a "not" or a negation that its operand can absorb.
Transform combine_inversion, combine_negation, combine_inverted_condition;
// Of a select or a branch whose condition is about to be inverted.
void combine_exchange_sides(Combiner *combiner, Inst *user);

// compare.c
Transform combine_compare_form, combine_decided_compare, combine_compare_facts;
// An icmp, perhaps of a sum, that tests for a range.
Value *build_range_test(Builder *builder, Value *value, Range range);
bool range_test_needs_offset(Range range);

// logic.c: and, or, xor and select of two conditions.
Transform combine_conditions;

// substitute.c: what an equality says of the value that it guards.
Transform combine_select_equality;
// A constant or an existing value that refines `value` wherever `condition` is `holds`, or NULL.
Value *combine_assuming(Combiner *combiner, Value *value, const Value *condition, bool holds, Inst *place);

// truth_table.c, linear.c, cases.c, preimage.c and permutation.c: whole trees, by what they compute.
Transform combine_truth_table, combine_linear, combine_boolean_cases, combine_order_cases, combine_preimage,
    combine_permutation;

// select.c
Transform combine_select;

// distribute.c: an operation on a select or a phi whose choices simplify it.
Transform combine_into_choices, combine_select_on_phi;

// phi.c
Transform combine_phi_node;

// merge.c: alike operations under a phi or a select become one.
Transform combine_alike_choices;

// cast.c
Transform combine_integer_cast, combine_pointer_cast;
// Whether computing in the second integer type instead of the first suits the target.
bool is_good_type_change(const Type *from, const Type *to);

// address.c
Transform combine_constant_offset, combine_address, combine_address_compare, combine_address_difference,
    combine_address_as_integer;

// access.c
Transform combine_load, combine_store, combine_fence;
// Queues the loads that are near enough to take their value from `inst`.
void combine_queue_later_loads(Combiner *combiner, const Inst *inst);
// The alignment of a pointer, after raising its alloca's or global's to `wanted` if that is allowed.
uint8_t combine_raise_alignment(Combiner *combiner, Value *pointer, uint8_t wanted_log2);

// object.c
Transform combine_alloca;
// For an alloca or an allocation that is never read, or only copied from a constant.
Transform combine_object;

// call.c
Transform combine_call;
// Simplifies a returned value or an argument by what its attributes promise.
bool combine_promised_operand(Combiner *combiner, Inst *user, uint32_t index, const AttributeSet *attributes);

// intrinsic.c
Transform combine_intrinsic;

// memory_intrinsic.c
Transform combine_memory_intrinsic, combine_masked_access;

// target_intrinsic.c
Transform combine_target_intrinsic;

// library_call.c
Transform combine_library_call;

// scope.c: erases those that no longer say anything.
void combine_scope_declarations(Combiner *combiner, const InstVector *declarations);

// float_mode.c
Transform combine_float_constants, combine_canonicalize, combine_narrowed_arithmetic, combine_power;
// `name` is what follows "llvm.experimental.constrained.".
Value *combine_constrained(Combiner *combiner, Inst *call, Text name);

// float_test.c
Transform combine_class_test, combine_float_bits_test;
// An fcmp if one will do, and otherwise a call of llvm.is.fpclass. NULL if the module's LLVM lacks that.
Value *build_class_test(Combiner *combiner, Value *subject, unsigned classes);

// aggregate.c
Transform combine_extract_value, combine_insert_value;

// lanes.c
// Simplifies the inputs of a shuffle or an insertelement by which of their lanes it reads.
Transform combine_read_lanes;
// Simplifies a vector operand of which only some of the first 64 lanes matter.
bool combine_demanded_lanes(Combiner *combiner, Inst *user, uint32_t index, uint64_t demanded);

// element.c
Transform combine_extract_element, combine_insert_element;

// shuffle.c
Transform combine_shuffle, combine_reduction, combine_shuffled_operands;

// freeze.c
Transform combine_freeze;
