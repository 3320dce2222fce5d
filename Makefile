# `make` lays out build/ like an installed prefix, so the tests run what users get.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LUADIR ?= $(PREFIX)/share/lua/5.4
LIBDIR ?= $(PREFIX)/lib/lua/5.4
BUILD ?= build
LUA ?= $(shell command -v lua5.4)
LUA_INCDIR ?= /usr/include/lua5.4
LUA_LIBRARY ?= -l:liblua5.4.a

# LuaRocks replaces CFLAGS, so what the build needs is kept apart.
CFLAGS ?= -O3 -g
LTO ?= -flto=auto
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
LANGUAGE = -std=c11 -D_GNU_SOURCE -Icsrc -isystem $(LUA_INCDIR)
REQUIRED = $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -fno-strict-aliasing -ffp-contract=off -pthread

# gcc 12's sanitizers crash on the thread-local data of a loaded library, unless they are told not to track that.
UNTRACKED = intercept_tls_get_addr=0

ifdef SANITIZE
REQUIRED += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
ifneq ($(SANITIZE),thread)
REQUIRED += -DMOONPASS_SANITIZE
RUNTIME = ASAN_OPTIONS=$(UNTRACKED) LD_PRELOAD=$(shell $(CC) -print-file-name=libasan.so)
endif
endif

C_SOURCES := $(sort $(shell find csrc -name '*.c'))
C_FILES := $(sort $(shell find csrc spec -name '*.[ch]' ! -path 'spec/programs/*'))
LUA_SOURCES := $(sort $(shell find lua/moonpass -type f))

SHARE = $(BUILD)/share/lua/5.4
CORE = $(BUILD)/lib/lua/5.4/moonpass/core.so
LAUNCHER = $(BUILD)/objects/binding/command/main.o
OBJECTS = $(filter-out $(LAUNCHER),$(C_SOURCES:csrc/%.c=$(BUILD)/objects/%.o))
MODULES = $(LUA_SOURCES:lua/%=$(SHARE)/%)
COMPILED_RULES = $(SHARE)/moonpass/rules/standard.image
COMMAND = $(BUILD)/bin/moonpass
INSTALLED_COMMAND = $(BUILD)/installed-command
ROCKSPEC = moonpass-dev-1.rockspec
BYTECODE = $(addsuffix c,$(filter-out $(SHARE)/moonpass/meta/%,$(filter %.lua,$(MODULES))))

ROOT = $(abspath $(BUILD))
WITH_BUILD = PATH="$(ROOT)/bin:$$PATH" LUA_CPATH_5_4="$(ROOT)/lib/lua/5.4/?.so;$${LUA_CPATH_5_4:-$${LUA_CPATH:-;}}" \
  LUA_PATH_5_4="$(ROOT)/share/lua/5.4/?.lua;$(ROOT)/share/lua/5.4/?/init.lua;$${LUA_PATH_5_4:-$${LUA_PATH:-;}}" $(RUNTIME)

# Builds on every core, in a make of its own, so that `make setup demo` sets up first.
IN_PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc))

.PHONY: all modules built-all built-modules setup demo test test-sanitized test-threads coverage reference
.PHONY: lint lint-c format bench fuzz prove rock install install-modules uninstall clean
.DELETE_ON_ERROR:

# A rock needs only the modules, and so no Lua library: its command is the script.
all modules: $(filter setup,$(MAKECMDGOALS))
	+@$(MAKE) $(IN_PARALLEL) built-$@

# Under -j, two makes would otherwise build the same files at once.
modules: $(if $(filter-out setup modules install-modules,$(MAKECMDGOALS)),all)

built-modules: $(CORE) $(MODULES) $(COMPILED_RULES) $(BYTECODE)
	@:

built-all: built-modules $(COMMAND)
	@:

$(BUILD)/objects/%.o: csrc/%.c
	@mkdir -p $(@D)
	@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),:,echo) "CC $<"
	@$(CC) $(REQUIRED) $(CFLAGS) $(LTO) -MMD -MP -c $< -o $@

# The core stays loaded once a Lua state is closed, so that the next state reuses the pages it has in reserve.
$(CORE): $(OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(REQUIRED) $(CFLAGS) $(LTO) $(LDFLAGS) -shared -Wl,-z,nodelete $^ -lm -o $@

$(SHARE)/%: lua/%
	@mkdir -p $(@D)
	@cp $< $@

# The bytecode holds the numbers of the core's opcodes, intrinsics and rule operations.
RULE_TABLES = csrc/ir/opcode.h csrc/ir/intrinsic.h csrc/binding/rules.c $(wildcard csrc/transform/combine/rules/*)
RULE_SOURCES = $(filter-out lua/moonpass/rules/prover/%,$(filter lua/moonpass/rules/%,$(LUA_SOURCES)))

$(COMPILED_RULES): $(RULE_TABLES) $(RULE_SOURCES) | $(CORE) $(MODULES)
	@$(WITH_BUILD) $(LUA) lua/moonpass/rules/precompile.lua $(@D)

# The command loads bytecode, since compiling would take half of its start-up. $(2) is where the source will be.
compile_lua = SOURCE="@$(2)" $(LUA) -e 'io.write(string.dump(assert(load(io.read "a", os.getenv "SOURCE"))))' < $(1) > $(1)c

$(SHARE)/%.luac: $(SHARE)/%.lua
	@$(call compile_lua,$<,$(abspath $<))

# Makes $(4), the command for the modules in $(1). Once it is installed, they will be in $(2) and the C core in $(3).
link_command = $(WITH_BUILD) $(LUA) lua/moonpass/cli/bundle.lua lua/bin/moonpass "$(1)" "$(2)" "$(3)" > $(BUILD)/bundle.c \
  && $(CC) $(REQUIRED) $(CFLAGS) $(LTO) $(LDFLAGS) $(LAUNCHER) $(BUILD)/bundle.c -rdynamic $(LUA_LIBRARY) -ldl -lm -o $(4)

$(COMMAND): lua/bin/moonpass Makefile $(LAUNCHER) $(BYTECODE) | $(CORE) $(COMPILED_RULES)
	@mkdir -p $(@D)
	@$(call link_command,$(SHARE),$(ROOT)/share/lua/5.4,$(ROOT)/lib/lua/5.4,$@)

# Installs what the other goals on the command line need; alone, what building needs.
setup:
	@.ci/setup $(filter-out setup,$(MAKECMDGOALS))

demo: all
	@$(WITH_BUILD) $(LUA) examples/pipeline.lua examples/sample.ll $(BUILD)/sample.optimized.ll

# SPECS narrows the run: make test SPECS=spec/text
test: all
	@MOONPASS_CACHE="$(ROOT)/cache" $(WITH_BUILD) $(LUA) "$$(command -v busted)" $(SPECS)

test-sanitized: $(filter setup,$(MAKECMDGOALS))
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized SANITIZE=address,undefined CFLAGS='-O1 -g' LTO=

THREADED_LUA = $(ROOT)/threads/bin/lua5.4
THREADED_SPECS = spec/threads_spec.lua spec/pipeline spec/text spec/cli/opt_spec.lua

# LD_PRELOAD would put ThreadSanitizer in the shell too, which crashes. gcc 12's needs addresses not to be random.
$(THREADED_LUA): Makefile
	@mkdir -p $(@D)
	@printf '#!/bin/sh\nTSAN_OPTIONS=halt_on_error=1:$(UNTRACKED) exec setarch -R ld.so --preload %s %s "$$@"\n' \
	  "$$($(CC) -print-file-name=libtsan.so)" $(LUA) > $@
	@chmod +x $@

test-threads: $(filter setup,$(MAKECMDGOALS)) $(THREADED_LUA)
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/threads SANITIZE=thread CFLAGS='-O0 -g' LTO= LUA=$(THREADED_LUA) \
	  SPECS='--exclude-tags=unsanitized $(or $(SPECS),$(THREADED_SPECS))'

COVERED = $(ROOT)/coverage

$(COVERED)/lines.so: spec/coverage/lines.c
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) -O2 -fPIC -shared $< -o $@

# Every process that the specs start is counted too: each Lua runs LUA_INIT_5_4.
coverage: $(filter setup,$(MAKECMDGOALS)) $(COVERED)/lines.so
	@rm -rf $(COVERED)/lines; mkdir $(COVERED)/lines; find $(COVERED) -name '*.gcda' -delete
	@MOONPASS_COVERAGE=$(COVERED)/lines LUA_INIT_5_4='package.loadlib("$(COVERED)/lines.so", "luaopen_lines")()' \
	  $(MAKE) --no-print-directory test BUILD=$(BUILD)/coverage CFLAGS='-Og --coverage -fprofile-update=atomic' LTO=
	@$(LUA) spec/coverage/report.lua $(COVERED)

# BENCH narrows the run: make bench BENCH=pipeline
bench: all
	@$(WITH_BUILD) $(LUA) spec/bench/run.lua $(BUILD)/bench $(BENCH)

# WIDTHS narrows the proofs: make prove WIDTHS=1,4,8
prove: all
	@$(COMMAND) prove --quiet $(if $(WIDTHS),--widths $(WIDTHS))

FUZZ_CC ?= clang-22
FUZZ_SECONDS ?= 1800
FUZZ ?= ir rules bytecode

$(BUILD)/fuzzer: spec/fuzz/host.c $(OBJECTS)
	@$(CC) $(REQUIRED) $(CFLAGS) -fsanitize=fuzzer $^ -llua5.4 -lm -o $@

# FUZZ narrows the run, and FUZZ_SECONDS is each target's time: make fuzz FUZZ=ir FUZZ_SECONDS=60
fuzz: all
	+@$(MAKE) $(IN_PARALLEL) $(BUILD)/fuzz/fuzzer BUILD=$(BUILD)/fuzz \
	  CC="$(FUZZ_CC)" SANITIZE=fuzzer-no-link,address,undefined CFLAGS='-O1 -g1' LTO=
	@$(WITH_BUILD) spec/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)

lint: $(filter setup,$(MAKECMDGOALS))
	luacheck --quiet --no-color lua lua/bin/moonpass spec examples rockspec/*.rockspec
	@echo clang-format; clang-format --dry-run --Werror $(C_FILES)
	PATH="$$PATH:$(abspath .tools)/bin" lua-language-server --check lua --checklevel Warning \
	  --configpath $(abspath .luarc.json) --logpath $(ROOT)/lint/lua --metapath $(ROOT)/lint/meta
	@echo clang-tidy; $(MAKE) --no-print-directory -k -j$$(nproc) lint-c

lint-c: $(C_SOURCES:csrc/%.c=$(BUILD)/lint/%.tidy)
	@:

$(BUILD)/lint/%.tidy: csrc/%.c .clang-tidy $(filter %.h,$(C_FILES))
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) -fno-caret-diagnostics
	@touch $@

# Run this after changing an annotation.
reference: all
	@$(WITH_BUILD) $(LUA) -e 'io.write(require "spec.support.reference"())' > docs/lua-reference.md

format:
	clang-format -i $(C_FILES)

# A source rock of the last commit, and the rockspec that fetches that commit from this checkout.
rock: $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(BUILD)
	sed 's|^source = .*|source = { url = [[git+file://$(CURDIR)]] }|' rockspec/$(ROCKSPEC) > $(BUILD)/$(ROCKSPEC)
	cd $(BUILD) && luarocks --lua-version 5.4 pack $(ROCKSPEC)

# What is installed is for everyone to read, whatever the installer's umask.
install-modules: modules
	umask 022; mkdir -p "$(DESTDIR)$(LUADIR)" "$(DESTDIR)$(LIBDIR)/moonpass"
	rm -rf "$(DESTDIR)$(LUADIR)/moonpass"
	cp -R $(SHARE)/moonpass "$(DESTDIR)$(LUADIR)/"
	find "$(DESTDIR)$(LUADIR)/moonpass" -name '*.luac' -delete
	chmod -R u=rwX,go=rX "$(DESTDIR)$(LUADIR)/moonpass"
	install -m 755 $(CORE) "$(DESTDIR)$(LIBDIR)/moonpass/"

install: all install-modules
	umask 022; mkdir -p "$(DESTDIR)$(BINDIR)"
	@set -e; umask 022; home=$$(realpath -m "$(LUADIR)"); cd "$(DESTDIR)$(LUADIR)"; \
	  for name in $(BYTECODE:$(SHARE)/%c=%); do $(call compile_lua,$${name},$$home/$$name); done
	@$(call link_command,$(DESTDIR)$(LUADIR),$$(realpath -m "$(LUADIR)"),$$(realpath -m "$(LIBDIR)"),$(INSTALLED_COMMAND))
	install -m 755 $(INSTALLED_COMMAND) "$(DESTDIR)$(BINDIR)/moonpass"

uninstall:
	rm -rf "$(DESTDIR)$(BINDIR)/moonpass" "$(DESTDIR)$(LUADIR)/moonpass" "$(DESTDIR)$(LIBDIR)/moonpass"

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(LAUNCHER:.o=.d)
