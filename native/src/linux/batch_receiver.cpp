#include "batch_receiver.h"

#include <algorithm>

namespace taut::detail {

BatchReceiver::BatchReceiver(const UdpSocket& socket)
    : socket_(socket),
      buffer_(std::make_unique_for_overwrite<std::byte[]>(slot_count * slot_size)) {
    runs_.reserve(slot_count);
    for (std::size_t i = 0; i < slot_count; ++i) {
        reset_slot(i);
    }
}

std::size_t BatchReceiver::recv(std::span<Datagram> batch) {
    if (next_run_ == runs_.size() && !batch.empty()) {
        read_socket(std::min(batch.size(), joined_ ? slots_when_joined : slot_count));
    }
    if (next_run_ == runs_.size()) {
        return 0;
    }
    const std::chrono::sys_time<Duration> now = std::chrono::system_clock::now();
    std::size_t count = 0;
    while (count < batch.size() && next_run_ < runs_.size()) {
        Run& run = runs_[next_run_];
        const std::size_t size = std::min(run.segment_size, run.bytes.size());
        const Duration waited = std::max<Duration>(now - run.arrived.value_or(now), {});
        batch[count++] = {run.peer, run.bytes.first(size), run.local, waited};
        run.bytes = run.bytes.subspan(size);
        if (run.bytes.empty()) {
            ++next_run_;
        }
    }
    return count;
}

void BatchReceiver::read_socket(std::size_t wanted) {
    runs_.clear();
    next_run_ = 0;
    // An error is reported once and costs no datagram, so it can pass for an empty socket.
    const int count = recvmmsg(socket_.descriptor.get(), headers_.data(),
                               static_cast<unsigned>(wanted), MSG_DONTWAIT, nullptr);
    if (count > 0) {
        joined_ = false;
    }
    for (int i = 0; i < count; ++i) {
        accept_slot(i);
        reset_slot(i);
    }
}

/// The kernel overwrites the lengths with what it used.
void BatchReceiver::reset_slot(std::size_t index) {
    Slot& slot = slots_[index];
    slot.piece = {&buffer_[index * slot_size], slot_size};
    msghdr& header = headers_[index].msg_hdr;
    header.msg_name = slot.source.data();
    header.msg_namelen = SocketAddress::capacity;
    header.msg_iov = &slot.piece;
    header.msg_iovlen = 1;
    header.msg_control = slot.control.bytes.data();
    header.msg_controllen = slot.control.bytes.size();
}

void BatchReceiver::accept_slot(std::size_t index) {
    msghdr& header = headers_[index].msg_hdr;
    if ((header.msg_flags & MSG_TRUNC) != 0) {
        return; // Only an IPv6 jumbogram is this long, and part of one is of no use.
    }
    const Endpoint peer = slots_[index].source.endpoint();
    const ByteSpan bytes(&buffer_[index * slot_size], headers_[index].msg_len);
    const Control control = read_control(header);
    // An IPv6 packet may name ::ffff:127.0.0.1 as its source, and Linux lets UDP have it.
    const bool came_by_ipv4 =
        socket_.family == AF_INET || (control.local && control.local->is_ipv4());
    if (peer.is_ipv4() && !came_by_ipv4) {
        return;
    }
    joined_ = joined_ || (control.segment_size && bytes.size() > slot_size / 4);
    runs_.push_back({peer, control.local.value_or(Endpoint{}), bytes,
                     control.segment_size.value_or(bytes.size()), control.arrived});
}

} // namespace taut::detail
