"""Saves workbooks, laid out as people do it, in the current folder."""

from datetime import date, datetime, time, timedelta

import openpyxl
from openpyxl.utils.datetime import CALENDAR_MAC_1904

HEADER = ["Region", "Zip", "Day", "Amount"]
ROWS = [["North", "00501", date(2024, 1, 31), 1.5], ["Søndre, \"S\"", "10001", date(2024, 2, 29), 2], ["East", "02134", date(1999, 12, 1), -3.25]]


def save(name, rows, formats=None, change=None):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in rows:
        sheet.append(row)
    for column, code in (formats or {}).items():
        for cell in sheet[column]:
            cell.number_format = code
    if change:
        change(book, sheet)
    book.save(name + ".xlsx")


def use_1904(book, _):
    book.epoch = CALENDAR_MAC_1904


def hide(_, sheet):
    sheet.row_dimensions[3].hidden = True
    sheet.column_dimensions["B"].hidden = True


def merge(*ranges):
    return lambda _, sheet: [sheet.merge_cells(cells) for cells in ranges]


TIMES = [["d", "at", "t"], [date(2024, 1, 31), datetime(2024, 1, 31, 23, 59, 59), time(10, 30)], [date(1904, 1, 2), datetime(1999, 1, 1), time(0, 0, 1)]]
CODES = ["00000", r"00000\-0000", r"[<=99999]00000;00000\-0000", r"\0#########", '"INV-"0000', r"00\.000\.000"]

save("plain", [HEADER, *ROWS])
save("title", [["Sales report"], [], HEADER, *ROWS], change=merge("A1:D1"))
save("years", [["Population"], [], ["Country", "Code", 2023], ["Norway", "NO", 5.5], ["Sweden", "SE", 10.5]])
save("hidden", [HEADER, *ROWS], change=hide)
save("merged", [HEADER, *ROWS], change=merge("A2:A3"))
save("sheets", [HEADER, *ROWS], change=lambda book, _: book.create_sheet("Notes").append(["checked"]))
save("cover", [], change=lambda book, _: book.create_sheet("Data").append(HEADER))
save("note", [HEADER, *ROWS, ["Source: accounts"]])
save("total", [HEADER, *ROWS, ["Total sales", None, None, 0.25]])
save("from1900", TIMES, {"B": "yyyy-mm-dd hh:mm:ss", "C": "hh:mm:ss"})
save("from1904", TIMES, {"B": "yyyy-mm-dd hh:mm:ss", "C": "hh:mm:ss"}, use_1904)
save("codes", [list("abcdef"), [501, 5011234, 501, 612345678, 12, 1234567], [12345, 123456789, 5011234, 1, 12345, 1]], dict(zip("ABCDEF", CODES)))
save("duration", [["k", "took"], ["a", timedelta(hours=36)]])

# openpyxl does not calculate, so only LibreOffice's copies of these can be read.
save("formulas", [["a", "b", "c", "d"], [1, "=A2*2.5", "=A2>1", '=IF(A2>1,"x","")'], [2, "=A3*2.5", "=A3>1", '=IF(A3>1,"x","")']])
save("sums", [HEADER, *ROWS[:2], ["Zwischensumme", None, None, "=SUBTOTAL(9,D2:D3)"], ROWS[2], [None, None, None, "=SUBTOTAL(9,D2:D5)"]])
save("early", [["k", "d"], *(["a", f"=DATE(1900,{day})"] for day in ("1,1", "2,28", "3,1"))], {"B": "yyyy-mm-dd"})
save("errors", [["a", "b"], [0, "=1/A2"], [2, "=1/A3"]])
save("gaps", [HEADER, ROWS[0], [], ROWS[1]])
