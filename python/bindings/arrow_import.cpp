#include <algorithm>

#include "arrow.h"
#include "compute/require.h"
#include "table/cell_reader.h"
#include "table/text_coder.h"

namespace askance::python {
namespace {

constexpr Index kTextsAtOnce = 512;

bool bit(const void* bits, int64_t at) {
  return ((static_cast<const uint8_t*>(bits)[at / 8] >> (at % 8)) & 1) != 0;
}

bool is_filled(const ArrowArray& array, int64_t row) {
  return array.null_count == 0 || bit(array.buffers[0], array.offset + row);
}

template <class T>
const T* cells_of(const ArrowArray& array) {
  return static_cast<const T*>(array.buffers[1]) + array.offset;
}

inline std::string_view text_at(const ArrowArray& array, int64_t row) {
  const TextView& view = cells_of<TextView>(array)[row];
  const char* text = view.size <= TextView::kInline
                         ? reinterpret_cast<const char*>(&view) + sizeof(view.size)
                         : static_cast<const char*>(array.buffers[2 + view.buffer]) + view.offset;
  return {text, static_cast<size_t>(view.size)};
}

// Calls visit(T()) with the integer type of an Arrow format, if it is one.
template <class Visit>
bool with_integer(std::string_view format, const Visit& visit) {
  const auto is = [&](const char* name, auto zero) {
    return format == name && (visit(zero), true);
  };
  return is("l", int64_t{}) || is("i", int32_t{}) || is("s", int16_t{}) || is("c", int8_t{}) ||
         is("L", uint64_t{}) || is("I", uint32_t{}) || is("S", uint16_t{}) || is("C", uint8_t{});
}

double ticks_in_second(char unit) {
  return unit == 'n' ? 1e9 : unit == 'u' ? 1e6 : unit == 'm' ? 1e3 : 1;
}

template <class T>
Column owning(ColumnKind kind, std::vector<T> cells) {
  const auto owner = std::make_shared<const std::vector<T>>(std::move(cells));
  return {.kind = kind, .cells = owner->data(), .owner = owner};
}

}  // namespace

ImportedFrame::Held::~Held() {
  if (schema.release != nullptr) schema.release(&schema);
  for (ArrowArray& batch : batches) batch.release(&batch);
}

ImportedFrame::ImportedFrame(nb::handle frame) {
  const nb::object capsule = frame.attr("__arrow_c_stream__")();
  auto* stream =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
  if (stream == nullptr) throw nb::python_error();
  require(stream->get_schema(stream, &held_->schema) == 0, "cannot read the frame's columns");
  for (;;) {
    ArrowArray batch{};
    require(stream->get_next(stream, &batch) == 0, "cannot read the frame's rows");
    if (batch.release == nullptr) break;
    rows_ += held_->batches.emplace_back(batch).length;
  }
}

void ImportedFrame::visit_texts(size_t position, const TextColumn::Visit& visit) const {
  const ArrowSchema& type = *held_->schema.children[position];
  require(std::string_view((type.dictionary != nullptr ? *type.dictionary : type).format) == "vu",
          "column ", position, " does not hold text");
  std::vector<std::string_view> texts(std::min(rows_, kTextsAtOnce));
  for (const ArrowArray& batch : held_->batches) {
    const ArrowArray& array = *batch.children[position];
    const auto fill = [&](const auto& text_of) {
      for (Index first = 0; first < batch.length; first += kTextsAtOnce) {
        const Index count = std::min<Index>(kTextsAtOnce, batch.length - first);
        for (Index i = 0; i < count; ++i)
          texts[i] = is_filled(array, first + i) ? text_of(first + i) : std::string_view();
        visit(std::span(texts).first(count));
      }
    };
    const bool coded = with_integer(type.format, [&]<class Code>(Code) {
      fill([&](int64_t row) { return text_at(*array.dictionary, cells_of<Code>(array)[row]); });
    });
    if (!coded) fill([&](int64_t row) { return text_at(array, row); });
  }
}

template <class Stored, class Value>
Column ImportedFrame::values(size_t position, ColumnKind kind, double ticks, double unit) const {
  if constexpr (std::is_same_v<Stored, Value>) {
    if (held_->batches.size() == 1 && held_->batches[0].children[position]->null_count == 0) {
      const Value* cells = cells_of<Value>(*held_->batches[0].children[position]);
      return {.kind = kind, .cells = cells, .owner = held_};
    }
  }
  std::vector<Value> cells(rows_, static_cast<Value>(kMissing));
  Value* out = cells.data();
  for (const ArrowArray& batch : held_->batches) {
    const ArrowArray& array = *batch.children[position];
    for (int64_t row = 0; row < batch.length; ++row, ++out) {
      if (!is_filled(array, row)) continue;
      if constexpr (std::is_same_v<Stored, bool>)
        *out = bit(array.buffers[1], array.offset + row);
      else
        *out = static_cast<Value>(static_cast<double>(cells_of<Stored>(array)[row]) * unit / ticks);
    }
  }
  return owning(kind, std::move(cells));
}

std::optional<Column> ImportedFrame::column(size_t position) const {
  using enum ColumnKind;
  const ArrowSchema& type = *held_->schema.children[position];
  const std::string_view format = type.format;
  if (format == "vu" || type.dictionary != nullptr) {
    TextCoder coder;
    std::vector<int32_t> codes;
    codes.reserve(rows_);
    visit_texts(position, [&](std::span<const std::string_view> texts) {
      for (const std::string_view text : texts)
        codes.push_back(text.data() == nullptr ? -1 : coder.code(text));
    });
    Column column = owning(format == "vu" ? kText : kCategory, std::move(codes));
    column.levels.assign(coder.texts().begin(), coder.texts().end());
    return column;
  }
  if (type.metadata != nullptr) return std::nullopt;  // an extension type
  if (format == "g") return values<double, double>(position, kNumber);
  if (format == "f") return values<float, float>(position, kNumber);
  if (format == "b") return values<bool, double>(position, kBoolean);
  if (format == "tdD") return values<int32_t, double>(position, kTime, 1, 86400);
  if (format.starts_with("ts") || format.starts_with("tD") || format == "ttn") {
    return values<int64_t, double>(position, format[1] == 's' ? kTime : kNumber,
                                   ticks_in_second(format[2]));
  }
  std::optional<Column> column;
  with_integer(format, [&]<class Stored>(Stored) {
    column = values<Stored, double>(position, ColumnKind::kNumber);
  });
  return column;
}

}  // namespace askance::python
