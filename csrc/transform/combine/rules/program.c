// A program points into its bytecode, and adds only the index and the counters.
#include "transform/combine/rules/program.h"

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
static void scan(RuleProgram *program, uint32_t *names, Entry *cases) {
  Cursor cursor = {(const uint8_t *)program->code.bytes, program->code.length};
  program->rule_count = program->case_count = 0;
  while (cursor.left) {
    if (names) names[program->rule_count] = (uint32_t)(program->code.length - cursor.left);
    take(&cursor, *take(&cursor, 1));
    for (uint32_t count = read_two(take(&cursor, 2)); count > 0; count--) {
      uint32_t offset = (uint32_t)(program->code.length - cursor.left);
      const CaseHeader *header = (const CaseHeader *)take(&cursor, sizeof *header);
      take(&cursor, case_size(header) - sizeof *header);
      if (cases) cases[program->case_count] = (Entry){offset, program->rule_count, false};
      program->case_count++;
    }
    program->rule_count++;
  }
}

void rule_program_link(RuleProgram *program, Arena *arena, Text code) {
  if (code.length > INT32_MAX) fail(ERROR_INPUT, "the compiled rules are too large");
  *program = (RuleProgram){.code = code};
  scan(program, NULL, NULL);
  uint32_t *names = UNSET_ARRAY(arena, uint32_t, program->rule_count);
  Entry *cases = UNSET_ARRAY(arena, Entry, program->case_count);
  scan(program, names, cases);
  program->names = names;
  program->cases = cases;
  for (const Entry *entry = cases; entry < cases + program->case_count; entry++) {
    const CaseHeader *header = entry_case(code.bytes, entry);
    if (!case_is_valid(header))
      fail(ERROR_INPUT, "the compiled rule %.*s is not valid", TEXT_ARGS(rule_name(program, entry->rule)));
    program->calls_script |= case_calls_script(header);
  }
  program->index = index_create(arena, code.bytes, cases, program->case_count);
  program->rule_limit = program->rule_count;
  program->firings = NEW_ARRAY(arena, uint64_t *, MAX_JOBS);
}

void rule_program_append(RuleProgram *program, Arena *arena, const RuleProgram *more) {
  if (more->next_part || more->rule_count > INT32_MAX - program->rule_limit)
    fail(ERROR_INPUT, "these compiled rules cannot be joined");
  RuleProgram *last = program;
  while (last->next_part) last = last->next_part;
  last->next_part = arena_copy(arena, more, sizeof *more);
  last->next_part->first_rule = program->rule_limit;
  program->rule_limit += more->rule_count;
  program->calls_script |= more->calls_script;
}

typedef struct ImageHeader {
  uint64_t seal;
  uint32_t code_length, rule_count, case_count, calls_script;
} ImageHeader;

// Tells an image from what is not one, or is cut short. Hashing all of it would show in the start-up.
static uint64_t image_seal(Text image) {
  return hash_mix(image.length * KEY_COUNT,
                  hash_text((Text){image.bytes + sizeof(uint64_t), sizeof(ImageHeader) - sizeof(uint64_t)}));
}

void rule_program_save(const RuleProgram *program, Buffer *image) {
  ImageHeader header = {0, (uint32_t)program->code.length, program->rule_count, program->case_count,
                        program->calls_script};
  image_add(image, &header, sizeof header);
  image_add(image, program->code.bytes, program->code.length);
  image_add(image, program->names, program->rule_count * sizeof(uint32_t));
  image_add(image, program->cases, program->case_count * sizeof(Entry));
  index_save(program->index, image);
  ((ImageHeader *)image->bytes)->seal = image_seal(buffer_text(image));
}

bool rule_program_restore(RuleProgram *program, Arena *arena, Text image) {
  const char *part = image.bytes;
  if (image.length < sizeof(ImageHeader)) return false;
  const ImageHeader *header = image_take(&part, sizeof *header);
  if (header->seal != image_seal(image)) return false;
  *program = (RuleProgram){
      .rule_count = header->rule_count, .case_count = header->case_count, .calls_script = header->calls_script};
  program->rule_limit = program->rule_count;
  program->code = (Text){image_take(&part, header->code_length), header->code_length};
  program->names = image_take(&part, header->rule_count * sizeof(uint32_t));
  program->cases = image_take(&part, header->case_count * sizeof(Entry));
  program->index = index_restore(arena, program->code.bytes, part);
  program->firings = NEW_ARRAY(arena, uint64_t *, MAX_JOBS);
  return true;
}

static size_t firings_size(const RuleProgram *program) { return (program->rule_limit + (size_t)1) * sizeof(uint64_t); }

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

Text rule_name(const RuleProgram *program, uint32_t rule) {
  while (rule - program->first_rule >= program->rule_count) program = program->next_part;
  const char *start = program->code.bytes + program->names[rule - program->first_rule];
  return (Text){start + 1, (uint8_t)*start};
}

bool rule_program_calls_script(const RuleProgram *program) {
  return program->calls_script || (program->host && program->host->trace);
}
