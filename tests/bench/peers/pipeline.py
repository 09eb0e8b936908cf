"""Orders arrive as JSON lines, are merged into a large table, and are totalled by city."""

import itertools
import statistics

N_CITIES = 200
PRIME = 618_041


class Orders:
    """Writes the same files for every program. Half of a batch is new, and half scattered."""

    def __init__(self, path, n_rows, random_keys):
        self.path = path
        self.n_rows = n_rows
        self.random_keys = random_keys
        self.new_numbers = itertools.count()
        self.old_numbers = (n * PRIME % n_rows for n in itertools.count(1))
        self.n_written = 0

    def write(self, numbers):
        with open(self.path, "w") as file:
            for number in numbers:
                self.n_written += 1
                key = number * 0x9E3779B97F4A7C15 % 2**64 if self.random_keys else number
                cents = self.n_written * 7919 % 50_000
                file.write(
                    f'{{"id":"o{key:010x}","city":"City {number * 37 % N_CITIES}",'
                    f'"order":{{"amount":{cents // 100}.{cents % 100:02}}},'
                    '"at":"2027-01-01T00:00:00Z"}\n'
                )
        return self.path

    def write_first(self):
        return self.write(itertools.islice(self.new_numbers, self.n_rows))

    def write_batch(self, size):
        return self.write(
            next(self.old_numbers if self.n_written % 2 else self.new_numbers) for _ in range(size)
        )


def measure(session, orders, batches):
    """Times by name, and figures that every program must agree on. Batches are (size, count)."""
    session.ask(session.schema)
    times = {
        "load": session.load(orders.write_first()),
        "first merge": session.time(session.merge),
        "first total": session.time(session.total),
    }
    for size, count in batches:
        session.ask(session.tidy)
        merges, totals = [], []
        for _ in range(count):
            session.load(orders.write_batch(size))
            merges.append(session.time(session.merge))
            totals.append(session.time(session.total))
        times[f"merge {size}"] = statistics.mean(merges)
        times[f"cycle {size}"] = statistics.mean(merges) + statistics.mean(totals)
    return times, session.ask(session.check)
