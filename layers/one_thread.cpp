#include "layers/one_thread.h"

#include <ATen/Parallel.h>
#include <omp.h>

/// MKL's own count, once a program has set it, overrides OpenMP's. This one is libtorch's MKL, and
/// null if that has none or hides it.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak]] int MKL_Set_Num_Threads_Local(int threads);

namespace espalier::cpu {
namespace {

/// Returns the count as it was.
int exchange_mkl_threads(int threads) {
  return MKL_Set_Num_Threads_Local == nullptr ? 0 : MKL_Set_Num_Threads_Local(threads);
}

}  // namespace

// libtorch sets both counts when a thread first asks for them, so it is asked first.
OneThread::OneThread() : openmp_(at::get_num_threads()), mkl_(exchange_mkl_threads(1)) {
  omp_set_num_threads(1);
}

OneThread::~OneThread() {
  omp_set_num_threads(openmp_);
  exchange_mkl_threads(mkl_);
}

}  // namespace espalier::cpu
