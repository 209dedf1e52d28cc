taut_add_tests(taut::taut)
target_sources(narrow_tests PRIVATE ../support/pair.cpp)
