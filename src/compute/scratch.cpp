#include "compute/scratch.h"

#include <vector>

namespace askance {
namespace {

constexpr Index kBlockBytes = Index{4} << 20;

struct Block {
  AlignedMemory memory;
  Index bytes = 0;
};

struct Stack {
  std::vector<Block> blocks;
  size_t block = 0;
  Index used = 0;
};

Stack& stack() {
  thread_local Stack instance;
  return instance;
}

}  // namespace

ScratchScope::ScratchScope() : block_(stack().block), used_(stack().used) {}

ScratchScope::~ScratchScope() {
  stack().block = block_;
  stack().used = used_;
}

void* scratch_bytes(Index bytes) {
  Stack& s = stack();
  bytes = ceil_div(bytes, kCacheLine) * kCacheLine;
  if (s.used > 0 && s.used + bytes > s.blocks[s.block].bytes) {
    ++s.block;
    s.used = 0;
  }
  if (s.block == s.blocks.size()) s.blocks.emplace_back();
  Block& block = s.blocks[s.block];
  if (!block.memory || block.bytes < bytes) {
    const Index size = std::max(bytes, kBlockBytes);
    block = {allocate_with_slack(size), size};
  }
  return static_cast<std::byte*>(block.memory.get()) + std::exchange(s.used, s.used + bytes);
}

void trim_scratch() {
  Stack& s = stack();
  if (s.blocks.size() > s.block + 1) s.blocks.resize(s.block + 1);
  if (s.used == 0 && s.block < s.blocks.size() && s.blocks[s.block].bytes > kBlockBytes) {
    s.blocks.pop_back();
  }
}

}  // namespace askance
