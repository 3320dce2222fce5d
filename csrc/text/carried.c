// Gives a module its ModuleText, and frees the input with it.
#include "text/carried.h"

#include "text/spool.h"

static void free_text(ModuleText *text) {
  if (text->spool) spool_free(text->spool);
  source_free(&text->source);
}

static void create_if_missing(void *state) {
  Module *module = state;
  if (module->text) return;
  ModuleText *text = NEW(&module->shared.arena, ModuleText);
  keywords_build(&text->keywords);
  debug_schema_build(&text->schema);
  module->text = text;
  module->free_text = free_text;
}

ModuleText *module_text(Module *module) {
  shared_arena_locked(&module->shared, create_if_missing, module);
  return module->text;
}
