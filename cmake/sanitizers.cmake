# For the library and whatever links it. The standard library checks its indices too.
target_compile_options(askance_internals INTERFACE -fsanitize=${ASKANCE_SANITIZERS}
                       -fno-sanitize-recover=all -g1 -fno-omit-frame-pointer)
target_compile_options(askance PRIVATE -O1)
target_compile_definitions(askance_internals INTERFACE _GLIBCXX_ASSERTIONS)
target_link_options(askance PUBLIC -fsanitize=${ASKANCE_SANITIZERS})

# Checks on each pointer keep vectors out of registers, and a file of operations then takes minutes
# to compile. ASan still sees every access. Their branches would tell a fuzzer nothing.
set_property(SOURCE ${operations} APPEND PROPERTY COMPILE_OPTIONS
             -fno-sanitize=null,alignment,object-size,pointer-overflow,vptr
             $<$<BOOL:${ASKANCE_FUZZ}>:-fno-sanitize=fuzzer-no-link>)
