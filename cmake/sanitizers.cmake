# Needs clang. Applies to the library and to whatever links it.
target_compile_options(askance_internals INTERFACE -fsanitize=${ASKANCE_SANITIZERS}
                       -fno-sanitize-recover=all -g1 -fno-omit-frame-pointer)
target_compile_options(askance PRIVATE -O1)
target_compile_definitions(askance_internals INTERFACE _GLIBCXX_ASSERTIONS)
target_link_options(askance PUBLIC -fsanitize=${ASKANCE_SANITIZERS})

# Checks on each pointer keep vectors out of registers, and a file of operations then takes minutes
# to compile. ASan still sees every access. Their branches would tell a fuzzer nothing.
set_property(SOURCE ${operations} APPEND PROPERTY COMPILE_OPTIONS
             -fno-sanitize=null,alignment,object-size,pointer-overflow,vptr
             -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/ubsan-ignore.txt
             $<$<BOOL:${ASKANCE_FUZZ}>:-fno-sanitize=fuzzer-no-link>)
set_property(SOURCE ${operations} PROPERTY SKIP_PRECOMPILE_HEADERS ON)

if(ASKANCE_PYTHON)
  # A package of its own: links to the sources, around the sanitized module.
  set(package ${PROJECT_BINARY_DIR}/package)
  set(ASKANCE_MODULE_FOLDER ${package}/askance CACHE PATH "Where _core goes")
  file(MAKE_DIRECTORY ${package}/askance)
  file(GLOB entries CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/askance/*)
  list(FILTER entries EXCLUDE REGEX "\\.so$|__pycache__$")
  foreach(entry ${entries})
    cmake_path(GET entry FILENAME name)
    file(CREATE_LINK ${entry} ${package}/askance/${name} SYMBOLIC)
  endforeach()

  # Python is not sanitized, so the runtime must be loaded before it, and the C++ library with it
  # for exceptions to pass. Python's own leaks are not of interest.
  set(runtime libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
  if(ASKANCE_SANITIZERS MATCHES thread)
    # GCC's, because clang 14's crashes any program that preloads it.
    set(runtime libtsan.so)
  endif()
  foreach(library ${runtime} libstdc++.so)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
                    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(APPEND preload ":${path}")
  endforeach()
  file(GENERATE OUTPUT sanitized-python CONTENT "#!/bin/sh
export PYTHONPATH='${package}' ASAN_OPTIONS=detect_leaks=0
python=$(python -c 'import sys; print(sys.executable)')
LD_PRELOAD='${preload}' exec \"$python\" \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()
