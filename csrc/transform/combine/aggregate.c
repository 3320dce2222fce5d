// extractvalue and insertvalue: members taken from where they were put, and halves of checked arithmetic.
#include "analysis/poison.h"
#include "ir/eval.h"
#include "transform/combine/transforms.h"

enum { MAX_INSERT_CHAIN = 32, MAX_PATH = 8, MAX_REASSEMBLED_EDGES = 64 };

typedef struct Path {
  uint32_t steps[MAX_PATH];
  uint32_t depth;
} Path;

static bool path_of(const Inst *inst, Path *path) {
  uint32_t first = inst->opcode == OP_INSERTVALUE ? 2 : 1;
  path->depth = inst->operand_count - first;
  if (path->depth > MAX_PATH) return false;
  for (uint32_t index = 0; index < path->depth; index++)
    path->steps[index] = (uint32_t)const_bits(operand(inst, first + index));
  return true;
}

static bool paths_overlap(const Path *a, const Path *b) {
  return memcmp(a->steps, b->steps, MIN(a->depth, b->depth) * sizeof(uint32_t)) == 0;
}

static bool paths_are_equal(const Path *a, const Path *b) { return a->depth == b->depth && paths_overlap(a, b); }

static Value *extract_from_insert(Combiner *combiner, Inst *extract, const Path *wanted) {
  Value *source = operand(extract, 0);
  Path written;
  for (uint32_t budget = MAX_INSERT_CHAIN;
       budget && source->opcode == OP_INSERTVALUE && path_of(as_inst(source), &written); budget--) {
    const Inst *insert = as_inst(source);
    if (!paths_overlap(wanted, &written)) {
      source = operand(insert, 0);
      continue;
    }
    if (written.depth == wanted->depth) return operand(insert, 1);
    if (written.depth < wanted->depth)
      return build_extract_value(&combiner->builder, operand(insert, 1), wanted->steps + written.depth,
                                 wanted->depth - written.depth);
    if (!has_one_use(source)) break;
    Value *part = build_extract_value(&combiner->builder, operand(insert, 0), wanted->steps, wanted->depth);
    return build_insert_value(&combiner->builder, part, operand(insert, 1), written.steps + wanted->depth,
                              written.depth - wanted->depth);
  }
  return source == operand(extract, 0) ? NULL : combine_set_operand(combiner, extract, 0, source);
}

// The x for which "x opcode constant" does not overflow.
static Range safe_range(Opcode opcode, bool is_signed, uint128 constant, uint32_t width) {
  uint128 all = low_bits(width), least = is_signed ? sign_bit(width) : 0, greatest = (least - 1) & all;
  bool is_negative = constant & least;
  if (opcode != OP_MUL) {
    uint128 added = opcode == OP_ADD ? constant : -constant;
    if ((opcode == OP_ADD) != is_negative) return (Range){least, (greatest - added) & all, width};
    return (Range){(least - added) & all, greatest, width};
  }
  if (constant == 0) return range_full(width);
  if (!is_signed) return (Range){0, all / constant, width};
  if (constant == all) return (Range){(least + 1) & all, greatest, width};
  int128 factor = sign_extend(constant, width), from_least = sign_extend(least, width) / factor,
         from_greatest = (int128)greatest / factor;
  return (Range){(uint128)MIN(from_least, from_greatest) & all, (uint128)MAX(from_least, from_greatest) & all, width};
}

// Where only the result or only the flag is used, plain arithmetic or a comparison gives it.
static Value *extract_from_checked(Combiner *combiner, Inst *extract, const Inst *call) {
  bool is_signed;
  Opcode opcode = intrinsic_overflow_opcode(intrinsic_of(&call->value), &is_signed);
  Value *a = operand(call, 0), *b = operand(call, 1);
  uint128 constant;
  if (is_int(operand(extract, 1), 0)) return build_binary(&combiner->builder, opcode, a, b, 0);
  if (opcode == OP_SUB && !is_signed) return build_compare(&combiner->builder, ICMP_ULT, a, b);
  if (!match_int(b, &constant)) return NULL;
  Range safe = safe_range(opcode, is_signed, constant, type_width(a->type));
  return range_is_full(safe) ? const_zero(extract->type)
                             : build_range_test(&combiner->builder, a, range_complement(safe));
}

static Value *extract_from_load(Combiner *combiner, const Inst *extract, Inst *load, const Path *path) {
  const Type *type = load->type;
  uint64_t offset = 0;
  if (!access_is_simple(load) || !type->has_fixed_size) return NULL;
  for (uint32_t index = 0; index < path->depth; index++) {
    offset += type_part_offset(type, path->steps[index]);
    type = type_part(type, path->steps[index]);
  }
  Builder builder = combine_builder(combiner, load);
  Value *pointer = build_byte_offset(&builder, access_pointer(load), (int64_t)offset, FLAGS_INBOUNDS);
  return &build_load(&builder, extract->type, pointer, align_log2_at_offset(load->align_log2, offset))->value;
}

Value *combine_extract_value(Combiner *combiner, Inst *extract) {
  Inst *source = as_inst(operand(extract, 0));
  Path path;
  if (!source || !path_of(extract, &path)) return NULL;
  if (source->opcode == OP_INSERTVALUE) return extract_from_insert(combiner, extract, &path);
  // Its source may have just become that of another member.
  if (source->opcode == OP_PHI) combine_queue_users(combiner, &extract->value);
  if (!has_one_use(&source->value)) return NULL;
  if (source->opcode == OP_LOAD) return extract_from_load(combiner, extract, source, &path);
  return intrinsic_reports_overflow(intrinsic_of(&source->value)) ? extract_from_checked(combiner, extract, source)
                                                                  : NULL;
}

static bool is_overwritten(const Inst *insert, const Path *path) {
  Path later;
  for (uint32_t budget = MAX_INSERT_CHAIN; budget; budget--) {
    const Inst *next = only_user(insert);
    if (!next || next->opcode != OP_INSERTVALUE || operand(next, 0) != &insert->value || !path_of(next, &later))
      return false;
    if (later.depth <= path->depth && paths_overlap(path, &later)) return true;
    insert = next;
  }
  return false;
}

// The aggregate of that type from which `member` was extracted along `path`, or NULL.
static Value *origin_of(const Value *member, const Type *type, const Path *path) {
  const Inst *extract = as_op(member, OP_EXTRACTVALUE);
  Path taken;
  return extract && operand(extract, 0)->type == type && path_of(extract, &taken) && paths_are_equal(path, &taken)
             ? operand(extract, 0)
             : NULL;
}

typedef struct Members {
  Value *items[MAX_PATH];
  const Type *type;
} Members;

// Whether the chain that ends at `insert` sets every member itself.
static bool collect_members(const Inst *insert, Members *members) {
  uint64_t missing = insert->type->count;
  *members = (Members){.type = insert->type};
  for (uint32_t budget = MAX_INSERT_CHAIN;
       missing && missing <= MAX_PATH && budget && insert && insert->operand_count == 3; budget--) {
    Value **slot = &members->items[const_bits(operand(insert, 2))];
    missing -= !*slot;
    if (!*slot) *slot = operand(insert, 1);
    insert = as_op(operand(insert, 0), OP_INSERTVALUE);
  }
  return !missing;
}

// The aggregate that all members were taken from, or a phi of such aggregates where the members are phis of one block.
// Without a combiner it makes nothing, and gives any value for "yes".
static Value *reassembled(Combiner *combiner, const Members *members, uint32_t *budget) {
  const Inst *first = as_op(members->items[0], OP_PHI);
  Value *common = first ? members->items[0] : NULL;
  for (uint32_t index = 0; index < members->type->count; index++) {
    const Value *member = members->items[index];
    Value *origin = first ? common : origin_of(member, members->type, &(Path){{index}, 1});
    if (!origin || (common && origin != common) ||
        (first && (member->opcode != OP_PHI || as_inst(member)->block != first->block)))
      return NULL;
    common = origin;
  }
  if (!first) return common;
  if (first->operand_count > *budget) return NULL;
  *budget -= first->operand_count;
  Inst *phi = combiner ? combine_phi(combiner, first->block, members->type) : NULL;
  for (uint32_t edge = 0; edge < first->operand_count; edge++) {
    Members incoming = {.type = members->type};
    for (uint32_t index = 0; index < members->type->count; index++)
      incoming.items[index] = operand(as_inst(members->items[index]), edge);
    // Two edges from one block must carry one value.
    uint32_t twin = 0;
    while (predecessor(first->block, twin) != predecessor(first->block, edge)) twin++;
    Value *whole = twin == edge ? reassembled(combiner, &incoming, budget) : phi ? operand(phi, twin) : common;
    if (!whole) return NULL;
    if (phi) set_operand(phi, edge, whole);
  }
  return phi ? &phi->value : common;
}

static Value *reassemble(Combiner *combiner, const Inst *insert) {
  Members members;
  uint32_t trial_budget = MAX_REASSEMBLED_EDGES, budget = MAX_REASSEMBLED_EDGES;
  return collect_members(insert, &members) && reassembled(NULL, &members, &trial_budget)
             ? reassembled(combiner, &members, &budget)
             : NULL;
}

Value *combine_insert_value(Combiner *combiner, Inst *insert) {
  Value *base = operand(insert, 0), *member = operand(insert, 1);
  Path path;
  if (is_poison(member) || (member->kind == VALUE_UNDEF && is_never_poison(base, insert))) return base;
  if (!path_of(insert, &path)) return NULL;
  if (is_overwritten(insert, &path)) return base;
  Value *origin = origin_of(member, insert->type, &path);
  if (origin && (origin == base || is_poison(base) || (base->kind == VALUE_UNDEF && is_never_poison(origin, insert))))
    return origin;
  return member->opcode == OP_EXTRACTVALUE || member->opcode == OP_PHI ? reassemble(combiner, insert) : NULL;
}
