/* The harness leaves out of a profile every function whose name starts with `kb_trace`. So all of
 * the worker that runs while the trace is on has such a name. */
#include "profile.h"

#include "batch.h"
#include "channel.h"
#include "platform.h"

#define EVERY_PHASE UINT64_MAX

/* Takes the place of a case in the timing loop, so that the loop alone decides on the inputs. */
typedef struct {
    kb_case base;
    kb_meter meter;
    kb_case *timed;
    uint64_t warm_ups_left, phase, skip, take;
    bool opened;
    /* These three are about the call that is running. */
    bool warming_up;
    uint64_t region, regions[KB_MAX_PHASES];
    kb_error fault;
} traced_case;

static traced_case *owner_of(kb_meter *meter) {
    return (traced_case *)((char *)meter - offsetof(traced_case, meter));
}

static void start_call(traced_case *self) {
    self->warming_up = self->warm_ups_left > 0;
    if (self->warming_up)
        self->warm_ups_left--;
    /* Not earlier, as Callgrind would count the threads that a warm-up starts. */
    if (!self->warming_up && self->take > 0 && !self->opened &&
        !(self->opened = kb_trace_mark(KB_TRACE_OPEN)))
        self->fault = "the worker does not run under an emulator that traces";
    self->region = 0;
    for (unsigned i = 0; i < KB_MAX_PHASES; i++)
        self->regions[i] = 0;
}

static bool kb_trace_wants_region(const traced_case *self) {
    return self->region >= self->skip && self->region - self->skip < self->take;
}

static void kb_trace_begin(kb_meter *meter) {
    const traced_case *self = owner_of(meter);
    if (kb_trace_wants_region(self) && !self->warming_up)
        kb_trace_mark(KB_TRACE_ON);
}

static void kb_trace_end(kb_meter *meter, unsigned phase) {
    traced_case *self = owner_of(meter);
    bool wanted = kb_trace_wants_region(self);
    if (wanted && !self->warming_up)
        kb_trace_mark(KB_TRACE_OFF);
    if (self->phase != EVERY_PHASE && wanted != (phase == self->phase))
        self->fault = "its phases do not follow one another, so one cannot be traced alone";
    self->region++;
    self->regions[phase]++;
    kb_keep_alive(false);
}

static void refuse_estimate(kb_meter *meter, unsigned phase, uint64_t timed, uint64_t whole) {
    (void)phase;
    if (timed != whole)
        owner_of(meter)->fault = "it runs only a part of the work, so a trace would not be exact";
}

static int kb_trace_run(kb_case *base) {
    traced_case *self = (traced_case *)base;
    start_call(self);
    kb_trace_begin(&self->meter);
    int status = self->timed->run(self->timed);
    kb_trace_end(&self->meter, 0);
    base->failure = self->timed->failure;
    return status;
}

static kb_error run_phases(kb_case *base, kb_meter *unused) {
    traced_case *self = (traced_case *)base;
    (void)unused;
    start_call(self);
    return self->timed->run_phases(self->timed, &self->meter);
}

static kb_error prepare(kb_case *base, uint32_t choice) {
    kb_case *timed = ((traced_case *)base)->timed;
    return timed->prepare ? timed->prepare(timed, choice) : NULL;
}

static bool check(kb_case *base) {
    kb_case *timed = ((traced_case *)base)->timed;
    bool right = !timed->check || timed->check(timed);
    base->failure = timed->failure;
    return right;
}

static uint64_t read_nothing(void) {
    return 0;
}

static void send_regions(const traced_case *traced) {
    for (unsigned phase = 0; phase < traced->base.phases; phase++) {
        kb_put("number regions.");
        kb_put_number(phase);
        kb_put(" ");
        kb_put_number(traced->regions[phase]);
        kb_put("\n");
    }
}

kb_error kb_serve_profile(const kb_fields *request, kb_case *timed, const kb_core_api *core) {
    static const kb_counter no_counter = {.name = "none", .unit = "none", .read = read_nothing};
    if (timed->round_trips)
        return "a round trip cannot be traced";
    traced_case traced = {
        .base = {.prepare = prepare,
                 .run = kb_trace_run,
                 .check = check,
                 .phases = timed->phases,
                 .run_phases = timed->run_phases ? run_phases : NULL},
        .meter = {kb_trace_begin, kb_trace_end, refuse_estimate},
        .timed = timed,
        .warm_ups_left = kb_field_number(request, "warm", 0),
        .phase = kb_field_number(request, "phase", EVERY_PHASE),
        .skip = kb_field_number(request, "skip", 0),
        .take = kb_field_number(request, "take", UINT64_MAX),
    };
    kb_error error = kb_serve_batch(request, &traced.base, core, &no_counter);
    if (traced.opened) {
        kb_trace_mark(KB_TRACE_CLOSE);
        kb_platform_send_binaries();
    }
    send_regions(&traced);
    return error ? error : traced.fault;
}
