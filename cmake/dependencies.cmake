# Every library but utf8proc is used through its headers alone, so nothing built here needs it later.
find_package(Threads REQUIRED)

add_library(askance_internals INTERFACE)
target_include_directories(askance_internals INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(askance_internals INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                                   -fno-math-errno -ffp-contract=off)

# Takes the installed headers, or else those of a release whose SHA-256 is pinned.
function(askance_headers name header url folder sha256)
  find_path(ASKANCE_${name}_HEADERS ${header} PATH_SUFFIXES eigen3)
  set(headers ${ASKANCE_${name}_HEADERS})
  if(NOT headers)
    set(root ${PROJECT_BINARY_DIR}/dependencies)
    set(headers ${root}/${folder})
    if(NOT EXISTS ${headers}/${header})
      file(DOWNLOAD ${url} ${root}/${name}.archive TLS_VERIFY ON INACTIVITY_TIMEOUT 20)
      file(SHA256 ${root}/${name}.archive fetched)
      if(NOT fetched STREQUAL sha256)
        message(FATAL_ERROR "${name} is not installed, and ${url} did not give the pinned release. "
                "On Debian or Ubuntu:\n sudo apt-get install libhwy-dev libeigen3-dev "
                "nlohmann-json3-dev libxxhash-dev libfast-float-dev libutf8proc-dev")
      endif()
      file(ARCHIVE_EXTRACT INPUT ${root}/${name}.archive DESTINATION ${root})
    endif()
  endif()
  target_include_directories(askance_internals SYSTEM INTERFACE ${headers})
  set(${name}_folder ${headers} PARENT_SCOPE)
endfunction()

askance_headers(Highway hwy/highway.h
  https://github.com/google/highway/archive/refs/tags/1.0.3.tar.gz highway-1.0.3
  566fc77315878473d9a6bd815f7de78c73734acdcb745c3dde8579560ac5440e)
askance_headers(Eigen Eigen/Core
  https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.bz2 eigen-3.4.0
  b4c198460eba6f28d34894e3a5710998818515104d6e74e5cc331ce31e46e626)
askance_headers(Json nlohmann/json.hpp
  https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz json-3.11.2/include
  d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273)
askance_headers(xxHash xxhash.h
  https://github.com/Cyan4973/xxHash/archive/refs/tags/v0.8.1.tar.gz xxHash-0.8.1
  3bb6b7d6f30c591dd65aaaff1c8b7a5b94d81687998ca9400082c739a690436c)
askance_headers(FastFloat fast_float/fast_float.h
  https://github.com/fastfloat/fast_float/archive/refs/tags/v3.9.0.tar.gz fast_float-3.9.0/include
  a10443e13748291709b422b2da49fc6753a1a43bf24205d4600595dfe3d811bb)
askance_headers(Utf8proc utf8proc.h
  https://github.com/JuliaStrings/utf8proc/archive/v2.10.0.tar.gz utf8proc-2.10.0
  6f4f1b639daa6dca9f80bc5db1233e9cbaa31a67790887106160b33ef743f136)

# A release that was fetched is one file of C, which becomes part of the library.
macro(askance_link_utf8proc target)
  if(EXISTS ${Utf8proc_folder}/utf8proc.c)
    enable_language(C)
    add_library(askance_utf8proc OBJECT ${Utf8proc_folder}/utf8proc.c)
    target_compile_definitions(askance_utf8proc PRIVATE UTF8PROC_STATIC)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:askance_utf8proc>)
  else()
    find_library(ASKANCE_Utf8proc_LIBRARY utf8proc HINTS ${Utf8proc_folder}/../lib)
    # A cross build links only the operations, which need none.
    if(ASKANCE_Utf8proc_LIBRARY OR NOT CMAKE_CROSSCOMPILING)
      target_link_libraries(${target} PRIVATE ${ASKANCE_Utf8proc_LIBRARY})
    endif()
  endif()
endmacro()
