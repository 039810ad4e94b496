#include "base/table.h"

#include "base/random.h"
#include "tests/support/testing.h"

static const char *const NAMES[] = {"x", "y", "z", NULL};

typedef struct {
    int rows;
    double sums[3]; /* Of x, y and z, or of the first three columns. */
} Totals;

static bool add_up(const char *text, size_t size, Totals *totals, Error *error) {
    static Table table;
    Reader reader;
    *totals = (Totals){0};
    assert_succeeds(reader_open(&reader, test_write("table.csv", text, size).text, error), *error);
    bool read = table_start(&table, &reader, NAMES, error);
    while (read && (read = table_next_row(&table, error)) && !table.ended) {
        totals->rows++;
        for (int i = 0; read && i < MIN(3, table.column_count); i++) {
            double value;
            read = table_number(&table, table.has_header ? MAX(table_find(&table, NAMES[i]), 0) : i, &value,
                                error);
            totals->sums[i] += value;
        }
    }
    reader_close(&reader);
    return read;
}

static void every_dialect_gives_the_same_rows(void **state) {
    (void)state;
    const char *const texts[] = {
        "x,y,z\n1.5,2.5,3.5\n10,20,-30\n",
        "1.5 2.5 3.5\n10 20 -30",
        "1,5 2,5 3,5\n10 20 -30\n",
        "1,5;2,5;3,5\r\n10;20;-30\r\n",
        "1.5, 2.5, 3.5,\r10, 20, -30,\r",
        "\t1.5\t\t2.5\t3.5\n  10 \t20\t\t-30  \n",
        "x\t\ty\t\tz\n1.5\t\t2.5\t\t3.5\n10\t\t20\t\t-30\n",
        "\xEF\xBB\xBFZ;Y;X\n3,5;2,5;1,5\n;;\n\n-30;20;10\n",
        "\"x\",\"a \"\"name\"\", too\",\"y\",\"z\"\n\"1,5\",\"b,c\",\"2,5\",\"3,5\"\n10,,20,-30\n",
        "note\tx\ty\tz\n\t1.5\t2.5\t3.5\nsecond point\t10\t20\t-30\n",
        ("Scan of x and y, 25 12 2026\n1 2 3\n\nX (mm),Y [mm],Z(mm)\nmm,mm,mm\n1.5,2.5,3.5\n"
         "# 4,5,6\n10,20,-30\n"),
        "x (m) y (m) z (m)\n1.5 2.5 3.5\n10 20 -30\n",
        "Scan 12 of 2026\n2\n1.5 2.5 3.5\n10 20 -30\n",
        "//Y,X,Z\n2.5,1.5,3.5\n20,10,-30\n",
        "# z y x\n3.5e0,2.5,1.5\n-30,20,10\n",
        "# The columns are x y z\n1.5 2.5 3.5\n10 20 -30\n",
        "1,5;2,5;3,5\n10;20;\u221230\n",
        "sep=;\nx;y;z\n1.5;2.5;3.5\n10;20;-30\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Totals totals;
        Error error;
        CHECK(add_up(texts[i], strlen(texts[i]), &totals, &error), "%s: %s", texts[i], error.message);
        CHECK(totals.rows == 2 && totals.sums[0] == 11.5 && totals.sums[1] == 22.5 && totals.sums[2] == -26.5,
              "misread: %s", texts[i]);
    }
}

static void doubtful_tables_are_refused_with_the_cause(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"x,y,z\n1,5,2,5,3,5\n", "line 2 has 6 cells, but the header has 3"},
        {"1 2 3\n4 5\n", "line 2 has 2 cells, but the first row has 3"},
        {"1 2 three\n", "line 1 has \"three\" in column 3"},
        {"x,y,z\n#REF!,#REF!,#REF!\n1,2,3\n", "line 2 has \"#REF!\""},
        {"x,y,z\n#N/A,2,3\n", "line 2 has \"#N/A\""},
        {"x,y,z\n1,2,3\n#DIV/0!,2,3\n", "line 3 has \"#DIV/0!\""},
        {"1,234;2;3\n1.5;2;3\n", "line 1 has a comma in a number and line 2 a point"},
        {"x,y,z\n\"1,234\",2,3\n", "decimals or thousands"},
        {"x,y,z\n1,2,3\n1,2,\"3\n", "line 3 has a quote that is not closed"},
        {"just words\n", "no rows of numbers"},
    };
    Totals totals;
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails_with(add_up(cases[i][0], strlen(cases[i][0]), &totals, &error), error, cases[i][1]);
    }
    static const char UTF16[] = "\xFF\xFEx\0,\0y\0";
    assert_fails_with(add_up(UTF16, sizeof UTF16, &totals, &error), error, "UTF-16");
}

static void a_list_keeps_a_first_row_that_lost_its_number(void **state) {
    (void)state;
    static const char TEXT[] = "#x,y\nns,name\nn/a,0001.png\n2,0002.png\n";
    static Table table;
    Reader reader;
    Error error;
    assert_succeeds(reader_open(&reader, test_write("list.csv", TEXT, strlen(TEXT)).text, &error), error);
    assert_succeeds(table_start_list(&table, &reader, NAMES, &error) && table_next_row(&table, &error),
                    error);
    assert_string_equal(table.cells[1], "0001.png");
    reader_close(&reader);
}

/* Lines of random lengths put every kind of line end across the reader's refills. */
static void long_tables_lose_no_row(void **state) {
    (void)state;
    enum {
        ROWS = 150000
    };
    static const char *const ENDS[] = {"\n", "\r\n", "\r"};
    char *text = malloc(32 * ROWS);
    assert_non_null(text);
    Random random = {3};
    size_t size = 0;
    double sum = 0.0;
    for (int i = 0; i < ROWS; i++) {
        const uint32_t value = random_below(&random, 1U << random_below(&random, 20));
        size += (size_t)snprintf(text + size, 32, "1,%u,0%s", value, ENDS[random_below(&random, 3)]);
        sum += value;
    }
    Totals totals;
    Error error;
    assert_succeeds(add_up(text, size, &totals, &error), error);
    assert_true(totals.rows == ROWS && totals.sums[1] == sum);
    text[size - 1] = '?';
    assert_fails_with(add_up(text, size, &totals, &error), error, "line 150000 ");

    memset(text, '1', 2 * READER_CAPACITY);
    assert_fails_with(add_up(text, 2 * READER_CAPACITY, &totals, &error), error,
                      "line 1 is longer than the limit");
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_dialect_gives_the_same_rows),
        cmocka_unit_test(doubtful_tables_are_refused_with_the_cause),
        cmocka_unit_test(a_list_keeps_a_first_row_that_lost_its_number),
        cmocka_unit_test(long_tables_lose_no_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
