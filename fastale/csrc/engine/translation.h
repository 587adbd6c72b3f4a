/* A ROM as machine code. It runs the usual cases of the usual instructions, and stops before any
   other, with nothing of that one done. */
#ifndef FASTALE_TRANSLATION_H
#define FASTALE_TRANSLATION_H

#include "console.h"

/* Call this before the ROM is shared. It stays untranslated on a processor that has no encoder,
   and on a system that refuses executable memory. */
void fa_rom_translate(fa_rom *);
void fa_rom_drop_translation(fa_rom *);

#endif
