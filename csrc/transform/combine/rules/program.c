// A program points into its bytecode, and adds only the index and the counters.
#include "transform/combine/rules/program.h"

#include "support/memory.h"

typedef struct Cursor {
  const uint8_t *next;
  size_t left;
} Cursor;

static const uint8_t *take(Cursor *cursor, size_t size) {
  if (size > cursor->left) fail(ERROR_INPUT, "the compiled rules are cut short");
  const uint8_t *bytes = cursor->next;
  cursor->next += size;
  cursor->left -= size;
  return bytes;
}

// Counts the rules and cases, and lists them too if there is room.
static void scan(RuleProgram *program, Text code, Text *names, Entry *cases) {
  Cursor cursor = {(const uint8_t *)code.bytes, code.length};
  program->rule_count = program->case_count = 0;
  while (cursor.left) {
    size_t length = *take(&cursor, 1);
    Text name = {(const char *)take(&cursor, length), length};
    for (uint32_t count = read_two(take(&cursor, 2)); count > 0; count--) {
      const CaseHeader *header = (const CaseHeader *)take(&cursor, sizeof *header);
      take(&cursor, case_size(header) - sizeof *header);
      if (cases) {
        if (!case_is_valid(header)) fail(ERROR_INPUT, "the compiled rule %.*s is not valid", TEXT_ARGS(name));
        cases[program->case_count] = (Entry){header, program->rule_count, false};
        program->calls_script |= case_calls_script(header);
      }
      program->case_count++;
    }
    if (names) names[program->rule_count] = name;
    program->rule_count++;
  }
}

void rule_program_link(RuleProgram *program, Arena *arena, Text code) {
  if (code.length > INT32_MAX) fail(ERROR_INPUT, "the compiled rules are too large");
  *program = (RuleProgram){0};
  scan(program, code, NULL, NULL);
  Text *names = UNSET_ARRAY(arena, Text, program->rule_count);
  Entry *cases = UNSET_ARRAY(arena, Entry, program->case_count);
  scan(program, code, names, cases);
  program->names = names;
  program->cases = cases;
  program->index = index_create(arena, cases, program->case_count);
  program->firings = NEW_ARRAY(arena, uint64_t *, MAX_JOBS);
}

static size_t firings_size(const RuleProgram *program) { return (program->rule_count + (size_t)1) * sizeof(uint64_t); }

void rule_program_release(RuleProgram *program) {
  for (uint32_t job = 0; program->firings && job < MAX_JOBS; job++)
    memory_give_back(program->firings[job], firings_size(program));
  program->firings = NULL;
}

uint64_t rule_program_take_firings(RuleProgram *program, uint32_t rule) {
  uint64_t total = 0;
  for (uint32_t job = 0; job < MAX_JOBS; job++) {
    if (!program->firings[job]) continue;
    total += program->firings[job][rule];
    program->firings[job][rule] = 0;
  }
  return total;
}

RuleRun rules_begin(RuleProgram *program, Function *function) {
  uint64_t **firings = &program->firings[function->worker->job];
  if (UNLIKELY(!*firings)) *firings = memset(memory_take(firings_size(program)), 0, firings_size(program));
  return (RuleRun){.program = program, .function = function, .firings = *firings};
}

Text rule_name(const RuleProgram *program, uint32_t rule) { return program->names[rule]; }

bool rule_program_calls_script(const RuleProgram *program) {
  return program->calls_script || (program->host && program->host->trace);
}
