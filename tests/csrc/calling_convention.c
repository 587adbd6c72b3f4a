/* What random ROMs do not show of the JIT's code: that it keeps the platform's rules for a call, that its
   branches reach far, and that even the ROMs with the most code fit their memory. */
#include <stdalign.h>

#include "csrc/console/jit/assembler.h"
#include "csrc/console/jit/code_memory.h"
#include "csrc/console/jit/jit.h"
#include "made_up.h"

#ifdef _WIN32
#include <windows.h>
#endif

enum { FAR_AWAY = 3 << 20, BYTES = FAR_AWAY + 4096 };
static int wrong;
static void *main_returns_to;

static void check(bool holds, const char *what) {
    if (!holds) printf("wrong: %s\n", what), wrong++;
}

/* Taking the arguments' addresses makes a Windows compiler write them to the caller's frame. */
static unsigned called(char *context, unsigned first, unsigned second, unsigned third) {
    volatile unsigned *all[] = {&first, &second, &third};
    alignas(16) char aligned[16];
    char *volatile address = aligned;
    check((uintptr_t)address % 16 == 0, "the stack's alignment");
#ifdef _WIN32
    void *callers[8];
    check(RtlCaptureStackBackTrace(0, 8, callers, NULL) > 3 && callers[3] == main_returns_to, "a walk up the stack");
#endif
    return *context + *all[0] + *all[1] + *all[2];
}

static void set(fa_code *code, int which, int32_t value) { fa_emit(code, FA_COPY, (fa_register)which, (fa_sum){.constant = value}); }

/* Gives 0 for 0, and else the sum of its argument, every other register, and twice the context's byte. */
static fa_jit_entry assemble(uint8_t *memory) {
    fa_code code = {memory};
    fa_emit_prologue(&code);
    for (int each = FA_TEMPORARY_2; each < FA_REGISTERS; each++) set(&code, each, 1 << each);
    fa_emit_fix(&code);
    fa_patch_branch(fa_emit_branch(&code, FA_ANY_BITS, FA_TEMPORARY_1, -1), memory + FAR_AWAY);
    set(&code, FA_TEMPORARY_3, 0);
    uint8_t *end = code.next;
    fa_emit_epilogue(&code);

    code.next = memory + FAR_AWAY;
    fa_emit_call(&code, (fa_function)called, FA_TEMPORARY_3);
    fa_emit_load(&code, 1, FA_TEMPORARY_2, (fa_sum){.base = FA_CONTEXT});
    for (int each = FA_TEMPORARY_2; each < FA_REGISTERS; each++)
        if (each != FA_TEMPORARY_3) fa_emit(&code, FA_ADD, FA_TEMPORARY_3, (fa_sum){.base = (fa_register)each});
    fa_patch_branch(fa_emit_branch(&code, FA_AT_LEAST, FA_TEMPORARY_3, -100000), end);
    return fa_code_seal(memory, BYTES) ? (fa_jit_entry)(uintptr_t)memory : NULL;
}

int main(void) {
    main_returns_to = __builtin_return_address(0);
    uint8_t *memory = fa_code_open(BYTES);
    if (!memory) return puts("no JIT") < 0; /* which the other programs count as a failure */
    fa_jit_entry function = assemble(memory);
    char context = 3;
    unsigned registers = (1 << FA_REGISTERS) - (1 << FA_TEMPORARY_2);
    for (unsigned argument = 0; argument < 3; argument++)
        check(function((struct fa_console *)&context, argument) == (argument ? argument + registers + 6 : 0), "a result");

    static fa_rom rom;
    static uint8_t image[FA_LARGEST_ROM];
    for (int opcode = 0; opcode < 256; opcode++) {
        fa_rom_init(&rom, FA_4K, memset(image, opcode, sizeof image)), fa_decode_rom(&rom);
        fa_jit_compile(&rom);
        check(rom.run_jit, "room for a ROM");
        fa_jit_free(&rom);
    }
    fa_code_close(memory, BYTES);
    printf("%d wrong\n", wrong);
    return wrong;
}
