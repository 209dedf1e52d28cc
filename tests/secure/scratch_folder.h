#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace taut::test {

class ScratchFolder {
public:
    ScratchFolder() { EXPECT_NE(mkdtemp(path_.data()), nullptr); }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    std::filesystem::path operator/(const std::string& name) const { return path_ + "/" + name; }

    std::string read(const std::string& name) const {
        std::ostringstream text;
        text << std::ifstream(*this / name).rdbuf();
        return text.str();
    }

private:
    std::string path_ = testing::TempDir() + "taut-secure-XXXXXX";
};

} // namespace taut::test
