#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "askance/askance.h"
#include "tasks/options.h"

namespace askance::python {

namespace nb = nanobind;

using Output = nb::ndarray<nb::numpy, double>;
using Vector = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

inline std::span<const double> span_of(const Vector& vector) {
  return {vector.data(), vector.size()};
}

inline nb::bytes bytes_of(const std::string& bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}
inline std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

template <class Options>
Options parse(const std::string& json) {
  Archive archive = Archive::from_json(json);
  Options options;
  serialize(archive.reader(), options);
  if constexpr (requires { options.checkpoint; }) serialize(archive.reader(), options.checkpoint);
  return options;
}

// NumPy takes over the memory; nothing is copied.
inline Output adopt(std::vector<double> values, std::initializer_list<size_t> shape) {
  values.reserve(1);
  auto* kept = new std::vector<double>(std::move(values));
  const nb::capsule owner(kept,
                          [](void* p) noexcept { delete static_cast<std::vector<double>*>(p); });
  return {kept->data(), shape, owner};
}

inline Output to_python(std::vector<double> values) {
  const size_t size = values.size();
  return adopt(std::move(values), {size});
}

inline Output to_python(Array array) {
  return adopt(std::move(array.values),
               {static_cast<size_t>(array.rows), static_cast<size_t>(array.cols)});
}

// How Python wants a call to run.
struct Run {
  int threads;
  nb::object progress;
};

// Calls work(runtime) without the GIL. Ctrl-C, or an exception in the progress callback, stops it.
template <class Work>
auto released(const Run& run, const Work& work) {
  std::exception_ptr raised;
  const Runtime runtime{run.threads, [&](double share) {
                          const nb::gil_scoped_acquire hold;
                          try {
                            if (PyErr_CheckSignals() != 0) throw nb::python_error();
                            if (!run.progress.is_none()) run.progress(share);
                          } catch (...) {
                            raised = std::current_exception();
                          }
                          return !raised;
                        }};
  try {
    const nb::gil_scoped_release release;
    auto result = work(runtime);
    if (raised) throw Cancelled();
    return result;
  } catch (const Cancelled&) {
    std::rethrow_exception(raised);
  }
}

void bind_formats(nb::module_& module);
void bind_tables(nb::module_& module);

}  // namespace askance::python
