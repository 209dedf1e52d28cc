#include "desk.h"

#include <utility>

namespace taut::python {
namespace {

constexpr std::size_t most_charged = std::size_t{64} << 20;

/// About what Python's task for one takes.
constexpr std::size_t charge_for_task = 2048;

constexpr std::string_view closing = "the member is closing";

} // namespace

std::optional<Desk::Id> Desk::accept(Received request, const Responder& responder) {
    if (closed_ || charged_ > most_charged) {
        responder.decline(closed_ ? closing : "the member has too many requests in hand");
        return std::nullopt;
    }
    const std::size_t charge = request.charge() + charge_for_task;
    charged_ += charge;
    entries_.emplace(++last_id_, Entry{std::move(request), responder, charge});
    return last_id_;
}

std::optional<Received> Desk::begin(Id id, Time now) {
    const auto found = entries_.find(id);
    if (found == entries_.end() || !found->second.waiting) {
        return std::nullopt;
    }
    Entry& entry = found->second;
    if (entry.responder.cancelled() || now > entry.waiting->expires.value_or(now)) {
        answer(id, Answer::Decline, "the request waited for its handler until its timeout");
        return std::nullopt;
    }
    return std::exchange(entry.waiting, std::nullopt);
}

void Desk::answer(Id id, Answer answer, std::string_view text) {
    const auto found = entries_.extract(id);
    if (!found) {
        return;
    }
    const Entry& entry = found.mapped();
    charged_ -= entry.charge;
    if (entry.waiting || answer == Answer::Decline) {
        entry.responder.decline(text);
    } else if (answer == Answer::Fail) {
        entry.responder.fail(text);
    } else {
        entry.responder.reply(std::as_bytes(std::span(text)));
    }
}

void Desk::close() {
    closed_ = true;
    for (auto next = entries_.begin(); next != entries_.end();) {
        if (const auto& [id, entry] = *next++; entry.waiting) {
            answer(id, Answer::Decline, closing);
        }
    }
}

} // namespace taut::python
