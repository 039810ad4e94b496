#include "base/html.h"

#include <string.h>

static const char STYLE[] =
    "body{font:15px/1.5 system-ui,sans-serif;color:#1c2330;background:#fff;max-width:940px;margin:32px auto;"
    "padding:0 16px;overflow-wrap:anywhere}"
    "h1{font-size:26px;margin:0}h2{font-size:18px;margin:32px 0 8px}h3{font-size:15px;margin:0 0 6px}"
    "p{margin:6px 0}.note{white-space:pre-wrap}.quiet{color:#5b6575;font-size:13px}"
    ".verdict{margin:18px 0;padding:12px 16px;border-left:6px solid;background:#f3f5f8;font-size:17px}"
    ".pass{color:#17703c}.fail{color:#b3261e}.none{color:#47536a}td.pass,td.fail{font-weight:600}"
    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}"
    "th,td{text-align:right;padding:5px 10px;border-bottom:1px solid #dde1e8;white-space:nowrap}"
    "th{color:#5b6575;font-size:13px;font-weight:500}"
    "th:first-child,td:first-child{text-align:left;padding-left:0;white-space:normal}"
    ".row{display:flex;flex-wrap:wrap;gap:16px 24px;align-items:flex-start}"
    "section{break-inside:avoid;margin-top:22px}section table{width:290px;font-size:13px}"
    "section td{padding:2px 0}svg{max-width:100%}text{font-size:12px;fill:#5b6575}circle{fill:currentColor}"
    ".grid{stroke:#e6e9ee}.axis{stroke:#8a93a3}.limit{stroke:#b3261e;stroke-dasharray:6 "
    "4}.bins{fill:#4a7fc4}"
    ".views{display:grid;grid-template-columns:repeat(3,1fr);gap:10px}figure{margin:0;break-inside:avoid}img{"
    "width:100%;border-radius:4px}";

static void write_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"'", *text)) {
            fprintf(out, "&#%d;", *text);
        } else {
            fputc(*text, out);
        }
    }
}

void html_element(FILE *out, const char *opening, const char *text, const char *closing) {
    fputs(opening, out);
    write_text(out, text);
    fputs(closing, out);
}

void html_begin(FILE *out, const ReportHeading *heading, const char *default_title, const char *preface,
                const char *unit) {
    const char *title = heading->title ? heading->title : default_title;
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
          "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n",
          out);
    html_element(out, "<title>", title, "</title>\n");
    fprintf(out, "<style>%s</style></head><body>\n", STYLE);
    html_element(out, "<h1>", title, "</h1>\n");
    char date[32] = "";
    const struct tm *utc = gmtime(&heading->evaluated);
    if (utc) {
        strftime(date, sizeof date, "%Y-%m-%d %H:%M UTC", utc);
    }
    fprintf(out, "<p class=\"quiet\">%sEvaluated %s", preface, date);
    html_element(out, " by ", heading->program, "");
    fprintf(out, ". Lengths are in %s.</p>\n", unit);
    if (heading->note) {
        html_element(out, "<p class=\"note\">", heading->note, "</p>\n");
    }
}

void html_warnings(FILE *out, const ReportHeading *heading) {
    for (int i = 0; heading->warnings && i < heading->warnings->count; i++) {
        html_element(out, "<p><b>Warning:</b> ", heading->warnings->messages[i], "</p>\n");
    }
}

void html_end(FILE *out) {
    fputs("</body></html>\n", out);
}

void html_picture(FILE *out, const uint8_t *png, size_t size, const char *label) {
    static const char BASE64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    fprintf(out, "<img alt=\"%s\" src=\"data:image/png;base64,", label);
    for (size_t first = 0; first < size; first += 3) {
        uint32_t bits = 0;
        for (size_t i = first; i < first + 3; i++) {
            bits = bits << 8 | (i < size ? png[i] : 0);
        }
        for (size_t digit = 0; digit < 4; digit++) {
            fputc(first + digit <= size ? BASE64[bits >> (18 - 6 * digit) & 63] : '=', out);
        }
    }
    fputs("\">", out);
}

void svg_begin(FILE *out, int width, int height, const char *label) {
    fprintf(out, "<svg viewBox=\"0 0 %d %d\" width=\"%d\" role=\"img\" aria-label=\"%s\">", width, height,
            width, label);
}

void svg_number(FILE *out, int x, int y, const char *anchor, double value, const char *unit) {
    fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%.3g%s</text>", x, y, anchor, value, unit);
}
