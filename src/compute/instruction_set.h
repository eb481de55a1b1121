#pragma once

#include <cstdint>

namespace askance {

// The baseline is NEON on 64-bit Arm, and portable code elsewhere.
enum class InstructionSet { kBaseline, kAvx2, kAvx512 };

InstructionSet active_instruction_set();

// Kernel values of distant rows underflow, and denormal arithmetic is many times slower.
class FlushDenormals {
 public:
  FlushDenormals();
  ~FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  uint64_t saved_;
};

}  // namespace askance
