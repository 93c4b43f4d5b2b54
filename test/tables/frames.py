"""Makes tables with the libraries that users have (make FOLDER), and compares their copies with them (check FOLDER)."""

import datetime as dt
import decimal
import json
import sys
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from polars.testing import assert_frame_equal

folder = Path(sys.argv[2])
TEXT = ["one 😡", "two 𠮷", "three", "four"]
DRAWN = [3, 0, 2]


def make():
    frame = pd.DataFrame(
        {
            "text": TEXT,
            "reply_to": pd.array([1712345678901234567, None, 3, 4], dtype="Int64"),
            "wait": pd.to_timedelta([90, None, 1.5, 0], unit="s"),
            "at": pd.date_range("2024-03-09 09:00", periods=4, tz="America/New_York"),
            "level": pd.Categorical(["high", None, "low", "high"], ["low", "unused", "high"], ordered=True),
            "2024": [1, 2, 3, 4],
            "small": pd.array([1, 2, 3, 255], dtype="uint8"),
            "ratio": [0.0, -0.0, float("nan"), float("inf")],
            "month": pd.period_range("2024-01", periods=4, freq="M"),
            "tags": [["a", None], [], None, ["b"]],
            "price": [decimal.Decimal("12345678901234567890.10"), None, decimal.Decimal("-0.01"), None],
        },
        index=pd.RangeIndex(7001, 7005, name="ticket"),
    )
    frame.attrs = {"made": "here"}
    frame.to_parquet(folder / "range.parquet", row_group_size=3)
    frame.set_index(["small", "at"]).to_parquet(folder / "levels.parquet", compression="zstd", data_page_version="2.0")
    table = pa.table({"text": TEXT, "at": pa.array([0, 1, None, -(10**18)], pa.timestamp("ns"))})
    pq.write_table(table, folder / "int96.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    pl.DataFrame(
        {
            "text": TEXT,
            "size": pl.Series(["L", "S", None, "L"], dtype=pl.Enum(["S", "M", "L"])),
            "team": pl.Series(["b", "a", "b", None], dtype=pl.Categorical),
            "wait": [dt.timedelta(seconds=90), None, dt.timedelta(0), dt.timedelta(days=2)],
            "pair": pl.Series([[1, 2], [3, 4], [5, 6], [7, 8]], dtype=pl.Array(pl.Int8, 2)),
            "items": [[{"n": 1, "of": ["x"]}], None, [None, {"n": None, "of": []}], []],
            "nothing": [None] * 4,
        }
    ).write_parquet(folder / "polars.parquet")
    duckdb.sql(f"""copy (
        select {TEXT}[i] as text, to_months(i::int) + interval '2 days 3.5 seconds' as span,
          ['infinity', '-infinity', '2024-03-05 12:00', null][i]::timestamp as until,
          ['infinity', '2024-03-05', null, null][i]::date as due, '{{"n": 12345678901234567890, "x": 1.0}}'::json as extra,
          map {{date '2024-03-05': i, date '1999-01-01': null}} as visits, md5(i::text)::uuid as key
        from range(1, 5) as numbers(i)) to '{folder / "duckdb.parquet"}'""")

    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["text", "context", "opened", "took", "ticket", "sum", "day", "zip"])
    sheet.append([TEXT[0], "Shared", dt.time(9, 30), dt.timedelta(hours=26, minutes=15), "open", "=H2+1", dt.date(2024, 3, 5), 501])
    sheet.append([TEXT[1], None, dt.time(0, 0, 1), dt.timedelta(days=60, hours=1), 7, None, dt.datetime(2024, 3, 5, 12, 30), "007"])
    sheet.append([TEXT[2]])
    sheet.append([TEXT[3], " Its own\n"])
    sheet.merge_cells("B2:B4")
    sheet.merge_cells("B5:C5")
    sheet["E2"].hyperlink = "https://example.org/?a=1&b=2"
    sheet["E2"].hyperlink.location = "top"
    sheet["H2"].number_format = "00000"
    book.save(folder / "book.xlsx")
    book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    book.create_chartsheet("Chart", 0).add_chart(openpyxl.chart.BarChart())
    book.save(folder / "mac.xlsx")


def same_in_pandas(old, new, rows):
    before, after = pd.read_parquet(old).iloc[rows], pd.read_parquet(new)
    if b"pandas" not in (pq.read_metadata(old).metadata or {}):
        before = before.reset_index(drop=True)
    assert list(after.pop("howsure_confidence")) == [0.5] * len(rows)
    pd.testing.assert_frame_equal(after, before, check_index_type=False)
    assert after.attrs == before.attrs


def same_in_polars(old, new, rows):
    before, after = pl.read_parquet(old)[rows], pl.read_parquet(new)
    assert after["howsure_confidence"].to_list() == [0.5] * len(rows)
    assert_frame_equal(after.select(pl.exclude("^howsure_.*$")), before)


def same_in_duckdb(old, new, rows):
    before = duckdb.read_parquet(str(old))
    after = duckdb.read_parquet(str(new))
    after = after.select(*[f'"{name}"' for name in after.columns if not name.startswith("howsure_")])
    assert (after.columns, after.types) == (before.columns, before.types)
    texts = before.select("columns(*)::text").fetchall()
    assert after.select("columns(*)::text").fetchall() == [texts[row] for row in rows]


def same_in_openpyxl():
    before, after = (openpyxl.load_workbook(folder / name).active for name in ["book.xlsx", "whole-book.xlsx"])
    cells = lambda sheet: [(cell.value, cell.number_format) for row in sheet["A2:H5"] for cell in row]
    assert cells(after) == cells(before), cells(after)
    assert sorted(map(str, after.merged_cells.ranges)) == ["B2:B4", "B5:C5"]
    assert after["E2"].hyperlink.target == "https://example.org/?a=1&b=2#top"
    drawn = openpyxl.load_workbook(folder / "drawn-book.xlsx").active
    assert (drawn["C3"].value, drawn["E3"].hyperlink.target) == (dt.time(9, 30), after["E2"].hyperlink.target)
    # Its row has moved, so the formula is only text.
    assert (drawn["F3"].value, drawn["F3"].data_type) == ("=H2+1", "s")


def check():
    compared = []
    for name in ["range", "levels", "int96", "polars", "duckdb"]:
        for copy, rows in [("whole", [0, 1, 2, 3]), ("drawn", DRAWN)]:
            # Only DuckDB reads its own intervals and infinities.
            for same in [same_in_duckdb] + ([] if name == "duckdb" else [same_in_pandas, same_in_polars]):
                print(name, copy, same.__name__, file=sys.stderr)
                same(folder / f"{name}.parquet", folder / f"{copy}-{name}.parquet", rows)
                compared.append(name)
    same_in_openpyxl()
    print(json.dumps(len(compared)))


{"make": make, "check": check}[sys.argv[1]]()
