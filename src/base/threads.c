#include "base/threads.h"

bool cs_threaded;
