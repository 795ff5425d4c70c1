/* Heart rate from the C core alone. Reads one sample a line from standard input.
 *
 *     build/c/heart_rate 100 < samples.txt
 */
#include <stdio.h>
#include <stdlib.h>

#include "ppg.h"

int main(int argc, char **argv)
{
    static double memory[PPG_CORE_BYTES / sizeof(double)];
    static ppg_lock lock;
    static ppg_summary summary;
    ppg_core *core = ppg_init(memory, sizeof memory, argc == 2 ? atof(argv[1]) : 0);
    if (!core) {
        fprintf(stderr, "usage: heart_rate RATE_HZ < samples.txt, at 20 to 1000 Hz\n");
        return 2;
    }

    unsigned long seconds = 0;
    for (double sample; scanf("%lf", &sample) == 1;) {
        ppg_push(core, &sample, 1);
        if (ppg_seconds(core) == seconds) continue;
        seconds++;
        if (ppg_follow(core, &lock, &summary))
            printf("%lu s: %.1f bpm\n", seconds, summary.pulse_rate_bpm);
        else
            printf("%lu s: no pulse yet\n", seconds);
    }
    return 0;
}
