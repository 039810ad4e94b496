#include "pointcloud/measure/section_file.h"

#include "base/file.h"
#include "base/number.h"

const char *const SECTION_FORMATS[] = {".svg", ".dxf", ".csv", NULL};

static void write_number(FILE *out, const char *before, double value) {
    char text[NUMBER_CAPACITY];
    /* Ten digits hold all that float32 has, also beside a survey's origin. */
    const int whole_digits = value == 0.0 ? 0 : (int)ceil(log10(fabs(value)));
    *number_format_double(text, number_round(value, 10 - MAX(whole_digits, 0)) + 0.0) = '\0';
    fprintf(out, "%s%s", before, text);
}

static void write_svg(FILE *out, const Section *section) {
    Vec3d low = section_drawn_at(section, 0);
    Vec3d high = low;
    for (uint32_t i = 0; i < section->point_count; i++) {
        const Vec3d at = section_drawn_at(section, i);
        low = vec3d(fmin(low.x, at.x), fmin(low.y, at.y), 0);
        high = vec3d(fmax(high.x, at.x), fmax(high.y, at.y), 0);
    }
    const Vec3d size = vec3d_sub(high, low);
    const double margin = 0.03 * fmax(size.x, size.y);
    write_number(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"", size.x + 2 * margin);
    write_number(out, "mm\" height=\"", size.y + 2 * margin);
    write_number(out, "mm\" viewBox=\"0 0 ", size.x + 2 * margin);
    write_number(out, " ", size.y + 2 * margin);
    write_number(out, "\" fill=\"none\" stroke=\"black\" stroke-linejoin=\"round\" stroke-width=\"",
                 0.1 * margin);
    fputs("\">\n", out);
    for (const Polyline *line = section->lines; line < section->lines + section->line_count; line++) {
        fputs(line->is_closed ? "<polygon" : "<polyline", out);
        for (uint32_t i = 0; i < line->count; i++) {
            const Vec3d at = section_drawn_at(section, line->first + i);
            write_number(out, i == 0 ? " points=\"" : " ", margin + at.x - low.x);
            write_number(out, ",", margin + high.y - at.y);
        }
        fputs("\"/>\n", out);
    }
    fputs("</svg>\n", out);
}

/* Release 12, which needs no header and no tables. */
static void write_dxf(FILE *out, const Section *section) {
    fputs("0\nSECTION\n2\nENTITIES\n", out);
    for (const Polyline *line = section->lines; line < section->lines + section->line_count; line++) {
        fprintf(out, "0\nPOLYLINE\n8\n0\n66\n1\n10\n0\n20\n0\n30\n0\n70\n%d\n", line->is_closed);
        for (uint32_t i = 0; i < line->count; i++) {
            const Vec3d at = section_drawn_at(section, line->first + i);
            write_number(out, "0\nVERTEX\n8\n0\n10\n", at.x);
            write_number(out, "\n20\n", at.y);
            fputs("\n30\n0\n", out);
        }
        fputs("0\nSEQEND\n8\n0\n", out);
    }
    fputs("0\nENDSEC\n0\nEOF\n", out);
}

/* A closed line ends with its first point again, so that it plots closed. */
static void write_csv(FILE *out, const Section *section) {
    fputs("x,y,z,line\n", out);
    for (uint32_t k = 0; k < section->line_count; k++) {
        const Polyline *line = &section->lines[k];
        for (uint32_t i = 0; i < line->count + line->is_closed; i++) {
            const Vec3d point = section->points[line->first + (i < line->count ? i : 0)];
            write_number(out, "", point.x);
            write_number(out, ",", point.y);
            write_number(out, ",", point.z);
            fprintf(out, ",%u\n", k);
        }
    }
}

bool section_write(const char *path, const Section *section, Error *error) {
    static void (*const WRITERS[])(FILE *, const Section *) = {write_svg, write_dxf, write_csv};
    if (section->line_count == 0) {
        return FAIL(error, "the plane cuts nothing, so there is no section to write to %s", path);
    }
    for (size_t i = 0; i < COUNT_OF(WRITERS); i++) {
        if (path_has_extension(path, SECTION_FORMATS[i])) {
            Output output;
            if (!output_open(&output, path, error)) {
                return false;
            }
            WRITERS[i](output.stream, section);
            return output_close(&output, true, error);
        }
    }
    return FAIL_USAGE(error, "a section is written as .svg, .dxf or .csv, not as %s", path);
}
