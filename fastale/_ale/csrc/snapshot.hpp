// All of an emulator at one moment.
#pragma once

#include <string>

namespace fastale {

struct Snapshot {
    std::string state;    // ALE's, without its sticky-action generator
    std::string screens;  // the two frame buffers, packed
};

}  // namespace fastale
