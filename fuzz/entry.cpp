// Joins one target to libFuzzer, and adds one option: `--write-seeds FOLDER`.

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support/target.h"

namespace {

void write_seeds(const std::filesystem::path& folder) {
    std::filesystem::create_directories(folder);
    int count = 0;
    for (const taut::fuzz::Bytes& seed : taut::fuzz::TAUT_FUZZ_TARGET.seeds()) {
        std::ofstream file;
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file.open(folder / std::to_string(++count), std::ios::binary);
        file << taut::fuzz::text_of(seed);
        file.close();
    }
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    if (*argc == 3 && std::string_view((*argv)[1]) == "--write-seeds") {
        write_seeds((*argv)[2]);
        std::exit(0);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    taut::fuzz::TAUT_FUZZ_TARGET.run(std::as_bytes(std::span(data, size)));
    return 0;
}
