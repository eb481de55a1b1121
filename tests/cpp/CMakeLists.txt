if(ASKANCE_GTEST_SOURCE)
  set(BUILD_GMOCK OFF CACHE BOOL "")
  add_subdirectory(${ASKANCE_GTEST_SOURCE} googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest)
  if(NOT GTest_FOUND)
    message(FATAL_ERROR "The tests need GoogleTest. On Debian or Ubuntu:\n"
            " sudo apt-get install libgtest-dev")
  endif()
endif()

# For another processor only the operations differ, so only they are built, and emulated.
if(CMAKE_CROSSCOMPILING)
  file(GLOB operation_tests CONFIGURE_DEPENDS compute/*.cpp)
  foreach(source ${sources})
    file(STRINGS ${source} dispatches REGEX "compute/dispatch.h")
    if(dispatches)
      list(APPEND operations ${source})
    endif()
  endforeach()
  add_executable(askance_operation_tests ${operation_tests} ${operations})
  target_include_directories(askance_operation_tests PRIVATE . ${PROJECT_SOURCE_DIR}/include)
  target_compile_features(askance_operation_tests PRIVATE cxx_std_20)
  target_link_libraries(askance_operation_tests PRIVATE askance_internals GTest::gtest_main)
  add_test(NAME operations COMMAND askance_operation_tests --gtest_brief=1
                                   --gtest_filter=Operation.*)
  return()
endif()

file(GLOB fixtures CONFIGURE_DEPENDS fixtures/*.cpp)
add_library(askance_fixtures STATIC EXCLUDE_FROM_ALL ${fixtures})
target_include_directories(askance_fixtures PUBLIC .)
target_link_libraries(askance_fixtures PUBLIC askance askance_internals)

# The engine does the work, so the tests are compiled for the shortest build.
target_compile_options(askance_fixtures PUBLIC -O0)

file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cpp)
if(ASKANCE_TEST_FOLDERS)
  list(FILTER tests INCLUDE REGEX "/tests/cpp/(${ASKANCE_TEST_FOLDERS})/")
endif()
add_executable(askance_tests EXCLUDE_FROM_ALL ${tests} compute/window.cpp)
target_link_libraries(askance_tests PRIVATE askance_fixtures GTest::gtest_main)
target_precompile_headers(askance_tests PRIVATE ${PROJECT_SOURCE_DIR}/cmake/standard-headers.h
                                                <gtest/gtest.h>)
# The allocation test counts calls of `new`. A subset of the folders may lack its wrappers.
if(LINUX AND NOT ASKANCE_TEST_FOLDERS)
  target_link_options(askance_tests PRIVATE LINKER:--wrap=_Znwm,--wrap=_ZnwmSt11align_val_t)
  target_compile_definitions(askance_tests PRIVATE ASKANCE_WRAPS_NEW)
endif()

add_executable(askance_dump_bounds EXCLUDE_FROM_ALL dump_bounds.cpp)
target_link_libraries(askance_dump_bounds PRIVATE askance_fixtures)

add_custom_target(askance_checks DEPENDS askance_tests askance_dump_bounds)

add_test(NAME engine COMMAND askance_tests --gtest_brief=1)
set_tests_properties(engine PROPERTIES TIMEOUT 900)

# A sanitizer's shadow memory does not fit under the emulator, and unoptimised code crawls there.
find_program(ASKANCE_QEMU qemu-x86_64)
if(ASKANCE_QEMU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64" AND CMAKE_BUILD_TYPE MATCHES Rel)
  add_test(NAME without_avx COMMAND ${ASKANCE_QEMU} -cpu Nehalem $<TARGET_FILE:askance_tests>
                                    --gtest_brief=1 --gtest_filter=Operation.*)
endif()
