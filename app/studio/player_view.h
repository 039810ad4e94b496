/* Inside the player: filling its view. */
#pragma once

#include "app/studio/player.h"

/* All images have one size. False if memory is short. */
bool player_view_set_picture(PlayerView *view, const Image *image);
void player_view_set_features(PlayerView *view, const FeatureFrame *features);
/* `number` counts the poses from 0. */
void player_view_extend_trail(PlayerView *view, size_t number, TrailPoint point);
