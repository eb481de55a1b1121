#pragma once

#include <stdexcept>
#include <string>

namespace askance {

/// The base of everything that Askance throws.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A table, an option or the content of a model file cannot be used. The message names the cause.
struct InputError : Error {
  using Error::Error;
};

/// A file cannot be read or written.
struct FileError : Error {
  FileError(const std::string& message, int code) : Error(message), code(code) {}
  /// As in `errno`.
  int code;
};

/// Training kept diverging, even after it was rolled back and slowed down.
struct TrainingError : Error {
  using Error::Error;
};

/// `Runtime::progress` asked to stop.
struct Cancelled : Error {
  Cancelled() : Error("cancelled") {}
};

}  // namespace askance
