#include "delivery_queue.h"

#include <algorithm>
#include <utility>

namespace example {
namespace {

/// A delivered job is remembered for this long, so that a late copy is not delivered again.
constexpr std::chrono::minutes remember_done{1};

constexpr std::chrono::seconds sweep_interval{1};

/// Rendezvous hashing: the member with the highest score owns the job, so a change of membership
/// moves only the jobs of the member that came or went.
const taut::Member& owner_of(const std::string& id, const std::vector<taut::Member>& live) {
    const auto score = [&](const taut::Member& member) {
        return std::hash<std::string>{}(member.name + '\n' + id);
    };
    return *std::ranges::max_element(live, {}, score);
}

} // namespace

DeliveryQueue::DeliveryQueue(taut::Node& node, Hooks hooks)
    : node_(node), hooks_(std::move(hooks)) {
    node.on_message([this](const taut::Member& from, const taut::Message& message) {
        const auto* const text = reinterpret_cast<const char*>(message.payload.data());
        on_message(from, {text, message.payload.size()});
    });
    node.on_outcome([this](taut::MessageId id, taut::Outcome outcome) { on_outcome(id, outcome); });
    // A death moves jobs, and a newcomer needs its copies.
    node.on_member([this](const taut::Member&) { next_sweep_ = {}; });
}

bool DeliveryQueue::submit(std::string payload) {
    if (jobs_.size() >= max_jobs || payload.size() > max_payload) {
        return false;
    }
    const std::string id = std::to_string(node_.self().life) + "." + std::to_string(++submitted_);
    jobs_[id] = {.payload = std::move(payload), .submitted_here = true};
    due_.insert(id);
    return true;
}

void DeliveryQueue::work() {
    std::vector<taut::Member> live = node_.members();
    std::erase_if(live, [](const taut::Member& member) { return !member.live(); });
    if (live.empty()) {
        return; // This node has left.
    }
    if (node_.transport().now() >= next_sweep_) {
        sweep();
    }
    for (const std::string& id : std::exchange(due_, {})) {
        if (const auto job = jobs_.find(id); job != jobs_.end()) {
            advance(id, job->second, live);
        }
    }
}

/// Has every job looked at again, which retries whatever failed or was refused.
void DeliveryQueue::sweep() {
    const taut::Time now = node_.transport().now();
    next_sweep_ = now + sweep_interval;
    std::erase_if(jobs_, [&](const auto& item) {
        return item.second.done && now - *item.second.done > remember_done;
    });
    for (const auto& [id, job] : jobs_) {
        due_.insert(due_.end(), id);
    }
}

void DeliveryQueue::advance(const std::string& id, Job& job,
                            const std::vector<taut::Member>& live) {
    if (!job.done && owner_of(id, live).life == node_.self().life && hooks_.deliver(job.payload)) {
        finish(job);
    }
    accept_if_safe(job, live);
    replicate(id, job, live);
}

std::size_t DeliveryQueue::backlog() const {
    return std::ranges::count_if(jobs_, [](const auto& item) { return !item.second.done; });
}

/// A message is a job's id, then a space and its payload unless it is done.
void DeliveryQueue::on_message(const taut::Member& from, std::string_view text) {
    const std::size_t space = text.find(' ');
    const bool done = space == std::string_view::npos;
    const auto [position, is_new] = jobs_.try_emplace(std::string(text.substr(0, space)));
    Job& job = position->second;
    due_.insert(position->first);
    if (done && !job.done) {
        finish(job);
        job.share = !is_new; // Or nodes would remind each other of it for ever.
    } else if (is_new) {
        job.payload = text.substr(space + 1);
    }
    if (done == job.done.has_value()) {
        job.told.insert(from.life);
        job.holders.insert(from.life); // It will not be sent the job, so no outcome would say so.
    } else {
        job.told.erase(from.life);
        job.share = true;
    }
}

void DeliveryQueue::on_outcome(taut::MessageId message, taut::Outcome outcome) {
    const Telling telling = tellings_.extract(message).mapped();
    const auto job = jobs_.find(telling.id);
    if (job == jobs_.end()) {
        return;
    }
    due_.insert(telling.id);
    if (outcome == taut::Outcome::Delivered) {
        job->second.holders.insert(telling.life);
    } else {
        job->second.told.erase(telling.life);
    }
}

void DeliveryQueue::replicate(const std::string& id, Job& job,
                              const std::vector<taut::Member>& live) {
    for (const taut::Member& member : live) {
        if (!job.share || member.life == node_.self().life || job.told.contains(member.life)) {
            continue;
        }
        const std::string text = job.done ? id : id + " " + job.payload;
        // A refusal needs no handling: the next sweep tries again.
        if (const taut::SendResult sent = node_.send(member.name, taut::Class::ReliableUnordered,
                                                     std::as_bytes(std::span(text)))) {
            job.told.insert(member.life);
            tellings_[sent.id] = {id, member.life};
        }
    }
}

void DeliveryQueue::accept_if_safe(Job& job, const std::vector<taut::Member>& live) const {
    const auto holds = [&](const taut::Member& member) {
        return job.holders.contains(member.life);
    };
    const auto copies = 1 + static_cast<std::size_t>(std::ranges::count_if(live, holds));
    if (job.submitted_here && (job.done || copies >= copies_to_accept)) {
        job.submitted_here = false;
        hooks_.accepted(job.payload);
    }
}

void DeliveryQueue::finish(Job& job) {
    job.done = node_.transport().now();
    job.told.clear();
}

} // namespace example
