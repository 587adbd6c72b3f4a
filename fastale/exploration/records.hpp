// The best score and length known for each cell, shared by the threads of an exploration.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_map>

namespace fastale {

struct Record {
    double score;
    int64_t length;

    bool beats(const Record &old) const { return score > old.score || (score == old.score && length < old.length); }
};

class Records {
public:
    // Whether a visit could still enter the archive. Rollouts are merged in the order of their
    // `turn`, so only an earlier one can rule it out, however the threads happen to run.
    bool offer(const std::string &cell, Record record, int64_t turn) {
        std::lock_guard<std::mutex> lock(mutex_);
        auto [known, is_new] = best_.try_emplace(cell, Held{record, turn});
        Held &held = known->second;
        if (is_new || record.beats(held.record)) {
            held = {record, turn};
            return true;
        }
        return held.turn > turn;
    }

private:
    struct Held {
        Record record;
        int64_t turn;
    };
    std::mutex mutex_;
    std::unordered_map<std::string, Held> best_;
};

// Numbers cells in the order in which they come.
class Numbering {
public:
    size_t number(const std::string &cell) { return numbers_.try_emplace(cell, numbers_.size()).first->second; }

private:
    std::unordered_map<std::string, size_t> numbers_;
};

}  // namespace fastale
