#include "rails.h"

#include <stdbool.h>

#include "statistics.h"

#define MEMORY_S 4.0f

/* An extreme is a rail if it is the very same as a second ago. A peak touches it only once. */
static int close_rail(ppg_rail *rail)
{
    const int held = rail->count > 0 && rail->value == rail->value_before ? rail->count - 1 : 0;
    rail->value_before = rail->value;
    rail->count = 0;
    return held;
}

void ppg_rails_close_second(ppg_rails *rails)
{
    const int top = close_rail(&rails->top), bottom = close_rail(&rails->bottom);
    const bool flat = rails->top.value == -rails->bottom.value;
    if (rails->count > 0 && !flat) {
        const float share = (float)(top > bottom ? top : bottom) / (float)rails->count;
        rails->share += (share + PPG_TINY - rails->share) / MEMORY_S;
    }
    rails->count = 0;
}
