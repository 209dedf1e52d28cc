include("${CMAKE_CURRENT_LIST_DIR}/taut-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/taut-secure.cmake" OPTIONAL)

foreach(_taut_component IN LISTS taut_FIND_COMPONENTS)
  if(TARGET taut::${_taut_component})
    set(taut_${_taut_component}_FOUND TRUE)
  elseif(taut_FIND_REQUIRED_${_taut_component})
    set(taut_FOUND FALSE)
    set(taut_NOT_FOUND_MESSAGE "there is no taut::${_taut_component}. The one component is secure, \
which needs libsodium both where taut is built and where it is used.")
  endif()
endforeach()
