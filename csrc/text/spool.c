#include "text/spool.h"

#include "support/output_file.h"

void spool_create(Module *module, const char *path) {
  Arena *arena = module_arena(module);
  Spool *spool = NEW(arena, Spool);
  spool->module = module;
  spool->path = arena_copy_text(arena, text_of(path)).bytes;
  pthread_mutex_init(&spool->lock, NULL);
  spool->outlet.sink = draft_file_sink(&spool->draft);
  spool->printer = (Printer){.out = &spool->buffer, .module = module};
  module->text->spool = spool;
}

Arena *spool_shelf(Spool *spool, uint32_t job, const Function *last) {
  Shelf *shelf = &spool->shelves[job];
  const Global *written = spool->last_written;
  if (written && written->id >= shelf->last_id) arena_release(&shelf->arena, (ArenaMark){0});
  shelf->last_id = MAX(shelf->last_id, last->id);
  return &shelf->arena;
}

static void begin(Spool *spool) {
  spool->has_begun = true;
  // A variable may name a block, whose function is then in memory and stops the spool.
  if (!spool->module->text->has_block_addresses) output_file_begin(&spool->draft, spool->path);
  if (!draft_file_is_open(&spool->draft)) return;
  spool->unwritten = write_head(&spool->outlet, &spool->printer);
  spool->head_length = spool->draft.length;
  spool->has_head = true;
}

// A variable that follows a function is left to the writer, since its alignment may yet change.
static bool is_ready(const Global *global) {
  const Function *function = global ? as_function(&global->value) : NULL;
  return function && (!function->has_text_body || function->is_printed);
}

static void write_ready_functions(void *state) {
  Spool *spool = state;
  if (!spool->has_begun) begin(spool);
  if (!draft_file_is_open(&spool->draft)) return;
  while (is_ready(cursor_peek(&spool->unwritten))) {
    const Global *global = cursor_take(&spool->unwritten);
    const Function *function = (const Function *)global;
    if (!function->is_printed) put_listed_global(&spool->printer, NULL, global);
    outlet_flush(&spool->outlet, &spool->printer);
    outlet_send(&spool->outlet, function->printed);
    atomic_store_explicit(&spool->last_written, global, memory_order_release);
  }
}

void spool_advance(Spool *spool) {
  if (pthread_mutex_trylock(&spool->lock) != 0) return;
  Error error;
  bool succeeded = guarded(write_ready_functions, spool, &error);
  if (!succeeded) draft_file_close(&spool->draft);
  pthread_mutex_unlock(&spool->lock);
  if (!succeeded) fail_again(&error);
}

void spool_free(Spool *spool) {
  draft_file_close(&spool->draft);
  printer_free(&spool->printer);
  buffer_free(&spool->buffer);
  for (uint32_t job = 0; job < MAX_JOBS; job++) arena_free(&spool->shelves[job].arena);
}
