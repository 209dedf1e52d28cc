#include "batch_sender.h"

#include <algorithm>

namespace taut::detail {
namespace {

/// How many datagrams from the front GSO can carry: one route and one size, but a shorter last one.
std::size_t run_length(std::span<const Datagram> batch) {
    const std::size_t size = batch.front().bytes.size();
    std::size_t length = 1;
    for (const Datagram& next : batch.subspan(1)) {
        if (next.peer != batch.front().peer || next.local != batch.front().local ||
            next.bytes.empty() || next.bytes.size() > size ||
            length * size + next.bytes.size() > max_udp_payload) {
            break;
        }
        ++length;
        if (next.bytes.size() < size) {
            break;
        }
    }
    return length;
}

/// Lists the datagrams' bytes in as few pieces as their places in memory allow.
std::size_t gather(std::span<const Datagram> datagrams, iovec* pieces) {
    std::size_t count = 0;
    const std::byte* end = nullptr;
    for (const Datagram& datagram : datagrams) {
        if (count == 0 || datagram.bytes.data() != end) {
            pieces[count++] = {const_cast<std::byte*>(datagram.bytes.data()), 0};
        }
        pieces[count - 1].iov_len += datagram.bytes.size();
        end = datagram.bytes.data() + datagram.bytes.size();
    }
    return count;
}

/// What Linux says to a source address that this host no longer has.
bool may_be_stale_source(int error) {
    return error == EINVAL || error == ENETUNREACH || error == ENODEV;
}

} // namespace

std::size_t BatchSender::send(std::span<const Datagram> batch) {
    stale_source_ = {};
    std::size_t taken = 0;
    std::size_t plain_until = socket_.can_segment ? 0 : batch.size();
    while (taken < batch.size()) {
        const auto next = batch.subspan(taken, std::min(call_limit, batch.size() - taken));
        const std::size_t count = prepare(next, std::max(plain_until, taken) - taken);
        const int sent =
            sendmmsg(socket_.descriptor.get(), headers_.data(), static_cast<unsigned>(count), 0);
        // A short count hides its error. The next call starts at that run, and so reports it.
        for (int i = 0; i < sent; ++i) {
            taken += runs_[i].datagrams.size();
        }
        if (sent > 0 || errno == EINTR) {
            continue;
        }
        const int error = errno;
        const Run& refused = runs_.front();
        if (error == EAGAIN) {
            break;
        }
        if (refused.datagrams.size() > 1) {
            // GSO depends on the route's device and MTU, so other peers and later runs may have it.
            plain_until = taken + refused.datagrams.size();
        } else if (refused.names_source && may_be_stale_source(error)) {
            stale_source_ = refused.datagrams.front().local;
        } else {
            last_error_ = std::error_code(error, std::generic_category());
            ++taken;
        }
    }
    return taken;
}

/// Fills `headers_` and gives their count. The first `plain` datagrams each get their own.
std::size_t BatchSender::prepare(std::span<const Datagram> batch, std::size_t plain) {
    if (runs_.size() < batch.size()) {
        runs_.resize(batch.size());
        headers_.resize(batch.size());
        pieces_.resize(batch.size());
    }
    std::size_t count = 0;
    for (std::size_t first = 0; first < batch.size(); ++count) {
        const std::size_t length = first < plain ? 1 : run_length(batch.subspan(first));
        runs_[count].datagrams = batch.subspan(first, length);
        describe(runs_[count], &pieces_[first], headers_[count].msg_hdr);
        first += length;
    }
    return count;
}

void BatchSender::describe(Run& run, iovec* pieces, msghdr& header) {
    const Datagram& first = run.datagrams.front();
    Control control;
    if (!first.local.is_wildcard() && first.local != stale_source_ &&
        first.local.is_ipv4() == first.peer.is_ipv4()) {
        control.local = first.local;
    }
    if (run.datagrams.size() > 1) {
        control.segment_size = first.bytes.size();
    }
    run.names_source = control.local.has_value();
    run.destination = SocketAddress(first.peer, socket_.family);

    header.msg_name = run.destination.data();
    header.msg_namelen = run.destination.size();
    header.msg_iov = pieces;
    header.msg_iovlen = gather(run.datagrams, pieces);
    write_control(control, run.control, header);
}

} // namespace taut::detail
