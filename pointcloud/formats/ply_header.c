#include "pointcloud/formats/ply_header.h"

#include "base/words.h"

#include <inttypes.h>

const char *const PLY_CAMERA_PROPERTIES[12] = {"view_px", "view_py", "view_pz", "x_axisx",
                                               "x_axisy", "x_axisz", "y_axisx", "y_axisy",
                                               "y_axisz", "z_axisx", "z_axisy", "z_axisz"};

static const char *const TYPE_NAMES[][2] = {
    [SCALAR_I8] = {"char", "int8"},      [SCALAR_U8] = {"uchar", "uint8"},
    [SCALAR_I16] = {"short", "int16"},   [SCALAR_U16] = {"ushort", "uint16"},
    [SCALAR_I32] = {"int", "int32"},     [SCALAR_U32] = {"uint", "uint32"},
    [SCALAR_I64] = {"int64", "int64"},   [SCALAR_U64] = {"uint64", "uint64"},
    [SCALAR_F32] = {"float", "float32"}, [SCALAR_F64] = {"double", "float64"},
};

const char *ply_type_name(ScalarType type) {
    return TYPE_NAMES[type][0];
}

static bool parse_type(const char *word, ScalarType *type, Error *error) {
    for (size_t i = 0; i < COUNT_OF(TYPE_NAMES); i++) {
        if (word_is(word, TYPE_NAMES[i][0]) || word_is(word, TYPE_NAMES[i][1])) {
            *type = (ScalarType)i;
            return true;
        }
    }
    return FAIL(error, "\"%.40s\" is not a PLY type", word);
}

static bool parse_format(char *line, PlyHeader *header, Error *error) {
    const char *word = word_next(&line);
    header->is_text = word_is(word, "ascii");
    header->big_endian = word_is(word, "binary_big_endian");
    return header->is_text || header->big_endian || word_is(word, "binary_little_endian") ||
           FAIL(error, "\"%.40s\" is not a PLY format", word);
}

static bool parse_element(char *line, PlyHeader *header, Error *error) {
    if (header->element_count == MAX_PLY_ELEMENTS) {
        return FAIL(error, "the limit is %d elements", MAX_PLY_ELEMENTS);
    }
    PlyElement *element = &header->elements[header->element_count++];
    *element = (PlyElement){.properties = header->properties + header->property_count};
    snprintf(element->name, sizeof element->name, "%s", word_next(&line));
    const char *count = word_next(&line);
    return word_to_count(count, &element->count) || FAIL(error, "\"%.40s\" is not a count", count);
}

static bool parse_property(char *line, PlyHeader *header, Error *error) {
    if (header->element_count == 0) {
        return FAIL(error, "a property comes before any element");
    }
    if (header->property_count == MAX_PLY_PROPERTIES) {
        return FAIL(error, "the limit is %d properties", MAX_PLY_PROPERTIES);
    }
    PlyProperty *property = &header->properties[header->property_count++];
    header->elements[header->element_count - 1].property_count++;
    const char *word = word_next(&line);
    *property = (PlyProperty){.is_list = word_is(word, "list")};
    if (property->is_list && !parse_type(word_next(&line), &property->length_type, error)) {
        return false;
    }
    if (!parse_type(property->is_list ? word_next(&line) : word, &property->type, error)) {
        return false;
    }
    snprintf(property->name, sizeof property->name, "%s", word_next(&line));
    return property->name[0] != '\0' || FAIL(error, "the property has no name");
}

static void parse_information(char *line, PlyHeader *header) {
    const char *key = word_next(&line);
    if (word_is(key, "num_cols")) {
        word_to_count(word_next(&line), &header->width);
    } else if (word_is(key, "num_rows")) {
        word_to_count(word_next(&line), &header->height);
    }
}

/* Such as "property" and a no-break space. Taken for a comment, it would shift every value after it. */
static bool is_spoilt_keyword(const char *word) {
    bool is_plain = true;
    for (const char *character = word; *character; character++) {
        is_plain = is_plain && *character > ' ' && *character <= '~';
    }
    return !is_plain && (strstr(word, "property") || strstr(word, "element"));
}

bool ply_header_read(Import *import, PlyHeader *header, Error *error) {
    memset(header, 0, offsetof(PlyHeader, properties));
    header->property_count = 0;
    char *line = import_line(import);
    if (!line || !word_is(word_next(&line), "ply")) {
        return FAIL(error, "it is not a PLY file, whose first line is \"ply\"");
    }
    bool has_format = false;
    while ((line = import_line(import))) {
        const char *keyword = word_next(&line);
        bool parsed = true;
        if (word_is(keyword, "end_header")) {
            return has_format || FAIL(error, "the header has no \"format\" line");
        }
        /* Any other line is a comment: some programs leave out the keyword. */
        if (word_is(keyword, "format")) {
            parsed = has_format = parse_format(line, header, error);
        } else if (word_is(keyword, "element")) {
            parsed = parse_element(line, header, error);
        } else if (word_is(keyword, "property")) {
            parsed = parse_property(line, header, error);
        } else if (word_is(keyword, "obj_info")) {
            parse_information(line, header);
        } else if (is_spoilt_keyword(keyword)) {
            parsed =
                FAIL(error, "its keyword has a no-break space or another stray character; type it again");
        }
        if (!parsed) {
            return FAIL_IN(error, "line %" PRIu64, import->reader->line);
        }
    }
    return FAIL(error, "the header has no \"end_header\" line; the file is cut short or damaged");
}
