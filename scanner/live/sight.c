/* Looking for a calibration board. */
#include "scanner/live/tuning.h"

/* Two cameras need only a lit board, which a display can give them in one frame. */
bool scanner_sight_board(Scanner *scanner, const Board *board, Device *device,
                         Sighting sightings[MAX_CAMERAS], Warnings *warnings, Error *error) {
    const ScannerSetup *setup = scanner_setup(scanner);
    if (setup->camera_count > 1 && setup->projector.kind == PROJECTOR_DISPLAY) {
        Image images[MAX_CAMERAS];
        return scanner_view(scanner, LIGHT_WHITE, 0.0, images, error) &&
               sighting_from_image(board, &images[0], &sightings[0], error) &&
               sighting_from_image(board, &images[1], &sightings[1], error);
    }
    return scanner_take(scanner, NULL, warnings, error) &&
           sightings_from_capture(board, scanner_capture(scanner), device, sightings, error);
}
