// What branches, switches and assumes say about values, for as long as the numbering is where they hold.
#pragma once

#include "transform/gvn/state.h"

typedef enum FactKind {
  FACT_EQUAL,     // `other` may stand for the subject.
  FACT_ADDRESS,   // It has the subject's address, and may point into another object.
  FACT_CONDITION, // `other`, a comparison of the subject, is `holds`.
} FactKind;

typedef struct Fact {
  FactKind kind;
  bool holds;
  Number *subject;
  Value *other;
  const struct Fact *earlier; // About the same subject.
} Fact;

// Adds the facts that follow from an i1's being `holds`.
void assume_condition(Gvn *gvn, Value *condition, bool holds);
// Adds those that follow from taking successor `index`.
void assume_edge(Gvn *gvn, Block *from, uint32_t index);
// Drops the latest facts, down to `count`.
void forget_facts(Gvn *gvn, uint32_t count);

// A constant or an older value that may stand for the number, or NULL.
Value *known_equal(const Number *number, bool only_address_counts);
// The constant that a comparison must give, or NULL.
Value *implied_result(Gvn *gvn, const Inst *compare);
