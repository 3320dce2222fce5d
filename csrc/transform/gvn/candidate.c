// Loops, frequencies and liveness are computed only if a policy reads them.
#include "transform/gvn/candidate.h"

static void prepare_inst(void *record) {
  Candidate *candidate = record;
  const Number *number = candidate->number;
  uint32_t at = occurrence_index(number, candidate->block->enter);
  Occurrence occurrence = at < number->occurrences.count ? number->occurrences.items[at] : (Occurrence){0};
  Value *value = value_now(&candidate->gvn->numbers, occurrence.value);
  candidate->inst = value && block_dominates(candidate->block, occurrence.block) ? as_inst(value) : NULL;
}

static void prepare_loop_depth(void *record) {
  Candidate *candidate = record;
  candidate->loop_depth = candidate->gvn->has_cycles ? loop_depth(gvn_loops(candidate->gvn), candidate->block) : 0;
}

static void prepare_pressure(void *record) {
  Candidate *candidate = record;
  Gvn *gvn = candidate->gvn;
  if (!gvn->pressure) gvn->pressure = pressure_estimate(gvn->function, gvn->arena);
  candidate->pressure = gvn->pressure[candidate->block->id].live[register_class(candidate->type)];
}

static void prepare_frequencies(void *record) {
  Candidate *candidate = record;
  Gvn *gvn = candidate->gvn;
  if (!gvn->frequencies) {
    gvn->frequencies = NEW(gvn->arena, Frequencies);
    *gvn->frequencies = frequencies_estimate(gvn->function, gvn_loops(gvn), gvn->arena);
  }
  candidate->frequency = block_frequency(gvn->frequencies, candidate->block);
  candidate->missing_frequency = 0;
  for (uint32_t at = 0; at < candidate->missing.count; at++) {
    Edge edge = candidate->block->preds[candidate->missing_edges[at]];
    candidate->missing_frequency += edge_frequency(gvn->frequencies, edge.block, edge.index);
  }
}

#define FIELD(name, kind, prepare) \
  { #name, kind, offsetof(Candidate, name), NULL, prepare }

static const Field fields[] = {
    FIELD(kind, FIELD_STRING, NULL),
    FIELD(block, FIELD_VALUE, NULL),
    FIELD(opcode, FIELD_STRING, NULL),
    FIELD(type, FIELD_TYPE, NULL),
    FIELD(inst, FIELD_VALUE, prepare_inst),
    FIELD(available, FIELD_VALUES, NULL),
    FIELD(missing, FIELD_VALUES, NULL),
    FIELD(available_count, FIELD_INT, NULL),
    FIELD(missing_count, FIELD_INT, NULL),
    FIELD(constants, FIELD_INT, NULL),
    FIELD(cost, FIELD_INT, NULL),
    FIELD(splits, FIELD_INT, NULL),
    FIELD(phis, FIELD_INT, NULL),
    FIELD(loop_depth, FIELD_INT, prepare_loop_depth),
    FIELD(pressure, FIELD_INT, prepare_pressure),
    FIELD(frequency, FIELD_NUMBER, prepare_frequencies),
    FIELD(missing_frequency, FIELD_NUMBER, prepare_frequencies),
    {0},
};

const RecordType candidate_record = {"candidate", sizeof(Candidate), .fields = fields};

Candidate new_candidate(Gvn *gvn, const char *kind, Number *number, Block *block) {
  return (Candidate){.kind = kind,
                     .opcode = opcode_table[number->opcode].spelling,
                     .block = block,
                     .type = number->type,
                     .phis = 1,
                     .gvn = gvn,
                     .number = number};
}

// The next link of a chain takes over the register of the phi that was made for the last.
static bool continues_chain(const Candidate *candidate) {
  const Number *number = candidate->number;
  for (uint32_t at = 0; at < number->count; at++) {
    const Value *leader = leader_at_start(&candidate->gvn->numbers, number->operands[at], candidate->block);
    if (leader && as_inst(leader) && leader->id >= candidate->gvn->first_inserted_id) return true;
  }
  return false;
}

bool policy_accepts(Hook *hook, Candidate *candidate) {
  Gvn *gvn = candidate->gvn;
  candidate->available_count = candidate->available.count;
  candidate->missing_count = candidate->missing.count;
  bool accepts = !hook || hook_ask(hook, gvn->function, candidate);
  candidate->number->was_declined = !accepts;
  gvn->counters[REFUSED_BY_POLICY] += !accepts;
  // The next candidate at this block must allow for this one.
  if (accepts && gvn->pressure && !continues_chain(candidate))
    gvn->pressure[candidate->block->id].live[register_class(candidate->type)]++;
  return accepts;
}
