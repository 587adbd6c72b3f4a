// An emulator's state as memory holds it, and as files do.
#pragma once

#include <cstring>
#include <memory>
#include <string>

#include "csrc/games/machine.h"

namespace fastale {

// A copy of a machine, without its sticky actions. It never changes, so copies of it are cheap.
struct State {
    struct Copy {
        std::string bytes;
        std::shared_ptr<const fa_twister> console_generator;  // shared until a reset draws from it
    };
    std::shared_ptr<const Copy> copy;

    bool empty() const { return !copy; }
    void clear() { copy.reset(); }
    // Leaves out what is shared.
    size_t nbytes() const { return copy ? sizeof *copy + copy->bytes.size() : 0; }
};

struct StoredState {
    std::string state;    // ALE's, without its sticky actions' generator
    std::string screens;  // the two frame buffers, packed
};

class Copier {
public:
    void save(fa_machine *machine, State &out) {
        const fa_twister &generator = fa_panel_of(machine)->console_generator;
        if (!shared_ || std::memcmp(shared_.get(), &generator, sizeof generator))
            shared_ = std::make_shared<fa_twister>(generator);
        if (!room_) room_.reset(new uint8_t[FA_MOST_COPY_BYTES]);
        std::string bytes(reinterpret_cast<char *>(room_.get()), fa_machine_save(machine, room_.get()));
        out.copy = std::make_shared<State::Copy>(State::Copy{std::move(bytes), shared_});
    }

    void load(fa_machine *machine, const State &saved) {
        fa_machine_load(machine, reinterpret_cast<const uint8_t *>(saved.copy->bytes.data()));
        shared_ = saved.copy->console_generator;
        fa_panel_of(machine)->console_generator = *shared_;
    }

private:
    std::unique_ptr<uint8_t[]> room_;  // mostly never touched, and too large for a small stack
    std::shared_ptr<const fa_twister> shared_;
};

}  // namespace fastale
