# Defines graft::graft for FetchContent and add_subdirectory. Meson builds the tests and examples.
cmake_minimum_required(VERSION 3.16...3.25)

file(STRINGS include/graft/version.hpp version REGEX "^#define GRAFT_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version "." version)
project(graft VERSION ${version} LANGUAGES CXX)

include(packaging/graftBoost.cmake)
graft_find_boost(problem)
if(problem)
  message(FATAL_ERROR "${problem}")
endif()

# Imported, as it is after find_package(graft): a consumer can then export targets that link to it.
if(NOT TARGET graft::graft)
  add_library(graft::graft INTERFACE IMPORTED GLOBAL)
  target_include_directories(graft::graft INTERFACE "${PROJECT_SOURCE_DIR}/include")
  target_compile_features(graft::graft INTERFACE cxx_std_20)
  target_link_libraries(graft::graft INTERFACE Boost::headers)
endif()

# Built on its own, it installs the headers and the CMake package that Meson does.
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  include(GNUInstallDirs)
  install(DIRECTORY include/graft DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  file(RELATIVE_PATH config_to_headers
    "${CMAKE_INSTALL_FULL_DATADIR}/cmake/graft" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  foreach(name graftConfig.cmake graftConfigVersion.cmake)
    configure_file(packaging/${name}.in ${name} @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/${name}" DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/graft")
  endforeach()
  install(FILES packaging/graftBoost.cmake DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/graft")
endif()
