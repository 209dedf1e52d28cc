#include "metrics_file.h"

#include <fcntl.h>

#include <fstream>

#include "descriptor.h"
#include "taut/metrics.h"

namespace taut::tools {
namespace {

bool may_replace(const std::filesystem::path& path) {
    const std::filesystem::file_status status = std::filesystem::symlink_status(path);
    if (!std::filesystem::is_regular_file(status)) {
        return !std::filesystem::exists(status);
    }
    constexpr std::string_view start = "# HELP taut_";
    std::string found(start.size(), '\0');
    std::ifstream(path).read(found.data(), std::ssize(found));
    return found == start || std::filesystem::is_empty(path);
}

} // namespace

MetricsFile::MetricsFile(std::filesystem::path path, EventLoop& loop, const Node& node,
                         const NodePrinter& printer)
    : path_(std::move(path)), loop_(loop), node_(node) {
    if (!may_replace(path_)) {
        throw std::invalid_argument("--metrics would replace " + path_.string() +
                                    ", which holds something else");
    }
    write();
    timer_ = loop_.every(std::chrono::seconds(1), [this, &printer] {
        try {
            write();
            failing_ = false;
        } catch (const std::system_error& error) {
            if (!std::exchange(failing_, true)) {
                printer.problem(error.what());
            }
        }
    });
}

MetricsFile::~MetricsFile() {
    loop_.remove(timer_);
    unlink(path_.c_str());
}

void MetricsFile::write() const {
    const std::string failure = "cannot write " + path_.string();
    const std::string draft = path_.string() + "." + std::to_string(node_.self().life);
    const std::string text = prometheus_text(node_);
    const detail::Descriptor file(detail::checked(
        open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), failure));
    errno = ENOSPC; // What a short write means.
    if (::write(file.get(), text.data(), text.size()) != std::ssize(text) ||
        rename(draft.c_str(), path_.c_str()) < 0) {
        const int error = errno;
        unlink(draft.c_str());
        throw std::system_error(error, std::generic_category(), failure);
    }
}

} // namespace taut::tools
