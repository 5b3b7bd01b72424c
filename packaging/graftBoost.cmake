# Makes sure of the target Boost::headers, or else sets the named variable to the reason.
#
# CMake 4 drops its own search for Boost, and only a Boost that was built has a CMake package. So
# this takes, in order: the caller's target, a folder that the user names, a package, and any boost/
# on the search path.
function(graft_find_boost problem)
  set(${problem} "" PARENT_SCOPE)
  if(TARGET Boost::headers)
    return()
  endif()

  set(named ${BOOST_INCLUDEDIR} ${Boost_ROOT} ${BOOST_ROOT}
    ENV BOOST_INCLUDEDIR ENV Boost_ROOT ENV BOOST_ROOT)
  find_path(Boost_INCLUDE_DIR boost/version.hpp PATHS ${named} PATH_SUFFIXES include NO_DEFAULT_PATH)
  if(NOT Boost_INCLUDE_DIR)
    find_package(Boost 1.74 CONFIG QUIET)
    if(TARGET Boost::headers)
      return()
    endif()
    find_path(Boost_INCLUDE_DIR boost/version.hpp)
  endif()

  set(version 0)
  if(EXISTS "${Boost_INCLUDE_DIR}/boost/version.hpp")
    file(STRINGS "${Boost_INCLUDE_DIR}/boost/version.hpp" version REGEX "^#define BOOST_VERSION ")
    string(REGEX MATCH "[0-9]+" version "${version}")
  endif()
  if(NOT version GREATER_EQUAL 107400)
    # Forgotten, so that the next attempt looks again.
    unset(Boost_INCLUDE_DIR CACHE)
    set(${problem}
      "graft needs the headers of Boost 1.74 or later. Set BOOST_ROOT to the folder that holds boost/."
      PARENT_SCOPE)
    return()
  endif()
  add_library(Boost::headers INTERFACE IMPORTED)
  target_include_directories(Boost::headers INTERFACE "${Boost_INCLUDE_DIR}")
endfunction()
