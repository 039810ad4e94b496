/* Characters of Font Awesome 4, which every font here holds. */
#pragma once

#define ICON_ANGLE_DOWN "\uF107"
#define ICON_ANGLE_LEFT "\uF104"
#define ICON_ANGLE_RIGHT "\uF105"
#define ICON_ANGLE_UP "\uF106"
#define ICON_BOLT "\uF0E7"
#define ICON_CAMERA "\uF030"
#define ICON_CHECK "\uF00C"
#define ICON_CHIP "\uF2DB"
#define ICON_CLOSE "\uF00D"
#define ICON_CROP "\uF125"
#define ICON_CUBE "\uF1B2"
#define ICON_DISK "\uF0A0"
#define ICON_ERROR "\uF06A"
#define ICON_EXPORT "\uF08E"
#define ICON_FILE "\uF016"
#define ICON_FIT "\uF065"
#define ICON_FLASK "\uF0C3"
#define ICON_FOLDER "\uF07B"
#define ICON_HIDDEN "\uF070"
#define ICON_HOME "\uF015"
#define ICON_INFO "\uF05A"
#define ICON_MOVE "\uF047"
#define ICON_OPEN "\uF115"
#define ICON_PAUSE "\uF04C"
#define ICON_PLAY "\uF04B"
#define ICON_POINTER "\uF245"
#define ICON_PROJECT "\uF1B3"
#define ICON_REDO "\uF01E"
#define ICON_RESTART "\uF048"
#define ICON_SAVE "\uF0C7"
#define ICON_SHOWN "\uF06E"
#define ICON_SLIDERS "\uF1DE"
#define ICON_STOP "\uF04D"
#define ICON_TRASH "\uF014"
#define ICON_UNDO "\uF0E2"
#define ICON_UP "\uF062"
#define ICON_WARNING "\uF071"

#define ALL_ICONS                                                                                          \
    ICON_ANGLE_DOWN ICON_ANGLE_LEFT ICON_ANGLE_RIGHT ICON_ANGLE_UP ICON_BOLT ICON_CAMERA ICON_CHECK        \
        ICON_CHIP ICON_CLOSE ICON_CROP ICON_CUBE ICON_DISK ICON_ERROR ICON_EXPORT ICON_FILE ICON_FIT       \
            ICON_FLASK ICON_FOLDER ICON_HIDDEN ICON_HOME ICON_INFO ICON_MOVE ICON_OPEN ICON_PLAY           \
                ICON_POINTER ICON_PROJECT ICON_REDO ICON_SAVE ICON_SHOWN ICON_SLIDERS ICON_STOP ICON_TRASH \
                    ICON_PAUSE ICON_RESTART ICON_UNDO ICON_UP ICON_WARNING
