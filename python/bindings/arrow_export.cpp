#include <algorithm>
#include <cmath>
#include <utility>

#include "arrow.h"

namespace askance::python {
namespace {

constexpr int64_t kNullable = 2;
// A view's offset has 31 bits.
constexpr size_t kMaxTextBytes = size_t{1} << 30;

// What one array refers to. Arrow lets a consumer release each column on its own.
struct Buffers {
  template <class Cells>
  void add(Cells cells) {
    const auto owner = std::make_shared<const Cells>(std::move(cells));
    pointers.push_back(owner->data());
    owners.push_back(owner);
  }

  std::vector<const void*> pointers;
  std::vector<std::shared_ptr<const void>> owners;
  int64_t nulls = 0;
};

template <class Test>
std::vector<uint8_t> bits_of(size_t count, const Test& test) {
  std::vector<uint8_t> bits(count / 8 + 1);
  for (size_t first = 0; first < count; first += 8) {
    unsigned byte = 0;
    for (size_t i = first; i < std::min(first + 8, count); ++i)
      byte |= static_cast<unsigned>(test(i)) << (i - first);
    bits[first / 8] = static_cast<uint8_t>(byte);
  }
  return bits;
}

template <class Test>
Buffers with_validity(size_t rows, const Test& is_filled) {
  Buffers buffers;
  size_t filled = 0;
  for (size_t row = 0; row < rows; ++row) filled += is_filled(row);
  buffers.nulls = static_cast<int64_t>(rows - filled);
  if (buffers.nulls == 0)
    buffers.pointers.push_back(nullptr);
  else
    buffers.add(bits_of(rows, is_filled));
  return buffers;
}

// The children of a schema or an array, which go with it unless they were moved out.
template <class Node>
struct Family {
  ~Family() {
    for (Node& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  std::vector<Node> children;
  std::vector<Node*> pointers;
};

template <class Held, class Node>
void hold(Node& node, Held* held) {
  node.private_data = held;
  node.release = [](Node* self) {
    delete static_cast<Held*>(self->private_data);
    self->release = nullptr;
  };
}

template <class Node>
void adopt_children(Node& parent, std::vector<Node> children) {
  auto* family = new Family<Node>{std::move(children), {}};
  for (Node& child : family->children) family->pointers.push_back(&child);
  parent.n_children = std::ssize(family->children);
  parent.children = family->pointers.data();
  hold(parent, family);
}

}  // namespace

struct ExportedFrame::Parts {
  void describe(ArrowSchema& out) const {
    std::vector<ArrowSchema> fields;
    for (const char* format : formats) {
      auto* name = new std::string(std::to_string(fields.size()));
      hold(fields.emplace_back(ArrowSchema{format, name->c_str(), nullptr, kNullable}), name);
    }
    adopt_children(out = {.format = "+s", .name = ""}, std::move(fields));
  }

  void hand_over(ArrowArray& out) {
    static const void* no_validity = nullptr;
    out = {};
    if (columns.empty()) return;
    std::vector<ArrowArray> arrays;
    for (Buffers& column : std::exchange(columns, {})) {
      auto* held = new Buffers(std::move(column));
      const int64_t buffers = std::ssize(held->pointers);
      hold(arrays.emplace_back(ArrowArray{rows, held->nulls, 0, buffers, 0, held->pointers.data()}),
           held);
    }
    adopt_children(out = {rows, 0, 0, 1, 0, &no_validity}, std::move(arrays));
  }

  Index rows;
  std::vector<const char*> formats;
  std::vector<Buffers> columns;
};

ExportedFrame::ExportedFrame(Index rows, size_t width)
    : parts_(std::make_shared<Parts>(
          Parts{rows, std::vector<const char*>(width), std::vector<Buffers>(width)})) {}

void ExportedFrame::set(size_t position, std::vector<double> values) {
  parts_->formats[position] = "g";
  parts_->columns[position] =
      with_validity(values.size(), [&](size_t row) { return !std::isnan(values[row]); });
  parts_->columns[position].add(std::move(values));
}

void ExportedFrame::set(size_t position, const char* format, std::vector<int64_t> ticks) {
  parts_->formats[position] = format;
  Buffers& buffers = parts_->columns[position] =
      with_validity(ticks.size(), [&](size_t row) { return ticks[row] != ReadColumn::kNoTicks; });
  // Some of Polars' kernels compute on null cells too.
  std::ranges::replace(ticks, ReadColumn::kNoTicks, 0);
  const std::string_view type = format;
  if (type == "b")
    buffers.add(bits_of(ticks.size(), [&](size_t row) { return ticks[row] == 1; }));
  else if (type == "tdD")
    buffers.add(std::vector<int32_t>(ticks.begin(), ticks.end()));
  else
    buffers.add(std::move(ticks));
}

void ExportedFrame::set(size_t position, std::span<const std::string_view> levels,
                        std::span<const int32_t> codes) {
  std::vector<TextView> views(levels.size());
  std::vector<std::string> blocks;
  for (size_t code = 0; code < levels.size(); ++code) {
    TextView& view = views[code];
    view.size = static_cast<int32_t>(levels[code].size());
    levels[code].copy(reinterpret_cast<char*>(&view) + sizeof(view.size), TextView::kInline);
    if (view.size <= TextView::kInline) continue;
    if (blocks.empty() || blocks.back().size() > kMaxTextBytes) blocks.emplace_back();
    view.buffer = static_cast<int32_t>(blocks.size() - 1);
    view.offset = static_cast<int32_t>(blocks.back().size());
    blocks.back() += levels[code];
  }
  parts_->formats[position] = "vu";
  Buffers& buffers = parts_->columns[position] =
      with_validity(codes.size(), [&](size_t row) { return codes[row] >= 0; });
  std::vector<TextView> cells;
  cells.reserve(codes.size());
  for (const int32_t code : codes) cells.push_back(code < 0 ? TextView() : views[code]);
  buffers.add(std::move(cells));
  std::vector<int64_t> sizes;
  for (std::string& block : blocks) {
    sizes.push_back(std::ssize(block));
    buffers.add(std::move(block));
  }
  buffers.add(std::move(sizes));
}

nb::capsule ExportedFrame::stream() const {
  using Shared = std::shared_ptr<Parts>;
  auto* stream = new ArrowArrayStream{
      .get_schema =
          [](ArrowArrayStream* self, ArrowSchema* out) {
            (*static_cast<Shared*>(self->private_data))->describe(*out);
            return 0;
          },
      .get_next =
          [](ArrowArrayStream* self, ArrowArray* out) {
            (*static_cast<Shared*>(self->private_data))->hand_over(*out);
            return 0;
          },
      .get_last_error = [](ArrowArrayStream*) -> const char* { return nullptr; }};
  hold(*stream, new Shared(parts_));
  return {stream, kStreamCapsule, [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> left(static_cast<ArrowArrayStream*>(pointer));
            if (left->release != nullptr) left->release(left.get());
          }};
}

}  // namespace askance::python
