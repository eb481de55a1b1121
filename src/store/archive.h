#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compute/matrix.h"
#include "compute/require.h"

namespace askance {

inline constexpr int kFormatVersion = 2;

uint64_t hash_bytes(const void* bytes, size_t size, uint64_t seed);

class Node;

// Named tensors and a tree of metadata, stored as docs/model-files.md describes.
class Archive {
 public:
  Archive();
  ~Archive();
  Archive(Archive&&) noexcept;
  Archive& operator=(Archive&&) noexcept;

  static Archive from_bytes(std::string_view bytes);
  static Archive from_file(const std::filesystem::path& path);
  // Metadata alone: how options arrive from other languages.
  static Archive from_json(std::string_view text);

  std::string to_bytes() const;
  std::string to_json() const;

  // The format version that it was read from.
  int version() const;

  Node reader();
  Node writer();

 private:
  friend class Node;
  struct Content;
  std::unique_ptr<Content> content_;
};

// A place in an archive. One function lists an object's fields for both directions: each call
// stores its value, or loads it and throws InputError if it is absent or of another type.
class Node {
 public:
  bool loading() const { return loading_; }
  bool has(const std::string& name) const;
  Node child(const std::string& name) const;

  // bool, Index, uint64_t, double, std::string, and vectors of Index, uint64_t, double and
  // std::string
  template <class Value>
  void field(const std::string& name, Value& value) const;

  template <class Value>
  void field(const std::string& name, std::optional<Value>& value) const {
    if (loading_) value = has(name) ? std::optional(Value{}) : std::nullopt;
    if (value) field(name, *value);
  }

  template <class Value, class Low, class High>
  void bounded(const std::string& name, Value& value, Low low, High high) const {
    field(name, value);
    require_between(name.c_str(), value, low, high);
  }

  // An enumeration, by the names of its values in order.
  template <class Enum>
  void choice(const std::string& name, Enum& value, const std::vector<std::string>& names) const {
    std::string text = loading_ ? "" : names.at(static_cast<size_t>(value));
    field(name, text);
    if (loading_) value = static_cast<Enum>(position_among(name, text, names));
  }

  // Loading checks the shape, where one is given, and that every entry is finite.
  template <class T>
  void tensor(const std::string& name, Matrix<T>& matrix, Index rows = -1, Index cols = -1) const {
    if (loading_) {
      const auto [stored_rows, stored_cols] = checked_shape<T>(name, rows, cols);
      matrix = Matrix<T>(stored_rows, stored_cols);
    }
    entries(name, matrix.view());
  }

  // A tensor of one row and any length, which is absent if it is empty.
  void floats(const std::string& name, std::vector<float>& values) const;

  template <class T>
  std::pair<Index, Index> checked_shape(const std::string& name, Index rows, Index cols) const;
  template <class T>
  void entries(const std::string& name, View<T> matrix) const;

  // Calls visit(node, item) for each item. Items are made one by one, as their nodes are found.
  template <class Item, class Visit>
  void list(const std::string& name, std::vector<Item>& items, Index most,
            const Visit& visit) const {
    const Node parent = child(name);
    Index count = std::ssize(items);
    parent.bounded("count", count, 0, most);
    for (Index i = 0; i < count; ++i) {
      const Node node = parent.child(std::to_string(i));
      visit(node, loading_ ? items.emplace_back() : items[i]);
    }
  }

  // For migrations, which change an archive through its reader.
  template <class Value>
  Value get(const std::string& name) const {
    Value value{};
    field(name, value);
    return value;
  }
  template <class Value>
  void set(const std::string& name, Value value) const {
    writer().field(name, value);
  }
  Node writer() const { return {content_, tree_, path_, false}; }
  // An empty child, in place of any value of that name.
  Node add(const std::string& name) const;
  // Moves a value, a tensor or a child with all its tensors. `to` must not lie inside it.
  void move(const std::string& name, const Node& to, const std::string& new_name) const;
  // The items of a `list`.
  std::vector<Node> items(const std::string& name) const;

  static size_t position_among(const std::string& name, const std::string& text,
                               const std::vector<std::string>& names);

 private:
  friend class Archive;
  Node(Archive::Content* content, nlohmann::json* tree, std::string path, bool loading)
      : content_(content), tree_(tree), path_(std::move(path)), loading_(loading) {}

  Archive::Content* content_;
  nlohmann::json* tree_;
  std::string path_;
  bool loading_;
};

}  // namespace askance
