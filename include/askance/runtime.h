#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace askance {

using Index = std::ptrdiff_t;

/// How a call runs. Nothing here changes its result.
struct Runtime {
  /// 0 uses every core that the process may run on.
  int threads = 0;
  /// Called on the calling thread, at most 20 times a second, with the share of the work that is
  /// done. Returning false stops the call, which then throws `Cancelled`. It must not throw.
  std::function<bool(double)> progress;
};

/// The instruction sets that this build can use on this processor, the fastest first.
std::vector<std::string> instruction_sets();

/// Holds the whole process to one of `instruction_sets()`. The default is the fastest.
void use_instruction_set(const std::string& name);

}  // namespace askance
