// Gives a module its ModuleText, and frees the input with it.
#include "text/carried.h"

static void free_source(ModuleText *text) { source_free(&text->source); }

static void create_if_missing(void *state) {
  Module *module = state;
  if (module->text) return;
  ModuleText *text = NEW(&module->shared.arena, ModuleText);
  keywords_build(&text->keywords);
  debug_schema_build(&text->schema);
  module->text = text;
  module->free_text = free_source;
}

ModuleText *module_text(Module *module) {
  shared_arena_locked(&module->shared, create_if_missing, module);
  return module->text;
}
