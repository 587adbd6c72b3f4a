// Calls into the C++ ALEInterface that ale-py's extension module exports. ALE promises none of
// this, so first_use.py compares every call with its Python twin before relying on any.
#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <utility>

#include "state_layout.hpp"

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace fastale {

// These mirror the layouts of ale::ALEInterface, ale::ALEScreen and ale::ALEState.
struct NativeInterface {
    void *system, *settings;
    struct NativeRules *rules;
    void *environment;
    int max_num_frames;
};

struct NativeScreen {
    int rows, columns;
    uint8_t *pixels;
};

struct NativeState {
    int left_paddle, right_paddle, paddle_min, paddle_max, frame, episode_frame;
    std::string payload;
    unsigned mode, difficulty;
};

// A library that is loaded already, and a function in it. Both are null if missing.
#ifdef _WIN32
inline void *loaded_library(const char *) { return nullptr; }
template <class Function> Function look_up(void *, Function &, const char *) { return nullptr; }
#else
inline void *loaded_library(const char *path) { return dlopen(path, RTLD_LAZY | RTLD_NOLOAD); }

template <class Function> Function look_up(void *library, Function &function, const char *name) {
    return function = reinterpret_cast<Function>(dlsym(library, name));
}
#endif

class NativeCalls {
public:
    bool (*game_over)(void *, bool);
    int (*lives)(void *);
    int (*frame_number)(void *);
    int (*episode_frame_number)(void *);
    NativeScreen *(*screen)(void *);
    const uint8_t *(*ram)(void *);

    // False if the library lacks a symbol. loadROM's name spells out the standard library's ABI,
    // so finding it also shows that our strings and paths are laid out like ALE's.
    bool find(const char *library) {
#if !(defined(_LIBCPP_VERSION) || _GLIBCXX_USE_CXX11_ABI)
        return false;
#else
        void *handle = loaded_library(library);
        auto bind = [handle](auto &function, const char *name) { return look_up(handle, function, name); };
        return handle &&
#ifdef _LIBCPP_VERSION
               bind(load_rom_, "_ZN3ale12ALEInterface7loadROMENSt3__14__fs10filesystem4pathE") &&
#else
               bind(load_rom_, "_ZN3ale12ALEInterface7loadROMENSt10filesystem7__cxx114pathE") &&
#endif
               bind(act_, "_ZN3ale12ALEInterface3actENS_6ActionEf") &&
               bind(process_screen_, "_ZN3ale17StellaEnvironment13processScreenEv") &&
               bind(reset_, "_ZN3ale12ALEInterface10reset_gameEv") &&
               bind(game_over, "_ZNK3ale12ALEInterface9game_overEb") &&
               bind(lives, "_ZN3ale12ALEInterface5livesEv") &&
               bind(frame_number, "_ZNK3ale12ALEInterface14getFrameNumberEv") &&
               bind(episode_frame_number, "_ZNK3ale12ALEInterface21getEpisodeFrameNumberEv") &&
               bind(screen, "_ZNK3ale12ALEInterface9getScreenEv") &&
               bind(ram, "_ZNK3ale12ALEInterface6getRAMEv") &&
               bind(clone_, "_ZN3ale12ALEInterface10cloneStateEb") &&
               bind(restore_, "_ZN3ale12ALEInterface12restoreStateERKNS_8ALEStateE");
#endif
    }

    // ALE copies each frame from the video chip to its screen, though few are looked at. A screen
    // without rows leaves that copy to show().
    int act_unshown(void *ale, int code, float strength) const {
        Unshown unshown(screen(ale)->rows);
        return act_(ale, code, strength);
    }

    void reset_unshown(void *ale) const {
        Unshown unshown(screen(ale)->rows);
        reset_(ale);
    }

    void show(void *ale) const { process_screen_(static_cast<NativeInterface *>(ale)->environment); }

    int frame_limit(void *ale) const { return static_cast<NativeInterface *>(ale)->max_num_frames; }
    void load_rom(void *ale, const std::string &path) const { load_rom_(ale, path); }

    // The bytes of ALEState.serialize().
    std::string clone(void *ale, bool with_generator) const {
        NativeState s = clone_(ale, with_generator);
        std::string out;
        out.reserve(s.payload.size() + state::PAYLOAD + state::TRAILER);
        for (int field : {s.left_paddle, s.right_paddle, s.frame, s.episode_frame, int(s.mode), int(s.difficulty)})
            state::append(out, field);
        state::append(out, s.payload);
        state::append(out, s.paddle_min);
        state::append(out, s.paddle_max);
        return out;
    }

    void restore(void *ale, const std::string &bytes) const {
        using namespace state;
        size_t trailer = bytes.size() - TRAILER;
        NativeState s{get(bytes, 0), get(bytes, 4), get(bytes, trailer), get(bytes, trailer + 4),
                      get(bytes, FRAME), get(bytes, EPISODE_FRAME), bytes.substr(PAYLOAD, trailer - PAYLOAD),
                      unsigned(get(bytes, MODE)), unsigned(get(bytes, DIFFICULTY))};
        try {
            restore_(ale, s);
        } catch (const char *message) {
            throw std::runtime_error(std::string("ALE refused a state: ") + message);
        }
    }

private:
    struct Unshown {
        int &rows, height;
        explicit Unshown(int &rows) : rows(rows), height(std::exchange(rows, 0)) {}
        ~Unshown() { rows = height; }
    };

    int (*act_)(void *, int, float);
    void (*process_screen_)(void *);
    void (*load_rom_)(void *, std::filesystem::path);
    void (*reset_)(void *);
    NativeState (*clone_)(void *, bool);
    void (*restore_)(void *, const NativeState &);
};

}  // namespace fastale
