// A move keeps ids, the order of every list and the dominators, so no pass can tell. While it lasts, an old node's
// `name` points to its copy.
#include "ir/body_memory.h"

#include "ir/module.h"
#include "ir/name.h"
#include "support/sanitizer.h"

enum {
  PAGE_BYTES = 2048,
  LARGEST_PAGED = PAGE_BYTES / 2,
  // A larger body is not moved, since two copies would raise the peak. Nor does it take more pages: passes over it
  // depend on the processor's prefetching, which the gaps at their ends disturb.
  MOST_MOVED_VALUES = 1 << 15,
  GROWTH_SHARE = 4, // A body is moved again once new values are this fraction of it.
};

struct BodyPage {
  BodyPage *older;
  char bytes[];
};

void *body_page_alloc(Function *function, size_t size) {
  if (size > LARGEST_PAGED || function->value_id_limit > MOST_MOVED_VALUES)
    return arena_alloc(function_arena(function), size);
  Worker *worker = function->worker;
  BodyPage *page = worker->free_pages;
  if (page)
    worker->free_pages = page->older;
  else
    page = arena_alloc(&worker->nodes, PAGE_BYTES);
  page->older = function->pages.newest;
  function->pages.newest = page;
  function->pages.next = page->bytes + size;
  function->pages.end = (char *)page + PAGE_BYTES;
  return page->bytes;
}

// The oldest comes out first, so that a body which fills them again keeps their order. A sanitized build hides them
// for good instead, to catch any pointer that is left to a node's old place.
static void free_pages(Worker *worker, BodyPage *page) {
  while (page) {
    BodyPage *older = page->older;
    page->older = worker->free_pages;
    if (!IS_SANITIZED) worker->free_pages = page;
    ASAN_POISON_MEMORY_REGION(page, PAGE_BYTES);
    page = older;
  }
}

void body_pages_allow(Module *module, bool is_allowed) {
  if (module->workers[0].gives_pages == is_allowed) return;
  for (uint32_t job = 0; job < MAX_JOBS; job++) module->workers[job].gives_pages = is_allowed;
}

void body_pages_gather(Module *module, uint32_t jobs) {
  for (uint32_t job = 1; job < jobs; job++) {
    free_pages(&module->workers[0], module->workers[job].free_pages);
    module->workers[job].free_pages = NULL;
  }
}

void body_discard(Function *function) {
  if (!function->worker->gives_pages) return;
  free_pages(function->worker, function->pages.newest);
  function_forget_body(function);
}

static void *copy_of(const void *old) { return old ? (void *)((const Local *)old)->name : NULL; }

static Edge *copy_edges(Function *function, const Edge *edges, uint32_t count) {
  return count ? memcpy(body_alloc(function, count * sizeof(Edge)), edges, count * sizeof(Edge)) : NULL;
}

static Inst *copy_inst(Function *function, Inst *old, Block *block) {
  Inst *inst = body_alloc(function, sizeof(Inst) + old->operand_count * sizeof(Use));
  *inst = *old;
  old->name = (const Name *)inst;
  inst->block = block;
  inst->operands = (Use *)(inst + 1);
  if (inst->opcode == OP_PHI || inst->opcode == OP_SWITCH) inst->operand_capacity = inst->operand_count;
  for (uint32_t i = 0; i < inst->operand_count; i++) inst->operands[i] = (Use){.value = operand(old, i), .user = inst};
  return inst;
}

// Gives the number of its instructions.
static uint32_t copy_block(Function *function, Block *old) {
  Block *block = body_alloc(function, sizeof *block);
  *block = *old;
  old->name = (const Name *)block;
  block->preds = copy_edges(function, old->preds, block->pred_capacity = old->pred_count);
  block->succs = copy_edges(function, old->succs, block->succ_capacity = old->succ_count);
  uint32_t count = 0;
  block->last = NULL;
  for (Inst *original = old->first; original; original = original->next, count++) {
    Inst *inst = copy_inst(function, original, block);
    inst->previous = block->last;
    *(block->last ? &block->last->next : &block->first) = inst;
    block->last = inst;
  }
  return count;
}

// `local` is a copy or an argument, whose lists still lead to the old nodes.
static void relink_uses(Local *local) {
  Use **link = &local->uses;
  for (const Use *old = *link; old; old = old->next) {
    Use *use = *link = &((Inst *)copy_of(old->user))->operands[use_index(old)];
    use->value = &local->value;
    use->link = link;
    link = &use->next;
  }
  if (local->watchers) local->watchers->link = &local->watchers;
  for (Use *watcher = local->watchers; watcher; watcher = watcher->next) watcher->value = &local->value;
}

static void relink_block(Block *block, bool has_dominators) {
  block->previous = copy_of(block->previous);
  block->next = copy_of(block->next);
  for (uint32_t i = 0; i < block->pred_count; i++) block->preds[i].block = copy_of(block->preds[i].block);
  for (uint32_t i = 0; i < block->succ_count; i++) block->succs[i].block = copy_of(block->succs[i].block);
  bool is_in_tree = has_dominators && block->order != UNREACHABLE_ORDER;
  block->dominator = is_in_tree ? copy_of(block->dominator) : NULL;
  block->first_child = is_in_tree ? copy_of(block->first_child) : NULL;
  block->sibling = is_in_tree ? copy_of(block->sibling) : NULL;
  if (is_in_tree) block->function->order[block->order] = block;
  for (Inst *inst = block->first; inst; inst = inst->next) relink_uses(as_local(&inst->value));
}

// A constant points to a block whose address is taken.
static bool can_move(const Function *function) {
  FOR_EACH_BLOCK(block, function)
    if (block->is_address_taken) return false;
  return true;
}

void body_compact(Function *function) {
  if (!function->worker->gives_pages || function->value_id_limit < function->pages.move_due ||
      function->value_id_limit > MOST_MOVED_VALUES || !can_move(function))
    return;
  constant_uses_forget(function);
  BodyPage *old_pages = function->pages.newest;
  function->pages = (BodyPages){0};
  uint32_t size = 0;
  FOR_EACH_BLOCK(block, function) size += copy_block(function, block);
  __atomic_store_n(&function->entry, (Block *)copy_of(function->entry), __ATOMIC_RELAXED);
  function->last_block = copy_of(function->last_block);
  bool has_dominators = function->dominators_version == function->cfg_version;
  for (Block *block = function->entry; block; block = block->next) relink_block(block, has_dominators);
  for (uint32_t i = 0; i < function_argument_count(function); i++) relink_uses(as_local(&function->arguments[i].value));
  names_enter_again(function);
  function->pages.move_due = function->value_id_limit + size / GROWTH_SHARE + 1;
  free_pages(function->worker, old_pages);
}
