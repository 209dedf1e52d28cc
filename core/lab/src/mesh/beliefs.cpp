#include "mesh/beliefs.h"

#include <algorithm>
#include <utility>

#include "engine/digest.h"

namespace taut::lab {

void Beliefs::add_node() {
    const std::uint64_t recent_islands = nodes_.empty() ? 0 : nodes_.front().recent_islands;
    nodes_.push_back({.recent_islands = recent_islands});
}

void Beliefs::start_life(std::size_t node) {
    const bool is_first_life = nodes_[node].view.empty();
    wrong_ -= wrong_around(node);
    nodes_[node].view.assign(nodes_.size(), {});
    for (NodeTruth& other : nodes_) {
        if (node < other.view.size()) {
            other.view[node].of_current_life = false;
        }
    }
    wrong_ += wrong_around(node);
    started_ += is_first_life ? 1 : 0;
    nodes_[node].disturbed = !is_first_life;
    set_running(node, true);
}

void Beliefs::set_running(std::size_t node, bool running) {
    wrong_ -= wrong_around(node);
    running_ -= std::exchange(nodes_[node].running, running) ? 1 : 0;
    running_ += running ? 1 : 0;
    nodes_[node].disturbed = nodes_[node].disturbed || !running;
    wrong_ += wrong_around(node);
}

void Beliefs::partition(const std::vector<std::size_t>& side) {
    ++last_side_;
    for (const std::size_t node : side) {
        nodes_[node].side = nodes_[node].recent_side = last_side_;
    }
    recount();
}

void Beliefs::heal() {
    for (NodeTruth& node : nodes_) {
        node.side = 0;
    }
    recount();
}

void Beliefs::set_islands(const std::vector<std::uint32_t>& islands) {
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
        nodes_[i].island = islands[i];
        nodes_[i].recent_islands = Digest().add(nodes_[i].recent_islands).add(islands[i]).value();
    }
    recount();
}

Beliefs::Belief Beliefs::belief(std::size_t observer, std::size_t subject) const {
    return cell(observer, subject).belief;
}

void Beliefs::believe(std::size_t observer, std::size_t subject, Belief belief) {
    replace(observer, subject, {belief, cell(observer, subject).of_current_life});
}

void Beliefs::learn_life(std::size_t observer, std::size_t subject, bool is_current) {
    replace(observer, subject, {belief(observer, subject), is_current});
}

bool Beliefs::is_false_accusation(std::size_t observer, std::size_t subject) const {
    return !nodes_[subject].disturbed &&
           nodes_[observer].recent_side == nodes_[subject].recent_side &&
           nodes_[observer].recent_islands == nodes_[subject].recent_islands;
}

void Beliefs::forget_excuses() {
    for (NodeTruth& node : nodes_) {
        node.disturbed = !node.running;
        node.recent_side = node.side;
        node.recent_islands = node.island;
    }
}

std::uint64_t Beliefs::total() const {
    return running_ * (std::max<std::uint64_t>(started_, 1) - 1);
}

Beliefs::Cell Beliefs::cell(std::size_t observer, std::size_t subject) const {
    const std::vector<Cell>& view = nodes_[observer].view;
    return subject < view.size() ? view[subject] : Cell{};
}

void Beliefs::replace(std::size_t observer, std::size_t subject, Cell cell) {
    wrong_ -= is_wrong(observer, subject) ? 1 : 0;
    nodes_[observer].view.resize(nodes_.size());
    nodes_[observer].view[subject] = cell;
    wrong_ += is_wrong(observer, subject) ? 1 : 0;
}

bool Beliefs::is_wrong(std::size_t observer, std::size_t subject) const {
    if (observer == subject || !running(observer)) {
        return false;
    }
    const auto [belief, of_current_life] = cell(observer, subject);
    if (running(subject) && !separated(observer, subject)) {
        return belief != MemberState::Alive || !of_current_life;
    }
    return belief == MemberState::Alive || belief == MemberState::Suspect;
}

std::uint64_t Beliefs::wrong_around(std::size_t node) const {
    std::uint64_t count = 0;
    for (std::size_t other = 0; other < nodes_.size(); ++other) {
        count += (is_wrong(node, other) ? 1 : 0) + (is_wrong(other, node) ? 1 : 0);
    }
    return count;
}

void Beliefs::recount() {
    wrong_ = 0;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
        wrong_ += wrong_around(node);
    }
    wrong_ /= 2;
}

} // namespace taut::lab
