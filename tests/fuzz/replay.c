/* Runs a target on the files that the arguments name, where libFuzzer is not linked. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"

/* Weak, so that libFuzzer's takes its place. */
__attribute__((weak)) int main(int argc, char **argv)
{
    const int start = open(".", O_PATH);
    for (int index = 1; index < argc; index++) {
        const int file = openat(start, argv[index], O_RDONLY);
        struct stat status;
        REQUIRE(file >= 0 && fstat(file, &status) == 0);
        uint8_t *data = malloc((size_t)status.st_size);
        REQUIRE(data && read(file, data, (size_t)status.st_size) == status.st_size);
        close(file);
        fprintf(stderr, "replaying %s\n", argv[index]);
        LLVMFuzzerTestOneInput(data, (size_t)status.st_size);
        free(data);
    }
    printf("replayed %d\n", argc - 1);
    return 0;
}
