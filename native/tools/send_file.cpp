#include "file/transfer.h"

int main(int argc, char** argv) {
    return taut::tools::file::transfer_main(taut::tools::file::Side::Sender, argc, argv);
}
