#include "connection/receive_window.h"

#include <algorithm>

#include "base/heap_sort.h"

namespace taut::detail {
namespace {

constexpr std::size_t most_ranges = 4096;

/// Kept below the floor, so that a very late unreliable message can still be told from a duplicate.
constexpr std::size_t spare_ranges = 8;

/// An ack goes at least every 16 packets, so each arrival is told in four acks or more.
constexpr std::size_t newest_ranges = 64;
constexpr std::size_t late_arrivals_told = wire::max_ack_ranges - newest_ranges;

} // namespace

void ReceiveWindow::add(std::uint64_t number) {
    received_.insert(number);
    if (number < end_) {
        if (late_arrivals_.size() == late_arrivals_told) {
            late_arrivals_.pop_front();
        }
        late_arrivals_.push_back(number);
    }
    end_ = std::max(end_, number + 1);
    if (received_.size() > most_ranges) {
        forget_oldest();
    }
}

void ReceiveWindow::raise_floor(std::uint64_t floor) {
    floor_ = std::max(floor_, floor);
    while (received_.size() > spare_ranges && received_[spare_ranges].end <= floor_) {
        forget_oldest();
    }
    while (!late_arrivals_.empty() && late_arrivals_.front() < floor_) {
        late_arrivals_.pop_front();
    }
}

void ReceiveWindow::forget_oldest() {
    // A late packet is added after the floor that it raised, so it may lie below the mark.
    forgotten_below_ = std::max(forgotten_below_, received_.front().end);
    received_.erase_below(forgotten_below_);
}

std::span<const wire::Range> ReceiveWindow::ranges_to_ack() {
    if (end_ <= floor_) {
        return {};
    }
    if (received_.back().begin > floor_) {
        return select_ranges();
    }
    above_floor_ = {floor_, end_};
    return {&above_floor_, 1};
}

std::span<const wire::Range> ReceiveWindow::select_ranges() {
    selected_.clear();
    for (std::size_t i = received_.size(); i > 0 && selected_.size() < newest_ranges; --i) {
        if (received_[i - 1].end <= floor_) {
            break;
        }
        selected_.push_back(received_[i - 1]);
    }
    if (selected_.size() == newest_ranges) {
        const std::uint64_t told_from = selected_.back().begin;
        for (std::size_t i = 0; i < late_arrivals_.size(); ++i) {
            const std::uint64_t number = late_arrivals_[i];
            if (number >= std::max(floor_, forgotten_below_) && number < told_from) {
                selected_.push_back(received_[received_.find(number)]);
            }
        }
        const auto older = selected_.begin() + newest_ranges;
        heap_sort(std::span(older, selected_.end()), std::ranges::greater(), &wire::Range::begin);
        selected_.erase(std::unique(older, selected_.end()), selected_.end());
    }
    if (!selected_.empty()) {
        selected_.back().begin = std::max(selected_.back().begin, floor_);
    }
    return selected_;
}

void ReceiveWindow::trim() {
    received_.trim();
    late_arrivals_.trim();
    selected_ = std::vector<wire::Range>();
}

} // namespace taut::detail
