#include "vio/tracker/flow.h"

enum {
    /* Larger frames are binned: a patch would cover too little of the scene, and noise would fill it. */
    MAX_TRACKED_PIXELS = 1400000,
    RESULT_BYTES = MAX_FEATURES * sizeof(KltResult),
};

static size_t tile_offset(const FrameLayout *layout) {
    return RESULT_BYTES + layout->cell_count * sizeof(CellCorner);
}

static size_t all_finding_bytes(const FrameLayout *layout) {
    return tile_offset(layout) + layout->tile_count * sizeof(Tile);
}

bool flow_create(Flow *flow, Device *device, uint32_t width, uint32_t height, Error *error) {
    *flow = (Flow){.memory = {.device = device}, .binning = 1};
    while ((uint64_t)(width / flow->binning) * (height / flow->binning) > MAX_TRACKED_PIXELS) {
        flow->binning++;
    }
    flow->earlier = pyramid_create(&flow->memory, width / flow->binning, height / flow->binning);
    flow->later = pyramid_create(&flow->memory, width / flow->binning, height / flow->binning);
    flow->layout = frame_layout(&flow->later);
    flow->anchors = scratch_alloc(&flow->memory, MAX_FEATURES * sizeof(Anchor));
    flow->findings = scratch_zeroed(&flow->memory, all_finding_bytes(&flow->layout));
    flow->jobs = device_alloc_pinned(device, MAX_FEATURES * sizeof(KltJob));
    flow->downloaded = device_alloc_pinned(device, all_finding_bytes(&flow->layout));
    /* The pool's memory may still be in use on the compute stream, and ours may be another. */
    if (!device_finish(device, error)) {
        return false;
    }
    flow->results = (const KltResult *)flow->downloaded;
    flow->cells = (const CellCorner *)(flow->downloaded + RESULT_BYTES);
    flow->tiles = (const Tile *)(flow->downloaded + tile_offset(&flow->layout));
    return true;
}

void flow_free(Flow *flow) {
    Device *device = flow->memory.device;
    if (device) {
        device_finish(device, &(Error){0});
        device_free(device, flow->staged_image);
        device_free(device, flow->uploaded_image);
        device_free(device, flow->jobs);
        device_free(device, flow->downloaded);
        scratch_release(&flow->memory);
    }
    *flow = (Flow){0};
}

static void *upload(Flow *flow, const Image *image) {
    Device *device = flow->memory.device;
    const size_t bytes = image_bytes(image);
    if (bytes > flow->upload_bytes) {
        device_finish(device, &(Error){0});
        device_free(device, flow->staged_image);
        device_free(device, flow->uploaded_image);
        flow->staged_image = device_alloc_pinned(device, bytes);
        flow->uploaded_image = device_alloc(device, bytes);
        flow->upload_bytes = flow->staged_image && flow->uploaded_image ? bytes : 0;
    }
    if (flow->upload_bytes > 0) {
        memcpy(flow->staged_image, image->pixels, bytes);
        device_upload(device, flow->uploaded_image, flow->staged_image, bytes);
    }
    return flow->uploaded_image;
}

void flow_load(Flow *flow, const Image *image) {
    Device *device = flow->memory.device;
    Image on_device = *image;
    if (device_is_cuda(device)) {
        device_stage(device, "upload");
        on_device.pixels = upload(flow, image);
    }
    device_stage(device, "pyramid");
    pyramid_build(device, &flow->later, &on_device, flow->binning);
    device_stage(device, NULL);
    flow->finding_bytes = 0;
}

void flow_track(Flow *flow, uint32_t count) {
    Device *device = flow->memory.device;
    const KltArgs args = {flow->earlier, flow->later, flow->jobs, (KltResult *)flow->findings, flow->anchors};
    device_stage(device, "klt");
    klt_track_all(device, &args, count);
    device_stage(device, NULL);
    flow->finding_bytes = MAX(flow->finding_bytes, count * sizeof(KltResult));
}

void flow_survey(Flow *flow) {
    Device *device = flow->memory.device;
    device_stage(device, "corners");
    frame_survey(device, &flow->later, (CellCorner *)(flow->findings + RESULT_BYTES),
                 (Tile *)(flow->findings + tile_offset(&flow->layout)));
    device_stage(device, NULL);
    flow->finding_bytes = all_finding_bytes(&flow->layout);
}

bool flow_collect(Flow *flow, Error *error) {
    /* A copy of nothing would not wait. */
    device_download(flow->memory.device, flow->downloaded, flow->findings,
                    MAX(flow->finding_bytes, sizeof(KltResult)));
    return device_check(flow->memory.device, error);
}

void flow_advance(Flow *flow) {
    const Pyramid spare = flow->earlier;
    flow->earlier = flow->later;
    flow->later = spare;
}
