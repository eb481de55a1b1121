#pragma once

// An operation is a struct of views with a `run()`. Its source file defines `execute(op)` once,
// Highway compiles that for each instruction set, and ASKANCE_OPERATION joins the two.
// Include this before any Highway header.

#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#else
// The operations keep vectors in arrays, which SVE's have no size for. NEON serves those
// processors.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define HWY_COMPILE_ONLY_STATIC
#endif

#include "compute/instruction_set.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ASKANCE_DISPATCH(Op)                                                                      \
  template <class T>                                                                              \
  void Op<T>::run() const {                                                                       \
    using Function = void (*)(const Op<T>&);                                                      \
    static constexpr Function kVersions[] = {&HWY_STATIC_DISPATCH(execute),                       \
                                             HWY_CHOOSE_AVX2(execute), HWY_CHOOSE_AVX3(execute)}; \
    const Function chosen = kVersions[static_cast<int>(active_instruction_set())];                \
    (chosen != nullptr ? chosen : kVersions[0])(*this);                                           \
  }
#define ASKANCE_OPERATION(Op) \
  ASKANCE_DISPATCH(Op)        \
  template struct Op<float>;  \
  template struct Op<double>
// NOLINTEND(bugprone-macro-parentheses)
