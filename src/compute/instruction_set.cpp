#include "compute/instruction_set.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "askance/runtime.h"
#include "compute/require.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace askance {
namespace {

#if defined(__x86_64__)

constexpr std::array kNames = {"portable", "avx2", "avx512"};
constexpr uint64_t kFlushBits = 0x8040;
uint64_t read_control() { return _mm_getcsr(); }
void write_control(uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }

// The compiler's check, not Highway's, so that a wheel needs Highway's headers alone.
InstructionSet fastest() {
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))) {
    return InstructionSet::kBaseline;
  }
  const bool wide = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512bw");
  return wide ? InstructionSet::kAvx512 : InstructionSet::kAvx2;
}

#elif defined(__aarch64__)

constexpr std::array kNames = {"neon"};
constexpr uint64_t kFlushBits = 1 << 24;
uint64_t read_control() {
  uint64_t bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void write_control(uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
InstructionSet fastest() { return InstructionSet::kBaseline; }

#else

constexpr std::array kNames = {"portable"};
constexpr uint64_t kFlushBits = 0;
uint64_t read_control() { return 0; }
void write_control(uint64_t /*bits*/) {}
InstructionSet fastest() { return InstructionSet::kBaseline; }

#endif

std::atomic<InstructionSet>& active() {
  static std::atomic<InstructionSet> set = fastest();
  return set;
}

}  // namespace

InstructionSet active_instruction_set() { return active().load(std::memory_order_relaxed); }

std::vector<std::string> instruction_sets() {
  return {kNames.rend() - static_cast<int>(fastest()) - 1, kNames.rend()};
}

void use_instruction_set(const std::string& name) {
  const std::vector<std::string> names = instruction_sets();
  const auto found = std::find(names.rbegin(), names.rend(), name);
  require(found != names.rend(), "this processor has no instruction set '", name, "'");
  active() = static_cast<InstructionSet>(found - names.rbegin());
}

FlushDenormals::FlushDenormals() : saved_(read_control()) { write_control(saved_ | kFlushBits); }

FlushDenormals::~FlushDenormals() { write_control(saved_); }

}  // namespace askance
