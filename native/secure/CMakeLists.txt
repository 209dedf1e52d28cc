file(GLOB sources CONFIGURE_DEPENDS src/secure/*.cpp)
add_library(taut_secure ${sources})
add_library(taut::secure ALIAS taut_secure)
taut_target_defaults(taut_secure)
taut_compile_together(taut_secure src/secure)
set_target_properties(taut_secure PROPERTIES EXPORT_NAME secure POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(taut_secure
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src ../src ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(taut_secure PUBLIC taut::taut PRIVATE Sodium::sodium)

# Before 1.0.19, libsodium's AES-GCM is slower than OpenSSL's. The bytes are the same.
file(STRINGS ${Sodium_INCLUDE_DIR}/sodium/version.h sodium_is_slow
  REGEX "SODIUM_VERSION_STRING \"1\\.0\\.1[0-8]\"")
if(sodium_is_slow)
  find_package(OpenSSL 3 MODULE QUIET COMPONENTS Crypto)
endif()
if(sodium_is_slow AND OpenSSL_FOUND)
  target_sources(taut_secure PRIVATE src/aes/openssl.cpp)
  target_link_libraries(taut_secure PRIVATE OpenSSL::Crypto)
  set_target_properties(taut_secure PROPERTIES TAUT_AES_LIBRARY ${OPENSSL_CRYPTO_LIBRARY})
else()
  target_sources(taut_secure PRIVATE src/aes/libsodium.cpp)
endif()

# An enclosing project that does not link it need not compile it.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT TAUT_INSTALL)
  set_target_properties(taut_secure PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
