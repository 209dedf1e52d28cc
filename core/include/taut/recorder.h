#pragma once

#include <memory>
#include <string>

#include "taut/node.h"

namespace taut {

/// Keeps a node's latest packets and verdicts, with their reasons, for the visualizer. It has
/// members' names and addresses, and no payload, topic, metadata or key.
///
/// It becomes the node's observer of both kinds. The node must outlive it, and stay where it is.
class Recorder {
public:
    /// `most_events` is 1 to 200,000, or this throws `std::invalid_argument`.
    explicit Recorder(Node& node, std::size_t most_events = 100'000);
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    ~Recorder();

    /// The run so far, as JSON in the format `taut-trace`, version 1.
    std::string trace() const;

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace taut
