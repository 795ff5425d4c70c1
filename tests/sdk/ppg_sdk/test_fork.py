SCRIPT = """
import os, signal, threading
import numpy as np
from ppg_sdk import Stream, analyze

noise = np.random.default_rng(0).normal(size=3000)

def stream_for_ever():
    while True:
        analyze(noise, 100)

Stream(100)
threading.Thread(target=stream_for_ever, daemon=True).start()
for _ in range(30):
    if (child := os.fork()) == 0:
        signal.alarm(20)
        os._exit(len(analyze(noise[:1000], 100)))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 10
os._exit(0)
"""


def test_a_child_that_is_forked_while_another_thread_streams_can_stream(command):
    command("python", "-c", SCRIPT)
