#include "layers/one_thread.h"

#include <ATen/Parallel.h>
#include <omp.h>

namespace espalier::cpu {

// libtorch sets OpenMP's count when a thread first asks for it, so it is asked first.
OneThread::OneThread() : before_(at::get_num_threads()) {
  omp_set_num_threads(1);
}

OneThread::~OneThread() {
  omp_set_num_threads(before_);
}

}  // namespace espalier::cpu
