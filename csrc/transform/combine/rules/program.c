// A program points into its bytecode, and adds only the index and the counters.
#include "transform/combine/rules/program.h"

#include "support/bits.h"
#include "support/hash.h"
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
static void scan(RuleProgram *program, Text *names, Entry *cases) {
  Cursor cursor = {(const uint8_t *)program->code.bytes, program->code.length};
  program->rule_count = program->case_count = 0;
  while (cursor.left) {
    size_t length = *take(&cursor, 1);
    Text name = {(const char *)take(&cursor, length), length};
    for (uint32_t count = read_two(take(&cursor, 2)); count > 0; count--) {
      const CaseHeader *header = (const CaseHeader *)take(&cursor, sizeof *header);
      take(&cursor, case_size(header) - sizeof *header);
      if (cases) cases[program->case_count] = (Entry){header, program->rule_count, false};
      program->case_count++;
    }
    if (names) names[program->rule_count] = name;
    program->rule_count++;
  }
}

static void list_cases(RuleProgram *program, Arena *arena) {
  Text *names = UNSET_ARRAY(arena, Text, program->rule_count);
  Entry *cases = UNSET_ARRAY(arena, Entry, program->case_count);
  scan(program, names, cases);
  program->names = names;
  program->cases = cases;
  program->firings = NEW_ARRAY(arena, uint64_t *, MAX_JOBS);
}

void rule_program_link(RuleProgram *program, Arena *arena, Text code) {
  if (code.length > INT32_MAX) fail(ERROR_INPUT, "the compiled rules are too large");
  *program = (RuleProgram){.code = code};
  scan(program, NULL, NULL);
  list_cases(program, arena);
  for (const Entry *entry = program->cases; entry < program->cases + program->case_count; entry++) {
    if (!case_is_valid(entry->header))
      fail(ERROR_INPUT, "the compiled rule %.*s is not valid", TEXT_ARGS(program->names[entry->rule]));
    program->calls_script |= case_calls_script(entry->header);
  }
  RuleIndex *index = index_create(arena, program->cases, program->case_count);
  index_fill_rows(arena, index);
  program->index = index;
}

// An image is this, the bytecode, and the index's rows.
typedef struct ImageHeader {
  uint64_t checksum; // Of all that follows it.
  uint32_t code_length, rule_count, case_count, calls_script;
} ImageHeader;

static uint64_t image_checksum(Text image) {
  return hash_mix(sizeof(RowLayout), hash_text(text_after(image, sizeof(uint64_t))));
}

void rule_program_save(const RuleProgram *program, Buffer *image) {
  ImageHeader header = {0, (uint32_t)program->code.length, program->rule_count, program->case_count,
                        program->calls_script};
  buffer_add(image, (Text){(const char *)&header, sizeof header});
  buffer_add(image, program->code);
  while (image->length % sizeof(uint64_t)) buffer_add_char(image, 0);
  index_save_rows(program->index, image);
  ((ImageHeader *)image->bytes)->checksum = image_checksum(buffer_text(image));
}

bool rule_program_restore(RuleProgram *program, Arena *arena, char *image, size_t length) {
  const ImageHeader *header = (const ImageHeader *)image;
  if (length < sizeof *header || header->checksum != image_checksum((Text){image, length})) return false;
  *program = (RuleProgram){.code = {image + sizeof *header, header->code_length},
                           .rule_count = header->rule_count,
                           .case_count = header->case_count,
                           .calls_script = header->calls_script};
  list_cases(program, arena);
  RuleIndex *index = index_create(arena, program->cases, program->case_count);
  index_restore_rows(index, image + sizeof *header + align_up(header->code_length, sizeof(uint64_t)));
  program->index = index;
  return true;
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
