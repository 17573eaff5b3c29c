#include "engine/plan.h"

#include <string.h>

#include "platform/memory.h"

#define DECLARE_LEVEL(name) extern const ts_kernels ts_kernels_##name;
TS_LEVELS(DECLARE_LEVEL)

#define LEVEL_ENTRY(name) &ts_kernels_##name,
const ts_kernels *ts_kernels_at(ts_level level) {
    static const ts_kernels *const tables[] = {TS_LEVELS(LEVEL_ENTRY)};
    return tables[level];
}

/* While a plan is built, a step's places name values: a uniform by its place, and a varying value
 * by twice its number, until it is given a register. */
typedef struct {
    ts_plan *plan;
    ts_place *meaning;   /* per value: the uniform or the varying value that it stands for */
    ts_place *last_read; /* per value: 1 + the last step that reads it, or 0 */
    ts_place *spare;     /* a stack of free registers */
    size_t uniform_floats, spare_count;
    bool reread[TS_MAX_INPUTS];
} planner;

static ts_place new_uniform(planner *p) {
    ts_place place = (ts_place)p->uniform_floats | TS_UNIFORM;
    p->uniform_floats += p->plan->kernels->chunk;
    return place;
}

static ts_place uniform_of(planner *p, float value) {
    enum { SMALLEST_CHUNK = 16 };
    float *to = p->plan->uniforms + p->uniform_floats;
    for (size_t i = 0; i < p->plan->kernels->chunk; i += SMALLEST_CHUNK) {
        for (size_t k = 0; k < SMALLEST_CHUNK; k++) to[i + k] = value;
    }
    return new_uniform(p);
}

static bool holds(const planner *p, ts_place place, float value) {
    return place & TS_UNIFORM && p->plan->uniforms[place & ~1U] == value;
}

/* The argument that a step merely passes on, or TS_UNUSED. A default shadow or albedo of 1 and a
 * feature that a parameter turns off cost nothing this way. */
static ts_place passed_on(const planner *p, ts_op op, const ts_place *arguments) {
    if (op == TS_OP_multiply && holds(p, arguments[0], 1)) return arguments[1];
    if (op == TS_OP_multiply && holds(p, arguments[1], 1)) return arguments[0];
    if (op == TS_OP_where && arguments[0] & TS_UNIFORM) {
        return arguments[holds(p, arguments[0], 0) ? 2 : 1];
    }
    return TS_UNUSED;
}

static uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static bool alike(const planner *p, ts_place a, ts_place b) {
    const float *uniforms = p->plan->uniforms;
    return a == b || (a & b & TS_UNIFORM && bits_of(uniforms[a - 1]) == bits_of(uniforms[b - 1]));
}

/* The result of one of the last two steps, if it is the same as the next one's would be. That is
 * where the other channels of a colour are, so a grey one is worked out once. */
static ts_place repeated(const planner *p, ts_op op, const ts_step *step) {
    const ts_op_info *info = &ts_op_infos[op];
    size_t count = info->results == 1 ? p->plan->step_count : 0;
    for (size_t back = 1; back <= 2 && back <= count; back++) {
        const ts_step *earlier = step - back;
        bool same = earlier->op == op && (op != TS_OP_length || earlier->given == step->given);
        for (int k = 0; same && k < info->arguments; k++)
            same = alike(p, earlier->arguments[k], step->arguments[k]);
        if (same) return earlier->results[0];
    }
    return TS_UNUSED;
}

static void fold_uniforms(planner *p, const ts_program *program) {
    ts_plan *plan = p->plan;
    ts_frame frame = {.uniforms = plan->uniforms, .count = plan->kernels->chunk};
    size_t value = program->input_count + program->constant_count;
    const int32_t *code = program->code;
    for (size_t i = 0; i < program->instruction_count; i++) {
        ts_op op = (ts_op)*code++;
        const ts_op_info *info = &ts_op_infos[op];
        ts_step *step = &plan->steps[plan->step_count];
        step->op = op;
        step->table = info->table == TS_TABLE_NONE ? NULL : &program->tables[*code++];
        step->wanted = UINT16_MAX;
        step->given = 0;
        for (int k = 0; k < info->arguments; k++) {
            step->given |= (uint16_t)(((size_t)*code < program->input_count) << k);
            step->arguments[k] = p->meaning[*code++];
        }
        bool commutes = op == TS_OP_add || op == TS_OP_multiply || op == TS_OP_mad;
        if (commutes && step->arguments[0] & TS_UNIFORM) { /* the kernels expect it second */
            ts_place first = step->arguments[0];
            step->arguments[0] = step->arguments[1];
            step->arguments[1] = first;
        }
        unsigned fixed = 0;
        for (int k = 0; k < info->arguments; k++) fixed |= (step->arguments[k] & TS_UNIFORM) << k;
        step->run = plan->kernels->ops[op](fixed);
        bool uniform = fixed == (1U << info->arguments) - 1;
        ts_place same = passed_on(p, op, step->arguments);
        if (same == TS_UNUSED && !uniform) same = repeated(p, op, step);
        if (same != TS_UNUSED) {
            p->meaning[value++] = same;
            continue;
        }
        for (int k = 0; k < info->results; k++, value++) {
            step->results[k] = p->meaning[value] = uniform ? new_uniform(p) : 2 * (ts_place)value;
        }
        if (uniform) {
            step->run(step, &frame);
        } else {
            plan->step_count++;
        }
    }
}

static void note_read(planner *p, ts_place place, size_t step) {
    if (place & TS_UNIFORM) return;
    if (!p->last_read[place / 2]) {
        p->last_read[place / 2] = (ts_place)step + 1;
    } else if (place / 2 < TS_MAX_INPUTS) {
        p->reread[place / 2] = true;
    }
}

/* Notes a step that normalises three adjacent inputs which nothing else reads. */
static void note_normalizer(planner *p, const ts_step *step, size_t inputs, const ts_step *kept) {
    size_t first = step->arguments[0] / 2;
    for (size_t k = 0; k < 3; k++) {
        if (first + k >= inputs || step->arguments[k] != 2 * (first + k) || p->reread[first + k])
            return;
    }
    p->plan->normalizers[first] = kept;
}

static void find_last_reads(planner *p) {
    for (size_t i = p->plan->step_count; i-- > 0;) {
        ts_step *step = &p->plan->steps[i];
        const ts_op_info *info = &ts_op_infos[step->op];
        step->wanted = 0;
        for (int k = 0; k < info->results; k++) {
            step->wanted |= (uint16_t)((p->last_read[step->results[k] / 2] != 0) << k);
        }
        for (int k = 0; k < info->arguments && step->wanted; k++) {
            note_read(p, step->arguments[k], i);
        }
    }
}

/* From here on, `meaning` holds the register of each varying value. */
static ts_place give_register(planner *p, size_t value) {
    return p->meaning[value] = p->spare_count ? p->spare[--p->spare_count]
                                              : (ts_place)(p->plan->register_count++ * TS_BLOCK);
}

static ts_place final_place(const planner *p, ts_place place) {
    return place & TS_UNIFORM ? place : p->meaning[place / 2];
}

static void assign_registers(planner *p, size_t inputs) {
    ts_plan *plan = p->plan;
    size_t kept = 0;
    for (size_t i = 0; i < plan->step_count; i++) {
        ts_step *step = &plan->steps[i];
        const ts_op_info *info = &ts_op_infos[step->op];
        if (!step->wanted) continue;
        if (step->op == TS_OP_normalize) note_normalizer(p, step, inputs, &plan->steps[kept]);
        for (int k = 0; k < info->results; k++) {
            step->results[k] = give_register(p, step->results[k] / 2);
        }
        for (int k = 0; k < info->results; k++) {
            if (!(step->wanted >> k & 1)) p->spare[p->spare_count++] = step->results[k];
        }
        for (int k = 0; k < info->arguments; k++) {
            ts_place named = step->arguments[k];
            step->arguments[k] = final_place(p, named);
            if (!(named & TS_UNIFORM) && p->last_read[named / 2] == i + 1) {
                p->last_read[named / 2] = 0;
                p->spare[p->spare_count++] = step->arguments[k];
            }
        }
        plan->steps[kept++] = *step;
    }
    plan->step_count = kept;
}

bool ts_plan_build(ts_plan *plan, const ts_program *program, const ts_kernels *kernels,
                   const bool *varying, const float *values, uint64_t wanted) {
    size_t count = program->value_count;
    size_t uniform_bytes = count * kernels->chunk * sizeof(float);
    size_t step_bytes = program->instruction_count * sizeof(ts_step);
    char *memory = ts_allocate(uniform_bytes + step_bytes + count * 3 * sizeof(ts_place));
    plan->uniforms = (float *)memory;
    if (!memory) return false;
    plan->steps = (ts_step *)(memory + uniform_bytes);
    plan->step_count = plan->register_count = 0;
    plan->kernels = kernels;
    ts_place *places = (ts_place *)(memory + uniform_bytes + step_bytes);
    planner p = {plan, places, places + count, places + 2 * count, 0, 0, {0}};
    memset(p.last_read, 0, count * sizeof(ts_place));

    for (size_t i = 0; i < program->input_count; i++) {
        p.meaning[i] = varying[i] ? 2 * (ts_place)i : uniform_of(&p, values[i]);
    }
    for (size_t i = 0; i < program->constant_count; i++) {
        p.meaning[program->input_count + i] = uniform_of(&p, program->constants[i]);
    }
    fold_uniforms(&p, program);
    for (size_t k = 0; k < program->output_count; k++) {
        plan->outputs[k] = wanted >> k & 1 ? p.meaning[program->outputs[k]] : TS_UNUSED;
        note_read(&p, plan->outputs[k], plan->step_count);
    }
    find_last_reads(&p);
    for (size_t i = 0; i < program->input_count; i++) {
        plan->normalizers[i] = NULL;
        plan->inputs[i] = p.last_read[i] ? give_register(&p, i) : TS_UNUSED;
    }
    plan->input_registers = plan->register_count;
    assign_registers(&p, program->input_count);
    for (size_t k = 0; k < program->output_count; k++) {
        plan->outputs[k] = final_place(&p, plan->outputs[k]);
    }
    return true;
}

void ts_plan_free(ts_plan *plan) { ts_release(plan->uniforms); }

ts_frame ts_plan_run(const ts_plan *plan, float *registers, size_t count) {
    ts_frame frame = {registers, plan->uniforms, ts_round_up(count, plan->kernels->chunk)};
    for (size_t i = 0; i < plan->step_count; i++) plan->steps[i].run(&plan->steps[i], &frame);
    return frame;
}
