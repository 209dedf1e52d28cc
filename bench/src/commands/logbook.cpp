#include "commands/logbook.h"

#include <sys/utsname.h>

#include <fstream>
#include <thread>

namespace taut::bench {
namespace {

std::string describe_machine() {
    std::string processor = "unnamed processor";
    std::ifstream cpuinfo("/proc/cpuinfo");
    for (std::string line; std::getline(cpuinfo, line);) {
        if (line.starts_with("model name")) {
            processor = line.substr(line.find(':') + 2);
        }
    }
    utsname system{};
    ::uname(&system);
    const std::string release = system.release;
    return processor + ", " + std::to_string(std::thread::hardware_concurrency()) +
           " cores, Linux " + release.substr(0, release.find('-')) + ", " TAUT_BUILD_DESCRIPTION;
}

} // namespace

Logbook::Logbook(const MeasureOptions& options, std::string name, Table empty, std::string method)
    : folder_(options.out), name_(std::move(name)), table_(std::move(empty)),
      method_(std::move(method) + "; " + describe_machine() + ".\n") {
    if (!folder_) {
        return;
    }
    std::filesystem::create_directories(*folder_);
    if (options.overwrite) {
        return;
    }
    table_.load(file(".csv"));
    if (table_.records.empty()) {
        return;
    }
    if (!options.resume) {
        throw std::runtime_error(file(".csv").string() +
                                 " already has results: add --resume or --overwrite");
    }
    if (read_file(file(".txt")) != method_) {
        throw std::runtime_error("cannot resume with another method or machine than that in " +
                                 file(".txt").string());
    }
}

bool Logbook::has(Record key, const std::string& transport, int run) const {
    key.insert({{"transport", transport}, {"run", std::to_string(run)}});
    return !table_.where(key).records.empty();
}

void Logbook::add(std::vector<Record> records, int run) {
    for (Record& record : records) {
        record["run"] = std::to_string(run);
        table_.records.push_back(std::move(record));
    }
    if (folder_) {
        write_file(file(".txt"), method_);
        table_.save(file(".csv"));
    }
}

std::filesystem::path Logbook::file(const char* extension) const {
    return *folder_ / (name_ + extension);
}

} // namespace taut::bench
