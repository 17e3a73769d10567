"""The splitter on generated names: how still it holds, how near its shares come, and its time.

python benchmarks/splits.py
"""

import time

import numpy as np

from hoglab.datasets.items import Item
from hoglab.datasets.splits import split

TEST_SHARES, FOLD_SHARES = [0.75, 0.25], [0.2] * 5
SEEDS = 50


def random_items(count: int, classes: int, rng: np.random.Generator) -> list[Item]:
    names = [f"{rng.bytes(6).hex()}_n" for _ in range(count)]
    return [
        Item(name, name, name, classes=[str(at % classes)], group=name)
        for at, name in enumerate(names)
    ]


def main() -> None:
    print("samples  test share (5% to 95%)  moved by adding 10 (mean, most)")
    for count in (50, 200, 800):
        shares, moved = [], []
        for seed in range(SEEDS):
            items = random_items(count + 10, 5, np.random.default_rng(seed))
            before, after = (
                split(some, TEST_SHARES, str(seed), False) for some in (items[:count], items)
            )
            shares.append(before.mean())
            moved.append((before != after[:count]).sum())
        low, high = np.quantile(shares, [0.05, 0.95])
        print(f"{count:7}  {low:.1%} to {high:.1%}{np.mean(moved):17.2f}, {max(moved)}")

    print("samples  classes  CPU seconds for 5 folds")
    for count, classes in (10_000, 100), (100_000, 1000):
        items, start = random_items(count, classes, np.random.default_rng(0)), time.process_time()
        split(items, FOLD_SHARES, "0", False)
        print(f"{count:7}  {classes:7}  {time.process_time() - start:.1f}")


if __name__ == "__main__":
    main()
