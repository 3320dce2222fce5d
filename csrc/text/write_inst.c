// Instructions, debug records and blocks.
#include "ir/call.h"
#include "ir/name.h"
#include "text/printer.h"

enum { MAX_LISTED_LANES = 1024 };

// Operands `first` up to `limit`, each with its type.
ALWAYS_INLINE void put_operands(Printer *printer, const Inst *inst, uint32_t first, uint32_t limit) {
  for (uint32_t index = first; index < limit; index++) {
    put_separator(printer, index - first);
    put_typed(printer, operand(inst, index));
  }
}

static void put_all_operands(Printer *printer, const Inst *inst) {
  put_operands(printer, inst, 0, inst->operand_count);
}

// NULL if the instruction has no place yet, or its edges are still being made.
static const Value *target_of(const Inst *inst, uint32_t index) {
  return inst->block && index < inst->block->succ_count ? &successor(inst->block, index)->value : NULL;
}

static uint32_t target_count(const Inst *inst) { return inst->block ? inst->block->succ_count : 0; }

static void put_target(Printer *printer, const Inst *inst, uint32_t index) {
  PUT(printer, "label ");
  put_operand(printer, target_of(inst, index));
}

static void put_next_target(Printer *printer, const Inst *inst, uint32_t index) {
  PUT(printer, ", ");
  put_target(printer, inst, index);
}

static void put_target_list(Printer *printer, const Inst *inst, uint32_t first, uint32_t limit) {
  PUT(printer, " [");
  for (uint32_t index = first; index < limit; index++) {
    put_separator(printer, index - first);
    put_target(printer, inst, index);
  }
  put_char(printer, ']');
}

// The last successor if `has_target`, and otherwise the caller.
static void put_unwind(Printer *printer, const Inst *inst, bool has_target) {
  PUT(printer, " unwind ");
  if (has_target)
    put_target(printer, inst, target_count(inst) - 1);
  else
    PUT(printer, "to caller");
}

static void put_alignment(Printer *printer, const Inst *inst) {
  PUT(printer, ", align ");
  if (inst->align_log2 <= 3)
    put_char(printer, (char)('0' + (1 << inst->align_log2)));
  else
    put_number(printer, (uint64_t)1 << inst->align_log2);
}

static void put_synchronization(Printer *printer, const Inst *inst) {
  if (inst->sync_scope) {
    PUT(printer, "syncscope(");
    put_quoted(printer, name_text(inst->sync_scope));
    PUT(printer, ") ");
  }
  put_string(printer, ordering_spellings[inst->ordering]);
  if (inst->opcode != OP_CMPXCHG) return;
  put_char(printer, ' ');
  put_string(printer, ordering_spellings[inst->failure_ordering]);
}

static void put_access(Printer *printer, const Inst *inst) {
  Opcode opcode = inst->opcode;
  if (inst->ordering && (opcode == OP_LOAD || opcode == OP_STORE)) PUT(printer, "atomic ");
  if (inst->traits & TRAIT_WEAK) PUT(printer, "weak ");
  if (inst->traits & TRAIT_VOLATILE) PUT(printer, "volatile ");
  if (opcode == OP_ATOMICRMW) put_word(printer, text_of(rmw_spellings[inst->rmw]));
  if (opcode == OP_LOAD) {
    put_type(printer, inst->type);
    PUT(printer, ", ");
  }
  put_all_operands(printer, inst);
  if (inst->ordering) {
    put_char(printer, ' ');
    put_synchronization(printer, inst);
  }
  put_alignment(printer, inst);
}

static void put_alloca(Printer *printer, const Inst *inst) {
  if (inst->traits & TRAIT_IN_ALLOCA) PUT(printer, "inalloca ");
  if (inst->traits & TRAIT_SWIFT_ERROR) PUT(printer, "swifterror ");
  put_type(printer, inst->source_type);
  const Value *count = operand(inst, 0);
  if (!count || count->type->bits != 32 || !is_int(count, 1)) {
    PUT(printer, ", ");
    put_typed(printer, count);
  }
  put_alignment(printer, inst);
  if (inst->type->address_space) put_char(printer, ',');
  put_address_space(printer, inst->type, 0);
}

static void put_arguments(Printer *printer, const Inst *inst) {
  const CallSite *site = inst->call;
  put_char(printer, '(');
  for (uint32_t index = 0; index < site->argument_count; index++) {
    const Value *value = operand(inst, index);
    put_separator(printer, index);
    if (LIKELY(value)) {
      bool is_metadata = index < site->signature->count && site->signature->members[index]->kind == TYPE_METADATA;
      if (is_metadata && value->kind != VALUE_METADATA) PUT(printer, "metadata ");
      put_type(printer, value->type);
      put_attributes(printer, parameter_attributes(&site->attributes, index));
      put_char(printer, ' ');
    }
    put_operand(printer, value);
  }
  if (site->tail == TAIL_MUST && inst->block && function_of(inst)->value_type->is_vararg) {
    put_separator(printer, site->argument_count);
    PUT(printer, "...");
  }
  put_char(printer, ')');
}

static void put_bundles(Printer *printer, const Inst *inst) {
  PUT(printer, " [ ");
  for (uint32_t index = 0; index < inst->call->bundle_count; index++) {
    const Bundle *bundle = &inst->call->bundles[index];
    put_separator(printer, index);
    put_text(printer, bundle->tag);
    put_char(printer, '(');
    put_operands(printer, inst, bundle->first, bundle->first + bundle->count);
    put_char(printer, ')');
  }
  PUT(printer, " ]");
}

static void put_call(Printer *printer, const Inst *inst) {
  const CallSite *site = inst->call;
  const Value *callee = call_callee(inst);
  // What comes next brings its own space.
  printer->at--;
  put_convention(printer, site->convention);
  put_attributes(printer, site->attributes.result);
  if (callee && callee->kind != VALUE_INLINE_ASM)
    put_address_space(printer, callee->type, printer->module->layout.program_address_space);
  put_char(printer, ' ');
  put_word(printer, (site->signature->is_vararg ? site->signature : site->signature->element)->spelling);
  put_operand(printer, callee);
  put_arguments(printer, inst);
  put_attributes(printer, site->attributes.function);
  if (site->bundle_count) put_bundles(printer, inst);
  if (inst->opcode == OP_CALL) return;
  PUT(printer, "\n          to ");
  put_target(printer, inst, 0);
  if (inst->opcode == OP_INVOKE)
    put_unwind(printer, inst, true);
  else
    put_target_list(printer, inst, 1, target_count(inst));
}

static void put_phi(Printer *printer, const Inst *inst) {
  const Block *block = inst->block;
  put_type(printer, inst->type);
  for (uint32_t index = 0; index < inst->operand_count; index++) {
    if (index) put_char(printer, ',');
    PUT(printer, " [ ");
    put_operand(printer, operand(inst, index));
    PUT(printer, ", ");
    put_operand(printer, block && index < block->pred_count ? &predecessor(block, index)->value : NULL);
    PUT(printer, " ]");
  }
}

static void put_switch(Printer *printer, const Inst *inst) {
  put_typed(printer, operand(inst, 0));
  put_next_target(printer, inst, 0);
  PUT(printer, " [");
  for (uint32_t index = 1; index < inst->operand_count; index++) {
    PUT(printer, "\n    ");
    put_typed(printer, operand(inst, index));
    put_next_target(printer, inst, index);
  }
  PUT(printer, "\n  ]");
}

static void put_landingpad(Printer *printer, const Inst *inst) {
  put_type(printer, inst->type);
  if (inst->traits & TRAIT_CLEANUP) PUT(printer, "\n          cleanup");
  for (uint32_t index = 0; index < inst->operand_count; index++) {
    const Value *clause = operand(inst, index);
    put_string(printer, clause && clause->type->kind == TYPE_ARRAY ? "\n          filter " : "\n          catch ");
    put_typed(printer, clause);
  }
}

static void put_funclet_inst(Printer *printer, const Inst *inst) {
  put_string(printer, inst_is(inst, IS_PAD) ? "within " : "from ");
  put_operand(printer, operand(inst, 0));
  if (inst->opcode == OP_CATCHSWITCH) {
    bool unwinds = (inst->traits & TRAIT_UNWINDS) && target_count(inst);
    put_target_list(printer, inst, 0, target_count(inst) - unwinds);
    put_unwind(printer, inst, unwinds);
  } else if (inst->opcode == OP_CATCHRET) {
    PUT(printer, " to ");
    put_target(printer, inst, 0);
  } else if (inst->opcode == OP_CLEANUPRET) {
    put_unwind(printer, inst, target_count(inst));
  } else {
    PUT(printer, " [");
    put_operands(printer, inst, 1, inst->operand_count);
    put_char(printer, ']');
  }
}

static void put_aggregate_access(Printer *printer, const Inst *inst) {
  uint32_t index = MIN(inst->opcode == OP_INSERTVALUE ? 2U : 1U, inst->operand_count);
  put_operands(printer, inst, 0, index);
  for (uint128 step; index < inst->operand_count; index++) {
    PUT(printer, ", ");
    if (operand(inst, index) && match_int(operand(inst, index), &step))
      put_number(printer, (uint64_t)step);
    else
      put_operand(printer, operand(inst, index));
  }
}

// LLVM prints a mask lane by lane, even if they are all alike.
static void put_shuffle(Printer *printer, const Inst *inst) {
  const Value *mask = operand(inst, 2);
  bool is_splat = mask && mask->kind == VALUE_SPLAT && !is_zero(mask) && mask->type->count <= MAX_LISTED_LANES;
  put_operands(printer, inst, 0, is_splat ? 2 : 3);
  if (!is_splat) return;
  PUT(printer, ", ");
  put_word(printer, mask->type->spelling);
  put_lanes(printer, mask);
}

static void put_branch(Printer *printer, const Inst *inst) {
  if (inst->operand_count) {
    put_typed(printer, operand(inst, 0));
    put_next_target(printer, inst, 0);
    put_next_target(printer, inst, 1);
  } else {
    put_target(printer, inst, 0);
  }
}

static void put_plain_operands(Printer *printer, const Inst *inst) {
  if (inst_is(inst, IS_COMPARE)) put_word(printer, text_of(predicate_spellings[inst->predicate]));
  if (inst_is(inst, IS_BINARY | IS_COMPARE)) {
    put_typed(printer, operand(inst, 0));
    PUT(printer, ", ");
    put_operand(printer, operand(inst, 1));
    return;
  }
  put_all_operands(printer, inst);
  if (!inst_is(inst, IS_CAST) && inst->opcode != OP_VA_ARG) return;
  put_text(printer, inst->opcode == OP_VA_ARG ? TEXT(", ") : TEXT(" to "));
  put_type(printer, inst->type);
}

// What follows the opcode, the flags and a space.
static void put_rest(Printer *printer, const Inst *inst) {
  switch (inst->opcode) {
  case OP_LOAD:
  case OP_STORE:
  case OP_CMPXCHG:
  case OP_ATOMICRMW: put_access(printer, inst); break;
  case OP_ALLOCA: put_alloca(printer, inst); break;
  case OP_FENCE: put_synchronization(printer, inst); break;
  case OP_CALL:
  case OP_INVOKE:
  case OP_CALLBR: put_call(printer, inst); break;
  case OP_GEP:
    put_type(printer, inst->source_type);
    PUT(printer, ", ");
    put_all_operands(printer, inst);
    break;
  case OP_EXTRACTVALUE:
  case OP_INSERTVALUE: put_aggregate_access(printer, inst); break;
  case OP_SHUFFLEVECTOR: put_shuffle(printer, inst); break;
  case OP_PHI: put_phi(printer, inst); break;
  case OP_BR: put_branch(printer, inst); break;
  case OP_RET:
    if (inst->operand_count)
      put_typed(printer, operand(inst, 0));
    else
      PUT(printer, "void");
    break;
  case OP_SWITCH: put_switch(printer, inst); break;
  case OP_INDIRECTBR:
    put_typed(printer, operand(inst, 0));
    put_char(printer, ',');
    put_target_list(printer, inst, 0, target_count(inst));
    break;
  case OP_UNREACHABLE: printer->at--; break;
  case OP_LANDINGPAD: put_landingpad(printer, inst); break;
  case OP_CATCHSWITCH:
  case OP_CATCHPAD:
  case OP_CLEANUPPAD:
  case OP_CATCHRET:
  case OP_CLEANUPRET: put_funclet_inst(printer, inst); break;
  default: put_plain_operands(printer, inst);
  }
}

static void put_location(Printer *printer, const Metadata *location) {
  if (!location) return;
  PUT(printer, ", !dbg ");
  put_metadata(printer, location);
}

void put_inst(Printer *printer, const Inst *inst) {
  static const Text opcodes[OPCODE_COUNT] = {
#define X(identifier, spelling, properties, flags) [OP_##identifier] = {spelling " ", sizeof(spelling)},
      OPCODES(X)
#undef X
  };
  if (!type_is_void(inst->type)) {
    put_operand(printer, &inst->value);
    PUT(printer, " = ");
  }
  if (inst->opcode == OP_CALL && inst->call->tail) put_word(printer, text_of(tail_spellings[inst->call->tail]));
  put_text(printer, opcodes[inst->opcode]);
  if (inst->flags) put_flags(printer, inst->flags);
  put_rest(printer, inst);
  put_location(printer, inst->location);
  if (inst->attachments) put_attachments(printer, inst->attachments, true);
}

static void put_watched(Printer *printer, const Value *value) {
  (value && value->kind == VALUE_METADATA ? put_operand : put_typed)(printer, value);
}

static void put_described_values(Printer *printer, const DebugRecord *record) {
  if (record->is_argument_list) PUT(printer, "!DIArgList(");
  for (uint32_t index = 0; index < record->value_count; index++) {
    put_separator(printer, index);
    put_watched(printer, record->values[index].value);
  }
  if (record->is_argument_list) put_char(printer, ')');
  if (record->is_argument_list || record->value_count) return;
  if (record->placeholder)
    put_metadata(printer, record->placeholder);
  else
    PUT(printer, "!{}");
}

static void put_record_operand(Printer *printer, Text separator, const void *value) {
  put_text(printer, separator);
  put_watched(printer, value);
}

// Those that a record and a call have in common.
static void put_record_operands(Printer *printer, const DebugRecord *record, Text separator) {
  if (record->kind == DEBUG_LABEL) {
    put_metadata(printer, record->variable);
    return;
  }
  put_described_values(printer, record);
  put_record_operand(printer, separator, record->variable);
  put_record_operand(printer, separator, record->expression);
  if (record->kind != DEBUG_ASSIGN) return;
  put_record_operand(printer, separator, record->assign_id);
  put_record_operand(printer, separator, record->address.value);
  put_record_operand(printer, separator, record->address_expression);
}

static void put_debug_call(Printer *printer, const DebugRecord *record) {
  const CallSite *site = record->call;
  printer->debug_call_kinds |= 1U << record->kind;
  PUT(printer, "  ");
  if (site) put_word(printer, text_of(tail_spellings[site->tail]));
  PUT(printer, "call void @llvm.dbg.");
  put_string(printer, debug_record_spellings[record->kind]);
  PUT(printer, "(metadata ");
  put_record_operands(printer, record, TEXT(", metadata "));
  put_char(printer, ')');
  if (site) put_attributes(printer, site->attributes.function);
  put_location(printer, record->location);
  put_char(printer, '\n');
}

static void put_record(Printer *printer, const DebugRecord *record) {
  PUT(printer, "    #dbg_");
  put_string(printer, debug_record_spellings[record->kind]);
  put_char(printer, '(');
  put_record_operands(printer, record, TEXT(", "));
  put_record_operand(printer, TEXT(", "), record->location);
  PUT(printer, ")\n");
}

static void put_records(Printer *printer, const DebugRecord *last) {
  for (const DebugRecord *record = NULL; (record = debug_record_after(last, record));)
    (printer->has_debug_calls ? put_debug_call : put_record)(printer, record);
}

void put_block(Printer *printer, const Block *block) {
  if (block->name || !block->function || block != block->function->entry) put_label(printer, block);
  for (const Inst *inst = block->first; inst; inst = inst->next) {
    if (inst->records) put_records(printer, inst->records);
    PUT(printer, "  ");
    put_inst(printer, inst);
    put_char(printer, '\n');
  }
  if (block->trailing_records) put_records(printer, block->trailing_records);
}
