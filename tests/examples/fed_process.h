#pragma once

#include <sys/stat.h>

#include <fstream>
#include <sstream>
#include <vector>

#include "tools/process.h"

namespace taut::tools::test {

/// A program whose standard input the test writes to.
class FedProcess {
public:
    explicit FedProcess(const std::string& command) {
        mkfifo((folder_ / "in").c_str(), 0600);
        process_.emplace(folder_.path(), "exec " + command + " <in");
        input_.open(folder_ / "in");
    }

    Process& operator*() { return *process_; }
    Process* operator->() { return &*process_; }
    void write(const std::string& text) { input_ << text << std::flush; }
    void end_input() { input_.close(); }

    /// Waits for `text` on standard output.
    bool says(const std::string& text) {
        const auto said = [&] { return process_->out().find(text) != std::string::npos; };
        return eventually([&] { return said() || !process_->running(); }) && said();
    }

    /// What follows `prefix`, in each whole line of standard output that starts with it.
    std::vector<std::string> lines_after(const std::string& prefix) const {
        std::vector<std::string> found;
        std::istringstream out(process_->out());
        for (std::string line; std::getline(out, line) && !out.eof();) {
            if (line.starts_with(prefix)) {
                found.push_back(line.substr(prefix.size()));
            }
        }
        return found;
    }

private:
    TemporaryFolder folder_;
    std::optional<Process> process_;
    std::ofstream input_;
};

} // namespace taut::tools::test
