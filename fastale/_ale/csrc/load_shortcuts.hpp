// Leaves out the parts of loadROM that an emulator has no use for. They are nearly all of its time:
//
//   the colour-averaging tables   512 KiB, which only the setting `color_averaging` reads
//   the reset at the end          pointless if a state is loaded next
//   60 frames that detect the TV  pointless if another emulator has told the answer
//
// ALE calls the first two through its library's table of function addresses, so we stand in for them
// there. The stand-ins call ALE's own, unless this thread has asked otherwise. Where the table cannot
// be written, as on macOS, loading does all that it ever did.
#pragma once

#include <atomic>
#include <cstring>
#include <string>

#include "native_calls.hpp"

#ifdef __GLIBC__
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace fastale::loading {

enum Part { TABLES = 1, RESET = 2 };

// A thread's first use of `skipped` takes memory, and ends the process if there is none. So it is read only during a load.
inline std::atomic<int> threads_skipping;
inline thread_local int skipped;

inline void skip(int parts) {
    threads_skipping += (parts != 0) - (skipped != 0);
    skipped = parts;
}

inline bool skips(Part part) { return threads_skipping && skipped & part; }

inline void (*make_tables)(void *), (*reset)(void *);
inline int (*set_external)(void *, const std::string &, const std::string &, int, bool);

#if defined(__GLIBC__) && __SIZEOF_POINTER__ == 8

// The entry for a function that the library calls by name, or null.
inline void **writable_entry(const link_map &library, const char *name) {
    Elf64_Xword tags[DT_NUM] = {};
    for (const Elf64_Dyn *entry = library.l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_BIND_NOW || (entry->d_tag == DT_FLAGS && entry->d_un.d_val & DF_BIND_NOW)) return nullptr;
        if (entry->d_tag < DT_NUM) tags[entry->d_tag] = entry->d_un.d_val;
    }
    // The loader has made these addresses absolute on all processors that ale-py is built for.
    if (tags[DT_PLTREL] != DT_RELA || tags[DT_JMPREL] < library.l_addr) return nullptr;
    auto calls = reinterpret_cast<const Elf64_Rela *>(tags[DT_JMPREL]);
    auto symbols = reinterpret_cast<const Elf64_Sym *>(tags[DT_SYMTAB]);
    auto names = reinterpret_cast<const char *>(tags[DT_STRTAB]);
    for (size_t i = 0; i < tags[DT_PLTRELSZ] / sizeof *calls; i++)
        if (!std::strcmp(names + symbols[ELF64_R_SYM(calls[i].r_info)].st_name, name))
            return reinterpret_cast<void **>(library.l_addr + calls[i].r_offset);
    return nullptr;
}

inline void stand_in(void *handle, const char *name, void (*&own)(void *), void (*ours)(void *)) {
    link_map *library;
    if (!look_up(handle, own, name) || dlinfo(handle, RTLD_DI_LINKMAP, &library)) return;
    if (void **entry = writable_entry(*library, name)) __atomic_store_n(entry, reinterpret_cast<void *>(ours), __ATOMIC_RELEASE);
}

inline void prepare(const char *library) {
    void *handle = loaded_library(library);
    if (!handle) return;
    stand_in(handle, "_ZN3ale13PhosphorBlend18makeAveragePaletteEv", make_tables, [](void *blend) {
        if (!skips(TABLES)) make_tables(blend);
    });
    stand_in(handle, "_ZN3ale17StellaEnvironment5resetEv", reset, [](void *environment) {
        if (!skips(RESET)) reset(environment);
    });
    look_up(handle, set_external,
            "_ZN3ale6stella8Settings11setExternalERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEES9_ib");
}

// Gives the whole pages within some memory back to the system, until they are used. They become zeros.
inline void release(void *memory, size_t size) {
    uintptr_t page = uintptr_t(sysconf(_SC_PAGESIZE)), start = (uintptr_t(memory) + page - 1) / page * page;
    uintptr_t end = (uintptr_t(memory) + size) / page * page;
    if (start < end) madvise(reinterpret_cast<void *>(start), end - start, MADV_DONTNEED);
}

#else
inline void prepare(const char *) {}
inline void release(void *, size_t) {}
#endif

// "NTSC" or "PAL" for the next loadROM, or "" to have it detected. ALE's setString refuses this setting.
inline void set_tv(void *ale, const std::string &format) {
    if (set_external) set_external(static_cast<NativeInterface *>(ale)->settings, "format", format, -1, false);
}

}  // namespace fastale::loading
