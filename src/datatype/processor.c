#include "datatype/processor.h"

cs_vectors cs_vectors_in_use;

cs_vectors cs_vectors_best(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return CS_VECTORS_AVX512;
    if (__builtin_cpu_supports("avx2"))
        return CS_VECTORS_AVX2;
#endif
    return CS_VECTORS_PLAIN;
}
