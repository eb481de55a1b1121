cmake_minimum_required(VERSION 3.25)
project(askance VERSION 0.1.0 LANGUAGES CXX)

option(ASKANCE_PYTHON "Build the Python module" OFF)
option(ASKANCE_TESTS "Build the C++ tests and benchmarks" OFF)
option(ASKANCE_FUZZ "Build the model loader's fuzzer (needs clang)" OFF)
set(ASKANCE_GTEST_SOURCE "" CACHE PATH "GoogleTest's sources, if its installed library won't link")
set(ASKANCE_TEST_FOLDERS "" CACHE STRING "Only the C++ tests of these folders, such as table|store")
set(ASKANCE_SANITIZERS "" CACHE STRING "As for -fsanitize, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

include(cmake/dependencies.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(askance STATIC ${sources})
add_library(askance::askance ALIAS askance)
target_compile_features(askance PUBLIC cxx_std_20)
target_include_directories(askance PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:include>)
target_link_libraries(askance PRIVATE $<BUILD_INTERFACE:askance_internals> Threads::Threads)
target_precompile_headers(askance PRIVATE cmake/standard-headers.h)

# The time goes to the operations and to loops over cells. The rest compiles faster without -O3.
file(GLOB operations CONFIGURE_DEPENDS src/compute/*.cpp)
file(GLOB trees CONFIGURE_DEPENDS src/trees/*.cpp)
set_source_files_properties(${operations} ${trees} src/table/normalising_scale.cpp
                            src/table/cell_reader.cpp src/table/column_model.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

if(ASKANCE_SANITIZERS)
  include(cmake/sanitizers.cmake)
endif()
if(ASKANCE_PYTHON)
  add_subdirectory(python/bindings)
endif()
if(ASKANCE_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(bench/cpp)
endif()
if(ASKANCE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()
