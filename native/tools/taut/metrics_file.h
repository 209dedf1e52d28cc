#pragma once

#include <filesystem>

#include "node_printer.h"

namespace taut::tools {

/// `--metrics`: a file that is replaced whole every second, and removed at the end.
class MetricsFile {
public:
    /// Throws if it cannot be written, or would replace something else.
    MetricsFile(std::filesystem::path path, EventLoop& loop, const Node& node,
                const NodePrinter& printer);
    MetricsFile(const MetricsFile&) = delete;
    MetricsFile& operator=(const MetricsFile&) = delete;
    ~MetricsFile();

private:
    void write() const;

    std::filesystem::path path_;
    EventLoop& loop_;
    const Node& node_;
    EventLoop::Handle timer_{};
    bool failing_ = false;
};

} // namespace taut::tools
