// The seven calls from C++, which must still be able to throw with collshim's unwinder in the process.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include <complex>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace
{

using number = std::complex<double>;
using numbers = std::vector<number>;

void expect(const numbers &actual, const numbers &expected, const char *call)
{
    if (actual != expected)
        throw std::runtime_error(call);
}

void make_calls(MPI_Comm comm)
{
    int rank = 0, size = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Datatype type = MPI_CXX_DOUBLE_COMPLEX;
    numbers sent, transposed;
    std::vector<int> ones, places, bytes;
    std::vector<MPI_Datatype> types;
    for (int peer = 0; peer < size; peer++) {
        sent.emplace_back(rank, peer);
        transposed.emplace_back(peer, rank);
        ones.push_back(1);
        places.push_back(peer);
        bytes.push_back(peer * static_cast<int>(sizeof(number)));
        types.push_back(type);
    }
    const numbers scattered{number(0, rank)}, summed{number(size * (size - 1) / 2.0, size * rank)};

    std::vector<numbers> all(3, numbers(sent.size(), -1)), one(4, numbers(1, -1));
    MPI_Alltoall(sent.data(), 1, type, all[0].data(), 1, type, comm);
    expect(all[0], transposed, "Alltoall");
    MPI_Alltoallv(sent.data(), ones.data(), places.data(), type, all[1].data(), ones.data(), places.data(),
                  type, comm);
    expect(all[1], transposed, "Alltoallv");
    MPI_Alltoallw(sent.data(), ones.data(), bytes.data(), types.data(), all[2].data(), ones.data(),
                  bytes.data(), types.data(), comm);
    expect(all[2], transposed, "Alltoallw");
    MPI_Scatter(sent.data(), 1, type, one[0].data(), 1, type, 0, comm);
    expect(one[0], scattered, "Scatter");
    MPI_Scatterv(sent.data(), ones.data(), places.data(), type, one[1].data(), 1, type, 0, comm);
    expect(one[1], scattered, "Scatterv");
    MPI_Reduce_scatter(sent.data(), one[2].data(), ones.data(), type, MPI_SUM, comm);
    expect(one[2], summed, "Reduce_scatter");
    MPI_Reduce_scatter_block(sent.data(), one[3].data(), 1, type, MPI_SUM, comm);
    expect(one[3], summed, "Reduce_scatter_block");
}

void throw_error(MPI_Comm *, int *code, ...) // NOLINT(cert-dcl50-cpp,readability-non-const-parameter)
{
    throw std::invalid_argument(std::to_string(*code));
}

// The exception unwinds collshim's frames. Who calls the handler, collshim or the library, is the config's
// choice.
void make_mistake(MPI_Comm comm)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(throw_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    try {
        int sent = 0, received = 0;
        MPI_Scatter(&sent, 1, MPI_INT, &received, 1, MPI_INT, 1000, comm);
    } catch (const std::invalid_argument &) {
        std::puts("thrown by the handler");
    }
    make_calls(comm);
}

class session
{
  public:
    session()
    {
        MPI_Init(nullptr, nullptr);
    }
    session(const session &) = delete;
    session &operator=(const session &) = delete;
    ~session()
    {
        MPI_Finalize();
    }
};

} // namespace

int main(int argc, char **)
{
    try {
        session mpi;
        make_calls(MPI_COMM_WORLD);
        if (argc > 1)
            make_mistake(MPI_COMM_WORLD);
        throw std::logic_error("thrown and caught");
    } catch (const std::logic_error &thrown) {
        std::puts(thrown.what());
        return 0;
    } catch (const std::exception &wrong) {
        std::fprintf(stderr, "wrong result: %s\n", wrong.what());
        return 1;
    }
}
