/* Whether a signal is a pulse, with no network: one rule for each second, and a lock on the pulse.
 *
 * While searching, each second acquires afresh and replays the last 8 s. A replay that is believed
 * locks the polarity, and from then on each second is analysed once, until the pulse is lost.
 */
#include <math.h>

#include "core.h"
#include "ppg.h"
#include "statistics.h"

#define OVERDUE_S 3.4f          /* just over one beat at the slowest rate */
#define LONGEST_PAUSE_S 11.0f   /* after that, the pulse has more likely shrunk than stopped */
#define FEWEST_LEVELS 2.5f      /* a toggling last bit spans one level of the converter */
#define SLOWEST_RISE_S 0.24f    /* from upstroke to peak; a wandering baseline takes longer */
#define FASTEST_RISE_S 0.042f   /* real pulses take 0.05 s or more, and fast hum 0.04 s or less */
#define FEWEST_OVERTONES 0.03f  /* a smaller share is a sine, such as aliased hum */
#define NOISE_AS_OVERTONES 0.7f /* noise on a sine adds this much for the correlation that it costs */
#define LEAST_FALL 0.25f        /* of its rise; a drift in converter steps never falls back */

/* Correlations of each beat's shape with the one before. */
#define SEEN_FROM 0.65f    /* the newest two beats: there is probably a pulse */
#define USABLE_FROM 0.85f  /* the newest two beats: they can be timed */
#define BELIEVED_FROM 0.9f /* the mean over 8 s, which noise does not reach by chance */

#define SHORTEST_COVER_S 5.0f /* of whole beat intervals behind a rate */
#define SLOWEST_BPM 20.0f
#define FASTEST_BPM 250.0f
#define SAME_BEAT_S 0.15 /* a replay finds a beat again within this */

enum { LOST_AFTER_S = 5 }; /* seconds in a row that are not believed; a knock is over sooner */

static bool has_two_beats(const ppg_summary *summary) { return summary->levels > 0; }

static bool shaped_like_a_pulse(const ppg_summary *summary)
{
    const float from_noise = NOISE_AS_OVERTONES * (1 - summary->last_correlation);
    return summary->since_beat_s <= OVERDUE_S && summary->levels >= FEWEST_LEVELS &&
           summary->rise_s >= FASTEST_RISE_S && summary->rise_s <= SLOWEST_RISE_S &&
           summary->overtone_share >= ppg_max(FEWEST_OVERTONES, from_noise);
}

static bool newest_beats_are_usable(const ppg_summary *summary)
{
    return shaped_like_a_pulse(summary) && summary->last_correlation >= USABLE_FROM;
}

bool ppg_plainly_a_pulse(const ppg_summary *summary)
{
    return newest_beats_are_usable(summary) && summary->correlation >= BELIEVED_FROM &&
           summary->rate_cover_s >= SHORTEST_COVER_S && summary->pulse_rate_bpm >= SLOWEST_BPM &&
           summary->pulse_rate_bpm <= FASTEST_BPM;
}

/* No rate is given meanwhile, but the lock waits, so that the pause counts once it has ended. */
static bool waits_in_pause(const ppg_lock *lock, const ppg_summary *summary)
{
    return summary->in_pause && summary->since_beat_s > OVERDUE_S &&
           summary->since_beat_s <= LONGEST_PAUSE_S && (lock->usable & 2);
}

static void drop_beats(ppg_lock *lock)
{
    lock->beat_count = 0;
    lock->kept_last_beat = false;
}

static void keep_beat(ppg_lock *lock, const ppg_second *second, int i)
{
    const bool is_new = second->beat_times_s[i] > lock->newest_beat_s + SAME_BEAT_S;
    const bool has_room = lock->beat_count < PPG_MAX_LOCK_BEATS;
    if (is_new && has_room) {
        const int place = lock->beat_count++;
        lock->beat_times_s[place] = second->beat_times_s[i];
        lock->beat_intervals_s[place] = lock->kept_last_beat ? second->beat_intervals_s[i] : 0;
        lock->beat_amplitudes[place] = second->beat_amplitudes[i];
    }
    lock->kept_last_beat = has_room;
}

/* Marks one analysed second as usable or not, and holds its beats until they can be believed. */
static void note_second(ppg_lock *lock, const ppg_second *second, const ppg_summary *summary)
{
    lock->usable <<= 1;
    if (second->has_gap) {
        lock->kept_last_beat = false;
        return;
    }
    /* A slow pulse takes some seconds to show two beats, and nothing speaks against those. */
    if (has_two_beats(summary) && !newest_beats_are_usable(summary) &&
        !waits_in_pause(lock, summary)) {
        lock->usable &= ~UINT32_C(2); /* a fault is often plain only a second after it began */
        drop_beats(lock);
        return;
    }
    lock->usable |= 1;
    for (int i = 0; i < second->beat_count; i++) keep_beat(lock, second, i);
}

static void note_quality(ppg_lock *lock, const ppg_summary *summary)
{
    const float correlation = summary->last_correlation;
    if (!shaped_like_a_pulse(summary)) return;
    lock->pulse_seen = correlation >= SEEN_FROM;
    lock->quality = 1 / (1 + expf(30 * (USABLE_FROM - correlation)));
}

/* A drift can turn once, so a new lock needs a fall in each half of the replay. */
static bool falls_back(const ppg_core *core, bool searching)
{
    if (searching && ppg_core_fall_share(core, PPG_ACQUIRE_S / 2) < LEAST_FALL) return false;
    return ppg_core_fall_share(core, 0) >= LEAST_FALL;
}

bool ppg_follow(ppg_core *core, ppg_lock *lock, ppg_summary *summary)
{
    const bool searching = lock->polarity == PPG_AUTO;
    ppg_polarity polarity = lock->polarity;
    ppg_second second;
    lock->analysed = lock->pulse_seen = false;
    lock->quality = 0;
    if (lock->doubted_s == 0) lock->beat_count = 0; /* the caller has had them */
    if (searching) {
        drop_beats(lock);
        if (ppg_had_gap(core)) return false;
        lock->usable = 0;
        polarity = ppg_acquire(core, lock->known_polarity);
    }
    while (ppg_step(core, &second)) {
        lock->analysed = true;
        ppg_summarize_newest_beats(core, summary);
        note_second(lock, &second, summary);
    }
    ppg_summarize(core, lock->usable, summary);
    const bool rises_and_falls = lock->analysed && falls_back(core, searching);
    if (rises_and_falls) note_quality(lock, summary);

    if (rises_and_falls && !second.has_gap && !ppg_had_gap(core) && ppg_plainly_a_pulse(summary)) {
        lock->polarity = polarity;
        lock->doubted_s = 0;
        if (lock->beat_count > 0) lock->newest_beat_s = lock->beat_times_s[lock->beat_count - 1];
        return true;
    }
    lock->quality = ppg_min(lock->quality, 0.5f);
    if (searching || (lock->analysed && waits_in_pause(lock, summary))) return false;
    if (++lock->doubted_s >= LOST_AFTER_S || summary->since_beat_s > LONGEST_PAUSE_S)
        lock->polarity = PPG_AUTO;
    return false;
}
