#define _DEFAULT_SOURCE
#include "code_memory.h"

#include "../../platform.h"

#if defined(FA_HAVE_JIT) && defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "assembler.h"

/* Windows walks a stack by tables, and takes code without an entry for a function with no frame. */
typedef struct {
    RUNTIME_FUNCTION function;
    uint8_t unwinding[FA_UNWINDING_BYTES];
} header;

static header *header_of(uint8_t *memory) { return (header *)memory - 1; }

uint8_t *fa_code_open(size_t bytes) {
    header *start = VirtualAlloc(NULL, sizeof *start + bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    return start ? (uint8_t *)(start + 1) : NULL;
}

bool fa_code_seal(uint8_t *memory, size_t used) {
    header *start = header_of(memory);
    DWORD end = (DWORD)(sizeof *start + used), protection_before;
    start->function.BeginAddress = sizeof *start;
    start->function.EndAddress = end;
    start->function.UnwindData = offsetof(header, unwinding);
    fa_describe_prologue(start->unwinding);
    return VirtualProtect(start, end, PAGE_EXECUTE_READ, &protection_before) &&
           FlushInstructionCache(GetCurrentProcess(), start, end) && RtlAddFunctionTable(&start->function, 1, (DWORD64)start);
}

void fa_code_close(uint8_t *memory, size_t bytes) {
    (void)bytes;
    RtlDeleteFunctionTable(&header_of(memory)->function);
    VirtualFree(header_of(memory), 0, MEM_RELEASE);
}

#elif defined(FA_HAVE_JIT) && defined(__APPLE__)
#include <libkern/OSCacheControl.h>
#include <pthread.h>
#include <sys/mman.h>

/* Apple grants a hardened process only one MAP_JIT region, so all ROMs share it. Its pages cost nothing
   until they are touched. Each thread can either write it or run it. */
enum { PLACES = 128 }; /* more than there are games */
static uint8_t *region;
static fa_lock taken[PLACES];

static void map_region(void) {
    int access = PROT_READ | PROT_WRITE | PROT_EXEC;
    void *mapped = mmap(NULL, (size_t)PLACES * FA_MOST_CODE_MEMORY, access, MAP_PRIVATE | MAP_ANON | MAP_JIT, -1, 0);
    if (mapped != MAP_FAILED) region = mapped;
}

uint8_t *fa_code_open(size_t bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)bytes;
    pthread_once(&once, map_region);
    for (size_t place = 0; region && place < PLACES; place++)
        if (fa_try_lock(&taken[place])) {
            pthread_jit_write_protect_np(false);
            return region + place * FA_MOST_CODE_MEMORY;
        }
    return NULL;
}

bool fa_code_seal(uint8_t *memory, size_t used) {
    pthread_jit_write_protect_np(true);
    sys_icache_invalidate(memory, used);
    return true;
}

void fa_code_close(uint8_t *memory, size_t bytes) {
    (void)bytes;
    fa_unlock(&taken[(memory - region) / FA_MOST_CODE_MEMORY]);
}

#elif defined(FA_HAVE_JIT)
#include <sys/mman.h>

uint8_t *fa_code_open(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

bool fa_code_seal(uint8_t *memory, size_t used) {
    __builtin___clear_cache((char *)memory, (char *)memory + used);
    return !mprotect(memory, used, PROT_READ | PROT_EXEC);
}

void fa_code_close(uint8_t *memory, size_t bytes) { munmap(memory, bytes); }
#endif
