/* Which vector instructions this processor has, for code that is compiled once for each. */
#ifndef CS_DATATYPE_PROCESSOR_H
#define CS_DATATYPE_PROCESSOR_H

typedef enum { CS_VECTORS_PLAIN, CS_VECTORS_AVX2, CS_VECTORS_AVX512 } cs_vectors;

#ifdef __x86_64__
#define CS_FOR_AVX2 __attribute__((target("avx2")))
#define CS_FOR_AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl")))
#endif

/* Plain until cs_types_start sets it to the best there is. Tests lower it. */
extern cs_vectors cs_vectors_in_use;

cs_vectors cs_vectors_best(void);

#endif
