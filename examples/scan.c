/* Takes a scan, drops the table under the part, reads the part's points and saves them.
 *
 *   scan simulator part.ply
 *   scan scanner.yaml part.ply
 */
#include <nonius.h>
#include <stdio.h>

static NoniusStatus print_mean_depth(const NoniusCloud *cloud) {
    NoniusCloudInfo info = {.struct_size = sizeof info};
    NoniusColumn column = {.struct_size = sizeof column};
    NoniusStatus status = nonius_cloud_get_info(cloud, &info);
    if (status == NONIUS_OK) {
        status = nonius_cloud_get_column(cloud, "position", NONIUS_MEMORY_HOST, &column);
    }
    if (status == NONIUS_OK) {
        const float *xyz = column.data;
        double sum = 0.0;
        for (size_t i = 0; i < info.point_count; i++) {
            sum += xyz[3 * i + 2];
        }
        printf("%u points, at a mean depth of %.1f mm\n", (unsigned)info.point_count, sum / info.point_count);
    }
    return status;
}

int main(int count, char **arguments) {
    if (count != 3) {
        fputs("Usage: scan SETUP OUT\n", stderr);
        return 2;
    }
    const char *const drop_table[] = {"segment", "--model", "plane",    "--threshold",
                                      "0.5",     "--keep",  "outliers", NULL};
    NoniusContext *context = NULL;
    NoniusScanner *scanner = NULL;
    NoniusCloud *scan = NULL;
    NoniusCloud *part = NULL;

    const int is_done = nonius_context_create(NONIUS_DEVICE_AUTO, &context) == NONIUS_OK &&
                        nonius_scanner_create(context, arguments[1], &scanner) == NONIUS_OK &&
                        nonius_scan(scanner, NULL, &scan) == NONIUS_OK &&
                        nonius_run(context, drop_table, &scan, 1, &part) == NONIUS_OK &&
                        print_mean_depth(part) == NONIUS_OK &&
                        nonius_cloud_save(part, arguments[2]) == NONIUS_OK;
    if (!is_done) {
        fprintf(stderr, "scan: %s\n", nonius_last_error());
    }
    nonius_cloud_destroy(part);
    nonius_cloud_destroy(scan);
    nonius_scanner_destroy(scanner);
    nonius_context_destroy(context);
    return !is_done;
}
