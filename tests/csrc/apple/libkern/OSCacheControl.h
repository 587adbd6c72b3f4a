/* Apple's rules for executable memory, imitated on Linux for code_memory.c, which includes this first.
   Breaking one ends the program. With REFUSE_JIT set, the process lacks the entitlement. */
#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>

#define MAP_JIT 0x40000000

static char *jit_region;
static size_t jit_bytes;

static void *apples_mmap(void *at, size_t bytes, int access, int flags, int file, off_t offset) {
    assert(flags & MAP_JIT && access == (PROT_READ | PROT_WRITE | PROT_EXEC));
    if (jit_region || getenv("REFUSE_JIT")) return MAP_FAILED;
    jit_bytes = bytes;
    return jit_region = mmap(at, bytes, PROT_READ, (flags ^ MAP_JIT) | MAP_NORESERVE, file, offset);
}
#define mmap apples_mmap

/* Code that is written can run only after it is both protected and invalidated. */
static int is_protected = 1;

static void pthread_jit_write_protect_np(int on) {
    is_protected = on;
    mprotect(jit_region, jit_bytes, on ? PROT_READ : PROT_READ | PROT_WRITE);
}

static void sys_icache_invalidate(void *start, size_t bytes) {
    assert(is_protected);
    mprotect(start, bytes, PROT_READ | PROT_EXEC);
}
