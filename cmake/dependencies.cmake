# Every library is used through its headers alone, so nothing that is built here needs it later.
find_package(Threads REQUIRED)

add_library(askance_internals INTERFACE)
target_include_directories(askance_internals INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(askance_internals INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                                   -fno-math-errno -ffp-contract=off)

# Takes the installed headers, or else those of a pinned release.
function(askance_headers name header url folder)
  find_path(ASKANCE_${name}_HEADERS ${header} PATH_SUFFIXES eigen3)
  set(headers ${ASKANCE_${name}_HEADERS})
  if(NOT headers)
    set(root ${PROJECT_BINARY_DIR}/dependencies)
    set(headers ${root}/${folder})
    if(NOT EXISTS ${headers}/${header})
      file(DOWNLOAD ${url} ${root}/${name}.tar.gz TLS_VERIFY ON INACTIVITY_TIMEOUT 20 STATUS status)
      list(GET status 0 failed)
      if(failed)
        message(FATAL_ERROR "${name} is not installed and cannot be fetched. On Debian or Ubuntu:\n"
                " sudo apt-get install libhwy-dev libeigen3-dev nlohmann-json3-dev libxxhash-dev")
      endif()
      file(ARCHIVE_EXTRACT INPUT ${root}/${name}.tar.gz DESTINATION ${root})
    endif()
  endif()
  target_include_directories(askance_internals SYSTEM INTERFACE ${headers})
endfunction()

askance_headers(Highway hwy/highway.h
  https://github.com/google/highway/archive/refs/tags/1.0.3.tar.gz highway-1.0.3)
askance_headers(Eigen Eigen/Core
  https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz eigen-3.4.0)
askance_headers(Json nlohmann/json.hpp
  https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz json-3.11.2/include)
askance_headers(xxHash xxhash.h
  https://github.com/Cyan4973/xxHash/archive/refs/tags/v0.8.1.tar.gz xxHash-0.8.1)
