// C++ that trace_calls.c loads after MPI_Init, as Python loads an extension.
#include <dlfcn.h>
#include <mpi.h>

#include <cstring>
#include <stdexcept>
#include <vector>

namespace solver
{
template <typename T> __attribute__((noinline)) int transpose(std::vector<T> &values)
{
    std::vector<T> result(values.size());
    return MPI_Alltoall(values.data(), 1, MPI_INT, result.data(), 1, MPI_INT, MPI_COMM_WORLD); /* site: C++ */
}
} // namespace solver

extern "C" int plugin_exchange()
{
    std::vector<int> values(64);
    return solver::transpose(values) == MPI_SUCCESS;
}

// 1 where an exception is caught, and is raised by an unwinder other than libunwind's.
extern "C" int plugin_throw()
{
    try {
        throw std::runtime_error("thrown");
    } catch (const std::runtime_error &) {
        Dl_info raiser;
        return dladdr(dlsym(RTLD_DEFAULT, "_Unwind_RaiseException"), &raiser) &&
               !std::strstr(raiser.dli_fname, "libunwind");
    }
}
