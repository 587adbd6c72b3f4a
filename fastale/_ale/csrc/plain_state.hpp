// An emulator's state in memory. On the engine it is a plain copy, and elsewhere it has the stored form.
#pragma once

#include <memory>
#include <random>
#include <string>

#include "native_calls.hpp"

namespace fastale {

// Mirrors ale::stella::Random::Impl.
struct NativeGenerator {
    uint32_t seed;
    std::mt19937 twister;
};

// An ale::RomSettings, which keeps a game's score and lives. Its size is the game's own, so it copies itself.
struct NativeRules {
    enum Slot { DESTROY = 1, CLONE = 8, STEP = 10 };
    void (**methods)();

    template <class Result, class... Arguments> Result call(Slot slot, Arguments... arguments) const {
        return reinterpret_cast<Result (*)(const NativeRules *, Arguments...)>(methods[slot])(this, arguments...);
    }

    struct Delete {
        void operator()(NativeRules *rules) const { rules->call<void>(DESTROY); }
    };
    using Owned = std::unique_ptr<NativeRules, Delete>;
    Owned clone() const { return Owned(call<NativeRules *>(CLONE)); }
};

struct PlainState {
    std::string console;  // the bridge's bytes
    NativeState counters;  // without a payload
    NativeRules::Owned rules;
    std::shared_ptr<const std::mt19937> generator;  // only a reset draws from it
};

struct EmulatorState {
    std::shared_ptr<const PlainState> plain;
    int golf[5];          // with `plain`: the counters that golf.pxd keeps for the stored form
    std::string state;    // without `plain`: ALE's, without its sticky-action generator
    std::string screens;  // and the two frame buffers, packed

    // Cython's own assignment would abort the process if memory ran out.
    void assign(const EmulatorState &other) { *this = other; }
    void clear() { *this = {}; }
    bool is_plain() const { return plain != nullptr; }
    const uint8_t *console() const { return reinterpret_cast<const uint8_t *>(plain->console.data()); }
    bool has_settings(unsigned mode, unsigned difficulty) const {
        return plain->counters.mode == mode && plain->counters.difficulty == difficulty;
    }
    // Leaves out what is shared.
    size_t nbytes() const { return plain ? sizeof *plain + plain->console.size() : state.size() + screens.size(); }
};

// Copies all of an emulator that lies outside the bridge's chips.
class Copier {
public:
    static bool find(const char *library) {
        void *handle = loaded_library(library);
        return handle && look_up(handle, counters_of_, "_ZNK3ale17StellaEnvironment8getStateEv");
    }

    static bool is_as_expected(void *ale) { return rules_of(ale) == environments_rules(ale); }

    void save(void *ale, void *generator, const uint8_t *console, size_t size, EmulatorState &out) {
        const std::mt19937 &twister = static_cast<NativeGenerator *>(generator)->twister;
        if (!shared_ || !(*shared_ == twister)) shared_ = std::make_shared<std::mt19937>(twister);
        auto plain = std::make_shared<PlainState>();
        plain->console.assign(reinterpret_cast<const char *>(console), size);
        plain->counters = *counters_of_(environment(ale));
        plain->rules = rules_of(ale)->clone();
        plain->generator = shared_;
        out.clear();
        out.plain = std::move(plain);
    }

    void load(void *ale, void *generator, const EmulatorState &state) {
        const PlainState &plain = *state.plain;
        NativeRules::Owned rules = plain.rules->clone();
        retired_.reset(rules_of(ale));
        rules_of(ale) = environments_rules(ale) = rules.release();
        *counters_of_(environment(ale)) = plain.counters;
        shared_ = plain.generator;
        static_cast<NativeGenerator *>(generator)->twister = *shared_;
    }

    // Has the game's rules read the RAM, as they do after a frame.
    static void recount(void *ale, void *system) { rules_of(ale)->call<void>(NativeRules::STEP, system); }

private:
    static void *environment(void *ale) { return static_cast<NativeInterface *>(ale)->environment; }
    static NativeRules *&rules_of(void *ale) { return static_cast<NativeInterface *>(ale)->rules; }
    static NativeRules *&environments_rules(void *ale) { return static_cast<NativeRules **>(environment(ale))[1]; }

    static inline NativeState *(*counters_of_)(void *);
    std::shared_ptr<const std::mt19937> shared_;
    NativeRules::Owned retired_;  // another thread may be reading `env.ale.lives()` from them
};

}  // namespace fastale
