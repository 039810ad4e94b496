#include "app/studio/player_view.h"

#include <stdlib.h>

static float sample_at(const Image *image, size_t index) {
    return image->type == SAMPLE_U8    ? (float)((const uint8_t *)image->pixels)[index]
           : image->type == SAMPLE_U16 ? (float)((const uint16_t *)image->pixels)[index]
                                       : ((const float *)image->pixels)[index];
}

bool player_view_set_picture(PlayerView *view, const Image *image) {
    const size_t count = (size_t)image->width * image->height;
    view->picture = view->picture ? view->picture : malloc(count * sizeof(Color));
    if (!view->picture) {
        return false;
    }
    view->width = image->width;
    view->height = image->height;
    /* Deeper samples seldom fill their range. */
    float white = image->type == SAMPLE_U8 ? 255.0f : TINY;
    for (size_t i = 0; image->type != SAMPLE_U8 && i < count * image->channels; i++) {
        white = fmaxf(white, sample_at(image, i));
    }
    const float scale = 255.0f / white;
    const size_t green = image->channels / 2;
    for (size_t i = 0; i < count; i++) {
        const float level = scale * sample_at(image, i * image->channels + green);
        const uint8_t grey = level > 0.0f ? (uint8_t)level : 0;
        view->picture[i] = (Color){grey, grey, grey, 255};
    }
    return true;
}

void player_view_set_features(PlayerView *view, const FeatureFrame *features) {
    const Feature *earlier = view->features.features;
    const Feature *end = earlier + view->features.count;
    for (uint32_t i = 0; i < features->count; i++) {
        const Feature *feature = &features->features[i];
        while (earlier < end && earlier->id < feature->id) {
            earlier++;
        }
        view->earlier_pixels[i] =
            earlier < end && earlier->id == feature->id ? earlier->pixel : feature->pixel;
    }
    view->features = *features;
}

void player_view_extend_trail(PlayerView *view, size_t number, TrailPoint point) {
    const size_t stride = (size_t)1 << bit_length(number / MAX_TRAIL);
    if (view->trail_count == MAX_TRAIL && number % stride == 0) {
        view->trail_count /= 2;
        for (size_t i = 0; i < view->trail_count; i++) {
            view->trail[i] = view->trail[2 * i];
        }
    }
    if (number % stride == 0) {
        view->trail[view->trail_count++] = point;
    }
}
