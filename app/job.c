#include "app/job.h"

#include "base/file.h"
#include "base/number.h"

#include <stdlib.h>

/* Starting CUDA takes 0.2 to 0.4 s. NONIUS_CUDA_START_MS overrides this; 0 always prefers the GPU. */
static const double CUDA_START_MS = 300.0;

static bool gpu_pays(const Job *job, double own_cpu_ms, double points) {
    double cpu_ms = own_cpu_ms;
    for (int i = 0; i < job->request->step_count; i++) {
        cpu_ms += job->request->steps[i].operation->cpu_ns_per_point * points * 1e-6;
    }
    const char *given = getenv("NONIUS_CUDA_START_MS");
    double start_ms = 0.0;
    if (!given || !number_parse(given, &start_ms)) {
        start_ms = CUDA_START_MS;
    }
    return cpu_ms / device_info(job->cpu)->processors >= start_ms;
}

bool job_choose_device(Job *job, double own_cpu_ms, double points, Error *error) {
    if (job->device) {
        return true;
    }
    if (job->choice == CHOOSE_CUDA || (job->choice == CHOOSE_AUTO && gpu_pays(job, own_cpu_ms, points))) {
        const double start_ms = platform_clock_ms();
        Error refusal;
        job->device = device_open(DEVICE_CUDA, &refusal);
        if (job->device) {
            timeline_add_since(&job->report->timeline, "start_cuda", start_ms);
            return true;
        }
        if (job->choice == CHOOSE_CUDA) {
            *error = refusal;
            return false;
        }
        report_set(job->report, "gpu_unavailable", cJSON_CreateString(refusal.message));
    }
    job->device = job->cpu;
    return true;
}

static const Cloud *find_named_cloud(const Request *request, const char *name) {
    for (int i = 0; i < request->cloud_count; i++) {
        if (strcmp(request->clouds[i].name, name) == 0) {
            return request->clouds[i].cloud;
        }
    }
    return NULL;
}

bool job_read_cloud(Job *job, const char *path, Cloud *cloud, Error *error) {
    const double start_ms = platform_clock_ms();
    const Cloud *named = find_named_cloud(job->request, path);
    const bool read = named ? cloud_copy(cloud, named, job->cpu, error)
                            : cloud_read(path, job->cpu, cloud, &job->report->warnings, error);
    timeline_add_since(&job->report->timeline, "read", start_ms);
    return read;
}

static bool move_cloud(Job *job, Device *device, const char *stage, Error *error) {
    if (job->cloud.device == device) {
        return true;
    }
    const double start_ms = platform_clock_ms();
    const bool moved = cloud_move(&job->cloud, device, error) && device_finish(job->device, error);
    timeline_add_since(&job->report->timeline, stage, start_ms);
    return moved;
}

static bool load_input(Job *job, Error *error) {
    const Request *request = job->request;
    if (request->steps[0].operation->input != INPUT_CLOUD) {
        return true;
    }
    const Cloud *named = find_named_cloud(request, request->inputs[0]);
    if (named && named->device == job->device) {
        return cloud_copy(&job->cloud, named, job->device, error);
    }
    return job_read_cloud(job, request->inputs[0], &job->cloud, error) &&
           job_choose_device(job, 0.0, job->cloud.count, error) &&
           move_cloud(job, job->device, "upload", error);
}

bool job_run_step(Job *job, const Step *step, Error *error) {
    if (job->device) {
        device_stage(job->device, step->operation->name);
    }
    const bool done = step->operation->run(job, step->settings, error);
    if (!job->device) {
        return done;
    }
    device_stage(job->device, NULL);
    device_take_stages(job->device, &job->report->timeline);
    /* After a device failure results are zeros, so the failure explains whatever went wrong next. */
    return device_check(job->device, error) && done;
}

bool job_run_steps(Job *job, Error *error) {
    bool done = load_input(job, error);
    for (int i = 0; done && i < job->request->step_count; i++) {
        done = job_run_step(job, &job->request->steps[i], error);
    }
    return done;
}

bool job_save_output(Job *job, Error *error) {
    const Request *request = job->request;
    const Operation *last = request_last_operation(request);
    if (!request->output || !operation_gives_cloud(last) || request_wants_own_format(request, last)) {
        return true;
    }
    if (!move_cloud(job, job->cpu, "download", error)) {
        return false;
    }
    const double start_ms = platform_clock_ms();
    if (!cloud_write(request->output, &job->cloud, request->encoding, &job->report->warnings, error)) {
        return false;
    }
    timeline_add_since(&job->report->timeline, "write", start_ms);
    report_line(job->report, "Wrote %s", request->output);
    return true;
}

static bool attempt(const Request *request, DeviceChoice choice, Report *report, Error *error) {
    Job job = {.request = request, .report = report, .choice = choice, .cpu = device_open(DEVICE_CPU, error)};
    const bool done = job.cpu && (choice != CHOOSE_CUDA || job_choose_device(&job, 0.0, 0.0, error)) &&
                      job_run_steps(&job, error) && job_save_output(&job, error);

    const bool on_gpu = job.device ? device_is_cuda(job.device) : choice == CHOOSE_CUDA;
    report_set(report, "device", cJSON_CreateString(device_kind_name(on_gpu ? DEVICE_CUDA : DEVICE_CPU)));
    cloud_free(&job.cloud);
    if (job.device != job.cpu) {
        device_close(job.device);
    }
    device_close(job.cpu);
    return done;
}

bool job_run(const Request *request, Report *report, Error *error) {
    if (attempt(request, request->device, report, error)) {
        return true;
    }
    if (error->kind != ERROR_GPU || request->device != CHOOSE_AUTO) {
        return false;
    }
    report_free(report);
    warnings_add(&report->warnings, "%s; the work was redone on the CPU", error->message);
    return attempt(request, CHOOSE_CPU, report, error);
}
