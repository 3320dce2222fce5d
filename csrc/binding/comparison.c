// `mp.compare`: runs two functions on the same made-up inputs.
#include "binding/areas.h"
#include "binding/arguments.h"
#include "binding/handle.h"
#include "interp/compare.h"

static void release_comparison(void *object) { comparison_close(object); }

static const Class comparison_class = {.name = "comparison", .release = release_comparison};

// The two may be of different modules, so each is checked as if by a call of its own.
static Function *check_compared(lua_State *L, int index) {
  binding_of(L)->context = NULL;
  Function *function = check_definition(L, index);
  require_valid(L, NULL);
  return function;
}

// Types of two modules are alike if their cells are.
static bool have_same_cells(const Type *a, const Type *b) {
  if (a->kind != b->kind || a->count != b->count || a->bits != b->bits) return false;
  if (type_is_aggregate(a) && (cell_count(a) == 0 || cell_count(a) > MAX_CELLS)) return cell_count(a) == cell_count(b);
  if (a->element && !have_same_cells(a->element, b->element)) return false;
  for (uint64_t index = 0; a->members && index < a->count; index++)
    if (!have_same_cells(a->members[index], b->members[index])) return false;
  return true;
}

static int compare(lua_State *L) {
  static const char *const names[] = {"runs", "seed", "max_steps", "enter_callees", NULL};
  lua_settop(L, 3);
  Function *before = check_compared(L, 1), *after = check_compared(L, 2);
  if (!have_same_cells(before->value_type, after->value_type)) argument_error(L, 2, "the functions' types differ");
  check_options(L, 3, names);
  Comparison *comparison = push_object(L, &comparison_class, sizeof *comparison);
  comparison->options = (CompareOptions){.runs = count_option(L, 3, "runs", 100),
                                         .seed = count_option(L, 3, "seed", 0),
                                         .max_steps = count_option(L, 3, "max_steps", 20000)};
  int at = push_option(L, 3, "enter_callees");
  comparison->options.enters_callees = !at || check_boolean(L, at);
  compare_functions(comparison, before, after);
  lua_newtable(L);
  set_integer(L, "compared", comparison->compared);
  if (comparison->obstacle.length) set_text(L, "obstacle", buffer_text(&comparison->obstacle));
  if (comparison->differs) {
    lua_newtable(L);
    set_text(L, "arguments", buffer_text(&comparison->arguments));
    set_text(L, "before", buffer_text(&comparison->expected));
    set_text(L, "after", buffer_text(&comparison->found));
    lua_setfield(L, -2, "mismatch");
  }
  comparison_close(comparison);
  return 1;
}

void open_comparison(lua_State *L) { add_functions(L, (const luaL_Reg[]){{"compare", compare}, {NULL, NULL}}); }
