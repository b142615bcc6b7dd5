#include "cli/report/words.h"

#include "base/number.h"
#include "base/text.h"

static cs_words three_digits(double value, const char *unit)
{
    cs_words words;
    const int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    snprintf(words.text, sizeof words.text, "%.*f %s", decimals, value, unit);
    return words;
}

cs_words cs_in_seconds(double seconds)
{
    if (seconds == 0)
        return (cs_words){"0"};
    if (seconds < 0.9995e-3)
        return three_digits(seconds * 1e6, "us");
    return seconds < 0.9995 ? three_digits(seconds * 1e3, "ms") : three_digits(seconds, "s");
}

cs_words cs_in_bytes(double bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB"};
    if (bytes < CS_KIB) {
        cs_words words;
        snprintf(words.text, sizeof words.text, "%.0f B", bytes);
        return words;
    }
    size_t unit = 0;
    while ((bytes /= CS_KIB) >= CS_KIB && unit + 1 < CS_LENGTH(units))
        unit++;
    return three_digits(bytes, units[unit]);
}

cs_words cs_counted(json_int_t count, const char *noun)
{
    cs_words words;
    snprintf(words.text, sizeof words.text, "%lld %s%s", count, noun, cs_plural(count));
    return words;
}
