#include "services/messaging/in_flight.h"

namespace taut::detail::messaging {

[[gnu::noinline]] bool InFlight::take_any(MessageId id, Message& taken) {
    const auto id_of = [](const Run& run) { return run.first.id; };
    const auto run = id == runs_.front().first.id
                         ? runs_.begin()
                         : std::prev(std::ranges::upper_bound(runs_, id, {}, id_of));
    const std::uint64_t before = id - run->first.id;
    if (before >= run->count) {
        return false;
    }
    taken = run->first.after(before);
    const Run rest{taken.after(1), run->count - before - 1};
    if (before > 0) {
        run->count = before;
        if (rest.count > 0) {
            runs_.insert(std::next(run), rest);
        }
    } else if (rest.count > 0) {
        *run = rest;
    } else {
        runs_.erase(run);
    }
    return true;
}

} // namespace taut::detail::messaging
