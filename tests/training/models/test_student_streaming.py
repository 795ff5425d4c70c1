import torch

from ppg_sdk.network import pooling_weights
from ppg_signals.simulator import simulate
from ppg_training.models.student import StreamingHeads, StreamingTrunk, Student
from ppg_training.student.examples.analysis import Analysis


@torch.no_grad()
def test_streamed_output_equals_whole_window_output():
    torch.manual_seed(0)
    student, usable = Student(6), 2**30 - 1
    inputs = Analysis(simulate("af", 41, 100), 100, 41).inputs(usable)
    frames, *summary = (torch.tensor(each)[None] for each in inputs)
    for _ in range(200):  # settles the normalisation, or an untrained trunk says next to nothing
        student(frames, *summary)
    whole = student.eval()(frames, *summary)

    streaming, rows = StreamingTrunk(student), []
    pasts = [torch.zeros(1, 1, *shape) for shape in streaming.past_shapes()]
    for second, piece in enumerate(frames.split(25, dim=2)):
        judgements, row, *presents = streaming(piece, *pasts)
        rows.append(row)
        pasts = [now[:, :, -past.shape[2] :] for now, past in zip(presents, pasts, strict=True)]
        torch.testing.assert_close(judgements, whole.quality[:, second])
    estimates, breathing = StreamingHeads(student)(torch.cat(rows[-30:], 2), *summary)
    assert whole.quality.std(dim=1).min() > 0.01
    torch.testing.assert_close(estimates, whole.estimates)
    torch.testing.assert_close(breathing, whole.breathing.softmax(1))


def test_pooling_averages_the_usable_seconds_alone():
    long, short = pooling_weights(1 | 1 << 2 | 1 << 29)
    assert long.nonzero()[0].tolist() == [0, 27, 29]
    assert short.nonzero()[0].tolist() == [27, 29]
    assert long.sum() == short.sum() == 1
