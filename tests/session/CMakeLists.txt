taut_add_tests(taut::taut)
target_sources(session_tests PRIVATE ../support/pair.cpp)
