#include "datatype/transpose.h"

#include "base/number.h"

enum { TILE = 32 };

void cs_copy_transposed(char *to, const char *from, int64_t width, cs_axis write, cs_axis read)
{
    for (int64_t w = 0; w < write.count; w += TILE) {
        cs_axis tile = {cs_min(TILE, write.count - w), write.to, write.from};
        for (int64_t r = 0; r < read.count; r++)
            cs_copy_strided(to + w * write.to + r * read.to, from + w * write.from + r * read.from, width,
                            &tile);
    }
}
