// Reads promises from attributes or from metadata into one form, and holds values to them.
#include "interp/promise.h"

#include "analysis/float_class.h"
#include "interp/memory.h"
#include "ir/eval.h"
#include "text/metadata.h"

typedef struct Promises {
  bool is_defined, is_non_null;
  uint64_t alignment, readable, readable_unless_null;
  unsigned excluded_classes;
  bool has_range;
  uint128 low, high;
  Metadata *ranges; // Pairs of bounds.
} Promises;

static bool in_range(uint128 bits, uint128 low, uint128 high, uint32_t width) {
  return ((bits - low) & low_bits(width)) < ((high - low) & low_bits(width));
}

static bool in_ranges(uint128 bits, Metadata *ranges, uint32_t width) {
  uint128 low, high;
  for (uint32_t at = 0; metadata_int_at(ranges, at, &low) && metadata_int_at(ranges, at + 1, &high); at += 2)
    if (in_range(bits, low, high, width)) return true;
  return false;
}

static bool is_kept(const Promises *promises, const Type *type, uint128 bits) {
  if (type_is_float(type)) return float_class(type, bits) & ~promises->excluded_classes;
  if (type_is_pointer(type))
    return (bits || !promises->is_non_null) && (!promises->alignment || bits % promises->alignment == 0);
  return (!promises->has_range || in_range(bits, promises->low, promises->high, type_width(type))) &&
         (!promises->ranges || in_ranges(bits, promises->ranges, type_width(type)));
}

static void check_readable(Machine *machine, const Promises *promises, uint64_t address) {
  uint64_t size = MAX(promises->readable, address ? promises->readable_unless_null : 0);
  if (size == 0) return;
  const Object *object = object_at(machine, address, NULL);
  if (!object || (object_has_known_size(object) && size > object->address + object->size - address))
    machine_stop(machine, STOP_UNDEFINED, "a pointer that is marked dereferenceable is not");
}

static void apply(Machine *machine, const Promises *promises, const Type *type, Cell *cells) {
  for (uint32_t at = 0, count = cell_count(type); at < count; at++) {
    if (!is_kept(promises, cell_type(type, at), cells[at].bits)) cells[at] = POISON_CELL;
    if (cells[at].undef && (promises->has_range || promises->ranges || promises->is_non_null || promises->alignment ||
                            promises->excluded_classes))
      machine->made_choices = true;
    if (promises->is_defined || promises->readable || promises->readable_unless_null)
      defined_bits(machine, &cells[at], "a value that is marked noundef is");
  }
  if (type_is_pointer(type)) check_readable(machine, promises, (uint64_t)cells->bits);
}

void apply_attributes(Machine *machine, const AttributeSet *set, const Type *type, Cell *cells) {
  const uint64_t on_bits = ATTR_BIT(ATTR_NON_NULL) | ATTR_BIT(ATTR_ALIGN) | ATTR_BIT(ATTR_DEREFERENCEABLE) |
                           ATTR_BIT(ATTR_DEREFERENCEABLE_OR_NULL) | ATTR_BIT(ATTR_RANGE) | ATTR_BIT(ATTR_NO_FP_CLASS);
  Promises promises = {.is_defined = attributes_have(set, ATTR_NO_UNDEF)};
  if (set && (set->present & on_bits)) {
    promises.is_non_null = attributes_have(set, ATTR_NON_NULL);
    promises.alignment = attributes_have(set, ATTR_BY_VALUE) ? 0 : attributes_number(set, ATTR_ALIGN);
    promises.readable = attributes_number(set, ATTR_DEREFERENCEABLE);
    promises.readable_unless_null = attributes_number(set, ATTR_DEREFERENCEABLE_OR_NULL);
    promises.has_range = attributes_range(set, &promises.low, &promises.high);
    promises.excluded_classes = float_classes_excluded_by(set);
  } else if (!promises.is_defined || (type->bits && !type_is_vector(type) && cell_is_defined(cells))) {
    return;
  }
  apply(machine, &promises, type, cells);
}

static uint64_t attached_number(const Inst *inst, MetadataKind kind) {
  Metadata *node = inst_metadata(inst, kind);
  uint128 number;
  return node && metadata_int_at(node, 0, &number) ? (uint64_t)number : 0;
}

void apply_metadata(Machine *machine, const Inst *inst, Cell *cells) {
  const uint32_t kinds =
      MD_POISONING | MD_BIT(MD_NO_UNDEF) | MD_BIT(MD_DEREFERENCEABLE) | MD_BIT(MD_DEREFERENCEABLE_OR_NULL);
  if (!inst->attachments || !(inst->attachments->present & kinds)) return;
  Promises promises = {.is_defined = inst_metadata(inst, MD_NO_UNDEF),
                       .is_non_null = inst_metadata(inst, MD_NON_NULL),
                       .alignment = attached_number(inst, MD_ALIGN),
                       .readable = attached_number(inst, MD_DEREFERENCEABLE),
                       .readable_unless_null = attached_number(inst, MD_DEREFERENCEABLE_OR_NULL),
                       .excluded_classes = (unsigned)attached_number(inst, MD_NO_FP_CLASS),
                       .ranges = inst_metadata(inst, MD_RANGE)};
  apply(machine, &promises, inst->type, cells);
}
