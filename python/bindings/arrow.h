#pragma once

#include "conversion.h"
#include "table/text_column.h"

// Polars frames in both directions, through the Arrow C stream interface. A whole frame crosses in
// one call, where a call for each column would cost more than the work on a short or wide table.
namespace askance::python {

// The three structures of https://arrow.apache.org/docs/format/CStreamInterface.html
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

// A cell of the format "vu". A short text stands in place of the last three fields.
struct TextView {
  static constexpr int32_t kInline = 12;

  int32_t size;
  char prefix[4];
  int32_t buffer;
  int32_t offset;
};

inline constexpr const char* kStreamCapsule = "arrow_array_stream";

// A frame's cells, without a copy.
class ImportedFrame {
 public:
  explicit ImportedFrame(nb::handle frame);

  Index rows() const { return rows_; }
  size_t width() const { return static_cast<size_t>(held_->schema.n_children); }
  // Of a column of text or of categories.
  void visit_texts(size_t position, const TextColumn::Visit& visit) const;
  // Without its name. Nothing for a type that is not numbers, booleans, times or text.
  std::optional<Column> column(size_t position) const;

 private:
  struct Held {
    ~Held();
    ArrowSchema schema{};
    std::vector<ArrowArray> batches;
  };

  template <class Stored, class Value>
  Column values(size_t position, ColumnKind kind, double ticks = 1, double unit = 1) const;

  std::shared_ptr<Held> held_ = std::make_shared<Held>();
  Index rows_ = 0;
};

// Columns on their way to `polars.DataFrame`, which takes them once.
class ExportedFrame {
 public:
  ExportedFrame(Index rows, size_t width);

  // Different threads may set different columns.
  void set(size_t position, std::vector<double> values);  // NaN is null
  // `format` is Arrow's, of booleans, days, or anything that is stored in 64-bit integers.
  void set(size_t position, const char* format, std::vector<int64_t> ticks);
  void set(size_t position, std::span<const std::string_view> levels,
           std::span<const int32_t> codes);
  nb::capsule stream() const;

 private:
  struct Parts;
  std::shared_ptr<Parts> parts_;
};

}  // namespace askance::python
