include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/taut)

install(TARGETS taut EXPORT taut INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/core/include/taut TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/taut)

install(EXPORT taut NAMESPACE taut:: FILE taut-targets.cmake DESTINATION ${package_dir})
# A program that asks for an earlier release normally builds with this one: see CHANGELOG.md.
write_basic_package_version_file(taut-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/taut-config.cmake
              ${PROJECT_BINARY_DIR}/taut-config-version.cmake DESTINATION ${package_dir})

if(UNIX AND NOT EMSCRIPTEN)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/native/include/taut TYPE INCLUDE)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/native/tools/wireshark
          DESTINATION ${CMAKE_INSTALL_DATADIR}/taut)
endif()

set(own_folder $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)

# From here on OPTIONAL, so that building only the library and installing works.
if(TARGET taut_secure)
  if(BUILD_SHARED_LIBS)
    set_property(TARGET taut_secure APPEND PROPERTY INSTALL_RPATH ${own_folder})
  endif()
  install(TARGETS taut_secure EXPORT taut-secure OPTIONAL)
  install(EXPORT taut-secure NAMESPACE taut:: FILE taut-secure-targets.cmake
          DESTINATION ${package_dir})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/native/secure/include/taut TYPE INCLUDE)
  install(FILES ${PROJECT_SOURCE_DIR}/native/cmake/FindSodium.cmake
                ${PROJECT_SOURCE_DIR}/native/cmake/taut-secure.cmake DESTINATION ${package_dir})
endif()

if(TARGET taut_c)
  if(BUILD_SHARED_LIBS)
    set_property(TARGET taut_c APPEND PROPERTY INSTALL_RPATH ${own_folder})
  endif()
  install(TARGETS taut_c OPTIONAL)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/native/c/include/taut TYPE INCLUDE)
  # Its paths are relative, so that the installation can be moved.
  set(pkgconfig_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH pkgconfig_to_prefix ${pkgconfig_dir} ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH pkgconfig_to_include ${pkgconfig_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/native/c/taut.pc.in taut.pc @ONLY)
  # Without the library, -ltaut would find libtaut.a, which has no C API.
  install(CODE "
    if(EXISTS \"$<TARGET_FILE:taut_c>\")
      cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${CMAKE_INSTALL_LIBDIR}\" OUTPUT_VARIABLE folder)
      file(INSTALL \"${PROJECT_BINARY_DIR}/taut.pc\" DESTINATION \"\${folder}/pkgconfig\")
    endif()")
endif()

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(program taut_cli send_file recv_file)
  if(TARGET ${program})
    if(BUILD_SHARED_LIBS)
      set_property(TARGET ${program} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
    endif()
    install(TARGETS ${program} OPTIONAL)
  endif()
endforeach()
