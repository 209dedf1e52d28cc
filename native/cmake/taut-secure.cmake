# Part of the installed package. Defines taut::secure where it can, and never fails where it cannot,
# since taut::taut needs no library.
function(_taut_find_secure)
  file(GLOB library "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../*taut_secure*")
  if(NOT library)
    return()
  endif()
  set(CMAKE_MODULE_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  find_package(Sodium MODULE QUIET)
  if(Sodium_FOUND)
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/taut-secure-targets.cmake")
  elseif(NOT taut_FIND_QUIETLY)
    message(STATUS "taut: libsodium not found, so taut::secure is left out")
  endif()
endfunction()

_taut_find_secure()
