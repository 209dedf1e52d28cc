#pragma once

#include <filesystem>

#include "descriptor.h"
#include "node_printer.h"
#include "taut/recorder.h"

namespace taut::tools {

/// `--record`: a new file that follows the recording closely, so that a crash loses little of it.
class RecordFile {
public:
    /// Throws if the file exists, or cannot be made.
    RecordFile(std::filesystem::path path, EventLoop& loop, Node& node, const NodePrinter& printer);
    RecordFile(const RecordFile&) = delete;
    RecordFile& operator=(const RecordFile&) = delete;
    ~RecordFile();

    /// Throws if the file could not be completed.
    void finish();

private:
    void update();
    void replace(std::string_view text);
    void append(const detail::Descriptor& file, std::string_view text) const;

    std::filesystem::path path_;
    std::filesystem::path draft_;
    std::string failure_;
    EventLoop& loop_;
    Recorder recorder_;
    detail::Descriptor file_;
    EventLoop::Handle timer_{};
    bool has_run_ = false;
    bool failed_ = false;
};

} // namespace taut::tools
