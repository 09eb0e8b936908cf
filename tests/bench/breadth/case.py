"""What a piece of work is, and the tables that all of them may read."""

from dataclasses import dataclass
from typing import Callable, Optional, Union


@dataclass
class Sides:
    """SQL that differs between Millrace and SQLite, which may have no equal."""

    millrace: str
    sqlite: Optional[str] = None


@dataclass
class Case:
    """Only the work is timed. Its answer is the one row of the check, or else of the work itself.

    Each part is SQL for both engines, or Sides, or a function of the size that returns either.
    In the SQL, <n> stands for the size, which is the number of orders divided by `fraction`.
    """

    name: str
    work: Union[str, Sides, Callable]
    setup: Union[str, Sides, Callable] = ""
    check: Union[str, Sides, Callable] = ""
    expected: Optional[Callable] = None  # the answer for a size, where SQLite has no equal
    fraction: int = 1
    in_task: bool = True
    change_folder: Optional[Callable] = None  # after the setup, given the project and the size


def numbers(count):
    """A source whose column i counts from 0."""
    return Sides(
        f"(SELECT SEQ4() i FROM TABLE(GENERATOR(ROWCOUNT => {count})))",
        f"(WITH RECURSIVE s(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM s WHERE i + 1 < {count})"
        " SELECT i FROM s)",
    )


def fill(table, columns, count, items, sqlite_items=None):
    source = numbers(count)
    start = f"CREATE TABLE {table} ({columns}); INSERT INTO {table} SELECT"
    return Sides(
        f"{start} {items} FROM {source.millrace}",
        f"{start} {sqlite_items or items} FROM {source.sqlite}",
    )


def repeat(pattern, count, separator=";\n"):
    return separator.join(pattern.replace("<i>", str(i)) for i in range(count))


def together(*parts):
    return Sides(
        ";\n".join(part if isinstance(part, str) else part.millrace for part in parts),
        ";\n".join(part if isinstance(part, str) else part.sqlite for part in parts),
    )


def shared_tables(size):
    customers = size // 10
    order = f"""i, i * 7919 % {customers}, i % 5, i * 104729 % 100003, i * 7927 % {size},
        'User' || (i * 7919 % {customers}) || '@Example.com'"""
    event = """'{"id":' || i || ',"user":{"city":"c' || (i % 200) || '"},"items":[{"sku":' ||
        (i % 97) || ',"n":1},{"sku":' || (i % 89) || ',"n":2},{"sku":7,"n":3}]}'"""
    return together(
        fill(
            "orders",
            "id INT, customer INT, region INT, cents INT, tick INT, email TEXT, placed TIMESTAMP",
            size,
            f"{order}, DATEADD(minute, i * 7927 % {size}, '2026-01-01'::TIMESTAMP)",
            f"{order}, datetime('2026-01-01', (i * 7927 % {size}) || ' minutes')",
        ),
        fill(
            "customers",
            "id INT, code TEXT, email TEXT, tier INT, parent INT",
            customers,
            "i, '' || i, 'user' || i || '@example.com', i % 7, (i - 1 - (i + 3) % 4) / 4",
        ),
        # Five regions, each with a rate for every 50 ticks.
        fill(
            "rates",
            "region INT, starts INT, ends INT, rate INT",
            customers,
            "i % 5, (i - i % 5) * 10, (i - i % 5) * 10 + 49, i % 13",
        ),
        fill("events", "v VARIANT", size, f"PARSE_JSON({event})", event),
    )
