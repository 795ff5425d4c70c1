#include "window.h"

static uint32_t seconds_ago(const ppg_beats *beats, uint32_t age)
{
    return (beats->level.count - ppg_beats_at(beats, age)->confirmed) / PPG_RATE_HZ;
}

/* A bit for each second with an age from `newest` to `oldest`. */
static uint32_t seconds_between(uint32_t newest, uint32_t oldest)
{
    return (2u << oldest) - (1u << newest);
}

/* Whether every second from the previous beat's to this beat's is usable. */
static bool trusted(const ppg_beats *beats, uint32_t age, uint32_t usable)
{
    const uint32_t newest = seconds_ago(beats, age), oldest = seconds_ago(beats, age + 1);
    if (ppg_beats_at(beats, age)->interval_s == 0 || oldest >= PPG_WINDOW_S) return false;
    const uint32_t needed = seconds_between(newest, oldest);
    return (usable & needed) == needed;
}

void ppg_window_select(ppg_window *window, const ppg_beats *beats, uint32_t usable)
{
    const uint32_t kept = beats->count < PPG_KEPT_BEATS ? beats->count : PPG_KEPT_BEATS;
    bool follows = false;
    window->count = 0;
    const int newest_age = beats->provisional ? 1 : 0;
    for (int age = (int)kept - 2; age >= newest_age; age--) {
        const ppg_beat *beat = ppg_beats_at(beats, (uint32_t)age);
        const bool wanted = trusted(beats, (uint32_t)age, usable);
        if (wanted) {
            const int i = window->count++;
            window->beats[i] = beat;
            window->age_s[i] =
                ((float)(beats->level.count - beat->confirmed) + beat->upstroke_age) / PPG_RATE_HZ;
            window->interval_s[i] = beat->interval_s;
            window->amplitude[i] = beat->amplitude;
            window->follows[i] = follows;
        }
        follows = wanted;
    }
    window->pending_s = window->waited_s = 0;
    if (!follows) return;
    const uint32_t since_newest = seconds_between(0, seconds_ago(beats, 0));
    if ((usable & since_newest) != since_newest) return;
    window->pending_s = ppg_beats_pending_s(beats);
    if (!beats->provisional && ppg_beats_in_pause(beats))
        window->waited_s = window->age_s[window->count - 1];
}
