// Records that are found by their hash, and that last as long as something refers to them.
#pragma once

#include "../csrc/platform.h"
#include "slab.hpp"

namespace fastale {

class SharedRecords {
public:
    SharedRecords(size_t bytes, size_t chunk_bytes)
        : slab_(bytes + sizeof(Head), chunk_bytes), head_at_(slab_.addresses().stride - sizeof(Head)), buckets_(FEWEST) {}

    Addresses addresses() const { return slab_.addresses(); }
    uint8_t *operator[](Id id) const { return slab_[id]; }

    // The record with that hash for which matches(its bytes), with one more reference; or 0.
    template <class Matches> Id share(uint32_t hash, Matches matches) {
        for (Id id = bucket(hash); id; id = head(id).next)
            if (head(id).hash == hash && matches((*this)[id])) return retain(id);
        return 0;
    }

    // A new record with one reference, for the caller to fill.
    Id add(uint32_t hash) {
        if (slab_.count() >= buckets_.size()) rehash(2 * buckets_.size());
        Id id = slab_.take();
        head(id) = {1, hash, bucket(hash)};
        return bucket(hash) = id;
    }

    Id retain(Id id) noexcept {
        head(id).references += head(id).references != FOR_EVER;
        return id;
    }

    // Drops a reference. If it was the last, the record goes, after last_look(its bytes).
    template <class Look> void release(Id id, Look last_look) noexcept {
        Head &record = head(id);
        if (record.references == FOR_EVER || --record.references) return;
        last_look((*this)[id]);
        Id *link = &bucket(record.hash);
        while (*link != id) link = &head(*link).next;
        *link = record.next;
        slab_.give_back(id);
    }

    void shrink_if_sparse() {
        if (slab_.count() < buckets_.size() / 8 && buckets_.size() > FEWEST) rehash(buckets_.size() / 2);
    }

    // A look-up waits for memory twice. Many overlap if each of these comes for all of them first.
    void prefetch_bucket(uint32_t hash) { FA_PREFETCH_MANY(&bucket(hash)); }
    void prefetch_record(uint32_t hash) {
        if (Id id = bucket(hash)) FA_PREFETCH_MANY(slab_[id]), prefetch_head(id);
    }
    void prefetch_head(Id id) { FA_PREFETCH_MANY(&head(id)); }

    size_t id_limit() const { return slab_.id_limit(); }
    // With each record's share of the buckets, just after they have doubled.
    size_t bytes_in_use() const { return slab_.bytes_in_use() + slab_.count() * 2 * sizeof(Id); }
    size_t nbytes() const { return slab_.nbytes() + buckets_.size() * sizeof(Id); }

private:
    struct Head {
        uint32_t references, hash;
        Id next;  // in its bucket
    };
    static constexpr size_t FEWEST = 16;
    static constexpr uint32_t FOR_EVER = UINT32_MAX;  // a count that can go no higher stays there

    Head &head(Id id) const { return *reinterpret_cast<Head *>(slab_[id] + head_at_); }
    Id &bucket(uint32_t hash) { return buckets_[hash & (buckets_.size() - 1)]; }

    void rehash(size_t buckets) {
        std::vector<Id> old(buckets);
        old.swap(buckets_);
        for (Id id : old)
            while (id) {
                Head &record = head(id);
                std::swap(bucket(record.hash), record.next);  // the bucket now holds the rest of the old list
                std::swap(bucket(record.hash), id);
            }
    }

    Slab slab_;
    size_t head_at_;  // after the record's own bytes
    std::vector<Id> buckets_;
};

}  // namespace fastale
