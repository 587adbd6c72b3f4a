/* The JIT: compiles a whole ROM to machine code when it is loaded. The code runs the common cases
   of the common instructions. Before any other it exits, with none of that instruction done, and
   the interpreter runs it. docs/emulator-internals.md has a worked example. */
#pragma once

#include "../console.h"

/* Any TIA write past the overrun cycle ends the frame. So that the code need not check the time at
   each write, it leaves the last cycles before that, up to this many, to the interpreter. */
enum { FA_JIT_MARGIN = 400 };

/* Sets rom->run_jit. Call it after fa_decode_rom, and before the ROM is shared. It does nothing on
   a processor without an assembler, or on a system that refuses executable memory. */
void fa_jit_compile(fa_rom *);
void fa_jit_free(fa_rom *);
