#include "trace/site.h"
