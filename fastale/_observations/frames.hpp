// Keeps frames, each distinct one once, as lists of rows that are also kept once each.
//
//     a frame's id ─┬─ 0        all zeros
//                   ├─ shared ─► [row id, row id, ...] ─► the rows' bytes
//                   └─ WHOLE  ─► the frame's bytes
//
// Finding rows again costs about a fifth of their size, which noise never pays back. So while the
// frames take more room than a plain array would, new ones are kept whole, and are not shared.
#pragma once

#include "../csrc/pixels/kernels.h"
#include "shared_records.hpp"

namespace fastale {

class Frames {
public:
    const size_t rows, row_bytes, frame_bytes;

    Frames(const fa_kernels *kernels, size_t rows, size_t row_bytes, size_t chunk_bytes)
        : rows(rows), row_bytes(row_bytes), frame_bytes(rows * row_bytes), kernels_(kernels),
          rows_(row_bytes, chunk_bytes), lists_(rows * sizeof(Id), chunk_bytes), whole_(frame_bytes, chunk_bytes),
          hashes_(rows), scratch_(frame_bytes) {}

    // An id for these pixels, to be released later. If memory runs out, nothing has changed.
    Id put(const uint8_t *pixels) {
        rows_.shrink_if_sparse(), lists_.shrink_if_sparse();
        uint32_t hash = kernels_->hash(pixels, frame_bytes);
        Id id = lists_.share(hash, [&](const uint8_t *list) { return shows(as_ids(list), pixels); });
        if (!id) id = sharing_pays() ? put_by_rows(pixels, hash) : put_whole(pixels);
        given_++;
        return id;
    }

    // The same again, without the search, for a frame that is not WHOLE.
    Id put_again(Id id) noexcept { return given_++, lists_.retain(id); }

    void release(Id id) noexcept {
        given_ -= id != 0;
        if (is_whole(id)) whole_.give_back(id - WHOLE);
        else if (id) lists_.release(id, [&](const uint8_t *list) { release_rows(as_ids(list), rows); });
    }

    // Puts that many frames end to end. `ids` must go on for LOOK_AHEAD more, which are prefetched.
    static constexpr size_t LOOK_AHEAD = 4;
    void get(const Id *ids, size_t count, uint8_t *dst) const {
        for (const Id *end = ids + count; ids < end; ids++, dst += frame_bytes) {
            if (is_list(ids[LOOK_AHEAD]))
                for (size_t at = 0; at < rows * sizeof(Id) + FA_LINE; at += FA_LINE)
                    FA_PREFETCH_MANY(lists_[ids[LOOK_AHEAD]] + at);
            if (is_list(*ids)) get_rows(list(*ids), list(ids[is_list(ids[1])]), dst);
            else if (*ids) std::memcpy(dst, whole(*ids), frame_bytes);
            else std::memset(dst, 0, frame_bytes);
        }
    }

    size_t bytes_in_use() const { return rows_.bytes_in_use() + lists_.bytes_in_use() + whole_.bytes_in_use(); }
    size_t nbytes() const { return rows_.nbytes() + lists_.nbytes() + whole_.nbytes(); }

    // For writing it all out.
    static bool is_whole(Id id) { return id > WHOLE; }
    const uint8_t *whole(Id id) const { return whole_[id - WHOLE]; }
    const Id *list(Id id) const { return as_ids(lists_[id]); }
    const uint8_t *row(Id id) const { return rows_[id]; }
    size_t list_limit() const { return lists_.id_limit(); }
    size_t row_limit() const { return rows_.id_limit(); }

private:
    static constexpr Id WHOLE = Slab::END;
    static constexpr double MOST_OF_PLAIN = 1.02;

    static bool is_list(Id id) { return id && !is_whole(id); }
    static const Id *as_ids(const uint8_t *list) { return reinterpret_cast<const Id *>(list); }

    bool sharing_pays() const { return bytes_in_use() <= MOST_OF_PLAIN * double(given_ + 1) * frame_bytes; }

    void get_rows(const Id *list, const Id *coming, uint8_t *dst) const {
        const Addresses at = rows_.addresses();
        const size_t n = row_bytes;
        for (const Id *end = list + rows; list < end; list++, coming++, dst += n) {
            FA_PREFETCH_MANY(at[*coming]), FA_PREFETCH_MANY(at[*coming] + n - 1);
            copy_row(at[*list], dst, n);
        }
    }

    // Rows are short, so a call to the C library would take longer than the work.
    static void copy_row(const uint8_t *src, uint8_t *dst, size_t n) {
        if (n < 64 || n > 96) return void(std::memcpy(dst, src, n));
        std::memcpy(dst, src, 64);
        std::memcpy(dst + n - 32, src + n - 32, 32);
    }

    bool same_row(const uint8_t *a, const uint8_t *b) const { return kernels_->equal(a, b, row_bytes); }

    bool shows(const Id *list, const uint8_t *pixels) {
        get_rows(list, list, scratch_.data());
        return !std::memcmp(scratch_.data(), pixels, frame_bytes);
    }

    Id put_whole(const uint8_t *pixels) {
        Id id = whole_.take();
        std::memcpy(whole_[id], pixels, frame_bytes);
        return id + WHOLE;
    }

    Id put_row(const uint8_t *row, uint32_t hash) {
        Id id = rows_.share(hash, [&](const uint8_t *kept) { return same_row(kept, row); });
        if (!id) copy_row(row, rows_[id = rows_.add(hash)], row_bytes);
        return id;
    }

    Id put_by_rows(const uint8_t *pixels, uint32_t hash) {
        for (size_t y = 0; y < rows; y++)
            rows_.prefetch_bucket(hashes_[y] = kernels_->hash(pixels + y * row_bytes, row_bytes));
        for (uint32_t each : hashes_) rows_.prefetch_record(each);
        Id *list = hashes_.data();  // each id takes its hash's place
        size_t done = 0;
        try {
            for (; done < rows; done++) list[done] = put_row(pixels + done * row_bytes, hashes_[done]);
            Id id = lists_.add(hash);
            std::memcpy(lists_[id], list, rows * sizeof(Id));
            return id;
        } catch (const std::bad_alloc &) {
            release_rows(list, done);
            throw;
        }
    }

    void release_rows(const Id *list, size_t count) noexcept {
        for (size_t y = 0; y < count; y++) rows_.prefetch_head(list[y]);
        for (size_t y = 0; y < count; y++) rows_.release(list[y], [](const uint8_t *) {});
    }

    const fa_kernels *kernels_;
    SharedRecords rows_, lists_;
    Slab whole_;
    std::vector<uint32_t> hashes_;
    std::vector<uint8_t> scratch_;
    size_t given_ = 0;  // ids that are yet to be released
};

}  // namespace fastale
