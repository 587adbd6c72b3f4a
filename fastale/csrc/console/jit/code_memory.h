/* Memory for machine code, by each system's rules. One thread opens it, writes it and seals it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FA_MOST_CODE_MEMORY = 9 << 20 };

/* NULL if the system refuses. The memory may hold anything. */
uint8_t *fa_code_open(size_t bytes);
/* Ends the writing, and lets any thread run the first `used` bytes. False if the system refuses. */
bool fa_code_seal(uint8_t *memory, size_t used);
/* Sealing must come first, even if nothing was written. */
void fa_code_close(uint8_t *memory, size_t bytes);
