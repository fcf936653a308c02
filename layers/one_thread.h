#pragma once

namespace espalier::cpu {

/// While it lives, the libtorch operations that this thread calls start no others. The rest of the
/// process, which may have its own use for libtorch, keeps its setting.
class OneThread {
 public:
  OneThread();
  ~OneThread();
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;

 private:
  /// The counts to put back.
  int openmp_;
  int mkl_;
};

}  // namespace espalier::cpu
