/* Heart rate from the C core alone. Reads one sample a line from standard input.
 *
 *     build/c/heart_rate 100 < samples.txt
 */
#include <stdio.h>
#include <stdlib.h>

#include "ppg.h"

/* The core measures, and its caller decides what to believe. This is the simplest useful rule. */
static bool believable(const ppg_summary *summary)
{
    return summary->correlation > 0.9f && summary->last_correlation > 0.8f &&
           summary->since_beat_s < 3 && summary->rate_cover_s > 5 &&
           summary->overtone_share > 0.04f && summary->levels > 2.5f && summary->rise_s < 0.24f;
}

int main(int argc, char **argv)
{
    static double memory[PPG_CORE_BYTES / sizeof(double)];
    static ppg_summary summary;
    ppg_core *core = ppg_init(memory, sizeof memory, argc == 2 ? atof(argv[1]) : 0);
    if (!core) {
        fprintf(stderr, "usage: heart_rate RATE_HZ < samples.txt, at 20 to 1000 Hz\n");
        return 2;
    }

    bool locked = false;
    uint64_t seconds = 0;
    for (double sample; scanf("%lf", &sample) == 1;) {
        ppg_push(core, &sample, 1);
        if (ppg_seconds(core) == seconds) continue;
        seconds = ppg_seconds(core);

        ppg_second second;
        if (!locked) ppg_acquire(core, PPG_AUTO);
        while (ppg_step(core, &second)) {} /* eight seconds after ppg_acquire, and then one */
        ppg_summarize(core, UINT32_MAX, &summary);
        locked = believable(&summary);
        if (locked) printf("%lu s: %.1f bpm\n", (unsigned long)seconds, summary.pulse_rate_bpm);
        else printf("%lu s: no pulse yet\n", (unsigned long)seconds);
    }
    return 0;
}
