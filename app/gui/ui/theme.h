/* Studio's colours, fonts and measures. */
#pragma once

#include <stdint.h>

/* 0xRRGGBBAA. */
typedef uint32_t Ink;

#define INK_NONE 0x00000000U
#define INK_BAR 0x17191DFFU
#define INK_PANEL 0x1F2227FFU
#define INK_FIELD 0x15171BFFU
#define INK_CONTROL 0x30343CFFU
#define INK_POPUP 0x292D34FFU
#define INK_CARD 0x17191DE0U /* Floats over a picture. */
#define INK_SEAM 0x0F1013FFU
#define INK_LINE 0xFFFFFF14U
#define INK_HOVER 0xFFFFFF12U /* Laid over whatever the mouse is on. */
#define INK_SHADE 0x00000090U
#define INK_TEXT 0xE4E7ECFFU
#define INK_MUTED 0xA0A7B3FFU
#define INK_FAINT 0x747C89FFU
#define INK_WHITE 0xFFFFFFFFU
#define INK_ACCENT 0x2B7DE0FFU
#define INK_ACCENT_TEXT 0x6DB1FFFFU
#define INK_CHOSEN 0x2B7DE044U
#define INK_GOOD 0x52C78CFFU
#define INK_WARNING 0xF2B84BFFU
#define INK_ERROR 0xFF7B72FFU

static inline Ink ink_faded(Ink ink, uint8_t alpha) {
    return (ink & 0xFFFFFF00U) | alpha;
}

typedef enum {
    FONT_BODY,
    FONT_STRONG,
    FONT_SMALL,
    FONT_TITLE,
    FONT_ALARM, /* To be read from across a room. */
    FONT_COUNT,
} Font;

enum {
    MARGIN = 14,
    GAP = 6,
    ROW_HEIGHT = 28,
    LINE_HEIGHT = 20,
    STRIP_HEIGHT = 36, /* Of a row of tabs. */
    CARD_PADDING = 4,
    ROUNDING = 4,
};
