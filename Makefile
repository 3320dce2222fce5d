# `make` lays out build/ like an installed prefix, so tests run what users get.

PREFIX ?= /usr/local
BUILD ?= build
LUA ?= $(shell command -v lua5.4)
LUA_INCDIR ?= /usr/include/lua5.4
BUSTED ?= $(LUA) "$$(command -v busted)"

# LuaRocks replaces CFLAGS, so what the build needs is kept apart.
CFLAGS ?= -O2 -g
LTO ?= -flto=auto
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
LANGUAGE = -std=c11 -D_GNU_SOURCE -Icsrc -isystem $(LUA_INCDIR)
REQUIRED = $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -fno-strict-aliasing -ffp-contract=off -pthread

ifdef SANITIZE
REQUIRED += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer -DMOONPASS_SANITIZE
RUNTIME = LD_PRELOAD=$(shell $(CC) -print-file-name=lib$(if $(findstring thread,$(SANITIZE)),tsan,asan).so)
endif

C_SOURCES := $(sort $(shell find csrc -name '*.c'))
C_HEADERS := $(sort $(shell find csrc -name '*.h'))
LUA_SOURCES := $(sort $(shell find lua/moonpass -type f))
RULES := $(filter %.rules,$(LUA_SOURCES))

SHARE = $(BUILD)/share/lua/5.4
CORE = $(BUILD)/lib/lua/5.4/moonpass/core.so
OBJECTS = $(C_SOURCES:csrc/%.c=$(BUILD)/objects/%.o)
MODULES = $(LUA_SOURCES:lua/%=$(SHARE)/%)
COMPILED_RULES = $(if $(RULES),$(SHARE)/moonpass/rules/standard_compiled.lua)
COMMAND = $(if $(wildcard lua/bin/moonpass),$(BUILD)/bin/moonpass)

ROOT = $(abspath $(BUILD))
WITH_BUILD = PATH="$(ROOT)/bin:$$PATH" LUA_CPATH_5_4="$(ROOT)/lib/lua/5.4/?.so;;" \
  LUA_PATH_5_4="$(ROOT)/share/lua/5.4/?.lua;$(ROOT)/share/lua/5.4/?/init.lua;;" $(RUNTIME)

.PHONY: all test test-sanitized clean
.DELETE_ON_ERROR:

all: $(CORE) $(MODULES) $(COMPILED_RULES) $(COMMAND)

$(BUILD)/objects/%.o: csrc/%.c
	@mkdir -p $(@D)
	$(CC) $(REQUIRED) $(CFLAGS) $(LTO) -MMD -MP -c $< -o $@

$(CORE): $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(REQUIRED) $(CFLAGS) $(LTO) $(LDFLAGS) -shared $^ -lm -o $@

$(SHARE)/%: lua/%
	@mkdir -p $(@D)
	@cp $< $@

$(SHARE)/moonpass/rules/standard_compiled.lua: $(CORE) $(filter $(SHARE)/moonpass/rules/%,$(MODULES)) | $(MODULES)
	$(WITH_BUILD) $(LUA) lua/moonpass/rules/precompile.lua $@

# The command finds its modules with no environment set: $(1) is the prefix that it will run from.
write_command = { echo '\#!$(LUA)'; \
  echo 'package.path, package.cpath = [[$(1)/share/lua/5.4/?.lua;$(1)/share/lua/5.4/?/init.lua;]] .. package.path,' \
    '[[$(1)/lib/lua/5.4/?.so;]] .. package.cpath'; tail -n +2 lua/bin/moonpass; }

$(BUILD)/bin/moonpass: lua/bin/moonpass
	@mkdir -p $(@D)
	@$(call write_command,$(ROOT)) > $@
	@chmod +x $@

# SPECS narrows the run: make test SPECS=spec/text
test: all
	$(WITH_BUILD) $(BUSTED) $(SPECS)

test-sanitized:
	$(MAKE) test BUILD=$(BUILD)/sanitized SANITIZE=address,undefined CFLAGS='-O1 -g' LTO=

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d)
