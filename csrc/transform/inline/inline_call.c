// The callee is copied behind the call while the call still stands, then the copy's frame, exceptions and returns are
// joined to the caller's, and the call goes last. A callee of one block that returns is copied in place.
#include "transform/inline/inline_call.h"

#include "ir/builder.h"
#include "ir/constant.h"
#include "ir/debug_record.h"
#include "ir/effects.h"
#include "ir/module.h"
#include "ir/name.h"
#include "text/metadata.h"
#include "transform/cfg/edit.h"
#include "transform/inline/compatibility.h"
#include "transform/inline/inlined_metadata.h"
#include "transform/inline/inlined_unwinding.h"

enum { LIFETIMES_LOSE_SIZE = 22 }; // The LLVM release.

typedef struct Inlining {
  Inst *call;
  Function *caller, *callee;
  Arena *arena;
  ValueMap map;
  InlinedMetadata metadata;
  InstVector unmarked; // New allocas that have no lifetime markers of their own.
  bool keeps_tail_calls;
  bool has_dynamic_allocas;
  Value *saved_stack;
} Inlining;

static void mark_lifetime(Builder *builder, Intrinsic marker, Inst *alloca) {
  Module *module = module_of(&alloca->value);
  uint64_t size;
  if (!alloca_size(alloca, &size) || !size) return;
  Value *arguments[] = {const_int(type_int(module, 64), size), &alloca->value};
  bool has_size = module->llvm_version < LIFETIMES_LOSE_SIZE;
  build_intrinsic(builder, marker, NULL, arguments + !has_size, 1 + has_size);
}

static Value *copy_by_value(Inlining *inlining, uint32_t index, const Type *type) {
  Inst *call = inlining->call;
  Value *source = operand(call, index);
  uint64_t alignment = call_argument_number(call, index, ATTR_ALIGN);
  uint8_t align_log2 = MAX(type->preferred_align_log2, alignment ? trailing_zeros(alignment, 64) : 0);
  Builder builder = builder_before(inlining->caller->entry->first);
  builder.location = NULL;
  Inst *copy = build_alloca(&builder, type, source->type->address_space, align_log2);

  builder = builder_before(call);
  Module *module = module_of(source);
  Value *arguments[] = {&copy->value, source, const_int(type_int(module, 64), type->alloc_size),
                        const_bool(module, false)};
  if (!build_intrinsic(&builder, INTRINSIC_MEMCPY, NULL, arguments, COUNT_OF(arguments)))
    build_store(&builder, &build_load(&builder, type, source, 0)->value, &copy->value, align_log2);
  inlining->keeps_tail_calls = false;
  return &copy->value;
}

static void map_arguments(Inlining *inlining) {
  const Function *callee = inlining->callee;
  for (uint32_t index = 0; index < function_argument_count(callee); index++) {
    const Attribute *by_value = attributes_find(parameter_attributes(&callee->attributes, index), ATTR_BY_VALUE);
    value_map_set(&inlining->map, &callee->arguments[index].value,
                  by_value ? copy_by_value(inlining, index, by_value->type) : operand(inlining->call, index));
  }
}

static bool has_lifetime_marker(const Inst *alloca) {
  FOR_EACH_USE(use, alloca)
    if (is_lifetime_marker(use->user)) return true;
  return false;
}

static void adopt(Inlining *inlining, const Inst *original, Inst *copy) {
  inlined_metadata_apply(&inlining->metadata, copy);
  if (copy->opcode == OP_ALLOCA && !alloca_is_static(original)) {
    inlining->has_dynamic_allocas = true;
  } else if (copy->opcode == OP_ALLOCA) {
    if (!has_lifetime_marker(original) && !copy->traits) PUSH(inlining->arena, &inlining->unmarked, copy);
  } else if (copy->opcode == OP_CALL && copy->call->tail == TAIL_MAY && !inlining->keeps_tail_calls) {
    call_edit_site(inlining->caller, copy)->tail = TAIL_NONE; // It may be given the caller's allocas now.
  }
}

// Everything that is done to the copies before control can reach them.
static void prepare_copies(Inlining *inlining) {
  FOR_EACH_BLOCK(block, inlining->callee) {
    FOR_EACH_INST(original, block) {
      Value *copy = value_map_find(&inlining->map, &original->value);
      if (copy) adopt(inlining, original, as_inst(copy));
    }
  }
  for (const Inst *original = inlining->callee->entry->last; original; original = original->previous) {
    if (original->opcode != OP_ALLOCA || !alloca_is_static(original)) continue;
    Block *entry = inlining->caller->entry;
    inst_move(as_inst(value_map_find(&inlining->map, &original->value)), entry, entry->first);
  }
  inlined_metadata_open_scopes(&inlining->metadata, inlining->call);
  add_parameter_scopes(inlining->call, &inlining->map);

  Builder builder = builder_before(inlining->call);
  for (uint32_t at = 0; at < inlining->unmarked.count; at++)
    mark_lifetime(&builder, INTRINSIC_LIFETIME_START, inlining->unmarked.items[at]);
  Module *module = module_of(&inlining->call->value);
  if (inlining->has_dynamic_allocas)
    inlining->saved_stack = build_intrinsic(&builder, INTRINSIC_STACK_SAVE,
                                            type_pointer(module, module->layout.alloca_address_space), NULL, 0);
}

static void leave_frame(Inlining *inlining, Inst *before) {
  Builder builder = builder_before(before);
  builder.location = inlining->call->location;
  for (uint32_t at = 0; at < inlining->unmarked.count; at++)
    mark_lifetime(&builder, INTRINSIC_LIFETIME_END, inlining->unmarked.items[at]);
  if (inlining->saved_stack) build_intrinsic(&builder, INTRINSIC_STACK_RESTORE, NULL, &inlining->saved_stack, 1);
}

static void expose_calls(const Inst *from, const Inst *end, InstVector *exposed, Arena *arena) {
  for (const Inst *inst = from; exposed && inst != end; inst = inst->next)
    if (inst_is(inst, IS_CALL) && !intrinsic_of(&inst->value)) PUSH(arena, exposed, (Inst *)inst);
}

static void replace_result(Inst *call, Value *result) {
  // In unreachable code a call may be its own argument.
  if (!type_is_void(call->type)) replace_uses(&call->value, result == &call->value ? call->type->poison : result);
}

static void inline_in_place(Inlining *inlining, InstVector *exposed, Arena *arena) {
  Inst *call = inlining->call, *after = call->next;
  const Inst *ret = inlining->callee->entry->last;
  const DebugRecord *own = after->records ? debug_record_after(after->records, NULL) : NULL;
  clone_instructions(inlining->callee->entry, after, &inlining->map);
  inlined_metadata_apply_to_records(&inlining->metadata, after, own);
  prepare_copies(inlining);
  expose_calls(call->next, after, exposed, arena);
  leave_frame(inlining, after);
  if (ret->operand_count) replace_result(call, value_map_get(&inlining->map, operand(ret, 0)));
  inst_erase(call);
}

static Block *clone_body(Function *source, Function *target, Block *before, ValueMap *map) {
  BlockVector blocks = {0};
  FOR_EACH_BLOCK(block, source) PUSH(map->arena, &blocks, block);
  clone_blocks(blocks.items, blocks.count, target, before, map);
  return as_block(value_map_find(map, &source->entry->value));
}

// `exit` is entered from the call alone until now.
static void join_returns(Inlining *inlining, Block *first, Block *exit) {
  Inst *call = inlining->call, *result = type_is_void(call->type) ? NULL : phi_create(exit, call->type);
  if (result) replace_result(call, &result->value);
  for (Block *block = first; block != exit; block = block->next) {
    Inst *ret = block->last;
    if (ret->opcode != OP_RET) continue;
    Value *value = result ? operand(ret, 0) : NULL;
    Builder builder = builder_at_end(block);
    builder.location = ret->location;
    inst_erase(ret);
    build_br(&builder, exit);
    if (result) set_operand(result, block->succs[0].index, value);
  }
}

static void simplify_result(Block *exit) {
  Inst *result = as_op(&exit->first->value, OP_PHI);
  if (!result || exit->pred_count > 1) return;
  bool has_value = exit->pred_count && operand(result, 0) != &result->value;
  inst_replace(result, has_value ? operand(result, 0) : result->type->poison);
}

static void inline_blocks(Inlining *inlining, InstVector *exposed, Arena *arena) {
  Inst *call = inlining->call;
  Block *exit = call->opcode == OP_INVOKE ? edge_split(call->block, 0) : block_split(call->next);
  Block *first = clone_body(inlining->callee, inlining->caller, exit, &inlining->map);
  prepare_copies(inlining);
  if (call->opcode == OP_INVOKE) forward_unwinding(call, first, exit);
  for (const Block *block = first; block != exit; block = block->next) expose_calls(block->first, NULL, exposed, arena);
  leave_frame(inlining, exit->first);
  join_returns(inlining, first, exit);

  Block *head = call->block;
  if (call != head->last) inst_erase(head->last);
  inst_erase(call);
  Builder builder = builder_at_end(head);
  builder.location = call->location;
  build_br(&builder, first);
  block_merge_into_predecessor(first);
  simplify_result(exit);
}

static bool has_subprogram(const Function *function) { return attachments_find(function->attachments, MD_DBG); }

// A call of a function without debug information needs no location, but the calls that it brings in may.
static Metadata *location_of_call(const Inst *call, Arena *arena) {
  const Metadata *subprogram = attachments_find(function_of(call)->attachments, MD_DBG);
  if (!subprogram || call->location) return subprogram ? call->location : NULL;
  Text scope = metadata_reference(arena, subprogram);
  return metadata_inline(module_of(&call->value),
                         arena_format(arena, "!DILocation(line: 0, scope: %.*s)", (int)scope.length, scope.bytes));
}

void inline_call(Inst *call, InstVector *exposed, Arena *arena) {
  Function *caller = function_of(call), *callee = call_target(call);
  constant_uses_forget(caller);
  Arena *scratch = function_scratch(caller);
  ArenaMark mark = arena_mark(scratch);
  uint32_t room = exposed ? exposed->capacity : 0;
  Inlining inlining = {.call = call, .caller = caller, .callee = callee, .arena = scratch, .map = {.arena = scratch}};
  inlining.metadata = (InlinedMetadata){.caller = caller,
                                        .arena = scratch,
                                        .call_location = location_of_call(call, scratch),
                                        .callee_has_locations = has_subprogram(callee)};
  inlining.keeps_tail_calls = call->call->tail == TAIL_MAY;
  if (!caller->personality) caller->personality = callee->personality;
  merge_inlined_attributes(caller, callee);
  map_arguments(&inlining);
  if (call->opcode == OP_CALL && callee->block_count == 1 && callee->entry->last->opcode == OP_RET)
    inline_in_place(&inlining, exposed, arena);
  else
    inline_blocks(&inlining, exposed, arena);
  if (!exposed || arena != scratch || exposed->capacity == room) arena_release(scratch, mark);
}

Function *clone_function(Function *source, Text name, ValueMap *map) {
  Module *module = module_of(&source->value);
  FOR_EACH_BLOCK(block, source)
    if (block->is_address_taken) return NULL;
  Function *copy = module_declare_function(module, name, source->value_type);
  if (!copy) return NULL;
  copy->linkage = LINKAGE_INTERNAL;
  copy->attributes = source->attributes;
  copy->convention = source->convention;
  copy->personality = source->personality;
  copy->collector = source->collector;
  copy->section = source->section;
  copy->worker = &module->workers[0];
  function_create_arguments(copy);
  for (uint32_t index = 0; index < function_argument_count(source); index++) {
    local_rename(copy, &copy->arguments[index].value, name_text(source->arguments[index].name));
    value_map_set(map, &source->arguments[index].value, &copy->arguments[index].value);
  }
  clone_body(source, copy, NULL, map);
  InlinedMetadata metadata = {.caller = copy, .arena = map->arena, .callee_has_locations = has_subprogram(source)};
  FOR_EACH_BLOCK(block, copy)
    FOR_EACH_INST(inst, block) inlined_metadata_apply(&metadata, inst);
  return copy;
}
