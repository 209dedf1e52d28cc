#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "taut/node.h"

namespace taut {

struct RecorderConfig {
    /// The longest that the recording gets, 64 KiB to 64 MiB. At that length it drops its older
    /// half, apart from the latest verdicts.
    std::size_t max_bytes = std::size_t{16} << 20;

    /// The time of day, for a reader who compares the recording with logs.
    std::optional<std::chrono::system_clock::time_point> started = std::nullopt;
};

/// What brings a file up to date.
struct RecordingUpdate {
    bool replaces = false; ///< Else the text is added to the file's end.
    std::string text;
};

/// Records a node's packets and verdicts, with their reasons, for the visualizer. A recording has
/// members' names and addresses, and no payload, topic, metadata or key.
///
/// It becomes the node's observer of both kinds. The node must outlive it, and stay where it is.
class Recorder {
public:
    /// Throws `std::invalid_argument` for a bad setting.
    explicit Recorder(Node& node, const RecorderConfig& config = {});
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    ~Recorder();

    /// The whole recording as it stands, in the format `taut-recording`, version 1.
    std::string text() const;

    /// What has changed since the last call. A file that follows these outlasts a crash.
    RecordingUpdate take_update();

    /// Marks the end, so that the file is known to be whole, and records no more.
    void stop();

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace taut
