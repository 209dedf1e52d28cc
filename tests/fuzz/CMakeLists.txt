taut_add_tests(taut::taut)
