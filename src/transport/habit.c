#include "transport/habit.h"

enum { FILLS_BETWEEN_TRIALS = 61, FILLS_BEFORE_RETRIAL = 2, LOSSES_TO_CHANGE = 2 };

/* The reader of a streamed slot waits for memory, so streaming has to win clearly. */
static const double clear_win = 1.4;

static void judge(cs_habit *habit, double trial)
{
    const double cached = habit->streams ? trial : habit->usual,
                 streamed = habit->streams ? habit->usual : trial;
    const bool should_stream = cached > clear_win * streamed;
    habit->lost = should_stream == habit->streams ? 0 : habit->lost + 1;
    if (habit->lost == LOSSES_TO_CHANGE) {
        habit->streams = should_stream;
        habit->lost = 0;
    }
    habit->until_trial = habit->lost ? FILLS_BEFORE_RETRIAL : FILLS_BETWEEN_TRIALS;
    habit->usual = 0;
}

void cs_habit_learn(cs_habit *habit, double cost)
{
    if (!cs_habit_is_timed(habit))
        habit->until_trial--;
    else if (habit->usual > 0)
        judge(habit, cost);
    else
        habit->usual = cost;
}
