// The few functions that GCC 14's code expects of libstdc++, and that GCC 12's copy lacks. With
// them, the wheel runs on the system's libstdc++, which is the one that other wheels bring in.

#include <cxxabi.h>
#include <charconv>
#include <exception>
#include <ios>
#include <string>

// NOLINTBEGIN(*-reserved-identifier,*-identifier-naming,*-std-namespace-modification)

/// Called when an exception leaves a `noexcept` function.
extern "C" [[noreturn]] void __cxa_call_terminate(void* exception) noexcept {
  if (exception != nullptr) {
    abi::__cxa_begin_catch(exception);
  }
  std::terminate();
}

template void std::string::_M_replace_cold(char*, size_type, const char*, size_type, size_type);

namespace std {

/// An older <iostream> has this object in each unit, where a newer one only names the function.
const ios_base::Init streams;
void ios_base_library_init() {}

#ifndef __clang__
// Highway names these through <format>, and never formats such a number.
to_chars_result to_chars(char* first, char* last, _Float128 value) noexcept {
  return to_chars(first, last, static_cast<long double>(value));
}

to_chars_result to_chars(char* first, char* last, _Float128 value, chars_format format) noexcept {
  return to_chars(first, last, static_cast<long double>(value), format);
}

to_chars_result to_chars(char* first, char* last, _Float128 value, chars_format format,
                         int precision) noexcept {
  return to_chars(first, last, static_cast<long double>(value), format, precision);
}
#endif

}  // namespace std

// NOLINTEND(*-reserved-identifier,*-identifier-naming,*-std-namespace-modification)
