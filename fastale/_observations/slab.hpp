// Numbered records of one size. They never move, and a chunk of them that empties is freed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <new>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace fastale {

using Id = uint32_t;  // a chunk's number from 1, and in the low bits a place in it; 0 is no record

// Finds records. A loop that writes bytes should use a local copy, which can stay in registers.
struct Addresses {
    uint8_t *const *chunks;
    size_t stride;
    Id shift, mask;

    uint8_t *operator[](Id id) const { return chunks[id >> shift] + (id & mask) * stride; }
};

class Slab {
public:
    static constexpr Id END = Id{1} << 31;  // above every id, so that callers have a bit to spare
    static constexpr size_t HUGE_PAGE = 2 << 20;

    // A chunk has the records that fit in `chunk_bytes`, and at least one.
    Slab(size_t record_bytes, size_t chunk_bytes) : at_{nullptr, (record_bytes + 3) / 4 * 4, 0, 0} {
        per_chunk_ = Id(std::max<size_t>(std::min(chunk_bytes, HUGE_PAGE) / at_.stride, 1));
        chunk_bytes_ = per_chunk_ * at_.stride;
        if (chunk_bytes_ < HUGE_PAGE && chunk_bytes_ > HUGE_PAGE / 100 * 99) chunk_bytes_ = HUGE_PAGE;
        while (at_.mask < per_chunk_ - 1) at_.mask = (Id{1} << ++at_.shift) - 1;
    }
    Slab(const Slab &) = delete;
    ~Slab() {
        for (uint8_t *&chunk : memory_) free_chunk(chunk);
    }

    Addresses addresses() const { return at_; }
    uint8_t *operator[](Id id) const { return at_[id]; }

    // Fills the lowest chunk first, so that the higher ones get a chance to empty.
    Id take() {
        if (open_.empty()) add_chunk();
        Id number = open_.front();
        Chunk &chunk = chunks_[number];
        if (!chunk.used) memory_[number] = allocate_chunk();
        Id id = chunk.freed ? chunk.freed : (number << at_.shift) + chunk.used;
        if (chunk.freed) std::memcpy(&chunk.freed, at_[id], sizeof(Id));
        if (++chunk.used == per_chunk_) {
            std::pop_heap(open_.begin(), open_.end(), std::greater<>());
            open_.pop_back();
        }
        count_++;
        return id;
    }

    void give_back(Id id) noexcept {
        Id number = id >> at_.shift;
        Chunk &chunk = chunks_[number];
        if (chunk.used-- == per_chunk_) {
            open_.push_back(number);  // add_chunk() has made room
            std::push_heap(open_.begin(), open_.end(), std::greater<>());
        }
        std::memcpy(at_[id], &chunk.freed, sizeof(Id));
        chunk.freed = chunk.used ? id : 0;
        if (!chunk.used) free_chunk(memory_[number]);
        count_--;
    }

    size_t count() const { return count_; }
    size_t id_limit() const { return chunks_.size() << at_.shift; }
    size_t bytes_in_use() const { return count_ * at_.stride; }
    size_t nbytes() const { return allocated_ * chunk_bytes_ + chunks_.size() * BOOKKEEPING; }

private:
    struct Chunk {
        Id used = 0;
        Id freed = 0;  // the last record that was given back; its first bytes name the one before
    };
    static constexpr size_t BOOKKEEPING = sizeof(Chunk) + sizeof(void *) + sizeof(Id);

    void add_chunk() {
        size_t count = chunks_.size() + 1;
        if (count << at_.shift > END) throw std::bad_alloc();
        if (count > open_.capacity()) {
            chunks_.reserve(2 * count), memory_.reserve(2 * count);
            at_.chunks = memory_.data();
            open_.reserve(2 * count);
        }
        open_.push_back(Id(count - 1));
        chunks_.emplace_back(), memory_.emplace_back();
    }

    // Only Linux has use for the wide alignment, and Windows would count its padding as memory in use.
    std::align_val_t alignment() const {
#ifdef MADV_HUGEPAGE
        if (chunk_bytes_ == HUGE_PAGE) return std::align_val_t{HUGE_PAGE};
#endif
        return std::align_val_t{32};
    }

    // Sampling reads all over the memory, and with small pages it would wait for the page tables.
    uint8_t *allocate_chunk() {
        void *chunk = operator new(chunk_bytes_, alignment());
#ifdef MADV_HUGEPAGE
        if (chunk_bytes_ == HUGE_PAGE) madvise(chunk, HUGE_PAGE, MADV_HUGEPAGE);
#endif
        allocated_++;
        return static_cast<uint8_t *>(chunk);
    }

    void free_chunk(uint8_t *&chunk) noexcept {
        allocated_ -= chunk != nullptr;
        operator delete(chunk, alignment());
        chunk = nullptr;
    }

    Addresses at_;
    size_t chunk_bytes_, count_ = 0, allocated_ = 0;
    Id per_chunk_;
    std::vector<uint8_t *> memory_{nullptr};
    std::vector<Chunk> chunks_{Chunk{}};
    std::vector<Id> open_;  // a heap of the chunks that have room
};

}  // namespace fastale
