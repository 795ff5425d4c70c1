// ppg_sdk._core: the C core as Python classes. Types and documentation are in _core.pyi.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <vector>

#include "ppg.h"

namespace nb = nanobind;

namespace {

using Samples = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Rows = nb::ndarray<const double, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;
using Spectra = nb::ndarray<float, nb::shape<PPG_RATE_BINS, PPG_RATE_CHANNELS>, nb::c_contig,
                            nb::device::cpu>;
using Buffer = nb::ndarray<float, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using View = nb::ndarray<nb::numpy, float>;

struct Core {
    alignas(double) unsigned char memory[PPG_CORE_BYTES];
    std::vector<double> motion_memory; // empty until acceleration comes, as it never does to most
    std::vector<double> lights_memory; // the same for red light
    ppg_core *core;
    ppg_lights *lights = nullptr;
    ppg_motion *motion = nullptr;
    int sign = 0;
    ppg_second second{};
    ppg_summary summary{};

    explicit Core(double rate_hz) : core(ppg_init(memory, sizeof memory, rate_hz))
    {
        if (!core) throw nb::value_error("the sample rate is out of range");
    }
};

// The decisions read these dozens of times a second, and Python's own getters cost a third of what
// nanobind's properties do.
template <auto field> PyObject *summary_field(PyObject *self, void *)
{
    return nb::cast(nb::inst_ptr<Core>(self)->summary.*field).release().ptr();
}

PyObject *seconds(PyObject *self, void *)
{
    return PyLong_FromUnsignedLongLong(ppg_seconds(nb::inst_ptr<Core>(self)->core));
}

#define SUMMARY(name) {#name, summary_field<&ppg_summary::name>}
PyGetSetDef getters[] = {
    {"seconds", seconds},
    SUMMARY(pulse_rate_bpm),
    SUMMARY(rate_cover_s),
    SUMMARY(sdnn_ms),
    SUMMARY(rmssd_ms),
    SUMMARY(pnn50_percent),
    SUMMARY(cover_s),
    SUMMARY(rate_jump),
    SUMMARY(since_beat_s),
    SUMMARY(correlation),
    SUMMARY(last_correlation),
    SUMMARY(overtone_share),
    SUMMARY(levels),
    SUMMARY(rise_s),
    SUMMARY(breath_depth),
    SUMMARY(rate_intervals),
    SUMMARY(longest_s),
    SUMMARY(clipped_share),
    SUMMARY(in_pause),
    {},
};
PyType_Slot core_slots[] = {{Py_tp_getset, getters}, {}};

template <typename Array> nb::bytes copied(const Array &values)
{
    return nb::bytes(values, sizeof values);
}

ppg_polarity polarity_of(int sign)
{
    if (sign == 0) return PPG_AUTO;
    return sign < 0 ? PPG_INVERTED : PPG_UPRIGHT;
}

// Of a ppg_second or a ppg_lock.
template <typename Holder> nb::list beats_of(const Holder &holder)
{
    nb::list list;
    for (int i = 0; i < holder.beat_count; i++)
        list.append(nb::make_tuple(holder.beat_times_s[i], holder.beat_intervals_s[i],
                                   holder.beat_amplitudes[i]));
    return list;
}

} // namespace

NB_MODULE(_core, module)
{
#define CONSTANT(name) module.attr(#name) = int(PPG_##name)
    CONSTANT(FRONT_END_VERSION);
    CONSTANT(MIN_RATE_HZ);
    CONSTANT(MAX_RATE_HZ);
    CONSTANT(RATE_HZ);
    CONSTANT(FRAME_RATE_HZ);
    CONSTANT(ACQUIRE_S);
    CONSTANT(WINDOW_S);
    CONSTANT(RATE_WINDOW_S);
    CONSTANT(FRAME_CHANNELS);
    CONSTANT(SHAPE_FEATURES);
    CONSTANT(MIN_BREATH_BPM);
    CONSTANT(BREATH_BINS);
    CONSTANT(BREATH_CHANNELS);
    CONSTANT(MIN_RATE_BPM);
    CONSTANT(RATE_BIN_BPM);
    CONSTANT(RATE_BINS);
    CONSTANT(RATE_CHANNELS);
    module.attr("FEATURES") = int(PPG_CUES);
    module.attr("VERSION") = PPG_VERSION;

    nb::class_<ppg_lock>(module, "Lock")
        .def("__init__",
             [](ppg_lock *self, int sign) {
                 new (self) ppg_lock{};
                 self->known_polarity = polarity_of(sign);
             })
        .def_prop_ro("sign", [](const ppg_lock &self) { return int(self.polarity); })
        .def_ro("analysed", &ppg_lock::analysed)
        .def_ro("pulse_seen", &ppg_lock::pulse_seen)
        .def_ro("quality", &ppg_lock::quality)
        .def_prop_ro("beats", beats_of<ppg_lock>);

    nb::class_<Core>(module, "Core", nb::type_slots(core_slots))
        .def(nb::init<double>())
        .def("push",
             [](Core &self, const Samples &samples, size_t start) {
                 start = std::min(start, samples.size());
                 return start + ppg_push(self.core, samples.data() + start, samples.size() - start);
             })
        .def("push_acceleration",
             [](Core &self, const Rows &rows, size_t start, size_t end) {
                 if (start > end || end > rows.shape(0)) throw nb::index_error("no such rows");
                 if (!self.motion) {
                     self.motion_memory.resize(PPG_MOTION_BYTES / sizeof(double));
                     self.motion = ppg_motion_init(self.motion_memory.data(), PPG_MOTION_BYTES);
                 }
                 ppg_motion_push(self.motion, self.core, rows.data() + 3 * start, end - start);
             })
        .def("push_lights",
             [](Core &self, const Samples &infrared, const Samples &red, size_t start, size_t end) {
                 if (start > end || end > std::min(infrared.size(), red.size()))
                     throw nb::index_error("no such samples");
                 if (!self.lights) {
                     self.lights_memory.resize(PPG_LIGHTS_BYTES / sizeof(double));
                     self.lights = ppg_lights_init(self.lights_memory.data(), PPG_LIGHTS_BYTES);
                 }
                 ppg_lights_push(self.lights, self.core, infrared.data() + start, red.data() + start,
                                 end - start);
             })
        .def("compare_lights",
             [](const Core &self, double from_s, double to_s) {
                 ppg_light_pulse pulse{};
                 if (self.lights) pulse = ppg_lights_compare(self.lights, from_s, to_s);
                 return nb::make_tuple(pulse.ratio, pulse.correlation, pulse.swing, pulse.perfusion);
             })
        .def("leap", [](Core &self, uint32_t seconds) { ppg_leap(self.core, seconds); })
        .def("correct_rate",
             [](Core &self, double rate_hz) { return ppg_correct_rate(self.core, rate_hz); })
        .def("rate_spectra",
             [](const Core &self, const Spectra &into, float known_bpm) {
                 return ppg_rate_spectra(self.core, self.motion, known_bpm, into.data());
             })
        .def("push_one",
             [](Core &self, double sample) {
                 const uint64_t before = ppg_seconds(self.core);
                 ppg_push(self.core, &sample, 1);
                 return ppg_seconds(self.core) != before;
             })
        .def("acquire",
             [](Core &self, int sign) { self.sign = ppg_acquire(self.core, polarity_of(sign)); })
        .def("follow",
             [](Core &self, ppg_lock &lock) { return ppg_follow(self.core, &lock, &self.summary); })
        .def("step", [](Core &self) { return ppg_step(self.core, &self.second); })
        .def("summarize",
             [](Core &self, uint32_t usable) { ppg_summarize(self.core, usable, &self.summary); })
        .def("summarize_beats",
             [](Core &self, uint32_t usable) { ppg_summarize_beats(self.core, usable, &self.summary); })
        .def("waveform",
             [](const Core &self, const Buffer &into) {
                 return ppg_waveform(self.core, into.data(), into.size());
             })
        .def("input",
             [](const Core &self, const Buffer &into) {
                 return ppg_input(self.core, into.data(), into.size());
             })
        .def_prop_ro("frame_bytes", [](const Core &self) { return copied(self.second.frames); })
        .def_prop_ro("feature_bytes", [](const Core &self) { return copied(self.summary.cues); })
        .def_prop_ro("breathing_bytes",
                     [](const Core &self) { return copied(self.summary.breathing); })
        .def_ro("sign", &Core::sign)
        .def_prop_ro("had_gap", [](const Core &self) { return ppg_had_gap(self.core); })
        .def_prop_ro("motion_g",
                     [](const Core &self) { return self.motion ? ppg_motion_g(self.motion, self.core) : -1; })
        .def_prop_ro("step_has_gap", [](const Core &self) { return self.second.has_gap; })
        .def_prop_ro("beat_count", [](const Core &self) { return self.second.beat_count; })
        .def_prop_ro("beats", [](const Core &self) { return beats_of(self.second); })
        .def_prop_ro("frames",
                     [](Core &self) {
                         return View(self.second.frames, {PPG_FRAME_RATE_HZ, PPG_FRAME_CHANNELS});
                     })
        .def_prop_ro("features", [](Core &self) { return View(self.summary.cues, {PPG_CUES}); })
        .def_prop_ro("shape",
                     [](Core &self) { return View(self.summary.shape, {PPG_SHAPE_FEATURES}); })
        .def_prop_ro("breathing",
                     [](Core &self) {
                         return View(self.summary.breathing, {PPG_BREATH_BINS, PPG_BREATH_CHANNELS});
                     });
}
