if(TARGET taut_bench_parts)
  taut_add_tests(taut_bench_parts)
endif()
