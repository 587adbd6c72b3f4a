/* A ROM as machine code. It runs the usual cases of the usual instructions, and stops before any
   other, with nothing of that one done. */
#pragma once

#include "../console.h"

/* Call this before the ROM is shared. It stays untranslated on a processor that has no encoder,
   and on a system that refuses executable memory. */
void fa_jit_compile(fa_rom *);
void fa_jit_free(fa_rom *);
