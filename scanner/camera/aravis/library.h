/* The functions of Aravis 0.8 and GLib that are used, declared here so that neither is needed to build. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t domain;
    int code;
    char *message;
} GlibError;

enum {
    ARAVIS_BUFFER_SUCCESS = 0,
    ARAVIS_ERROR_NOT_CONNECTED = 2,
    ARAVIS_ERROR_TIMEOUT = 5,
};

// clang-format off
#define ARAVIS_FUNCTIONS(F)                                                                                   \
    F(void, g_object_unref, (void *object))                                                                   \
    F(void, g_object_set, (void *object, const char *name, ...))                                              \
    F(void, g_error_free, (GlibError *error))                                                                 \
    F(int, g_hostname_is_ip_address, (const char *name))                                                      \
    F(int, g_type_check_instance_is_a, (void *object, size_t type))                                           \
    F(void, arv_update_device_list, (void))                                                                   \
    F(unsigned, arv_get_n_devices, (void))                                                                    \
    F(const char *, arv_get_device_id, (unsigned index))                                                      \
    F(const char *, arv_get_device_vendor, (unsigned index))                                                  \
    F(const char *, arv_get_device_model, (unsigned index))                                                   \
    F(const char *, arv_get_device_serial_nbr, (unsigned index))                                              \
    F(void *, arv_open_device, (const char *id, GlibError **error))                                           \
    F(uint32_t, arv_device_error_quark, (void))                                                               \
    F(size_t, arv_gv_device_get_type, (void))                                                                 \
    F(int, arv_gv_device_is_controller, (void *device))                                                       \
    F(const char *, arv_device_get_genicam_xml, (void *device, size_t *size))                                 \
    F(const char *, arv_device_get_string_feature_value, (void *device, const char *name, GlibError **error)) \
    F(int, arv_device_read_memory, (void *device, uint64_t at, uint32_t size, void *to, GlibError **error))   \
    F(int, arv_device_write_memory, (void *device, uint64_t at, uint32_t size, const void *, GlibError **))   \
    F(int, arv_device_read_register, (void *device, uint64_t at, uint32_t *value, GlibError **error))         \
    F(int, arv_device_write_register, (void *device, uint64_t at, uint32_t value, GlibError **error))         \
    F(void *, arv_device_create_stream, (void *device, void *callback, void *user, GlibError **error))        \
    F(void, arv_stream_push_buffer, (void *stream, void *buffer))                                             \
    F(void *, arv_stream_timeout_pop_buffer, (void *stream, uint64_t timeout_us))                             \
    F(void *, arv_buffer_new_full, (size_t size, void *memory, void *user, void (*free_user)(void *)))        \
    F(void *, arv_buffer_get_user_data, (void *buffer))                                                       \
    F(int, arv_buffer_get_status, (void *buffer))                                                             \
    F(const void *, arv_buffer_get_data, (void *buffer, size_t *size))                                        \
    F(uint64_t, arv_buffer_get_frame_id, (void *buffer))                                                      \
    F(uint64_t, arv_buffer_get_timestamp, (void *buffer))                                                     \
    F(int, arv_buffer_get_image_width, (void *buffer))                                                        \
    F(int, arv_buffer_get_image_height, (void *buffer))                                                       \
    F(void, arv_buffer_get_image_padding, (void *buffer, int *x_padding, int *y_padding))
// clang-format on

typedef struct {
#define DECLARE(result, name, parameters) result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
    ARAVIS_FUNCTIONS(DECLARE)
#undef DECLARE
} Aravis;
