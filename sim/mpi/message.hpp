// What one rank sends to another: values that are taken in the order in which they were put. All ranks run one
// program on machines of one kind, so values travel as their bytes.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/buffer.hpp"

namespace simrun {

class Message {
 public:
  Message() = default;
  explicit Message(std::string bytes) : bytes_(std::move(bytes)) {}

  const std::string& bytes() const { return bytes_; }

  template <class... Values>
  Message& put(const Values&... values) {
    (put_one(values), ...);
    return *this;
  }

  template <class... Values>
  void take(Values&... values) {
    (take_one(values), ...);
  }

  template <class T>
  T take() {
    T value{};
    take_one(value);
    return value;
  }

  // To be taken as a Buffer or as a vector.
  template <class T>
  void put_from(Device& device, Span<const T> values) {
    put_one(static_cast<std::size_t>(values.size()));
    bytes_.resize(bytes_.size() + values.bytes());
    device.copy_out(bytes_.data() + bytes_.size() - values.bytes(), values.data(), values.bytes());
  }

 private:
  template <class T>
  void put_one(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void put_one(const std::string& text) {
    put_one(text.size());
    bytes_ += text;
  }

  template <class T>
  void put_one(const std::vector<T>& values) {
    put_one(values.size());
    if constexpr (std::is_trivially_copyable_v<T>) {
      bytes_.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    } else {
      for (const T& value : values) put_one(value);
    }
  }

  template <class T>
  void put_one(const Buffer<T>& values) {
    put_from(values.device(), values.view());
  }

  template <class T>
  void take_one(T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::memcpy(&value, next(sizeof value), sizeof value);
  }

  void take_one(std::string& text) {
    const auto size = take<std::size_t>();
    text.assign(next(size), size);
  }

  template <class T>
  void take_one(std::vector<T>& values) {
    values.resize(take<std::size_t>());
    for (T& value : values) take_one(value);
  }

  template <class T>
  void take_one(Buffer<T>& values) {
    const Span<T> target = values.reset(static_cast<Offset>(take<std::size_t>()));
    values.device().copy_in(target.data(), next(target.bytes()), target.bytes());
  }

  const char* next(std::size_t size) {
    if (size > bytes_.size() - taken_) throw std::runtime_error("the ranks do not all run the same build of simrun");
    return bytes_.data() + std::exchange(taken_, taken_ + size);
  }

  std::string bytes_;
  std::size_t taken_ = 0;
};

}  // namespace simrun
